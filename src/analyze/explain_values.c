/* Finds the values that mark the slow spans.
 *
 * The candidates are the values that slow spans have, and for numbers also "at least" and "at most"
 * each of those. Typical spans are only counted against them, so memory grows with the slow spans
 * alone. Among many candidates some will look telling by luck; those are not reported. */
#include "analyze/explain_parts.h"

#include "base/sort.h"
#include "model/args.h"

#include <math.h>
#include <string.h>

enum {
    MIN_SLOW_SPANS = 3,
    MAX_VALUES = 10,
};

static const double least_share_difference = 0.1;
static const double luck_level = 0.05;

struct number {
    struct arg value;
    /* Typical spans, each counted at the nearest number that it is at least, and at most. */
    size_t typical_at_least;
    size_t typical_at_most;
};

struct key {
    uint32_t parent; /* or NONE */
    string_id name;
    uint32_t last_row;             /* a key that a span repeats counts once */
    VECTOR(struct number) numbers; /* one for each slow span that has one; then sorted */
    double best_equal_difference;
};

struct candidate {
    uint32_t key;
    enum relation relation;
    struct arg value;
    size_t counts[ROLE_COUNT];
};

struct search {
    const struct subjects *subjects;
    VECTOR(struct key) keys;
    struct map key_index;
    VECTOR(struct candidate) candidates;
    struct map candidate_index;
};

/* Slow spans add keys, and typical ones only look them up. */
static uint32_t key_find(struct search *search, uint32_t parent, string_id name, enum role role) {
    if (role != ROLE_SLOW) {
        return map_get(&search->key_index, parent, name);
    }
    uint32_t *index = map_place(&search->key_index, parent, name);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)search->keys.count;
        VECTOR_PUSH(&search->keys, (struct key){.parent = parent, .name = name, .last_row = NONE});
    }
    return *index;
}

static void count_equal(struct search *search, uint32_t key, const struct arg *arg,
                        enum role role) {
    bool fits_signed = arg->type == ARG_UINT && arg->natural <= INT64_MAX;
    uint64_t kind = map_pair(key, fits_signed ? ARG_INT : arg->type);
    uint64_t bits = arg->type == ARG_STRING ? arg->text : arg->type == ARG_NULL ? 0 : arg->natural;
    uint32_t index = map_get(&search->candidate_index, kind, bits);
    if (index == MAP_ABSENT && role == ROLE_SLOW) {
        index = (uint32_t)search->candidates.count;
        *map_place(&search->candidate_index, kind, bits) = index;
        VECTOR_PUSH(&search->candidates, (struct candidate){.key = key, .value = *arg});
    }
    if (index != MAP_ABSENT) {
        search->candidates.items[index].counts[role]++;
    }
}

