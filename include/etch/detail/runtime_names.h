/* The trace points as plain functions, for names that are made at run time: for interpreters, and
 * for callers through a foreign-function interface. Part of <etch/etch.h>.
 *
 *     const etch_name *call = etch_intern("lua", "call");
 *     etch_arg args[] = {etch_arg_int("line", line)};
 *     etch_begin(call, function_name, args, 1);     // a span named "call.<function_name>"
 *     etch_end(call, NULL, 0);
 *
 * `sub` is NULL, or a one-off text that is copied into the record and joined to the name by a dot.
 * Where the interned name is NULL, `sub` is the whole name. Every function does nothing for a NULL
 * handle. At most 8 values are recorded. */
#ifndef ETCH_DETAIL_RUNTIME_NAMES_H
#define ETCH_DETAIL_RUNTIME_NAMES_H

#include "site.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A category and a name within it. It lasts as long as the process. */
typedef struct etch_name etch_name;

typedef struct etch_arg {
    const char *key;
    uint64_t type; /* ETCH_TYPE_INT and the rest */
    etch_value value;
} etch_arg;

static inline etch_arg etch_arg_of_(const char *key, uint64_t type, etch_value value) {
    etch_arg arg = {key, type, value};
    return arg;
}

static inline etch_arg etch_arg_bool(const char *key, bool value) {
    return etch_arg_of_(key, ETCH_TYPE_BOOL, etch_uint_(value));
}

static inline etch_arg etch_arg_int(const char *key, int64_t value) {
    return etch_arg_of_(key, ETCH_TYPE_INT, etch_int_(value));
}

static inline etch_arg etch_arg_uint(const char *key, uint64_t value) {
    return etch_arg_of_(key, ETCH_TYPE_UINT, etch_uint_(value));
}

static inline etch_arg etch_arg_double(const char *key, double value) {
    return etch_arg_of_(key, ETCH_TYPE_DOUBLE, etch_double_(value));
}

static inline etch_arg etch_arg_pointer(const char *key, const void *value) {
    return etch_arg_of_(key, ETCH_TYPE_POINTER, etch_pointer_(value));
}

static inline etch_arg etch_arg_string(const char *key, const char *text) {
    return etch_arg_of_(key, ETCH_TYPE_STRING, etch_c_string_(text));
}

static inline etch_arg etch_arg_str(const char *key, const char *text, size_t length) {
    return etch_arg_of_(key, ETCH_TYPE_STRING, etch_words_(etch_pointer_(text).first, length));
}

static inline etch_arg etch_arg_u128(const char *key, uint64_t high, uint64_t low) {
    return etch_arg_of_(key, ETCH_TYPE_U128, etch_words_(high, low));
}

#define ETCH_IGNORE_NAME_ (void)name, (void)sub
#define ETCH_IGNORE_ARGS_ (void)args, (void)count

/* The same texts give the same handle. NULL only if `category` is NULL or memory ran out. */
ETCH_API_ const etch_name *etch_intern(const char *category, const char *name)
    ETCH_STUB_((void)category; (void)name; return ETCH_NULL_;);
/* The same for a name that has a place in the source. */
ETCH_API_ const etch_name *etch_intern_at(const char *category, const char *name, const char *file,
                                          uint32_t line)
    ETCH_STUB_((void)category; (void)name; (void)file; (void)line; return ETCH_NULL_;);
/* Is any session listening to the name's category? */
ETCH_API_ bool etch_enabled(const etch_name *name) ETCH_STUB_((void)name; return false;);
/* A word that is not 0 while etch_enabled() is true, for a binding to test without a call. Read it
 * atomically. It lasts as long as the process. */
ETCH_API_ const int32_t *etch_enabled_word(const etch_name *name)
    ETCH_STUB_(static const int32_t off = 0; (void)name; return &off;);

/* Returns the token for etch_scope_end(), which also closes the spans that were left inside. */
ETCH_API_ uint64_t etch_scope_begin(const etch_name *name, const char *sub, const etch_arg *args,
                                    size_t count)
    ETCH_STUB_(ETCH_IGNORE_NAME_; ETCH_IGNORE_ARGS_; return 0;);

ETCH_API_ void etch_begin(const etch_name *name, const char *sub, const etch_arg *args,
                          size_t count) ETCH_STUB_(ETCH_IGNORE_NAME_; ETCH_IGNORE_ARGS_;);
ETCH_API_ void etch_next(const etch_name *name, const char *sub, const etch_arg *args, size_t count)
    ETCH_STUB_(ETCH_IGNORE_NAME_; ETCH_IGNORE_ARGS_;);
ETCH_API_ void etch_instant(const etch_name *name, const char *sub, const etch_arg *args,
                            size_t count) ETCH_STUB_(ETCH_IGNORE_NAME_; ETCH_IGNORE_ARGS_;);

/* These four use only the name's category. */
ETCH_API_ void etch_end(const etch_name *name, const etch_arg *args, size_t count)
    ETCH_STUB_((void)name; ETCH_IGNORE_ARGS_;);
ETCH_API_ void etch_args(const etch_name *name, const etch_arg *args, size_t count)
    ETCH_STUB_((void)name; ETCH_IGNORE_ARGS_;);
ETCH_API_ uint64_t etch_link_out(const etch_name *name) ETCH_STUB_((void)name; return 0;);
ETCH_API_ void etch_link_in(const etch_name *name, uint64_t link)
    ETCH_STUB_((void)name; (void)link;);

ETCH_API_ void etch_counter_int(const etch_name *name, const char *sub, int64_t value)
    ETCH_STUB_(ETCH_IGNORE_NAME_; (void)value;);
ETCH_API_ void etch_counter_double(const etch_name *name, const char *sub, double value)
    ETCH_STUB_(ETCH_IGNORE_NAME_; (void)value;);

ETCH_API_ void etch_async_begin(const etch_name *name, const char *sub, uint64_t id,
                                const etch_arg *args, size_t count)
    ETCH_STUB_(ETCH_IGNORE_NAME_; (void)id; ETCH_IGNORE_ARGS_;);
ETCH_API_ void etch_async_end(const etch_name *name, const char *sub, uint64_t id,
                              const etch_arg *args, size_t count)
    ETCH_STUB_(ETCH_IGNORE_NAME_; (void)id; ETCH_IGNORE_ARGS_;);

ETCH_API_ void etch_object_created(const etch_name *name, const char *sub, uint64_t id)
    ETCH_STUB_(ETCH_IGNORE_NAME_; (void)id;);
ETCH_API_ void etch_object_snapshot(const etch_name *name, const char *sub, uint64_t id,
                                    const etch_arg *args, size_t count)
    ETCH_STUB_(ETCH_IGNORE_NAME_; (void)id; ETCH_IGNORE_ARGS_;);
ETCH_API_ void etch_object_deleted(const etch_name *name, const char *sub, uint64_t id)
    ETCH_STUB_(ETCH_IGNORE_NAME_; (void)id;);

#ifdef __cplusplus
}
#endif

#endif
