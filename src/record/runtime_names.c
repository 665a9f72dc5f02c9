/* The trace points as plain functions, for names that are made at run time.
 *
 * A name remembers the first few lists of keys that it is used with, each as a site of its own, so
 * that its records are as small as a macro's. Any other list goes into the record. */
#include "record/emit.h"
#include "record/fast_path.h"
#include "record/steady_path.h"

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

static OUT_OF_LINE const struct etch_name *add_variant(const struct etch_name *name,
                                                       const struct etch_name **place,
                                                       const struct call_values *values) {
    struct naming naming = name_naming(name);
    naming.types = values->types;
    memcpy(naming.keys, values->keys, values->count * sizeof *naming.keys);
    int saved_errno = errno;
    const struct etch_name *variant = names_publish(ENTRY_SITE, &naming, name->category);
    errno = saved_errno;
    /* Release: pairs with the acquire in find_variant(), as a site's word does. */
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

static uint64_t word_of_name(const struct etch_name *name, enum record_kind kind) {
    return site_word_of(head_of(kind, WORD_BYTES, name_site(name)), name->category_number,
                        WORD_BYTES);
}

static OUT_OF_LINE uint64_t emit_call(const etch_name *name, const struct call *call) {
    struct call_values values;
    gather_values(call, &values);
    const struct etch_name *site = call->sub      ? NULL
                                   : values.count ? find_variant(name, &values)
                                                  : name;
    if (site && name_site(site)) {
        struct steady_event event = {word_of_name(site, call->kind), values.words, values.types,
                                     call->is_scope, call->id};
        if (steady_record(&event)) {
            return event.id;
        }
    }
    struct emission emission;
    emission_init(&emission, call->kind, name->category);
    emission.is_scope = call->is_scope;
    emission.name = site ? site : name;
    emission.sub = call->sub;
    emission.keys = values.count && !site ? values.keys : NULL;
    emission.id = call->id;
    emission.values.types = values.types;
    emission.values.words = values.words;
    return emit(&emission);
}

/* An interned name with nothing added is as fast as a macro. */
FAST uint64_t make_call(const etch_name *name, struct call call) {
    if (!is_enabled(name)) {
        return 0;
    }
    if (call.kind <= RECORD_INSTANT && !call.sub && call.count == 0 && name_site(name)) {
        struct fast_event event = {.site_word = word_of_name(name, call.kind)};
        uint64_t token = 0;
        if (call.is_scope ? fast_begin(event, 0, &token) : fast_event(event, call.kind)) {
            return token;
        }
    }
    /* A copy, so that the path above need not lay the call out in memory. */
    struct call copy = call;
    return emit_call(name, &copy);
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
