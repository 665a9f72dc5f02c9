# Joins the library into one C file, with each private header in the place of its first #include.
#
#   cmake -DSOURCE=src -DOUTPUT=etch.c [-DLINES=ON] -P cmake/amalgamate.cmake
#
# LINES adds #line directives, so that messages and debuggers point at the real files.
cmake_minimum_required(VERSION 3.16)
get_filename_component(SOURCE ${SOURCE} ABSOLUTE)

function(emit text)
  set_property(GLOBAL APPEND_STRING PROPERTY joined "${text}")
endfunction()

function(inline_file name)
  get_property(seen GLOBAL PROPERTY seen_${name})
  if(seen)
    return()
  endif()
  set_property(GLOBAL PROPERTY seen_${name} ON)

  file(READ ${SOURCE}/${name} text)
  set(include_line "#include \"([a-z_/]+\\.h)\"")
  string(REGEX MATCHALL "${include_line}" includes "${text}")
  foreach(include IN LISTS includes)
    string(REGEX REPLACE "${include_line}" "\\1" header "${include}")
    inline_file(${header})
  endforeach()
  string(REGEX REPLACE "${include_line}" "" text "${text}")
  if(LINES)
    emit("#line 1 \"${SOURCE}/${name}\"\n${text}")
  else()
    emit("\n/* ==== ${name} ==== */\n\n${text}")
  endif()
endfunction()

emit("/* libetch in one file, generated from its sources. MIT licence; see LICENSE. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define ETCH_ONE_UNIT
/* Some inline functions of the format's headers serve only the readers. */
#pragma GCC diagnostic ignored \"-Wunused-function\"
#ifndef ETCH_DISABLE
")
file(GLOB_RECURSE sources RELATIVE ${SOURCE} ${SOURCE}/record/*.c)
foreach(source IN LISTS sources)
  inline_file(${source})
endforeach()
emit("\n#else\ntypedef int etch_is_disabled;\n#endif\n")

get_property(joined GLOBAL PROPERTY joined)
file(WRITE ${OUTPUT} "${joined}")
