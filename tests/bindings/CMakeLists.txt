# The Python and Rust bindings. The extension is built here too, so that the sanitizers and
# clang-tidy see it. The tests of installing build it as users do.
if(NOT ETCH_BUILD_TOOLS OR CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter Development)
file(GLOB extension_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bindings/python/extension/*.c)
add_library(etch_python MODULE ${extension_sources})
set_target_properties(etch_python PROPERTIES
  PREFIX "" OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
target_include_directories(etch_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(etch_python PRIVATE etch::static Python3::Module)
target_compile_options(etch_python PRIVATE -Werror) # No build with ETCH_WERROR has the tests.

set(preload "")
if(ETCH_SANITIZE MATCHES "address")
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE preload OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  etch_add_python_test(${script})
  get_filename_component(name ${script} NAME_WE)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ETCH_TEST_PRELOAD=${preload})
endforeach()
