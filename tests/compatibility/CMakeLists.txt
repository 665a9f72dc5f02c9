# What version 1 promised for ever: its symbols, its layouts, and that its files can be read.
add_executable(layout_test layout_test.c)
target_link_libraries(layout_test PRIVATE etch::etch)
add_test(NAME layout_test COMMAND layout_test)

etch_add_python_test(test_symbols.py)

if(ETCH_BUILD_TOOLS)
  etch_add_python_test(test_version_1.py)
  # Compiled, so that source which was valid at version 1 stays valid.
  add_executable(make_traces make_traces.c)
  target_link_libraries(make_traces PRIVATE etch::etch)
endif()
