#include "record/state/filter.h"

#define HIDDEN_PREFIX "disabled-by-default-"

/* The kinds of term, in the order in which they get to decide. */
enum rule {
    RULE_EXACT,
    RULE_HIDDEN_GLOB,
    RULE_TAG,
    RULE_GLOB,
    RULE_STAR,
    RULE_COUNT
};
enum ruling {
    RULING_NONE,
    RULING_ON,
    RULING_OFF
};

static bool is_hidden(struct slice name) {
    return slice_take_prefix(&name, HIDDEN_PREFIX);
}

static bool has_tag(const char *tags, struct slice wanted) {
    for (struct slice tag; list_take(&tags, &tag);) {
        if (slice_equals(tag, wanted)) {
            return true;
        }
    }
    return false;
}

/* The rule under which the term matches, or RULE_COUNT if it does not. */
static enum rule rule_of(struct slice term, struct slice name, const char *tags) {
    if (slice_equals(term, name)) {
        return RULE_EXACT;
    }
    if (slice_take_prefix(&term, "tag:")) {
        return has_tag(tags, term) ? RULE_TAG : RULE_COUNT;
    }
    if (!glob_has_wildcard(term) || !glob_matches(term, name)) {
        return RULE_COUNT;
    }
    if (is_hidden(term)) {
        return RULE_HIDDEN_GLOB;
    }
    return slice_equals(term, slice_of("*")) ? RULE_STAR : RULE_GLOB;
}

bool filter_allows(const char *filter, struct slice name, const char *tags) {
    enum ruling rulings[RULE_COUNT + 1] = {RULING_NONE};
    bool includes_something = false;
    for (struct slice term; list_take(&filter, &term);) {
        bool excludes = slice_take_prefix(&term, "-");
        includes_something |= !excludes && !is_hidden(term);
        rulings[rule_of(term, name, tags)] = excludes ? RULING_OFF : RULING_ON;
    }
    if (is_hidden(name) && rulings[RULE_HIDDEN_GLOB] == RULING_NONE) {
        rulings[RULE_HIDDEN_GLOB] = RULING_OFF;
    }
    bool is_costly = has_tag(tags, slice_of("slow")) || has_tag(tags, slice_of("debug"));
    if (is_costly && rulings[RULE_TAG] == RULING_NONE) {
        rulings[RULE_TAG] = RULING_OFF;
    }
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        if (rulings[rule] != RULING_NONE) {
            return rulings[rule] == RULING_ON;
        }
    }
    return !includes_something;
}
