# Tests are found by their names:
#   tools/**/*_test.c   cmocka tests of the command's parts
#   cli/test_*.py       the built command, run as its users run it
# Any other folder with a CMakeLists.txt adds its own.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(ETCH_TEST_COMMAND "" CACHE FILEPATH "The etch that reads traces, if this tree builds none")

# Adds a unittest script that uses cli/harness.py.
function(etch_add_python_test script)
  get_filename_component(script ${script} ABSOLUTE)
  get_filename_component(name ${script} NAME_WE)
  get_filename_component(folder ${script} DIRECTORY)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B -m unittest ${name}
    WORKING_DIRECTORY ${folder})
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli ETCH_TEST_BUILD=${PROJECT_BINARY_DIR}
    ETCH_TEST_COMMAND=${ETCH_TEST_COMMAND} "ETCH_TEST_EMULATOR=${emulator}")
endfunction()

if(ETCH_BUILD_TOOLS)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

  file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
  add_library(etch_test_support STATIC ${support_sources})
  target_include_directories(etch_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(etch_test_support PUBLIC TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  target_link_libraries(etch_test_support PUBLIC etch_tools PkgConfig::CMOCKA)

  file(GLOB_RECURSE tool_tests CONFIGURE_DEPENDS tools/*_test.c)
  foreach(source IN LISTS tool_tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE etch_test_support etch_tools)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()

  file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
  foreach(script IN LISTS cli_tests)
    etch_add_python_test(${script})
  endforeach()
endif()

etch_add_subdirectories(*)
