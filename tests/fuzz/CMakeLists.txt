# A libFuzzer target for each *_fuzzer.c. They need clang and a build tree of their own: see ./run.
option(ETCH_BUILD_FUZZERS "Build the fuzz targets" OFF)
if(NOT ETCH_BUILD_TOOLS)
  return()
endif()

add_executable(etch_seeds etch_seeds.c)
target_link_libraries(etch_seeds PRIVATE etch::static)

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.c)
if(NOT ETCH_BUILD_FUZZERS)
  # Compiled all the same, so that they cannot fall behind the code they test.
  add_library(etch_fuzz_targets OBJECT ${fuzzers} driver.c)
  target_link_libraries(etch_fuzz_targets PRIVATE etch_tools)
  return()
endif()

if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "ETCH_BUILD_FUZZERS needs clang")
endif()
target_compile_options(etch_tools PRIVATE -fsanitize=fuzzer-no-link)
foreach(source IN LISTS fuzzers)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} driver.c)
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE etch_tools)
endforeach()
