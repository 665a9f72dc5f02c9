# Writes the library as one C file and its headers, for a project with any build system.
#
#   cmake -DOUTPUT=third_party/etch -P cmake/drop_in.cmake
cmake_minimum_required(VERSION 3.16)
if(NOT OUTPUT)
  message(FATAL_ERROR "usage: cmake -DOUTPUT=FOLDER -P ${CMAKE_CURRENT_LIST_FILE}")
endif()

get_filename_component(root ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
get_filename_component(folder ${OUTPUT} ABSOLUTE)
file(COPY ${root}/include/etch ${root}/LICENSE DESTINATION ${folder})

set(SOURCE ${root}/src)
set(OUTPUT ${folder}/etch.c)
include(${CMAKE_CURRENT_LIST_DIR}/amalgamate.cmake)
