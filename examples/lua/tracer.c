/* Lua's debug hook tells of each call and return, and on which coroutine. It tells nothing when an
 * error unwinds by longjmp: the next that is heard is the return of the pcall that caught it. So
 * each call is a scope, and ending the pcall's scope closes those that were skipped. */
#include "tracer.h"

#include <etch/etch.h>

#include <lauxlib.h>
#include <stdio.h>
#include <stdlib.h>

struct call {
    const void *function;
    uint64_t scope;
};

/* A userdata that lives as long as its coroutine. */
struct coroutine {
    etch_fiber *fiber; /* NULL for the main one, which runs on the thread's own track */
    struct call *calls;
    size_t depth;
    size_t capacity;
};

static const char metatable_name[] = "etch.coroutine";
static const char table_name[] = "etch.coroutines";
static const etch_name *category;

static int coroutine_free(lua_State *state) {
    struct coroutine *coroutine = lua_touserdata(state, 1);
    etch_fiber_destroy(coroutine->fiber);
    free(coroutine->calls);
    *coroutine = (struct coroutine){0};
    return 0;
}

/* Finds or makes the record of the running coroutine. A new one is named for its first call. */
static struct coroutine *coroutine_get(lua_State *state, const char *name) {
    lua_getfield(state, LUA_REGISTRYINDEX, table_name);
    bool is_main = lua_pushthread(state);
    lua_rawget(state, -2);
    struct coroutine *coroutine = lua_touserdata(state, -1);
    if (!coroutine) {
        lua_pushthread(state);
        coroutine = lua_newuserdatauv(state, sizeof *coroutine, 0);
        *coroutine = (struct coroutine){.fiber = is_main ? NULL : etch_fiber_create(name)};
        luaL_setmetatable(state, metatable_name);
        lua_rawset(state, -4);
    }
    lua_pop(state, 2);
    return coroutine;
}

static struct call *push_call(lua_State *state, struct coroutine *coroutine) {
    if (coroutine->depth == coroutine->capacity) {
        size_t capacity = 2 * coroutine->capacity + 16;
        struct call *calls = realloc(coroutine->calls, capacity * sizeof *calls);
        if (!calls) {
            luaL_error(state, "not enough memory");
            return NULL;
        }
        coroutine->calls = calls;
        coroutine->capacity = capacity;
    }
    return &coroutine->calls[coroutine->depth++];
}

/* Ends the innermost call of the function, and with it any that an error left inside. */
static void end_call(struct coroutine *coroutine, const void *function) {
    for (size_t depth = coroutine->depth; depth-- > 0;) {
        if (coroutine->calls[depth].function == function) {
            etch_scope_end(coroutine->calls[depth].scope);
            coroutine->depth = depth;
            return;
        }
    }
}

static void hook(lua_State *state, lua_Debug *info) {
    lua_getinfo(state, "nSf", info);
    const void *function = lua_topointer(state, -1);
    lua_pop(state, 1);

    /* Lua knows no name for a function that was called from C or by a tail call. */
    char place[LUA_IDSIZE + 16];
    const char *name = info->name;
    if (!name && info->event != LUA_HOOKRET) {
        snprintf(place, sizeof place, info->linedefined > 0 ? "%s:%d" : "%s", info->short_src,
                 info->linedefined);
        name = place;
    }

    /* The first event after a resume or a yield is on the coroutine that now runs. */
    struct coroutine *coroutine = coroutine_get(state, name);
    etch_fiber_switch(coroutine->fiber);

    if (info->event == LUA_HOOKRET) {
        end_call(coroutine, function);
        return;
    }
    if (info->event == LUA_HOOKTAILCALL && coroutine->depth > 0) {
        end_call(coroutine, coroutine->calls[coroutine->depth - 1].function);
    }
    struct call *call = push_call(state, coroutine);
    if (call) {
        etch_arg line = etch_arg_int("line", info->linedefined);
        call->function = function;
        call->scope = etch_scope_begin(category, name, &line, info->linedefined > 0 ? 1 : 0);
    }
}

void tracer_install(lua_State *state) {
    /* With no name of its own, so that each span brings the whole of one. */
    category = etch_intern("lua", NULL);

    luaL_newmetatable(state, metatable_name);
    lua_pushcfunction(state, coroutine_free);
    lua_setfield(state, -2, "__gc");
    lua_pop(state, 1);

    /* Weak keys, so that being traced keeps no coroutine alive. */
    lua_newtable(state);
    lua_newtable(state);
    lua_pushliteral(state, "k");
    lua_setfield(state, -2, "__mode");
    lua_setmetatable(state, -2);
    lua_setfield(state, LUA_REGISTRYINDEX, table_name);

    lua_sethook(state, hook, LUA_MASKCALL | LUA_MASKRET, 0); /* new coroutines inherit it */
}
