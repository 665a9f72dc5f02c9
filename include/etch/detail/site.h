/* The binary interface under the macros of <etch/etch.h>. Names that end in _ are not for users,
 * but compiled programs depend on all of this, so it changes only with the library's soname. */
#ifndef ETCH_DETAIL_SITE_H
#define ETCH_DETAIL_SITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define ETCH_NULL_ nullptr
#define ETCH_CAST_(type, value) static_cast<type>(value)
#define ETCH_ADDRESS_(pointer) reinterpret_cast<uintptr_t>(pointer)
#define ETCH_POINTER_(type, address) reinterpret_cast<type>(address)
#else
#define ETCH_NULL_ NULL
#define ETCH_CAST_(type, value) ((type)(value))
#define ETCH_ADDRESS_(pointer) ((uintptr_t)(pointer))
#define ETCH_POINTER_(type, address) ((type)(address))
#endif

/* A function is declared as `ETCH_API_ type name(...) ETCH_STUB_(body);`. Under ETCH_DISABLE the
 * body stands in for the library, and a declaration that means nothing takes up the semicolon. */
#ifdef ETCH_DISABLE
#define ETCH_API_ static inline
#define ETCH_STUB_(...) \
    { __VA_ARGS__ }     \
    struct etch_site
#else
/* Called without a PLT stub, so that no call can wait in the dynamic linker. */
#if __has_attribute(noplt)
#define ETCH_API_ __attribute__((visibility("default"), nothrow, noplt))
#else
#define ETCH_API_ __attribute__((visibility("default"), nothrow))
#endif
#define ETCH_STUB_(...)
#endif

#define ETCH_INLINE_ static inline __attribute__((always_inline))

