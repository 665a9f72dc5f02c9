#include "analyze/explain/compare/value_search.h"

#include "analyze/rounding.h"
#include "base/bisect.h"
#include "base/sort.h"
#include "model/types/args.h"

#include <math.h>

enum {
    MIN_BURSTS = 3,
    MAX_VALUES = 20,
};

static const double rounding_error = 1e-9;

struct number {
    struct arg value;
    /* Spans, each counted at the nearest number that it is at least, and at most. */
    struct shares at_least;
    struct shares at_most;
};

/* A root stands for the spans of one name. Under it are their keys, and those of objects. */
struct key {
    uint32_t parent; /* NONE for a root */
    uint32_t root;
    string_id name;
    uint32_t last_subject;         /* a key that a span repeats counts once */
    struct shares presence;        /* of a root: the subjects that have such a span */
    VECTOR(struct number) numbers; /* one for each slow span that has one; then sorted */
    double best_equal_excess;
};

struct candidate {
    uint32_t key;
    enum relation relation;
    struct arg value;
    struct shares shares;
    double time_share;    /* of all the slow spans' time; 0 for a range */
    double longest_share; /* the part of that which one span has */
};

/* The first pass takes the candidates from the slow spans, and the second counts all spans. */
enum pass {
    PASS_COLLECT,
    PASS_COUNT,
};

struct search {
    const struct subjects *subjects;
    const struct bursts *bursts;
    double slow_ns; /* the mean */
    enum pass pass;
    VECTOR(struct key) keys;
    struct map key_index;
    VECTOR(struct candidate) candidates;
    struct map candidate_index;
};

static uint32_t key_find(struct search *search, uint32_t parent, string_id name) {
    if (search->pass == PASS_COUNT) {
        return map_get(&search->key_index, parent, name);
    }
    uint32_t *index = map_place(&search->key_index, parent, name);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)search->keys.count;
        uint32_t root = parent == NONE ? *index : search->keys.items[parent].root;
        VECTOR_PUSH(&search->keys, (struct key){parent, root, name, .last_subject = NONE});
    }
    return *index;
}

static void count_equal(struct search *search, uint32_t key, const struct arg *arg,
                        uint32_t subject) {
    bool fits_signed = arg->type == ARG_UINT && arg->natural <= INT64_MAX;
    uint64_t kind = map_pair(key, fits_signed ? ARG_INT : arg->type);
    uint64_t bits = arg->type == ARG_STRING ? arg->text : arg->type == ARG_NULL ? 0 : arg->natural;
    uint32_t index = map_get(&search->candidate_index, kind, bits);
    if (search->pass == PASS_COLLECT && index == MAP_ABSENT) {
        *map_place(&search->candidate_index, kind, bits) = (uint32_t)search->candidates.count;
        VECTOR_PUSH(&search->candidates, (struct candidate){.key = key, .value = *arg});
    } else if (search->pass == PASS_COUNT && index != MAP_ABSENT) {
        struct candidate *candidate = &search->candidates.items[index];
        struct shares shares = search->bursts->of_subject[subject];
        double duration_ns = (double)search->subjects->list.items[subject].duration_ns;
        shares_add(&candidate->shares, shares, 1);
        double time_share = shares.slow * duration_ns / fmax(search->slow_ns, 1);
        candidate->time_share += time_share;
        candidate->longest_share = fmax(candidate->longest_share, time_share);
    }
}

/* How many of the key's numbers are less than this one. */
static size_t numbers_below(const struct key *key, double number) {
    return PARTITION_POINT(i, 0, key->numbers.count,
                           arg_number(&key->numbers.items[i].value) < number);
}

static void count_number(const struct search *search, struct key *key, const struct arg *arg,
                         struct shares shares) {
    double number = arg_number(arg);
    if (arg->type == ARG_BOOL || arg->type == ARG_POINTER || !isfinite(number)) {
        return;
    }
    if (search->pass == PASS_COLLECT) {
        VECTOR_PUSH(&key->numbers, (struct number){.value = *arg});
        return;
    }
    size_t less = numbers_below(key, number);
    size_t not_more = numbers_below(key, nextafter(number, INFINITY));
    if (not_more > 0) {
        shares_add(&key->numbers.items[not_more - 1].at_least, shares, 1);
    }
    if (less < key->numbers.count) {
        shares_add(&key->numbers.items[less].at_most, shares, 1);
    }
}

