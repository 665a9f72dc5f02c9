# libetch-stacks.so. It needs libunwind's headers, and loads the library itself when it starts.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ features.h ETCH_HAS_GLIBC)
find_path(ETCH_LIBUNWIND_INCLUDE libunwind-${CMAKE_SYSTEM_PROCESSOR}.h)
if(NOT ETCH_HAS_GLIBC OR NOT ETCH_LIBUNWIND_INCLUDE OR
   NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(STATUS "The stack sampler is left out: it needs glibc, x86-64 or AArch64, "
    "and libunwind's headers (Debian: libunwind-dev)")
  return()
endif()

file(GLOB_RECURSE stacks_sources CONFIGURE_DEPENDS *.c)
add_library(etch_stacks SHARED ${stacks_sources})
set_target_properties(etch_stacks PROPERTIES
  OUTPUT_NAME etch-stacks EXPORT_NAME stacks C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN")
target_include_directories(etch_stacks SYSTEM PRIVATE ${ETCH_LIBUNWIND_INCLUDE})
target_include_directories(etch_stacks PRIVATE . ${PROJECT_SOURCE_DIR}/src
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_definitions(etch_stacks PRIVATE
  LIBUNWIND_SONAME="libunwind-${CMAKE_SYSTEM_PROCESSOR}.so.8")
# The signal handler must neither allocate its thread-local storage nor bind a function lazily.
target_compile_options(etch_stacks PRIVATE -ftls-model=initial-exec)
target_link_options(etch_stacks PRIVATE LINKER:-z,nodelete LINKER:-z,now)
target_link_libraries(etch_stacks PUBLIC etch PRIVATE ${CMAKE_DL_LIBS})
add_library(etch::stacks ALIAS etch_stacks)

if(ETCH_INSTALL)
  install(TARGETS etch_stacks EXPORT etchTargets)
  install(DIRECTORY include/etch TYPE INCLUDE)
endif()
