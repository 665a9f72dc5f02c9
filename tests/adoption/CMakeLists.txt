# Each way to adopt etch, from a project outside the checkout, and the examples in the docs.
if(NOT ETCH_BUILD_TOOLS OR NOT ETCH_INSTALL OR CMAKE_CROSSCOMPILING)
  return()
endif()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  etch_add_python_test(${script})
  get_filename_component(name ${script} NAME_WE)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
    CC=${CMAKE_C_COMPILER} ETCH_TEST_SANITIZE=${ETCH_SANITIZE})
endforeach()
