# libetch, shared and static. Both are built from the generated single file, which is the drop-in.
file(GLOB_RECURSE record_sources CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE record_headers CONFIGURE_DEPENDS *.h ../format/*.h)
set(single_file ${PROJECT_BINARY_DIR}/generated/etch.c)
set(amalgamate ${PROJECT_SOURCE_DIR}/cmake/amalgamate.cmake)
add_custom_command(
  OUTPUT ${single_file}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}/src -DOUTPUT=${single_file} -DLINES=ON
          -P ${amalgamate}
  DEPENDS ${record_sources} ${record_headers} ${amalgamate}
  VERBATIM)

add_library(etch_objects OBJECT ${single_file})
# The same code file by file, for the linters and for tests of single parts.
add_library(etch_parts STATIC EXCLUDE_FROM_ALL ${record_sources})
target_include_directories(etch_parts PUBLIC ${PROJECT_SOURCE_DIR}/src)

option(ETCH_DYNAMIC_TLS "Avoid initial-exec TLS, at the cost of a call an event" OFF)
string(COMPARE NOTEQUAL "${ETCH_SANITIZE}" "" is_sanitized)
set(smaller_with_gcc -fno-inline-functions -fno-reorder-blocks-and-partition -fno-align-functions
  -fno-align-jumps -fno-align-loops)
foreach(target etch_objects etch_parts)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE
    $<$<BOOL:${ETCH_NO_ENV}>:ETCH_NO_ENV>
    $<$<BOOL:${ETCH_DYNAMIC_TLS}>:ETCH_DYNAMIC_TLS>
    $<${is_sanitized}:ETCH_SANITIZED>)
  # -O3 is larger and no faster, and a host's debug build should not slow its tracer.
  target_compile_options(${target} PRIVATE -fno-plt $<$<NOT:${is_sanitized}>:-O2>
    "$<$<C_COMPILER_ID:GNU>:${smaller_with_gcc}>")
endforeach()

add_library(etch SHARED $<TARGET_OBJECTS:etch_objects>)
set_target_properties(etch PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# nodelete: threads and trace points keep pointers into the library. now: no event may bind lazily.
target_link_options(etch PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libetch.map LINKER:-z,nodelete LINKER:-z,now
  LINKER:-Bsymbolic-functions LINKER:-z,noseparate-code)

add_library(etch_static STATIC $<TARGET_OBJECTS:etch_objects>)
set_target_properties(etch_static PROPERTIES OUTPUT_NAME etch EXPORT_NAME static)

foreach(target etch etch_static)
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} PUBLIC Threads::Threads)
endforeach()
add_library(etch::etch ALIAS etch)
add_library(etch::static ALIAS etch_static)
