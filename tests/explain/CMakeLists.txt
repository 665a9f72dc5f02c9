# explain on real recordings, whose causes are planted.
if(ETCH_BUILD_TOOLS)
  foreach(name IN ITEMS causes large)
    add_executable(explain_${name} ${name}.c)
    target_link_libraries(explain_${name} PRIVATE etch::etch Threads::Threads)
  endforeach()

  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script IN LISTS scripts)
    etch_add_python_test(${script})
  endforeach()
endif()
