/* What the macros call. A site learns its category at its first hit, and gets its place in the
 * table of names at its first event, so an untraced program keeps no names. */
#include "record/emit.h"
#include "record/fast_path.h"
#include "record/steady_path.h"

#include <etch/etch.h>

#include <errno.h>

_Static_assert((int)ETCH_KIND_OBJECT_DELETED_ == RECORD_OBJECT_DELETED &&
                   (int)ETCH_TYPE_U128 == VALUE_U128,
               "sites and records number kinds and types alike");

_Static_assert(ETCH_NEW_SITE_ >> 48 == SITE_NEEDS_NAMING, "so that no shortcut takes a new site");

RARE int32_t etch_site_register(struct etch_site *site) {
    int saved_errno = errno;
    struct category *category = category_get(site->texts);
    uint64_t word = site_word_of(site->kind, category_number(category), SITE_NEEDS_NAMING);
    COMPARE_SWAP(&site->word, &(uint64_t){ETCH_NEW_SITE_}, word);
    /* Release: pairs with the acquire in etch_site_on_(). */
    STORE_RELEASE(&site->sessions, &category->sessions);
    errno = saved_errno;
    return (int32_t)category_sessions(category);
}

static bool site_needs_name(const struct etch_site *site) {
    bool acts_on_open_span = site->kind == RECORD_END || site->kind == RECORD_ARGS ||
                             site->kind == RECORD_LINK_OUT || site->kind == RECORD_LINK_IN;
    return site->types != 0 || !acts_on_open_span;
}

static RARE const struct etch_name *publish_site(const struct etch_site *site,
                                                 struct category *category) {
    struct naming naming = {
        .category = site->texts, .name = site->name, .types = site->types, .line = site->line};
    const char *text = site->texts + strlen(site->texts) + 1;
    naming.file = text;
    for (unsigned i = 0; i < types_count(site->types); i++) {
        text += strlen(text) + 1;
        naming.keys[i] = text;
    }
    int saved_errno = errno;
    const struct etch_name *name = names_publish(ENTRY_SITE, &naming, category);
    errno = saved_errno;
    return name;
}

static uint64_t word_of_named_site(const struct etch_site *site, const struct emission *emission) {
    uint32_t number = emission->name ? name_site(emission->name) : 0;
    uint16_t category = category_number(emission->category);
    if (types_have_string(site->types)) {
        return site_word_of(head_of(site->kind, 0, number), category, SITE_HAS_STRINGS);
    }
    struct values values = emission->values;
    values_measure(&values);
    size_t bytes = WORD_BYTES + values.bytes;
    return site_word_of(head_of(site->kind, bytes, number), category, (uint16_t)bytes);
}

static uint64_t emit_at_site(struct etch_site *site, const uint64_t *words, uint64_t id,
                             bool is_scope) {
    if (LOAD_ACQUIRE(&site->sessions) == &site->unregistered && etch_site_register(site) == 0) {
        return 0;
    }
    uint64_t word = LOAD_ACQUIRE(&site->word);
    struct emission emission;
    emission_init(&emission, site->kind, category_of_number(site_word_category(word)));
    emission.is_scope = is_scope;
    emission.id = id;
    emission.values.types = site->types;
    emission.values.words = words;
    if (site_word_bytes(word) != SITE_NEEDS_NAMING) {
        emission.name = names_of_site(head_site((uint32_t)word));
        return emit(&emission);
    }
    if (!category_sessions(emission.category)) {
        return 0; /* with a number, it could let a racing first hit through the fast path */
    }
    if (site_needs_name(site) && !(emission.name = publish_site(site, emission.category))) {
        emit_drop(emission.category, emission.kind);
        return 0;
    }
    if (!emission.name || name_site(emission.name)) {
        /* Release: who sees the number sees the epoch that tells of a file that lacks it. */
        STORE_RELEASE(&site->word, word_of_named_site(site, &emission));
    }
    return emit(&emission);
}

/* What a scope holds if it has no span to end. No frame has it. */
#define TOKEN_OF_NOTHING ((uint64_t)1)

static OUT_OF_LINE uint64_t emit_in_general(struct etch_site *site, const uint64_t *words,
                                            uint64_t id, bool is_scope) {
    uint64_t result = emit_at_site(site, words, id, is_scope);
    return is_scope && result == 0 ? TOKEN_OF_NOTHING : result;
}

/* Whatever the fast path does not take. */
static OUT_OF_LINE uint64_t emit_site(struct etch_site *site, const uint64_t *words, uint64_t id,
                                      bool is_scope) {
    struct steady_event event = {LOAD_ACQUIRE(&site->word), words, site->types, is_scope, id};
    if (LIKELY(site_word_bytes(event.site_word) != SITE_NEEDS_NAMING && steady_record(&event))) {
        return event.id;
    }
    return emit_in_general(site, words, id, is_scope);
}

static OUT_OF_LINE uint64_t emit_pair(struct etch_site *site, uint64_t first, uint64_t second,
                                      bool is_scope) {
    const uint64_t words[] = {first, second};
    return emit_site(site, words, 0, is_scope);
}

/* Each entry below is for one shape, so that none saves registers for another's sake. */