/* How many of the key's numbers are less than this one. */
static size_t numbers_below(const struct key *key, double number) {
    size_t low = 0;
    size_t high = key->numbers.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (arg_number(&key->numbers.items[middle].value) < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void count_number(struct key *key, const struct arg *arg, enum role role) {
    double number = arg_number(arg);
    if (arg->type == ARG_BOOL || arg->type == ARG_POINTER || !isfinite(number)) {
        return;
    }
    if (role == ROLE_SLOW) {
        VECTOR_PUSH(&key->numbers, (struct number){.value = *arg});
        return;
    }
    size_t less = numbers_below(key, number);
    size_t not_more = numbers_below(key, nextafter(number, INFINITY));
    if (not_more > 0) {
        key->numbers.items[not_more - 1].typical_at_least++;
    }
    if (less < key->numbers.count) {
        key->numbers.items[less].typical_at_most++;
    }
}

/* Goes into objects, and passes over arrays. */
static void count_span(struct search *search, uint32_t row, enum role role) {
    struct arg_list args = trace_span_args(search->subjects->trace, row);
    uint32_t parent = NONE;
    for (size_t i = 0; i < args.count; i++) {
        const struct arg *arg = &args.items[i];
        if (arg->type == ARG_CLOSE) {
            parent = search->keys.items[parent].parent;
            continue;
        }
        uint32_t key = key_find(search, parent, arg->key, role);
        if (key == MAP_ABSENT || arg->type == ARG_ARRAY) {
            i += arg_extent(arg) - 1;
        } else if (arg->type == ARG_OBJECT) {
            parent = key;
        } else if (search->keys.items[key].last_row != row) {
            search->keys.items[key].last_row = row;
            count_equal(search, key, arg, role);
            count_number(&search->keys.items[key], arg, role);
        }
    }
}

static double share_of(const struct search *search, const struct candidate *candidate,
                       enum role role) {
    return (double)candidate->counts[role] / (double)search->subjects->rows[role].count;
}

static double share_difference(const struct search *search, const struct candidate *candidate) {
    return share_of(search, candidate, ROLE_SLOW) - share_of(search, candidate, ROLE_TYPICAL);
}

/* The threshold that best parts the slow from the typical, coming from one end of the numbers. */
static struct candidate best_range(const struct search *search, uint32_t key_number,
                                   enum relation relation) {
    const struct key *key = &search->keys.items[key_number];
    bool descends = relation == RELATION_AT_LEAST;
    struct candidate range = {.key = key_number, .relation = relation};
    struct candidate best = range;
    for (size_t passed = 1; passed <= key->numbers.count; passed++) {
        const struct number *number =
            &key->numbers.items[descends ? key->numbers.count - passed : passed - 1];
        range.value = number->value;
        range.counts[ROLE_SLOW] = passed;
        range.counts[ROLE_TYPICAL] += descends ? number->typical_at_least : number->typical_at_most;
        /* Among equal numbers the typical count stands still, so the last of them wins. */
        if (share_difference(search, &range) > share_difference(search, &best)) {
            best = range;
        }
    }
    return best;
}

/* A range is offered only where it says clearly more than any one value of its key. */
static void add_ranges(struct search *search) {
    for (size_t i = 0; i < search->candidates.count; i++) {
        const struct candidate *candidate = &search->candidates.items[i];
        double *best = &search->keys.items[candidate->key].best_equal_difference;
        *best = fmax(*best, share_difference(search, candidate));
    }
    for (uint32_t key = 0; key < search->keys.count; key++) {
        struct candidate above = best_range(search, key, RELATION_AT_LEAST);
        struct candidate below = best_range(search, key, RELATION_AT_MOST);
        bool is_above = share_difference(search, &above) >= share_difference(search, &below);
        struct candidate range = is_above ? above : below;
        if (share_difference(search, &range) >
            search->keys.items[key].best_equal_difference + least_share_difference) {
            VECTOR_PUSH(&search->candidates, range);
        }
    }
}

/* Chernoff's bound on the chance that spans drawn at random would have the value as often. */
static bool is_telling(const struct search *search, const struct candidate *candidate) {
    if (candidate->counts[ROLE_SLOW] < MIN_SLOW_SPANS ||
        share_difference(search, candidate) < least_share_difference) {
        return false;
    }
    double slow_count = (double)search->subjects->rows[ROLE_SLOW].count;
    double count = slow_count + (double)search->subjects->rows[ROLE_TYPICAL].count;
    double seen = share_of(search, candidate, ROLE_SLOW);
    double expected =
        (double)(candidate->counts[ROLE_SLOW] + candidate->counts[ROLE_TYPICAL]) / count;
    double divergence = seen * log(seen / expected);
    if (seen < 1) {
        divergence += (1 - seen) * log((1 - seen) / (1 - expected));
    }
    return exp(-slow_count * divergence) * (double)search->candidates.count <= luck_level;
}

static const char *key_path(const struct search *search, uint32_t key, struct arena *arena) {
    VECTOR(string_id) names = {0};
    for (; key != NONE; key = search->keys.items[key].parent) {
        VECTOR_PUSH(&names, search->keys.items[key].name);
    }
    struct text path = {0};
    for (size_t i = names.count; i-- > 0;) {
        text_format(&path, "%s%s", catalog_text(&search->subjects->trace->catalog, names.items[i]),
                    i ? "." : "");
    }
    const char *copy = arena_copy_text(arena, text_string(&path), path.count);
    text_free(&path);
    VECTOR_FREE(&names);
    return copy;
}

static bool number_before(const void *a, const void *b, const void *context) {
    (void)context;
    return arg_number(&((const struct number *)a)->value) <
           arg_number(&((const struct number *)b)->value);
}

static bool candidate_before(const void *a, const void *b, const void *search) {
    return share_difference(search, a) > share_difference(search, b);
}

static void report_telling(struct search *search, struct explanation *explanation) {
    VECTOR_SORT(&search->candidates, candidate_before, search);
    for (size_t i = 0; i < search->candidates.count && explanation->values.count < MAX_VALUES;
         i++) {
        const struct candidate *candidate = &search->candidates.items[i];
        if (is_telling(search, candidate)) {
            struct telling_value value = {
                .key = key_path(search, candidate->key, &explanation->keys),
                .relation = candidate->relation,
                .value = candidate->value,
                .slow_share = share_of(search, candidate, ROLE_SLOW),
                .typical_share = share_of(search, candidate, ROLE_TYPICAL),
            };
            VECTOR_PUSH(&explanation->values, value);
        }
    }
}

static void search_values(const struct subjects *subjects, struct explanation *explanation) {
    if (subjects->rows[ROLE_SLOW].count < MIN_SLOW_SPANS) {
        return;
    }
    struct search search = {.subjects = subjects};
    VECTOR_RESERVE(&search.keys, 1);
    for (size_t i = 0; i < subjects->rows[ROLE_SLOW].count; i++) {
        count_span(&search, subjects->rows[ROLE_SLOW].items[i], ROLE_SLOW);
    }
    for (size_t i = 0; i < search.keys.count; i++) {
        VECTOR_SORT(&search.keys.items[i].numbers, number_before, NULL);
    }
    for (size_t i = 0; i < subjects->rows[ROLE_TYPICAL].count; i++) {
        count_span(&search, subjects->rows[ROLE_TYPICAL].items[i], ROLE_TYPICAL);
    }
    add_ranges(&search);
    report_telling(&search, explanation);

    for (size_t i = 0; i < search.keys.count; i++) {
        VECTOR_FREE(&search.keys.items[i].numbers);
    }
    VECTOR_FREE(&search.keys);
    VECTOR_FREE(&search.candidates);
    map_free(&search.key_index);
    map_free(&search.candidate_index);
}

static bool span_has_value(const struct trace *trace, uint32_t row,
                           const struct telling_value *value) {
    const struct arg *arg =
        args_find_path(trace_span_args(trace, row), &trace->catalog.strings, value->key);
    if (!arg || arg->type == ARG_STRING || value->value.type == ARG_STRING) {
        return arg && arg->type == value->value.type && arg->text == value->value.text;
    }
    return arg_number(arg) == arg_number(&value->value);
}

/* What is telling among the spans that do not have a value. */
static struct explanation search_without(const struct subjects *subjects,
                                         const struct telling_value *value) {
    struct subjects rest = {.trace = subjects->trace};
    for (enum role role = ROLE_TYPICAL; role < ROLE_COUNT; role++) {
        for (size_t i = 0; i < subjects->rows[role].count; i++) {
            if (!span_has_value(subjects->trace, subjects->rows[role].items[i], value)) {
                VECTOR_PUSH(&rest.rows[role], subjects->rows[role].items[i]);
            }
        }
    }
    struct explanation found = {0};
    if (rest.rows[ROLE_TYPICAL].count) {
        search_values(&rest, &found);
    }
    VECTOR_FREE(&rest.rows[ROLE_SLOW]);
    VECTOR_FREE(&rest.rows[ROLE_TYPICAL]);
    return found;
}

static bool has_key(const struct explanation *explanation, const char *key) {
    for (size_t i = 0; i < explanation->values.count; i++) {
        if (strcmp(explanation->values.items[i].key, key) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_weaker_range(const struct telling_value *value, const struct telling_value *top) {
    return value->relation != RELATION_EQUAL && top->relation == RELATION_EQUAL &&
           value->slow_share - value->typical_share <
               top->slow_share - top->typical_share - least_share_difference / 2;
}

/* Some threshold on almost any number, an id for one, will lean towards the spans that have the
 * most telling value. A weaker range stays only if it tells something of the other spans too. */
static void drop_echoes(const struct subjects *subjects, struct explanation *explanation) {
    struct telling_value *values = explanation->values.items;
    bool has_doubts = false;
    for (size_t i = 1; i < explanation->values.count; i++) {
        has_doubts |= is_weaker_range(&values[i], &values[0]);
    }
    if (!has_doubts) {
        return;
    }
    struct explanation among_rest = search_without(subjects, &values[0]);
    size_t kept = 1;
    for (size_t i = 1; i < explanation->values.count; i++) {
        if (!is_weaker_range(&values[i], &values[0]) || has_key(&among_rest, values[i].key)) {
            values[kept++] = values[i];
        }
    }
    explanation->values.count = kept;
    explanation_free(&among_rest);
}

void explain_values(const struct subjects *subjects, struct explanation *explanation) {
    search_values(subjects, explanation);
    drop_echoes(subjects, explanation);
}
