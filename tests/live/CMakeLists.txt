# The command against a process that is still running.
if(ETCH_BUILD_TOOLS)
  foreach(program subject troubled)
    add_executable(live_${program} ${program}.c)
    target_link_libraries(live_${program} PRIVATE etch::etch Threads::Threads)
  endforeach()

  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script IN LISTS scripts)
    etch_add_python_test(${script})
  endforeach()
endif()
