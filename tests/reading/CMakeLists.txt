# The command against large recordings: windows, parallel reading and streaming.
if(ETCH_BUILD_TOOLS)
  add_executable(reading_subject subject.c)
  target_link_libraries(reading_subject PRIVATE etch::etch Threads::Threads)

  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script IN LISTS scripts)
    etch_add_python_test(${script})
  endforeach()
endif()
