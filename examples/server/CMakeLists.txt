# The demo. It needs libgc, and so is built only where the Boehm adapter is.
if(NOT TARGET etch::boehm)
  return()
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(SERVER_LIBRARIES REQUIRED IMPORTED_TARGET bdw-gc sqlite3 zlib)

add_executable(example_server access_log.c article.c main.c queue.c site.c worker.c)
target_compile_definitions(example_server PRIVATE GC_THREADS)
target_link_libraries(example_server PRIVATE etch::etch etch::boehm PkgConfig::SERVER_LIBRARIES)
