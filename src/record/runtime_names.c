/* The trace points as plain functions, for names that are made at run time. */
#include "record/emit.h"
#include "record/fast_path.h"

#include <etch/etch.h>

#include <errno.h>

const etch_name *etch_intern(const char *category, const char *name) {
    if (!category) {
        return NULL;
    }
    int saved_errno = errno;
    struct naming naming = {.category = category, .name = name};
    const struct etch_name *interned = names_publish(ENTRY_SITE, &naming, category_get(category));
    errno = saved_errno;
    return interned;
}

static bool is_enabled(const etch_name *name) {
    return name && category_sessions(name->category) != 0;
}

bool etch_enabled(const etch_name *name) {
    return is_enabled(name);
}

/* What one call asks for. */
struct call {
    enum record_kind kind;
    bool is_scope;
    const char *sub;
    uint64_t id;
    const etch_arg *args;
    size_t count;
};

static uint64_t emit_call(const etch_name *name, const struct call *call) {
    const char *keys[RECORD_MOST_VALUES];
    uint64_t words[2 * RECORD_MOST_VALUES];
    struct emission emission;
    emission_init(&emission, call->kind, name->category);
    size_t key_count = 0;
    size_t word_count = 0;
    for (size_t i = 0; call->args && i < call->count && key_count < RECORD_MOST_VALUES; i++) {
        const etch_arg *arg = &call->args[i];
        if (arg->type >= VALUE_BOOL && arg->type <= VALUE_U128) {
            keys[key_count++] = arg->key;
            emission.values.types = emission.values.types << 4 | (uint32_t)arg->type;
            word_count =
                (size_t)(etch_store_(words + word_count, (int)arg->type, arg->value) - words);
        }
    }
    emission.is_scope = call->is_scope;
    emission.name = name;
    emission.sub = call->sub;
    emission.keys = key_count ? keys : NULL;
    emission.id = call->id;
    emission.values.words = words;
    return emit(&emission);
}

/* An interned name with nothing added is as fast as a macro. */
FAST uint64_t make_call(const etch_name *name, struct call call) {
    if (!is_enabled(name)) {
        return 0;
    }
    if (call.kind <= RECORD_INSTANT && !call.sub && call.count == 0 && name_site(name)) {
        uint32_t head = head_of(call.kind, WORD_BYTES, name_site(name));
        struct fast_event event = {
            .site_word = site_word_of(head, category_number(name->category), WORD_BYTES)};
        uint64_t token = 0;
        if (call.is_scope ? fast_begin(event, 0, &token) : fast_event(event)) {
            return token;
        }
    }
    return emit_call(name, &call);
}

uint64_t etch_scope_begin(const etch_name *name, const char *sub, const etch_arg *args,
                          size_t count) {
    return make_call(name, (struct call){RECORD_BEGIN, true, sub, 0, args, count});
}

void etch_begin(const etch_name *name, const char *sub, const etch_arg *args, size_t count) {
    make_call(name, (struct call){RECORD_BEGIN, false, sub, 0, args, count});
}

void etch_next(const etch_name *name, const char *sub, const etch_arg *args, size_t count) {
    make_call(name, (struct call){RECORD_NEXT, false, sub, 0, args, count});
}

void etch_instant(const etch_name *name, const char *sub, const etch_arg *args, size_t count) {
    make_call(name, (struct call){RECORD_INSTANT, false, sub, 0, args, count});
}

void etch_end(const etch_name *name, const etch_arg *args, size_t count) {
    make_call(name, (struct call){RECORD_END, false, NULL, 0, args, count});
}

void etch_args(const etch_name *name, const etch_arg *args, size_t count) {
    make_call(name, (struct call){RECORD_ARGS, false, NULL, 0, args, count});
}

uint64_t etch_link_out(const etch_name *name) {
    return make_call(name, (struct call){.kind = RECORD_LINK_OUT});
}

void etch_link_in(const etch_name *name, uint64_t link) {
    make_call(name, (struct call){.kind = RECORD_LINK_IN, .id = link});
}

void etch_counter_int(const etch_name *name, const char *sub, int64_t value) {
    etch_arg arg = etch_arg_int("", value);
    make_call(name, (struct call){RECORD_COUNTER, false, sub, 0, &arg, 1});
}

void etch_counter_double(const etch_name *name, const char *sub, double value) {
    etch_arg arg = etch_arg_double("", value);
    make_call(name, (struct call){RECORD_COUNTER, false, sub, 0, &arg, 1});
}

void etch_async_begin(const etch_name *name, const char *sub, uint64_t id, const etch_arg *args,
                      size_t count) {
    make_call(name, (struct call){RECORD_ASYNC_BEGIN, false, sub, id, args, count});
}

void etch_async_end(const etch_name *name, const char *sub, uint64_t id, const etch_arg *args,
                    size_t count) {
    make_call(name, (struct call){RECORD_ASYNC_END, false, sub, id, args, count});
}

void etch_object_created(const etch_name *name, const char *sub, uint64_t id) {
    make_call(name, (struct call){.kind = RECORD_OBJECT_CREATED, .sub = sub, .id = id});
}

void etch_object_snapshot(const etch_name *name, const char *sub, uint64_t id, const etch_arg *args,
                          size_t count) {
    make_call(name, (struct call){RECORD_OBJECT_SNAPSHOT, false, sub, id, args, count});
}

void etch_object_deleted(const etch_name *name, const char *sub, uint64_t id) {
    make_call(name, (struct call){.kind = RECORD_OBJECT_DELETED, .sub = sub, .id = id});
}
