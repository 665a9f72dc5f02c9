# libetch-boehm.so. It needs libgc's header, and finds the library itself in the running process.
find_path(ETCH_LIBGC_INCLUDE gc/gc.h)
if(NOT ETCH_LIBGC_INCLUDE)
  message(STATUS "gc/gc.h was not found, so the Boehm adapter is left out (Debian: libgc-dev)")
  return()
endif()

add_library(etch_boehm SHARED attach.c cycles.c libgc.c)
set_target_properties(etch_boehm PROPERTIES
  OUTPUT_NAME etch-boehm EXPORT_NAME boehm C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN")
target_include_directories(etch_boehm SYSTEM PRIVATE ${ETCH_LIBGC_INCLUDE})
target_include_directories(etch_boehm PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(etch_boehm PUBLIC etch PRIVATE ${CMAKE_DL_LIBS})
# nodelete: libgc keeps the callback. now: a stopped thread may hold the dynamic linker's lock.
target_link_options(etch_boehm PRIVATE LINKER:-z,nodelete LINKER:-z,now)
add_library(etch::boehm ALIAS etch_boehm)

if(ETCH_INSTALL)
  install(TARGETS etch_boehm EXPORT etchTargets)
  install(DIRECTORY include/etch TYPE INCLUDE)
endif()
