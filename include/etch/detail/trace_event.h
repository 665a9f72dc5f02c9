/* How the macros of <etch/trace_event.h> are put together.
 *
 * Code written for them often passes names that are not literals, so they stand on the functions
 * for run-time names. Each trace point interns its category once, with its name if that is a
 * constant; any other name travels in the record. */
#ifndef ETCH_DETAIL_TRACE_EVENT_H
#define ETCH_DETAIL_TRACE_EVENT_H

#include "../etch.h"

ETCH_INLINE_ const etch_name *etch_trace_handle_(const etch_name **cache, const char *category,
                                                 const char *name) {
    /* Acquire: pairs with the release below. Threads that race store the same handle. */
    const etch_name *handle = __atomic_load_n(cache, __ATOMIC_ACQUIRE);
    if (__builtin_expect(!handle, 0) && (handle = etch_intern(category, name)) != ETCH_NULL_) {
        __atomic_store_n(cache, handle, __ATOMIC_RELEASE);
    }
    return handle;
}

/* etch_enabled(), without the call. */
ETCH_INLINE_ bool etch_trace_on_(const etch_name *handle) {
    const struct etch_name_head *head =
        ETCH_POINTER_(const struct etch_name_head *, ETCH_ADDRESS_(handle));
    return head && __builtin_expect(__atomic_load_n(head->sessions, __ATOMIC_RELAXED) != 0, 0);
}

typedef struct etch_trace_id_text_ {
    char text[sizeof "0x0123456789abcdef"];
} etch_trace_id_text_;

static inline const char *etch_trace_spell_id_(etch_trace_id_text_ *room, uint64_t id) {
    char *first = &room->text[sizeof room->text - 1];
    *first = '\0';
    do {
        *--first = "0123456789abcdef"[id % 16];
        id /= 16;
    } while (id > 0);
    *--first = 'x';
    *--first = '0';
    return first;
}

/* A sample of each value, in the counter that `sub`, `id` and its key name; each may be NULL. */
static inline void etch_trace_counters_(const etch_name *handle, const char *sub, const char *id,
                                        const etch_arg *args, size_t count) {
    for (const etch_arg *arg = args; arg < args + count; arg++) {
        const char *parts[] = {sub, id, arg->key};
        char joined[1024];
        size_t length = 0;
        for (size_t i = 0; i < 3; i++) {
            if (parts[i] && length > 0 && length < sizeof joined - 1) {
                joined[length++] = '.';
            }
            for (const char *next = parts[i]; next && *next && length < sizeof joined - 1;) {
                joined[length++] = *next++;
            }
        }
        joined[length] = '\0';

        const char *name = length > 0 ? joined : ETCH_NULL_;
        if (arg->type == ETCH_TYPE_DOUBLE) {
            double value;
            __builtin_memcpy(&value, &arg->value.first, sizeof value);
            etch_counter_double(handle, name, value);
        } else {
            etch_counter_int(handle, name, ETCH_CAST_(int64_t, arg->value.first));
        }
    }
}

/* A constant expression, so that the compiler decides before it inlines: afterwards a parameter
 * could be one constant in one copy of the trace point, and another in the next. */
#ifdef __cplusplus
#define ETCH_TRACE_CONSTANT_(declaration) constexpr int declaration
#else
#define ETCH_TRACE_CONSTANT_(declaration) \
    enum {                                \
        declaration                       \
    }
#endif

/* Declares etch_handle_. */
#define ETCH_TRACE_HANDLE_(category, name)                                \
    ETCH_TRACE_CONSTANT_(etch_is_constant_ = __builtin_constant_p(name)); \
    static const etch_name *etch_cache_;                                  \
    const etch_name *etch_handle_ =                                       \
        etch_trace_handle_(&etch_cache_, category, etch_is_constant_ != 0 ? (name) : ETCH_NULL_)
#define ETCH_TRACE_SUB_(name) (etch_is_constant_ != 0 ? ETCH_NULL_ : (name))

#define ETCH_TRACE_ROOM_(later, key, value) +1 /* NOLINT(bugprone-macro-parentheses) */
#define ETCH_TRACE_STORE_(later, key, value) \
    etch_values_[etch_count_++] =            \
        etch_arg_of_(key, ETCH_CAST_(uint64_t, ETCH_TYPE_OF_(value)), ETCH_VALUE_OF_(value)),
#define ETCH_TRACE_VALUES_ (etch_count_ > 0 ? etch_values_ : ETCH_NULL_), etch_count_

/* Evaluates the pairs after the first of "...", then `call`, in which ETCH_TRACE_VALUES_ stands for
 * them. It is a single expression, so a C++ temporary lives until the library has copied it. */
#define ETCH_TRACE_CALL_(call, ...)                                         \
    __extension__({                                                         \
        etch_arg etch_values_[1 ETCH_EACH_(ETCH_TRACE_ROOM_, __VA_ARGS__)]; \
        size_t etch_count_ = 0;                                             \
        ETCH_EACH_(ETCH_TRACE_STORE_, __VA_ARGS__) call;                    \
    })