/* Goes into objects, and passes over arrays. */
static void count_source(struct search *search, struct value_source source) {
    const struct trace *trace = search->subjects->trace;
    struct shares shares = search->bursts->of_subject[source.subject];
    uint32_t parent = key_find(search, NONE, trace->spans.name[source.row]);
    if (parent == MAP_ABSENT) {
        return;
    }
    shares_add(&search->keys.items[parent].presence, shares, search->pass == PASS_COUNT);
    struct arg_list args = trace_span_args(trace, source.row);
    for (size_t i = 0; i < args.count; i++) {
        const struct arg *arg = &args.items[i];
        if (arg->type == ARG_CLOSE) {
            parent = search->keys.items[parent].parent;
            continue;
        }
        uint32_t key = key_find(search, parent, arg->key);
        if (key == MAP_ABSENT || arg->type == ARG_ARRAY) {
            i += arg_extent(arg) - 1;
        } else if (arg->type == ARG_OBJECT) {
            parent = key;
        } else if (search->keys.items[key].last_subject != source.subject) {
            search->keys.items[key].last_subject = source.subject;
            count_equal(search, key, arg, source.subject);
            count_number(search, &search->keys.items[key], arg, shares);
        }
    }
}

static const struct key *root_of(const struct search *search, const struct candidate *candidate) {
    return &search->keys.items[search->keys.items[candidate->key].root];
}

static struct shares presence_of(const struct search *search, const struct candidate *candidate) {
    const struct key *root = root_of(search, candidate);
    return root->name == search->subjects->name ? (struct shares){1, 1, 1, 1} : root->presence;
}

/* A few slow spans that have much of the time count by that. The longest may be an accident. */
static double share_of(const struct candidate *candidate) {
    return fmax(candidate->shares.slow, candidate->time_share - candidate->longest_share);
}

/* The value's share of the slow spans, less what the typical ones would suggest. */
static double excess_of(const struct search *search, const struct candidate *candidate) {
    struct shares presence = presence_of(search, candidate);
    if (presence.typical == 0) {
        return 0;
    }
    return share_of(candidate) - presence.slow * candidate->shares.typical / presence.typical;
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
        shares_add(&range.shares, descends ? number->at_least : number->at_most, 1);
        if (excess_of(search, &range) > excess_of(search, &best)) {
            best = range;
        }
    }
    return best;
}

/* A range is offered only where it says clearly more than any one value of its key. */
static void add_ranges(struct search *search) {
    for (size_t i = 0; i < search->candidates.count; i++) {
        const struct candidate *candidate = &search->candidates.items[i];
        double *best = &search->keys.items[candidate->key].best_equal_excess;
        *best = fmax(*best, excess_of(search, candidate));
    }
    for (uint32_t key = 0; key < search->keys.count; key++) {
        struct candidate above = best_range(search, key, RELATION_AT_LEAST);
        struct candidate below = best_range(search, key, RELATION_AT_MOST);
        struct candidate range =
            excess_of(search, &above) >= excess_of(search, &below) ? above : below;
        if (excess_of(search, &range) >
            search->keys.items[key].best_equal_excess + LEAST_SHARE_DIFFERENCE) {
            VECTOR_PUSH(&search->candidates, range);
        }
    }
}

static bool is_telling(const struct search *search, const struct candidate *candidate) {
    struct shares shares = candidate->shares;
    if (shares.in_bursts * (double)search->bursts->count < MIN_BURSTS - 1 + rounding_error ||
        excess_of(search, candidate) < LEAST_SHARE_DIFFERENCE - rounding_error) {
        return false;
    }
    struct shares presence = presence_of(search, candidate);
    double usual =
        fmax(shares.near_bursts / presence.near_bursts, shares.typical / presence.typical);
    /* Each key has an equal part of the chance of error. Its values share that by how common they
     * are, which allows for those that no slow span happened to have. Its thresholds share it
     * equally: there is one for each burst, from either end. */
    double tries =
        candidate->relation == RELATION_EQUAL ? 1 / usual : 2 * (double)search->bursts->count;
    return bursts_are_telling(search->bursts, shares.in_bursts, presence.in_bursts * usual,
                              tries * (double)search->keys.count);
}

