/* etch: tracing that is cheap enough to leave on, and that survives a crash.
 *
 *     void load(const char *path, int count) {
 *         ETCH_SCOPE("io", "load", "path", path, "count", count);
 *         ...
 *     }
 *
 * Run with ETCH_OUTPUT=app.etch, or call etch_start(). Nothing needs declaring or initialising.
 * No call changes errno. Calls that record take no lock and never call malloc, so they are safe in
 * signal handlers, in allocators and while other threads are suspended.
 *
 * -DETCH_DISABLE compiles everything away, and then no library is needed. */
#ifndef ETCH_ETCH_H
#define ETCH_ETCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "detail/macros.h"
#include "detail/version.h"

/* ---- Trace points ----
 *
 * Category, name and keys are string literals. After them come 0 to 8 key, value pairs. A value is
 * a bool, integer, enum, float, double, pointer, C string, etch_str() or etch_u128(); in C++ also a
 * std::string or std::string_view. Values are evaluated once if the category is on, else never. */

/* (category, name, ...): a span to the end of the block. */
#define ETCH_SCOPE(category, ...) ETCH_SCOPE_(__COUNTER__, category, __VA_ARGS__)
/* (category, name, ...): a span that ETCH_END or ETCH_NEXT ends. */
#define ETCH_BEGIN(category, ...) ETCH_NAMED_(ETCH_KIND_BEGIN_, category, __VA_ARGS__)
/* (category, ...): ends the innermost span of the category that was begun by hand. */
#define ETCH_END(...) ETCH_UNNAMED_(ETCH_KIND_END_, __VA_ARGS__)
/* (category, name, ...): ETCH_END and ETCH_BEGIN on one read of the clock. */
#define ETCH_NEXT(category, ...) ETCH_NAMED_(ETCH_KIND_NEXT_, category, __VA_ARGS__)
/* (category, ...): adds values to the innermost open span of the category. */
#define ETCH_ARGS(...) ETCH_UNNAMED_(ETCH_KIND_ARGS_, __VA_ARGS__)
/* (category, name, ...): a point in time. */
#define ETCH_INSTANT(category, ...) ETCH_NAMED_(ETCH_KIND_INSTANT_, category, __VA_ARGS__)
/* A sample of an integer or floating quantity. */
#define ETCH_COUNTER(category, name, value) ETCH_COUNTER_(category, "" name, value)

/* (category, name, id, ...): a span that may end on another thread. Ids are local to the process.
 */
#define ETCH_ASYNC_BEGIN(category, name, ...) \
    ETCH_IDENTIFIED_(ETCH_KIND_ASYNC_BEGIN_, category, "" name, __VA_ARGS__)
#define ETCH_ASYNC_END(category, name, ...) \
    ETCH_IDENTIFIED_(ETCH_KIND_ASYNC_END_, category, "" name, __VA_ARGS__)

/* A uint64_t that stands for the innermost open span of the category, or 0 if there is none. */
#define ETCH_LINK_OUT(category) ETCH_LINK_OUT_(category)
/* The span that `link` came from, in any thread or process, caused the open span here. */
#define ETCH_LINK_IN(category, link) ETCH_IDENTIFIED_(ETCH_KIND_LINK_IN_, category, "", link)

/* An object's life. The id is an integer or a pointer. A snapshot, (category, type, id, ...), may
 * name a type derived from the one the object was created under. */
#define ETCH_OBJECT_CREATED(category, type, id) \
    ETCH_IDENTIFIED_(ETCH_KIND_OBJECT_CREATED_, category, "" type, id)
#define ETCH_OBJECT_SNAPSHOT(category, type, ...) \
    ETCH_IDENTIFIED_(ETCH_KIND_OBJECT_SNAPSHOT_, category, "" type, __VA_ARGS__)
#define ETCH_OBJECT_DELETED(category, type, id) \
    ETCH_IDENTIFIED_(ETCH_KIND_OBJECT_DELETED_, category, "" type, id)

/* Is any session listening to the category? */
#define ETCH_ENABLED(category) ETCH_ENABLED_(category)

