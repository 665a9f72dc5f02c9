/* Runs a Lua script with tracing.
 *
 *     etch record -o lua.etch -- example_lua orders.lua
 *     etch summary lua.etch */
#include "tracer.h"

#include <etch/etch.h>

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

static bool run_script(lua_State *state, const char *path) {
    ETCH_SCOPE("host", "run", "path", path);
    int depth = etch_depth();
    if (luaL_loadfile(state, path) == LUA_OK && lua_pcall(state, 0, 0, 0) == LUA_OK) {
        return true;
    }
    /* No Lua function caught the error, so no hook has heard of the longjmp. */
    etch_fiber_switch(NULL);
    etch_unwind(depth);
    const char *message = lua_isstring(state, -1) ? lua_tostring(state, -1) : "the script failed";
    ETCH_INSTANT("host", "error", "message", message);
    fprintf(stderr, "%s\n", message);
    return false;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: example_lua SCRIPT\n", stderr);
        return 2;
    }
    lua_State *state = luaL_newstate();
    if (!state) {
        fputs("not enough memory\n", stderr);
        return 1;
    }
    luaL_openlibs(state);
    tracer_install(state);
    bool succeeded = run_script(state, argv[1]);
    lua_close(state);
    return succeeded ? 0 : 1;
}
