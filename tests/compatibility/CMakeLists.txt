# What version 1 promised for ever: its symbols, its layouts, and that its files can be read.
add_executable(layout_test layout_test.c)
target_link_libraries(layout_test PRIVATE etch::etch)
add_test(NAME layout_test COMMAND layout_test)

etch_add_python_test(test_symbols.py)
