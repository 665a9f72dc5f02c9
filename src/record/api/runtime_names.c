/* The trace points as plain functions, for names that are made at run time.
 *
 * A name remembers the first few lists of keys that it is used with, each as a site of its own, so
 * that its records are as small as a macro's. Any other list goes into the record. */
#include "record/event/full.h"
#include "record/event/plain.h"

#include <etch/extension.h>

const etch_name *etch_intern_at(const char *category, const char *name, const char *file,
                                uint32_t line) {
    if (!category) {
        return NULL;
    }
    int saved_errno = errno;
    struct naming naming = {.category = category, .name = name, .file = file, .line = line};
    const etch_name *interned =
        names_intern(ENTRY_SITE, &naming, &category_get(category)->sessions);
    errno = saved_errno;
    return interned;
}

const etch_name *etch_intern(const char *category, const char *name) {
    return etch_intern_at(category, name, NULL, 0);
}

FAST bool is_enabled(const etch_name *name) {
    return name && LOAD_ACQUIRE(name->head.sessions) != 0;
}

bool etch_enabled(const etch_name *name) {
    return is_enabled(name);
}

const int32_t *etch_enabled_word(const etch_name *name) {
    static const int32_t off = 0;
    return name ? name->head.sessions : &off;
}

/* What one call asks for. */
struct call {
    enum record_kind kind;
    bool is_scope;
    const char *sub;
    uint64_t id;
    const etch_arg *args;
    size_t count;
    uint64_t min_ns;
};

/* A call's values, as a site would pass them. */
struct call_values {
    uint32_t types;
    size_t count;
    const char *keys[RECORD_MOST_VALUES];
    uint64_t words[2 * RECORD_MOST_VALUES];
};

static void gather_values(const struct call *call, struct call_values *values) {
    uint64_t *end = values->words;
    values->types = 0;
    values->count = 0;
    for (size_t i = 0; call->args && i < call->count && values->count < RECORD_MOST_VALUES; i++) {
        const etch_arg *arg = &call->args[i];
        if (arg->type >= VALUE_BOOL && arg->type <= VALUE_U128) {
            values->keys[values->count++] = arg->key ? arg->key : "";
            values->types = values->types << 4 | (uint32_t)arg->type;
            end = etch_store_(end, (int)arg->type, arg->value);
        }
    }
}

static bool describes(const struct etch_name *variant, const struct call_values *values) {
    if (variant->entry.description.types != values->types) {
        return false;
    }
    const char *text = (const char *)variant + sizeof *variant + variant->category_bytes;
    for (size_t i = 0; i < values->count; i++) {
        const char *key = values->keys[i];
        do {
            if (*text++ != *key) {
                return false;
            }
        } while (*key++);
    }
    return true;
}

static RARE const struct etch_name *add_variant(const struct etch_name *name,
                                                const struct etch_name **place,
                                                const struct call_values *values) {
    struct naming naming = name_naming(name);
    naming.types = values->types;
    memcpy(naming.keys, values->keys, values->count * sizeof *naming.keys);
    int saved_errno = errno;
    const struct etch_name *variant = names_intern(ENTRY_SITE, &naming, name->head.sessions);
    errno = saved_errno;
    /* Release: pairs with the acquire in find_variant(). */
    STORE_RELEASE(place, variant);
    return variant;
}

/* NULL if the name has as many as it takes. */
static const struct etch_name *find_variant(const struct etch_name *name,
                                            const struct call_values *values) {
    for (size_t i = 0; i < NAME_VARIANTS; i++) {
        const struct etch_name **place = (const struct etch_name **)&name->variants[i];
        const struct etch_name *variant = LOAD_ACQUIRE(place);
        if (!variant) {
            return add_variant(name, place, values);
        }
        if (describes(variant, values)) {
            return variant;
        }
    }
    return NULL;
}

static OUT_OF_LINE uint64_t record_call(const etch_name *name, const struct call *call) {
    struct call_values values;
    gather_values(call, &values);
    const struct etch_name *variant = values.count ? find_variant(name, &values) : name;
    struct value_list list;
    value_list_measure(&list, values.types, values.words);
    struct event event = {
        .kind = call->kind,
        .is_scope = call->is_scope,
        .name = &(variant ? variant : name)->head,
        .id = call->id,
        .values.list = &list,
        .sub = {call->sub, call->sub ? strnlen(call->sub, SUB_MOST_BYTES) : 0},
        .keys = variant ? NULL : values.keys,
        .min_ns = call->min_ns,
    };
    char cut[SUB_MOST_BYTES];
    if (UNLIKELY(event.sub.length == SUB_MOST_BYTES)) {
        event.sub = (struct slice){cut, (size_t)(put_text(cut, sizeof cut, call->sub) - cut)};
    }
    if (event.keys || !event_try_any(&event)) {
        event_record_fully(&event);
    }
    return event.id;
}

FAST uint64_t make_call(const etch_name *name, struct call call) {
    return is_enabled(name) ? record_call(name, &call) : 0;
}

