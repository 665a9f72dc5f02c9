# The etch command. All of it but src/cli is the library etch_tools, which the tests link too.
find_package(PkgConfig REQUIRED)
pkg_check_modules(TOOL_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL
  zlib libzstd libarchive sqlite3 ncursesw libdw libelf)
find_library(ETCH_LIBIBERTY iberty REQUIRED) # demangles C++ and Rust names

file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS
  base/*.c model/*.c read/*.c gc/*.c analyze/*.c write/*.c report/*.c)
add_library(etch_tools OBJECT ${tool_sources})
target_include_directories(etch_tools PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(etch_tools PUBLIC PkgConfig::TOOL_LIBRARIES ${ETCH_LIBIBERTY} Threads::Threads m)
include(report/assets.cmake OPTIONAL)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
list(REMOVE_ITEM cli_sources ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.c)
add_library(etch_cli OBJECT ${cli_sources})
target_link_libraries(etch_cli PUBLIC etch_tools)
file(RELATIVE_PATH libdir_from_bindir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(etch_cli PRIVATE LIBDIR_FROM_BINDIR="${libdir_from_bindir}")

add_executable(etch_command cli/main.c)
set_target_properties(etch_command PROPERTIES OUTPUT_NAME etch)
target_link_libraries(etch_command PRIVATE etch_cli etch_tools)
add_subdirectory(manual)

if(ETCH_INSTALL)
  install(TARGETS etch_command)
endif()
