/* Traces a Lua state: a span for each call, in the category "lua", and a fiber for each coroutine.
 * Calls that an error cuts short are incomplete spans, and so stay out of the statistics. */
#ifndef LUA_TRACER_H
#define LUA_TRACER_H

#include <lua.h>

/* Call it before the state runs any code. */
void tracer_install(lua_State *state);

#endif
