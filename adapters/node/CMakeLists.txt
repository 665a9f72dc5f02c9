# What `etch record --gc` loads into Node. It replaces stdout, which only glibc allows.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ stdio.h ETCH_HAS_GLIBC)
if(NOT ETCH_HAS_GLIBC)
  return()
endif()

set(folder ${CMAKE_INSTALL_LIBDIR}/etch/node)
add_library(etch_node MODULE trace_gc.c)
set_target_properties(etch_node PROPERTIES
  PREFIX "" OUTPUT_NAME trace_gc SUFFIX .node C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
target_include_directories(etch_node PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(etch_node PRIVATE Threads::Threads)
# Node is not built with a sanitizer, so it could not load an addon that is.
target_compile_options(etch_node PRIVATE -fno-sanitize=all)
# nodelete: stdout keeps pointing into it.
target_link_options(etch_node PRIVATE -fno-sanitize=all LINKER:-z,nodelete)
configure_file(preload.cjs ${PROJECT_BINARY_DIR}/${folder}/preload.cjs COPYONLY)

if(ETCH_INSTALL)
  install(TARGETS etch_node DESTINATION ${folder})
  install(FILES preload.cjs DESTINATION ${folder})
endif()