FAST struct fast_event event_in_registers(const struct etch_site *site, enum shape shape,
                                          uint64_t first, uint64_t second) {
    return (struct fast_event){LOAD_ACQUIRE(&site->word), shape, .pair = {first, second}};
}

/* These shapes do not take the record's size from the site, and so would not notice. */
FAST bool is_named(struct fast_event event) {
    return LIKELY(!(site_word_bytes(event.site_word) & SITE_NEEDS_NAMING));
}

FAST uint64_t emit_registers(struct etch_site *site, struct fast_event event, bool is_scope) {
    return event.shape == SHAPE_NONE
               ? emit_site(site, NULL, 0, is_scope)
               : emit_pair(site, event.pair.first, event.pair.second, is_scope);
}

FAST uint64_t begin_scope(struct etch_site *site, enum shape shape, uint64_t first,
                          uint64_t second) {
    struct fast_event event = event_in_registers(site, shape, first, second);
    uint64_t token;
    return is_named(event) && LIKELY(fast_begin(event, 0, &token))
               ? token
               : emit_registers(site, event, true);
}

HOT uint64_t etch_site_plain_scope(struct etch_site *site) {
    return begin_scope(site, SHAPE_NONE, 0, 0);
}

HOT uint64_t etch_site_word_scope(struct etch_site *site, uint64_t word) {
    return begin_scope(site, SHAPE_WORD, word, 0);
}

HOT uint64_t etch_site_pair_scope(struct etch_site *site, uint64_t first, uint64_t second) {
    return begin_scope(site, SHAPE_PAIR, first, second);
}

static OUT_OF_LINE uint64_t scope_with_short_string(struct etch_site *site, uint64_t text,
                                                    uint64_t length) {
    return begin_scope(site, SHAPE_STRING, text, length);
}

static OUT_OF_LINE uint64_t scope_with_any_string(struct etch_site *site, uint64_t text,
                                                  uint64_t given_length) {
    uint64_t length = fast_string_length((const char *)(uintptr_t)text, given_length);
    if (LIKELY(length <= FAST_STRING_BYTES)) {
        return scope_with_short_string(site, text, length);
    }
    const uint64_t words[] = {text, given_length};
    return emit_in_general(site, words, 0, true);
}

uint64_t etch_site_string_scope(struct etch_site *site, uint64_t text, uint64_t length) {
    return LIKELY(length <= FAST_STRING_BYTES && text) ? scope_with_short_string(site, text, length)
                                                       : scope_with_any_string(site, text, length);
}

static OUT_OF_LINE uint64_t scope_with_strings(struct etch_site *site, const uint64_t *words,
                                               uint64_t word) {
    struct fast_event event = {word, SHAPE_MIXED, .words = words, .types = site->types};
    uint64_t token;
    return LIKELY(fast_begin(event, 0, &token)) ? token : emit_site(site, words, 0, true);
}

uint64_t etch_site_scope(struct etch_site *site, const uint64_t *words) {
    struct fast_event event = {LOAD_ACQUIRE(&site->word), SHAPE_WORDS, .words = words};
    if (site_word_bytes(event.site_word) == SITE_HAS_STRINGS) {
        return scope_with_strings(site, words, event.site_word);
    }
    uint64_t token;
    return LIKELY(fast_begin(event, 0, &token)) ? token : emit_site(site, words, 0, true);
}

static OUT_OF_LINE void end_scope_slowly(uint64_t token) {
    if (token > TOKEN_OF_NOTHING && !steady_scope_end(token)) {
        emit_scope_end(token);
    }
}

HOT void etch_scope_end(uint64_t token) {
    if (UNLIKELY(!fast_scope_end(token))) {
        end_scope_slowly(token);
    }
}

FAST void record_event(struct etch_site *site, enum record_kind kind, enum shape shape,
                       uint64_t word) {
    struct fast_event event = event_in_registers(site, shape, word, 0);
    if (!is_named(event) || UNLIKELY(!fast_event(event, kind))) {
        emit_registers(site, event, false);
    }
}

HOT void etch_site_plain_begin(struct etch_site *site) {
    record_event(site, RECORD_BEGIN, SHAPE_NONE, 0);
}

HOT void etch_site_plain_end(struct etch_site *site) {
    record_event(site, RECORD_END, SHAPE_NONE, 0);
}

HOT void etch_site_plain_next(struct etch_site *site) {
    record_event(site, RECORD_NEXT, SHAPE_NONE, 0);
}

HOT void etch_site_plain_instant(struct etch_site *site) {
    record_event(site, RECORD_INSTANT, SHAPE_NONE, 0);
}

void etch_site_word_event(struct etch_site *site, uint64_t word) {
    record_event(site, site->kind, SHAPE_WORD, word);
}

/* A site with strings has a size that fits in no chunk, so the fast path passes it on. */
void etch_site_event(struct etch_site *site, const uint64_t *words) {
    struct fast_event event = {LOAD_ACQUIRE(&site->word), SHAPE_WORDS, .words = words};
    if (UNLIKELY(!fast_event(event, site->kind))) {
        emit_site(site, words, 0, false);
    }
}

uint64_t etch_site_identified(struct etch_site *site, const uint64_t *words, uint64_t id) {
    return emit_site(site, words, id, false);
}
