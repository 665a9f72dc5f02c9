add_executable(example_collector heap.c main.c)
target_link_libraries(example_collector PRIVATE etch::etch)
