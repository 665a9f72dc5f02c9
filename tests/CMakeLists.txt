# Tests are found by their names:
#   tools/**/*_test.c   cmocka tests of the command's parts
#   cli/test_*.py       the built command, run as its users run it
# Any other folder with a CMakeLists.txt adds its own.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

if(ETCH_BUILD_TOOLS)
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
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${name}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT ETCH_TEST_BUILD=${PROJECT_BINARY_DIR})
  endforeach()
endif()

etch_add_subdirectories(*)
