/* Where the durations of one name divide into slow and typical. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHOOSE_DIVISION_H
#define ETCH_ANALYZE_EXPLAIN_CHOOSE_DIVISION_H

#include "analyze/explain/choose/choice.h"
#include "analyze/explain/result/explanation.h"
#include "base/durations.h"

/* Less extra time than this part of the typical mean is no tail to speak of. */
#define LEAST_TAIL 0.2

struct name_durations {
    string_id name;
    struct durations eligible; /* of the spans that may be slow */
    struct durations others;   /* of those that lack the chosen value, or fired no trigger */
    size_t incomplete_count;
    size_t open_count; /* incomplete spans that are among the eligible, with their ages */
    int64_t oldest_open_ns;
    bool are_fired;
    /* A scan counts every span before it knows which fired, so those are in both bags. */
    size_t repeated_count;
    long double repeated_ns;
};

/* A zeroed table is empty. */
struct duration_table {
    VECTOR(struct name_durations) names;
    VECTOR(uint32_t) places; /* by name: one more than its index in `names`, or 0 */
};

struct division {
    size_t slow_count;
    size_t typical_count;
    int64_t border_ns;     /* all eligible spans that are longer are slow */
    size_t at_border;      /* how many are just as long */
    size_t slow_at_border; /* and how many of those are slow */
    long double slow_mean_ns;
    long double typical_mean_ns;
};

struct name_durations *duration_table_add(struct duration_table *table, string_id name);
void duration_table_merge(struct duration_table *table, const struct duration_table *other);
void duration_table_free(struct duration_table *table);

/* NULL if no span of the name has been added. */
static inline struct name_durations *duration_table_find(const struct duration_table *table,
                                                         string_id name) {
    bool is_known = name < table->places.count && table->places.items[name];
    return is_known ? &table->names.items[table->places.items[name] - 1] : NULL;
}

struct division division_make(struct name_durations *durations, const struct slow_choice *choice);
/* Are the slow spans enough slower for shares of the difference to mean something? */
bool division_has_tail(const struct division *division);
/* Fills in the counts, the means, the median and the humps. */
void division_describe(const struct division *division, struct name_durations *durations,
                       struct explanation *explanation);

typedef VECTOR(string_id) name_vector;

/* The names that lose the most time to their slow spans, the worst first. */
name_vector duration_table_worst_tails(const struct duration_table *table,
                                       const struct slow_choice *choice, size_t max_count);

#endif