#ifdef __cplusplus
extern "C" {
#endif

/* A value that is `length` bytes of text, with no NUL needed. */
static inline etch_str_value etch_str(const char *text, size_t length) {
    etch_str_value value = {text, length};
    return value;
}

/* A 128-bit value, such as a trace id. */
static inline etch_u128_value etch_u128(uint64_t high, uint64_t low) {
    etch_u128_value value = {high, low};
    return value;
}

/* ---- Sessions ----
 *
 * These return 0 or -errno. They take a lock, so they are not for signal handlers. */

typedef struct etch_session etch_session;

enum {
    ETCH_STREAM = 0, /* keep everything, up to max_bytes */
    ETCH_RING = 1    /* keep the newest max_bytes */
};

/* Zero or NULL means the default. The strings are copied. */
typedef struct etch_options {
    uint32_t size;            /* sizeof(etch_options), so that the struct can grow */
    uint32_t mode;            /* ETCH_STREAM or ETCH_RING */
    const char *path;         /* %p is the pid; NULL keeps a ring in memory only */
    const char *categories;   /* a filter such as "gc*,-gc.verbose" */
    uint64_t max_bytes;       /* a ring has 32 MiB and at least 256 KiB; a stream has 4 GiB */
    const char *cpu_time;     /* a filter of the categories whose spans also get thread CPU time */
    const char *trigger;      /* "request:50ms": save a snapshot when such a span lasts longer */
    uint64_t min_duration_ns; /* leave out, and count, shorter spans that hold nothing kept */
} etch_options;

#define ETCH_OPTIONS_INIT \
    { sizeof(etch_options), ETCH_STREAM, ETCH_NULL_, ETCH_NULL_, 0, ETCH_NULL_, ETCH_NULL_, 0 }
#ifndef __cplusplus
#define ETCH_OPTIONS(...) ((etch_options){.size = sizeof(etch_options), __VA_ARGS__})
#endif

/* Up to 8 sessions run at once; a ninth gets -EBUSY. `session` may be NULL if it runs until exit.
 */
ETCH_API_ int etch_start(const etch_options *options, etch_session **session)
    ETCH_STUB_((void)options; if (session) { *session = ETCH_NULL_; } return 0;);
ETCH_API_ int etch_set_categories(etch_session *session, const char *categories)
    ETCH_STUB_((void)session; (void)categories; return 0;);
/* Copies what the session holds to a new trace, while writers run. */
ETCH_API_ int etch_snapshot(etch_session *session, const char *path)
    ETCH_STUB_((void)session; (void)path; return 0;);
ETCH_API_ int etch_stop(etch_session *session) ETCH_STUB_((void)session; return 0;);
/* Stops every session, as exit() does. For a process that is about to call _exit() or exec. */
ETCH_API_ int etch_stop_all(void) ETCH_STUB_(return 0;);
/* Lets `etch attach` in, as ETCH_CONTROL=1 does. */
ETCH_API_ int etch_control_start(void) ETCH_STUB_(return 0;);

/* Optional, and at any time. `tags` is a comma list, for the filter's tag: terms. */
ETCH_API_ int etch_category_define(const char *name, const char *description, const char *tags)
    ETCH_STUB_((void)name; (void)description; (void)tags; return 0;);
ETCH_API_ int etch_counter_define(const char *name, const char *unit)
    ETCH_STUB_((void)name; (void)unit; return 0;);

/* ---- Threads, fibers and unwinding ---- */

/* Names this thread in traces, in place of the name that the system gives it. */
ETCH_API_ void etch_thread_name(const char *name) ETCH_STUB_((void)name;);

/* Take etch_depth() before setjmp, and give it to etch_unwind() after the longjmp: the spans begun
 * in between are closed, as incomplete. */
ETCH_API_ int etch_depth(void) ETCH_STUB_(return 0;);
ETCH_API_ void etch_unwind(int depth) ETCH_STUB_((void)depth;);

/* A coroutine's own span stack and track. It may run on any thread, but on one at a time. */
typedef struct etch_fiber etch_fiber;

/* Calls malloc, and returns NULL if that fails. */
ETCH_API_ etch_fiber *etch_fiber_create(const char *name)
    ETCH_STUB_((void)name; return ETCH_NULL_;);
/* From now on this thread's events belong to `fiber`. NULL is the thread itself. */
ETCH_API_ void etch_fiber_switch(etch_fiber *fiber) ETCH_STUB_((void)fiber;);
ETCH_API_ void etch_fiber_destroy(etch_fiber *fiber) ETCH_STUB_((void)fiber;);

#ifdef __cplusplus
}
#endif

#include "detail/runtime_names.h"

#endif