#define ETCH_TRACE_POINT_(category, name, expression) \
    do {                                              \
        ETCH_TRACE_HANDLE_(category, name);           \
        if (etch_trace_on_(etch_handle_)) {           \
            expression;                               \
        }                                             \
    } while (0)

#define ETCH_TRACE_ENABLED_(category)                                           \
    __extension__({                                                             \
        static const etch_name *etch_asked_;                                    \
        etch_trace_on_(etch_trace_handle_(&etch_asked_, category, ETCH_NULL_)); \
    })

#define ETCH_TRACE_SCOPE_(number, category, ...)                                                 \
    ETCH_TRACE_SCOPE_AS_(ETCH_JOIN_(etch_scope_, number), category, ETCH_FIRST_(__VA_ARGS__, ~), \
                         __VA_ARGS__)
#define ETCH_TRACE_SCOPE_AS_(token, category, name, ...)                                       \
    __attribute__((cleanup(etch_scope_leave_), unused)) const uint64_t token = __extension__({ \
        ETCH_TRACE_HANDLE_(category, name);                                                    \
        etch_trace_on_(etch_handle_)                                                           \
            ? ETCH_TRACE_CALL_(                                                                \
                  etch_scope_begin(etch_handle_, ETCH_TRACE_SUB_(name), ETCH_TRACE_VALUES_),   \
                  __VA_ARGS__)                                                                 \
            : 0;                                                                               \
    })

#define ETCH_TRACE_NAMED_(function, category, ...) \
    ETCH_TRACE_NAMED_AS_(function, category, ETCH_FIRST_(__VA_ARGS__, ~), __VA_ARGS__)
#define ETCH_TRACE_NAMED_AS_(function, category, name, ...)                                 \
    ETCH_TRACE_POINT_(                                                                      \
        category, name,                                                                     \
        ETCH_TRACE_CALL_(function(etch_handle_, ETCH_TRACE_SUB_(name), ETCH_TRACE_VALUES_), \
                         __VA_ARGS__))

#define ETCH_TRACE_END_(category, name, ...) \
    ETCH_TRACE_POINT_(category, name,        \
                      ETCH_TRACE_CALL_(etch_end(etch_handle_, ETCH_TRACE_VALUES_), __VA_ARGS__))

/* The first of "..." is the id. */
#define ETCH_TRACE_IDENTIFIED_(function, category, name, ...)                                 \
    ETCH_TRACE_POINT_(                                                                        \
        category, name,                                                                       \
        ETCH_TRACE_CALL_(function(etch_handle_, ETCH_TRACE_SUB_(name),                        \
                                  ETCH_ID_(ETCH_FIRST_(__VA_ARGS__, ~)), ETCH_TRACE_VALUES_), \
                         __VA_ARGS__))

#define ETCH_TRACE_OBJECT_(function, category, type, id) \
    ETCH_TRACE_POINT_(category, type, function(etch_handle_, ETCH_TRACE_SUB_(type), ETCH_ID_(id)))

#define ETCH_TRACE_ID_TEXT_(id) etch_trace_spell_id_(&etch_id_text_, ETCH_ID_(id))
#define ETCH_TRACE_NUMBER_(later, key, value) &&ETCH_TYPE_OF_(value) <= ETCH_TYPE_DOUBLE
#define ETCH_TRACE_COUNTERS_(category, name, id_text, ...)                                      \
    do {                                                                                        \
        ETCH_STATIC_ASSERT_(1 ETCH_EACH_(ETCH_TRACE_NUMBER_, ~, __VA_ARGS__),                   \
                            "a counter takes a number");                                        \
        __attribute__((unused)) etch_trace_id_text_ etch_id_text_;                              \
        ETCH_TRACE_POINT_(                                                                      \
            category, name,                                                                     \
            ETCH_TRACE_CALL_(etch_trace_counters_(etch_handle_, ETCH_TRACE_SUB_(name), id_text, \
                                                  ETCH_TRACE_VALUES_),                          \
                             ~, __VA_ARGS__));                                                  \
    } while (0)

/* An odd number of arguments has a scope after the name. */
#define ETCH_TRACE_INSTANT_(...)                                                                 \
    ETCH_TRACE_EIGHTH_(__VA_ARGS__, ETCH_TRACE_SCOPED_, TRACE_EVENT_INSTANT, ETCH_TRACE_SCOPED_, \
                       TRACE_EVENT_INSTANT, ETCH_TRACE_SCOPED_, TRACE_EVENT_INSTANT, ~)          \
    (__VA_ARGS__)
#define ETCH_TRACE_EIGHTH_(a, b, c, d, e, f, g, chosen, ...) chosen
#define ETCH_TRACE_SCOPED_(category, name, ...) \
    ETCH_TRACE_NAMED_AS_(etch_instant, category, name, __VA_ARGS__)

#endif