#ifdef __cplusplus
extern "C" {
#endif

enum {
    ETCH_KIND_BEGIN_ = 1,
    ETCH_KIND_END_ = 2,
    ETCH_KIND_NEXT_ = 3,
    ETCH_KIND_ARGS_ = 4,
    ETCH_KIND_INSTANT_ = 5,
    ETCH_KIND_COUNTER_ = 6,
    ETCH_KIND_ASYNC_BEGIN_ = 7,
    ETCH_KIND_ASYNC_END_ = 8,
    ETCH_KIND_LINK_OUT_ = 9,
    ETCH_KIND_LINK_IN_ = 10,
    ETCH_KIND_OBJECT_CREATED_ = 11,
    ETCH_KIND_OBJECT_SNAPSHOT_ = 12,
    ETCH_KIND_OBJECT_DELETED_ = 13
};

enum {
    ETCH_TYPE_BOOL = 1,    /* first is 0 or 1 */
    ETCH_TYPE_INT = 2,     /* first, as two's complement */
    ETCH_TYPE_UINT = 3,    /* first */
    ETCH_TYPE_DOUBLE = 4,  /* first holds the bits */
    ETCH_TYPE_POINTER = 5, /* first */
    ETCH_TYPE_STRING =
        6,             /* first is the address; second the length, or UINT64_MAX for a C string */
    ETCH_TYPE_U128 = 7 /* first is the high half */
};

typedef struct etch_value {
    uint64_t first;
    uint64_t second;
} etch_value;

typedef struct etch_str_value {
    const char *text;
    size_t length;
} etch_str_value;

typedef struct etch_u128_value {
    uint64_t high;
    uint64_t low;
} etch_u128_value;

/* The start of an interned name, and of a site. */
struct etch_name_head {
    const int32_t *sessions; /* its category's: a bit for each session that listens */
    uint32_t index;          /* 0 until the library has recorded the name */
    int32_t unregistered;    /* -1, which is what a new site's `sessions` points to */
};

/* One trace point. The library changes only pointers, and never keeps a site's address. */
struct etch_site {
    struct etch_name_head own;
    const struct etch_name_head *head; /* `own`, until its name is interned */
    const char *name;
    const char *texts; /* the category, the file and each key, each with its NUL */
    uint32_t types;    /* four bits for each value, the last lowest */
    uint32_t line : 28;
    uint32_t kind : 4;
};

/* Points the site at its category, and returns the sessions. */
ETCH_API_ int32_t etch_site_register(struct etch_site *site) ETCH_STUB_((void)site; return 0;);

/* `words` holds one word for each value, or two for a string or a 128-bit number. A scope's entry
 * returns its token, which is never 0. An event is of any kind up to ETCH_KIND_COUNTER_. */
ETCH_API_ uint64_t etch_site_scope(struct etch_site *site, const uint64_t *words)
    ETCH_STUB_((void)site; (void)words; return 0;);
ETCH_API_ void etch_site_event(struct etch_site *site, const uint64_t *words)
    ETCH_STUB_((void)site; (void)words;);
/* The same for one word, for two, and for one string, which are passed in registers. */
ETCH_API_ uint64_t etch_site_word_scope(struct etch_site *site, uint64_t word)
    ETCH_STUB_((void)site; (void)word; return 0;);
ETCH_API_ uint64_t etch_site_pair_scope(struct etch_site *site, uint64_t first, uint64_t second)
    ETCH_STUB_((void)site; (void)first; (void)second; return 0;);
ETCH_API_ uint64_t etch_site_string_scope(struct etch_site *site, uint64_t text, uint64_t length)
    ETCH_STUB_((void)site; (void)text; (void)length; return 0;);
ETCH_API_ void etch_site_word_event(struct etch_site *site, uint64_t word)
    ETCH_STUB_((void)site; (void)word;);
ETCH_API_ void etch_site_counter(struct etch_site *site, uint64_t word)
    ETCH_STUB_((void)site; (void)word;);
/* The same for no values. */
ETCH_API_ uint64_t etch_site_plain_scope(struct etch_site *site) ETCH_STUB_((void)site; return 0;);
ETCH_API_ void etch_site_plain_begin(struct etch_site *site) ETCH_STUB_((void)site;);
ETCH_API_ void etch_site_plain_end(struct etch_site *site) ETCH_STUB_((void)site;);
ETCH_API_ void etch_site_plain_next(struct etch_site *site) ETCH_STUB_((void)site;);
ETCH_API_ void etch_site_plain_instant(struct etch_site *site) ETCH_STUB_((void)site;);
/* For the kinds that have an id. Returns the link for ETCH_KIND_LINK_OUT_. */
ETCH_API_ uint64_t etch_site_identified(struct etch_site *site, const uint64_t *words, uint64_t id)
    ETCH_STUB_((void)site; (void)words; (void)id; return 0;);
ETCH_API_ void etch_site_plain_async_begin(struct etch_site *site, uint64_t id)
    ETCH_STUB_((void)site; (void)id;);
ETCH_API_ void etch_site_plain_async_end(struct etch_site *site, uint64_t id)
    ETCH_STUB_((void)site; (void)id;);
/* Ends the scope that gave this token. Does nothing for 0. */
ETCH_API_ void etch_scope_end(uint64_t token) ETCH_STUB_((void)token;);

/* The site whose `unregistered` this is. Were it named instead, the compiler would keep its address
 * across the call, which makes every trace point longer. */
ETCH_INLINE_ struct etch_site *etch_site_around_(const int32_t *unregistered) {
    size_t offset = offsetof(struct etch_name_head, unregistered);
    return ETCH_POINTER_(struct etch_site *, ETCH_ADDRESS_(unregistered) - offset);
}

/* At its first hit a site does not know. Unless the answer must be sure, because values would be
 * evaluated, it says yes and the library finds out. */
ETCH_INLINE_ bool etch_site_on_(struct etch_site *site, bool must_be_sure) {
#ifdef ETCH_DISABLE
    (void)site, (void)must_be_sure;
    return false;
#else
    /* Acquire: pairs with the release in etch_site_register(), which made the category. */
    const int32_t *place = __atomic_load_n(&site->own.sessions, __ATOMIC_ACQUIRE);
    int32_t sessions = __atomic_load_n(place, __ATOMIC_RELAXED);
    if (__builtin_expect(sessions == 0, 1)) {
        return false;
    }
    return !must_be_sure || __builtin_expect(sessions > 0, 1) ||
           etch_site_register(etch_site_around_(place)) != 0;
#endif
}

/* These three choose the entry. All that they test is constant. */

ETCH_INLINE_ uint64_t etch_site_scope_(struct etch_site *site, uint32_t types,
                                       const uint64_t *words, ptrdiff_t count) {
    if (count == 0) {
        return etch_site_plain_scope(site);
    }
    if (count == 1) {
        return etch_site_word_scope(site, words[0]);
    }
    if (types == ETCH_TYPE_STRING) {
        return etch_site_string_scope(site, words[0], words[1]);
    }
    return count == 2 ? etch_site_pair_scope(site, words[0], words[1])
                      : etch_site_scope(site, words);
}

ETCH_INLINE_ void etch_site_event_(struct etch_site *site, int kind, const uint64_t *words,
                                   ptrdiff_t count) {
    if (count > 1) {
        etch_site_event(site, words);
    } else if (kind == ETCH_KIND_COUNTER_ && count == 1) {
        etch_site_counter(site, words[0]);
    } else if (count == 1) {
        etch_site_word_event(site, words[0]);
    } else if (kind == ETCH_KIND_BEGIN_) {
        etch_site_plain_begin(site);
    } else if (kind == ETCH_KIND_END_) {
        etch_site_plain_end(site);
    } else if (kind == ETCH_KIND_NEXT_) {
        etch_site_plain_next(site);
    } else if (kind == ETCH_KIND_INSTANT_) {
        etch_site_plain_instant(site);
    }
}

ETCH_INLINE_ void etch_site_identified_(struct etch_site *site, int kind, const uint64_t *words,
                                        uint64_t id) {
    if (kind == ETCH_KIND_ASYNC_BEGIN_ && !words) {
        etch_site_plain_async_begin(site, id);
    } else if (kind == ETCH_KIND_ASYNC_END_ && !words) {
        etch_site_plain_async_end(site, id);
    } else {
        etch_site_identified(site, words, id);
    }
}

/* Tells the compiler so, and a scope that is on then ends without a test. */
ETCH_INLINE_ uint64_t etch_never_zero_(uint64_t token) {
    if (token == 0) {
        __builtin_unreachable();
    }
    return token;
}

ETCH_INLINE_ void etch_scope_leave_(const uint64_t *token) {
    if (*token) {
        etch_scope_end(*token);
    }
}

ETCH_INLINE_ etch_value etch_words_(uint64_t first, uint64_t second) {
    etch_value value = {first, second};
    return value;
}

ETCH_INLINE_ etch_value etch_uint_(uint64_t value) {
    return etch_words_(value, 0);
}

ETCH_INLINE_ etch_value etch_int_(int64_t value) {
    return etch_words_(ETCH_CAST_(uint64_t, value), 0);
}

ETCH_INLINE_ etch_value etch_double_(double value) {
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return etch_words_(bits, 0);
}

ETCH_INLINE_ etch_value etch_pointer_(const volatile void *pointer) {
    return etch_words_(ETCH_ADDRESS_(pointer), 0);
}

/* The compiler knows the length of a literal. The library measures any other string. */
ETCH_INLINE_ etch_value etch_c_string_(const char *text) {
    bool is_literal = __builtin_constant_p(text ? __builtin_strlen(text) : 0);
    return etch_words_(ETCH_ADDRESS_(text),
                       is_literal && text ? __builtin_strlen(text) : UINT64_MAX);
}

#ifdef __cplusplus
}
#endif

#endif
