# Tests of libetch. Each X_test.py runs scenarios of the program X_test.c and reads their traces with
# the etch command. The programs need nothing but the library, so they build wherever it does.
include(CheckLanguage)
if(NOT CMAKE_CROSSCOMPILING)
  check_language(CXX)
endif()
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
endif()

add_library(record_scenario OBJECT scenario.c)
target_link_libraries(record_scenario PUBLIC etch::etch ${CMAKE_DL_LIBS})

file(GLOB programs CONFIGURE_DEPENDS *_test.c)
if(CMAKE_CXX_COMPILER)
  list(APPEND programs macros_cxx_test.cpp values_cxx_test.cpp)
endif()
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  add_executable(record_${name} ${source})
  target_link_libraries(record_${name} PRIVATE record_scenario)
  if(TARGET etch_command)
    add_dependencies(record_${name} etch_command)
  endif()
endforeach()
target_sources(record_stress_threads_test PRIVATE stress_worker.c)
if(CMAKE_CXX_COMPILER)
  set_target_properties(record_macros_cxx_test PROPERTIES CXX_STANDARD 11)
  set_target_properties(record_values_cxx_test PROPERTIES CXX_STANDARD 17)
endif()

# One plugin shares its host's library. The other has a copy of its own.
add_library(record_plugin MODULE plugin.c)
target_link_libraries(record_plugin PRIVATE etch::etch)
add_library(record_static_plugin MODULE plugin.c)
target_link_libraries(record_static_plugin PRIVATE etch::static)
target_link_options(record_static_plugin PRIVATE LINKER:--exclude-libs,ALL)
add_executable(record_plugin_host plugin_host.c)
target_link_libraries(record_plugin_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

add_executable(record_static_lifecycle_test lifecycle_test.c scenario.c)
target_link_libraries(record_static_lifecycle_test PRIVATE etch::static ${CMAKE_DL_LIBS})

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  etch_add_python_test(${script})
endforeach()
set_property(TEST header_test APPEND PROPERTY ENVIRONMENT
  CC=${CMAKE_C_COMPILER} "CXX=$<$<BOOL:${CMAKE_CXX_COMPILER}>:${CMAKE_CXX_COMPILER}>")
