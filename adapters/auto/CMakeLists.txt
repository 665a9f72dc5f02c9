# libetch-auto.so, which `etch record --auto` preloads.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ features.h ETCH_HAS_GLIBC)
if(NOT ETCH_HAS_GLIBC)
  message(STATUS "libetch-auto.so is left out: it needs glibc")
  return()
endif()

file(GLOB auto_sources CONFIGURE_DEPENDS *.c)
add_library(etch_auto SHARED ${auto_sources})
set_target_properties(etch_auto PROPERTIES
  OUTPUT_NAME etch-auto C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN")
target_include_directories(etch_auto PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
# Fortified headers define some of the replaced functions themselves. Signal handlers call others,
# which then must neither allocate thread-local storage nor bind a function lazily.
target_compile_options(etch_auto PRIVATE -U_FORTIFY_SOURCE -ftls-model=initial-exec)
target_link_options(etch_auto PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:--exclude-libs,ALL)
target_link_libraries(etch_auto PRIVATE etch ${ETCH_LIBIBERTY} ${CMAKE_DL_LIBS})

if(ETCH_INSTALL)
  install(TARGETS etch_auto)
endif()
