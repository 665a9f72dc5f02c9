/* How the macros of <etch/etch.h> are put together.
 *
 * Each expands to a static site, an inline test of the site's category, and behind that test the
 * evaluation of the values and one call. The values and the call are a single expression, so a
 * C++ temporary lives until the library has copied it. */
#ifndef ETCH_DETAIL_MACROS_H
#define ETCH_DETAIL_MACROS_H

#include "site.h"
#include "values.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): these make pieces of expressions. */

#define ETCH_PASTE_(a, b) a##b
#define ETCH_JOIN_(a, b) ETCH_PASTE_(a, b)
#define ETCH_FIRST_(first, ...) first

/* ETCH_EACH_(F, first, key, value, ...) is F(0, key, value) F(1, key, value) and so on. The first
 * argument is passed over: ISO C needs every "..." to have one. */
#define ETCH_EACH_(F, ...)                                                                         \
    ETCH_PICK_(__VA_ARGS__, ETCH_OVER_8_VALUES_, ETCH_OVER_8_VALUES_, ETCH_8_, ETCH_ODD_, ETCH_7_, \
               ETCH_ODD_, ETCH_6_, ETCH_ODD_, ETCH_5_, ETCH_ODD_, ETCH_4_, ETCH_ODD_, ETCH_3_,     \
               ETCH_ODD_, ETCH_2_, ETCH_ODD_, ETCH_1_, ETCH_ODD_, ETCH_0_, ~)                      \
    (F, __VA_ARGS__)
#define ETCH_PICK_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, chosen, ...) chosen
#define ETCH_ODD_(...) etch_every_key_needs_a_value
#define ETCH_OVER_8_VALUES_(...) etch_takes_at_most_8_values
#define ETCH_0_(F, x)
#define ETCH_1_(F, x, key, value) F(0, key, value)
#define ETCH_2_(F, x, key, value, ...) F(1, key, value) ETCH_1_(F, x, __VA_ARGS__)
#define ETCH_3_(F, x, key, value, ...) F(2, key, value) ETCH_2_(F, x, __VA_ARGS__)
#define ETCH_4_(F, x, key, value, ...) F(3, key, value) ETCH_3_(F, x, __VA_ARGS__)
#define ETCH_5_(F, x, key, value, ...) F(4, key, value) ETCH_4_(F, x, __VA_ARGS__)
#define ETCH_6_(F, x, key, value, ...) F(5, key, value) ETCH_5_(F, x, __VA_ARGS__)
#define ETCH_7_(F, x, key, value, ...) F(6, key, value) ETCH_6_(F, x, __VA_ARGS__)
#define ETCH_8_(F, x, key, value, ...) F(7, key, value) ETCH_7_(F, x, __VA_ARGS__)

/* What is done for each pair. `later` is the number of pairs after it. */
#define ETCH_KEY_(later, key, value) "\0" key
#define ETCH_TYPE_BITS_(later, key, value) \
    | ETCH_CAST_(uint32_t, ETCH_TYPE_OF_(value)) << 4 * (later)
#define ETCH_ROOM_(later, key, value) +(ETCH_TYPE_OF_(value) >= ETCH_TYPE_STRING ? 2 : 1)
#define ETCH_STORE_(later, key, value) \
    etch_end_ = etch_store_(etch_end_, ETCH_TYPE_OF_(value), ETCH_VALUE_OF_(value)),
#define ETCH_ONE_(later, key, value) +1
#define ETCH_TYPES_(...) (0U ETCH_EACH_(ETCH_TYPE_BITS_, __VA_ARGS__))
#define ETCH_HAS_VALUES_(...) (0 ETCH_EACH_(ETCH_ONE_, __VA_ARGS__) > 0)

#define ETCH_SITE_(site, kind, category, name, ...)                                               \
    static struct etch_site site = {{&site.own.unregistered, 0, -1},                              \
                                    &site.own,                                                    \
                                    name,                                                         \
                                    "" category "\0" __FILE__ ETCH_EACH_(ETCH_KEY_, __VA_ARGS__), \
                                    ETCH_TYPES_(__VA_ARGS__),                                     \
                                    __LINE__,                                                     \
                                    kind}

