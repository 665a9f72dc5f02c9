# The programs that bench/run times. Each prints lines of a name and a number.
add_library(bench_measure STATIC measure.c)
target_include_directories(bench_measure PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

foreach(name trace_points sustained latency workload)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE bench_measure etch::etch)
endforeach()

# The library again, with a fast path that reads no clock.
set_source_files_properties(${PROJECT_BINARY_DIR}/generated/etch.c PROPERTIES GENERATED ON)
add_library(etch_without_clock SHARED ${PROJECT_BINARY_DIR}/generated/etch.c)
add_dependencies(etch_without_clock etch_objects)
target_include_directories(etch_without_clock PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(etch_without_clock PRIVATE ETCH_WITHOUT_CLOCK)
target_compile_options(etch_without_clock PRIVATE
  $<TARGET_PROPERTY:etch_objects,COMPILE_OPTIONS> -fvisibility=hidden)
target_link_libraries(etch_without_clock PUBLIC Threads::Threads)
add_executable(bench_without_clock trace_points.c)
target_link_libraries(bench_without_clock PRIVATE bench_measure etch_without_clock)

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
