# The stack sampler and libetch-auto.so, with the programs that their tests record.
if(NOT TARGET etch_stacks OR NOT TARGET etch_auto OR ETCH_SANITIZE MATCHES "thread")
  return() # ThreadSanitizer holds signals back, so no sample would show where its thread was.
endif()
enable_language(CXX)

# Each is built as production code is: optimised, and with no frame pointers.
function(etch_add_subject name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE -O2 -g -fomit-frame-pointer)
  target_link_options(${name} PRIVATE LINKER:--build-id)
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

etch_add_subject(stacks_subject sampled.c)
target_link_libraries(stacks_subject PRIVATE etch::etch)
etch_add_subject(stacks_linked_subject linked.c)
target_link_libraries(stacks_linked_subject PRIVATE etch::stacks)
etch_add_subject(stacks_host_subject host.c)
etch_add_subject(stacks_cxx_subject names.cc)
add_library(stacks_plugin MODULE plugin.c)

etch_add_subject(auto_subject event_loop.c)
target_link_libraries(auto_subject PRIVATE etch::etch)
etch_add_subject(auto_functions_subject instrumented.cc)
target_compile_options(auto_functions_subject PRIVATE -finstrument-functions)

foreach(script test_stacks.py test_stacks_host.py test_symbols_of_stacks.py test_auto.py)
  etch_add_python_test(${script})
endforeach()