static OUT_OF_LINE uint64_t record_bare_call(const etch_name *name, enum record_kind kind,
                                             bool is_scope, uint64_t min_ns) {
    uint64_t result = kind == RECORD_BEGIN ? begin_try_any(&name->head, is_scope, min_ns)
                                           : kind == RECORD_END && end_try_any(&name->head, 0);
    return result ? result : record_call(name, &(struct call){kind, is_scope, .min_ns = min_ns});
}

/* An interned name with nothing added is as fast as a macro. */
FAST uint64_t make_common_call(const etch_name *name, struct call call) {
    if (!is_enabled(name)) {
        return 0;
    }
    if (call.sub || call.count > 0) {
        struct call copy = call; /* so that the path below need not lay the call out in memory */
        return record_call(name, &copy);
    }
    struct event event = {call.kind, call.is_scope, .name = &name->head};
    return LIKELY(event_try(&event, SHAPE_NONE, REACH_ONE_SESSION))
               ? event.id
               : record_bare_call(name, call.kind, call.is_scope, 0);
}

static OUT_OF_LINE uint64_t begin_with_sub(const etch_name *name, const char *sub, bool is_scope) {
    struct event event = {RECORD_BEGIN, is_scope, &name->head,
                          .sub = {sub, strnlen(sub, FRAME_SUB_BYTES)}};
    if (event.sub.length > 0 && event.sub.length < FRAME_SUB_BYTES &&
        LIKELY(event_try(&event, SHAPE_NONE, REACH_ONE_SESSION))) {
        return event.id;
    }
    return record_call(name, &(struct call){RECORD_BEGIN, is_scope, .sub = sub});
}

FAST uint64_t begin_call(const etch_name *name, struct call call) {
    return call.sub && call.count == 0 && is_enabled(name)
               ? begin_with_sub(name, call.sub, call.is_scope)
               : make_common_call(name, call);
}

uint64_t etch_scope_begin(const etch_name *name, const char *sub, const etch_arg *args,
                          size_t count) {
    return begin_call(name, (struct call){RECORD_BEGIN, true, sub, .args = args, count});
}

void etch_begin(const etch_name *name, const char *sub, const etch_arg *args, size_t count) {
    begin_call(name, (struct call){RECORD_BEGIN, .sub = sub, .args = args, count});
}

void etch_begin_unless_shorter(const etch_name *name, const etch_arg *args, size_t count,
                               uint64_t min_ns) {
    if (count > 0) {
        make_call(name, (struct call){RECORD_BEGIN, .args = args, count, min_ns});
    } else if (is_enabled(name)) {
        record_bare_call(name, RECORD_BEGIN, false, min_ns);
    }
}

void etch_next(const etch_name *name, const char *sub, const etch_arg *args, size_t count) {
    make_common_call(name, (struct call){RECORD_NEXT, .sub = sub, .args = args, count});
}

void etch_instant(const etch_name *name, const char *sub, const etch_arg *args, size_t count) {
    make_common_call(name, (struct call){RECORD_INSTANT, .sub = sub, .args = args, count});
}

void etch_end(const etch_name *name, const etch_arg *args, size_t count) {
    make_common_call(name, (struct call){RECORD_END, .args = args, count});
}

void etch_args(const etch_name *name, const etch_arg *args, size_t count) {
    make_call(name, (struct call){RECORD_ARGS, .args = args, count});
}

uint64_t etch_link_out(const etch_name *name) {
    return make_call(name, (struct call){.kind = RECORD_LINK_OUT});
}

void etch_link_in(const etch_name *name, uint64_t link) {
    make_call(name, (struct call){RECORD_LINK_IN, .id = link});
}

void etch_counter_int(const etch_name *name, const char *sub, int64_t value) {
    etch_arg arg = etch_arg_int("", value);
    make_call(name, (struct call){RECORD_COUNTER, .sub = sub, .args = &arg, 1});
}

void etch_counter_double(const etch_name *name, const char *sub, double value) {
    etch_arg arg = etch_arg_double("", value);
    make_call(name, (struct call){RECORD_COUNTER, .sub = sub, .args = &arg, 1});
}

void etch_async_begin(const etch_name *name, const char *sub, uint64_t id, const etch_arg *args,
                      size_t count) {
    make_call(name, (struct call){RECORD_ASYNC_BEGIN, .sub = sub, id, args, count});
}

void etch_async_end(const etch_name *name, const char *sub, uint64_t id, const etch_arg *args,
                    size_t count) {
    make_call(name, (struct call){RECORD_ASYNC_END, .sub = sub, id, args, count});
}

void etch_object_created(const etch_name *name, const char *sub, uint64_t id) {
    make_call(name, (struct call){RECORD_OBJECT_CREATED, .sub = sub, id});
}

void etch_object_snapshot(const etch_name *name, const char *sub, uint64_t id, const etch_arg *args,
                          size_t count) {
    make_call(name, (struct call){RECORD_OBJECT_SNAPSHOT, .sub = sub, id, args, count});
}

void etch_object_deleted(const etch_name *name, const char *sub, uint64_t id) {
    make_call(name, (struct call){RECORD_OBJECT_DELETED, .sub = sub, id});
}