/* Evaluates the values, then `call`, in which ETCH_WORDS_ stands for them. */
#define ETCH_CALL_(call, ...)                                         \
    __extension__({                                                   \
        uint64_t etch_buffer_[1 ETCH_EACH_(ETCH_ROOM_, __VA_ARGS__)]; \
        uint64_t *etch_end_ = etch_buffer_;                           \
        ETCH_EACH_(ETCH_STORE_, __VA_ARGS__) call;                    \
    })
#define ETCH_WORD_COUNT_ (etch_end_ - etch_buffer_)
#define ETCH_WORDS_ (ETCH_WORD_COUNT_ > 0 ? etch_buffer_ : ETCH_NULL_)

#define ETCH_SCOPE_(number, category, ...)                                                    \
    ETCH_SCOPE_AS_(ETCH_JOIN_(etch_site_, number), ETCH_JOIN_(etch_scope_, number), category, \
                   "" ETCH_FIRST_(__VA_ARGS__, ~), __VA_ARGS__)
#define ETCH_SCOPE_AS_(site, token, category, name, ...)                                    \
    ETCH_SITE_(site, ETCH_KIND_BEGIN_, category, name, __VA_ARGS__);                        \
    __attribute__((cleanup(etch_scope_leave_), unused)) const uint64_t token =              \
        etch_site_on_(&site, ETCH_HAS_VALUES_(__VA_ARGS__))                                 \
            ? ETCH_CALL_(etch_never_zero_(etch_site_scope_(&site, ETCH_TYPES_(__VA_ARGS__), \
                                                           ETCH_WORDS_, ETCH_WORD_COUNT_)), \
                         __VA_ARGS__)                                                       \
            : 0

#define ETCH_POINT_(kind, category, name, call, ...)                                       \
    do {                                                                                   \
        ETCH_SITE_(etch_site_, kind, category, name, __VA_ARGS__);                         \
        if (etch_site_on_(&etch_site_,                                                     \
                          (kind) > ETCH_KIND_COUNTER_ || ETCH_HAS_VALUES_(__VA_ARGS__))) { \
            (void)ETCH_CALL_(call, __VA_ARGS__);                                           \
        }                                                                                  \
    } while (0)
#define ETCH_EVENT_(kind, category, name, ...) \
    ETCH_POINT_(kind, category, name,          \
                etch_site_event_(&etch_site_, kind, ETCH_WORDS_, ETCH_WORD_COUNT_), __VA_ARGS__)

#define ETCH_NAMED_(kind, category, ...) \
    ETCH_EVENT_(kind, category, "" ETCH_FIRST_(__VA_ARGS__, ~), __VA_ARGS__)
#define ETCH_UNNAMED_(kind, ...) ETCH_EVENT_(kind, ETCH_FIRST_(__VA_ARGS__, ~), "", __VA_ARGS__)

/* The first of the arguments is the id. */
#define ETCH_IDENTIFIED_(kind, category, name, ...)                           \
    ETCH_POINT_(kind, category, name,                                         \
                etch_site_identified_(&etch_site_, kind, ETCH_WORDS_,         \
                                      ETCH_ID_(ETCH_FIRST_(__VA_ARGS__, ~))), \
                __VA_ARGS__)

#define ETCH_COUNTER_(category, name, value)                                                       \
    do {                                                                                           \
        ETCH_STATIC_ASSERT_(ETCH_TYPE_OF_(value) <= ETCH_TYPE_DOUBLE, "a counter takes a number"); \
        ETCH_EVENT_(ETCH_KIND_COUNTER_, category, name, ~, "", value);                             \
    } while (0)

#define ETCH_LINK_OUT_(category)                                                                 \
    __extension__({                                                                              \
        ETCH_SITE_(etch_linked_, ETCH_KIND_LINK_OUT_, category, "", ~);                          \
        etch_site_on_(&etch_linked_, false) ? etch_site_identified(&etch_linked_, ETCH_NULL_, 0) \
                                            : 0;                                                 \
    })

#define ETCH_ENABLED_(category)                      \
    __extension__({                                  \
        ETCH_SITE_(etch_asked_, 0, category, "", ~); \
        etch_site_on_(&etch_asked_, true);           \
    })

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
