/* What the macros call. A site learns its category at its first hit, and gets its place in the
 * table of names at its first event, so an untraced program keeps no names.
 *
 * Each entry is for one kind and shape, so that none saves registers for another's sake. */
#include "record/event/full.h"
#include "record/event/plain.h"

_Static_assert((int)ETCH_KIND_OBJECT_DELETED_ == RECORD_OBJECT_DELETED &&
                   (int)ETCH_TYPE_U128 == VALUE_U128,
               "sites and records number kinds and types alike");

/* What a scope holds if it has no span to end. No frame has it. */
#define TOKEN_OF_NOTHING ((uint64_t)1)

RARE int32_t etch_site_register(struct etch_site *site) {
    int saved_errno = errno;
    struct category *category = category_get(site->texts);
    /* Release: pairs with the acquire in etch_site_on_(). */
    STORE_RELEASE(&site->own.sessions, &category->sessions);
    errno = saved_errno;
    return (int32_t)category_sessions(category);
}

/* Acquire: pairs with the release in intern_site(). */
FAST const struct etch_name_head *site_head(const struct etch_site *site) {
    return LOAD_ACQUIRE(&site->head);
}

static RARE bool intern_site(struct etch_site *site) {
    struct naming naming = {
        .category = site->texts, .name = site->name, .types = site->types, .line = site->line};
    const char *text = site->texts + strlen(site->texts) + 1;
    naming.file = text;
    for (unsigned i = 0; i < types_count(site->types); i++) {
        text += strlen(text) + 1;
        naming.keys[i] = text;
    }
    int saved_errno = errno;
    struct etch_name *name = names_intern(ENTRY_SITE, &naming, LOAD(&site->own.sessions));
    errno = saved_errno;
    if (name) {
        STORE(&name->is_of_trace_point, true);
        STORE_RELEASE(&site->head, &name->head);
    }
    return name != NULL;
}

/* False if the event goes no further. */
static bool get_site_ready(struct etch_site *site, const struct event *event) {
    if (LOAD_ACQUIRE(&site->own.sessions) == &site->own.unregistered) {
        etch_site_register(site);
    }
    const struct category *category = category_of(&site->own);
    if (!category_sessions(category)) {
        return false;
    }
    if (event_is_named(event, SHAPE_LIST) && !intern_site(site)) {
        event_drop(category, event->kind);
        return false;
    }
    return true;
}

/* Whatever an entry's own reach does not take. */
static OUT_OF_LINE uint64_t record_at_site(struct etch_site *site, const uint64_t *words,
                                           uint64_t id, bool is_scope) {
    struct value_list list;
    value_list_measure(&list, site->types, words);
    struct event event = {site->kind, is_scope, site_head(site), id, .values.list = &list};
    if (event_try_any(&event)) {
        return event.id;
    }
    if (event.name == &site->own && !get_site_ready(site, &event)) {
        return is_scope ? TOKEN_OF_NOTHING : 0;
    }
    event.name = site_head(site);
    event_record_fully(&event);
    return is_scope && event.id == 0 ? TOKEN_OF_NOTHING : event.id;
}

static OUT_OF_LINE uint64_t record_pair_at_site(struct etch_site *site, uint64_t first,
                                                uint64_t second, bool is_scope) {
    const uint64_t words[] = {first, second};
    return record_at_site(site, words, 0, is_scope);
}

FAST uint64_t begin_scope(struct etch_site *site, enum shape shape, uint64_t first,
                          uint64_t second) {
    struct event event = {RECORD_BEGIN, true, site_head(site), .values = {first, second, NULL}};
    return LIKELY(event_try(&event, shape, REACH_ONE_SESSION))
               ? event.id
               : record_pair_at_site(site, first, second, true);
}

static OUT_OF_LINE uint64_t begin_in_any(struct etch_site *site, bool is_scope) {
    uint64_t token = begin_try_any(site_head(site), is_scope, 0);
    return token ? token : record_at_site(site, NULL, 0, is_scope);
}

static OUT_OF_LINE uint64_t begin_scope_in_two(struct etch_site *site) {
    struct event event = {RECORD_BEGIN, true, .name = site_head(site)};
    return LIKELY(event_try(&event, SHAPE_NONE, REACH_TWO_SESSIONS)) ? event.id
                                                                     : begin_in_any(site, true);
}

HOT uint64_t etch_site_plain_scope(struct etch_site *site) {
    struct event event = {RECORD_BEGIN, true, .name = site_head(site)};
    return LIKELY(event_try(&event, SHAPE_NONE, REACH_ONE_SESSION)) ? event.id
                                                                    : begin_scope_in_two(site);
}

HOT uint64_t etch_site_word_scope(struct etch_site *site, uint64_t word) {
    return begin_scope(site, SHAPE_WORD, word, 0);
}

HOT uint64_t etch_site_pair_scope(struct etch_site *site, uint64_t first, uint64_t second) {
    return begin_scope(site, SHAPE_PAIR, first, second);
}