static const char *key_path(const struct search *search, uint32_t key, struct arena *arena) {
    VECTOR(string_id) names = {0};
    for (; search->keys.items[key].parent != NONE; key = search->keys.items[key].parent) {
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

/* Of two values that lead by as many points, the rarer says more. */
static double strength_of(const struct search *search, const struct candidate *candidate) {
    double excess = excess_of(search, candidate);
    return excess * excess / share_of(candidate);
}

/* Several values often mark the same spans. The plainest then comes first: one value before a
 * range, whose threshold was fitted to them, and a subject's own before another span's. */
static double rank_of(const struct search *search, const struct candidate *candidate) {
    double rank = strength_of(search, candidate);
    if (candidate->relation != RELATION_EQUAL) {
        rank -= LEAST_SHARE_DIFFERENCE / 2;
    }
    if (root_of(search, candidate)->name != search->subjects->name) {
        rank -= LEAST_SHARE_DIFFERENCE / 10;
    }
    return rank;
}

static bool candidate_before(const void *a, const void *b, const void *search) {
    return rank_of(search, a) > rank_of(search, b) + rounding_error;
}

static value_vector list_telling(struct search *search, struct arena *arena) {
    const struct subjects *subjects = search->subjects;
    VECTOR(struct candidate) telling = {0};
    for (size_t i = 0; i < search->candidates.count; i++) {
        if (is_telling(search, &search->candidates.items[i])) {
            VECTOR_PUSH(&telling, search->candidates.items[i]);
        }
    }
    VECTOR_SORT(&telling, candidate_before, search);
    value_vector values = {0};
    for (size_t i = 0; i < telling.count && i < MAX_VALUES; i++) {
        const struct candidate *candidate = &telling.items[i];
        string_id span = root_of(search, candidate)->name;
        struct telling_value value = {
            .key = key_path(search, candidate->key, arena),
            .span = span == subjects->name ? NULL : catalog_text(&subjects->trace->catalog, span),
            .relation = candidate->relation,
            .value = candidate->value,
            .strength = strength_of(search, candidate),
            .slow_share = share_rounded(candidate->shares.slow),
            .time_share =
                candidate->relation == RELATION_EQUAL ? share_rounded(candidate->time_share) : NAN,
            .typical_share = share_rounded(candidate->shares.typical),
        };
        VECTOR_PUSH(&values, value);
    }
    VECTOR_FREE(&telling);
    return values;
}

value_vector value_search(const struct subjects *subjects, const value_source_vector *sources,
                          const struct bursts *bursts, struct arena *arena) {
    if (bursts->count < MIN_BURSTS) {
        return (value_vector){0};
    }
    struct search search = {.subjects = subjects, .bursts = bursts, .pass = PASS_COLLECT};
    VECTOR_RESERVE(&search.keys, 1);
    for (size_t i = 0; i < subjects->list.count; i++) {
        search.slow_ns += bursts->of_subject[i].slow * (double)subjects->list.items[i].duration_ns;
    }
    for (size_t i = 0; i < sources->count; i++) {
        if (bursts->of_subject[sources->items[i].subject].slow > 0) {
            count_source(&search, sources->items[i]);
        }
    }
    for (size_t i = 0; i < search.keys.count; i++) {
        VECTOR_SORT(&search.keys.items[i].numbers, number_before, NULL);
        search.keys.items[i].last_subject = NONE;
    }
    search.pass = PASS_COUNT;
    for (size_t i = 0; i < sources->count; i++) {
        count_source(&search, sources->items[i]);
    }
    add_ranges(&search);
    value_vector values = list_telling(&search, arena);

    for (size_t i = 0; i < search.keys.count; i++) {
        VECTOR_FREE(&search.keys.items[i].numbers);
    }
    VECTOR_FREE(&search.keys);
    VECTOR_FREE(&search.candidates);
    map_free(&search.key_index);
    map_free(&search.candidate_index);
    return values;
}
