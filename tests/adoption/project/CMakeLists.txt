# A stranger's project. It takes etch from the git URL in FROM_GIT, or else from an installation.
cmake_minimum_required(VERSION 3.16)
project(app C)

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(etch GIT_REPOSITORY ${FROM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(etch)
else()
  find_package(etch 1.0 REQUIRED)
endif()

add_executable(app app.c)
target_link_libraries(app PRIVATE etch::etch)
add_executable(app_static app.c)
target_link_libraries(app_static PRIVATE etch::static)
