# Tests of libetch. Each X_test.py runs scenarios of the program X_test.c and reads their traces with
# the etch command. The programs need nothing but the library, so they build wherever it does.
include(CheckLanguage)
if(NOT CMAKE_CROSSCOMPILING)
  check_language(CXX)
endif()
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
endif()

add_library(etch_scenario OBJECT scenario.c)
target_link_libraries(etch_scenario PUBLIC etch::etch)

function(etch_add_scenarios name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE etch_scenario ${CMAKE_DL_LIBS})
  if(TARGET etch_command)
    add_dependencies(${name} etch_command)
  endif()
endfunction()

file(GLOB programs CONFIGURE_DEPENDS *_test.c)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  etch_add_scenarios(${name} ${source})
endforeach()
target_sources(stress_threads_test PRIVATE stress_worker.c)

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  etch_add_python_test(${script})
endforeach()