static OUT_OF_LINE uint64_t begin_scope_with_short_string(struct etch_site *site, uint64_t text,
                                                          uint64_t length) {
    return begin_scope(site, SHAPE_STRING, text, length);
}

static OUT_OF_LINE uint64_t begin_scope_with_any_string(struct etch_site *site, uint64_t text,
                                                        uint64_t given_length) {
    uint64_t length = given_length;
    if (text && given_length == UINT64_MAX) {
        length = strnlen((const char *)(uintptr_t)text, SHORT_STRING_BYTES + 1);
    }
    return LIKELY(length <= SHORT_STRING_BYTES && text)
               ? begin_scope_with_short_string(site, text, length)
               : record_pair_at_site(site, text, given_length, true);
}

uint64_t etch_site_string_scope(struct etch_site *site, uint64_t text, uint64_t length) {
    return LIKELY(length <= SHORT_STRING_BYTES && text)
               ? begin_scope_with_short_string(site, text, length)
               : begin_scope_with_any_string(site, text, length);
}

uint64_t etch_site_scope(struct etch_site *site, const uint64_t *words) {
    struct value_list list;
    value_list_measure(&list, site->types, words);
    struct event event = {RECORD_BEGIN, true, site_head(site), .values.list = &list};
    return LIKELY(list.bytes > 0 && event_try(&event, SHAPE_LIST, REACH_ONE_SESSION))
               ? event.id
               : record_at_site(site, words, 0, true);
}

static OUT_OF_LINE void end_scope_in_any(uint64_t token) {
    if (token > TOKEN_OF_NOTHING && UNLIKELY(!end_try_any(NULL, token))) {
        scope_end_fully(token);
    }
}

static OUT_OF_LINE void end_scope_in_two(uint64_t token) {
    struct event event = {RECORD_END, true, .id = token};
    if (UNLIKELY(!event_try(&event, SHAPE_NONE, REACH_TWO_SESSIONS))) {
        end_scope_in_any(token);
    }
}

HOT void etch_scope_end(uint64_t token) {
    struct event event = {RECORD_END, true, .id = token};
    if (UNLIKELY(!event_try(&event, SHAPE_NONE, REACH_ONE_SESSION))) {
        end_scope_in_two(token);
    }
}

static OUT_OF_LINE void end_in_any(struct etch_site *site) {
    if (UNLIKELY(!end_try_any(site_head(site), 0))) {
        record_at_site(site, NULL, 0, false);
    }
}

FAST void record_plain(struct etch_site *site, enum record_kind kind, uint64_t id) {
    struct event event = {kind, false, site_head(site), .id = id};
    if (LIKELY(event_try(&event, SHAPE_NONE, REACH_ONE_SESSION))) {
        return;
    }
    if (kind == RECORD_BEGIN) {
        begin_in_any(site, false);
    } else if (kind == RECORD_END) {
        end_in_any(site);
    } else {
        record_at_site(site, NULL, id, false);
    }
}

HOT void etch_site_plain_begin(struct etch_site *site) {
    record_plain(site, RECORD_BEGIN, 0);
}

HOT void etch_site_plain_end(struct etch_site *site) {
    record_plain(site, RECORD_END, 0);
}

HOT void etch_site_plain_next(struct etch_site *site) {
    record_plain(site, RECORD_NEXT, 0);
}

HOT void etch_site_plain_instant(struct etch_site *site) {
    record_plain(site, RECORD_INSTANT, 0);
}

void etch_site_plain_async_begin(struct etch_site *site, uint64_t id) {
    record_plain(site, RECORD_ASYNC_BEGIN, id);
}

void etch_site_plain_async_end(struct etch_site *site, uint64_t id) {
    record_plain(site, RECORD_ASYNC_END, id);
}

FAST void record_word_event(struct etch_site *site, enum record_kind kind, uint64_t word) {
    struct event event = {kind, false, site_head(site), .values.first = word};
    if (UNLIKELY(!event_try(&event, SHAPE_WORD, REACH_ONE_SESSION))) {
        record_pair_at_site(site, word, 0, false);
    }
}

void etch_site_counter(struct etch_site *site, uint64_t word) {
    record_word_event(site, RECORD_COUNTER, word);
}

/* The compiler drops what is for the kinds with an id. */
FAST enum record_kind kind_without_id(const struct etch_site *site) {
    enum record_kind kind = site->kind;
    if (kind < RECORD_BEGIN || kind > RECORD_COUNTER) {
        __builtin_unreachable();
    }
    return kind;
}

void etch_site_word_event(struct etch_site *site, uint64_t word) {
    record_word_event(site, kind_without_id(site), word);
}

void etch_site_event(struct etch_site *site, const uint64_t *words) {
    record_at_site(site, words, 0, false);
}

uint64_t etch_site_identified(struct etch_site *site, const uint64_t *words, uint64_t id) {
    return record_at_site(site, words, id, false);
}
