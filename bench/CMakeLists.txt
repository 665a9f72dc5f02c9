# The programs that bench/run times. Each prints lines of a name and a number.
add_library(bench_measure STATIC measure.c)
target_include_directories(bench_measure PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

foreach(name trace_points sustained latency names gaps workload paced)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE bench_measure etch::etch)
endforeach()

# Only on request, since Tracy announces itself to the network unless it was built not to.
set(ETCH_BENCH_TRACY "" CACHE PATH "An installed Tracy, built with TRACY_NO_BROADCAST")
if(ETCH_BENCH_TRACY)
  enable_language(CXX)
  add_executable(bench_tracy peers/tracy.cc)
  target_compile_features(bench_tracy PRIVATE cxx_std_17)
  target_compile_definitions(bench_tracy PRIVATE TRACY_ENABLE)
  target_include_directories(bench_tracy SYSTEM PRIVATE ${ETCH_BENCH_TRACY}/include/tracy)
  target_link_directories(bench_tracy PRIVATE ${ETCH_BENCH_TRACY}/lib)
  target_link_libraries(bench_tracy PRIVATE bench_measure TracyClient Threads::Threads ${CMAKE_DL_LIBS})
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LTTNG QUIET IMPORTED_TARGET lttng-ust)
if(LTTNG_FOUND)
  add_executable(bench_lttng peers/lttng.c)
  target_link_libraries(bench_lttng PRIVATE bench_measure PkgConfig::LTTNG)
endif()

find_library(SIMDJSON simdjson)
if(SIMDJSON)
  enable_language(CXX)
  add_executable(bench_simdjson peers/simdjson.cc)
  target_compile_features(bench_simdjson PRIVATE cxx_std_17)
  target_link_libraries(bench_simdjson PRIVATE ${SIMDJSON})
endif()

add_executable(bench_sampled sampled.c)
target_link_libraries(bench_sampled PRIVATE Threads::Threads)
