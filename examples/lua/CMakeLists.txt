find_package(PkgConfig REQUIRED)
pkg_search_module(LUA IMPORTED_TARGET lua5.4 lua-5.4 lua54)
if(NOT LUA_FOUND)
  message(STATUS "Lua 5.4 was not found, so its example is left out (Debian: liblua5.4-dev)")
  return()
endif()

add_executable(example_lua main.c tracer.c)
target_link_libraries(example_lua PRIVATE etch::etch PkgConfig::LUA)
