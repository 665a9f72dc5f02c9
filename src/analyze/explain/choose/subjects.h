/* The spans to be explained, each slow or typical, with its weight. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHOOSE_SUBJECTS_H
#define ETCH_ANALYZE_EXPLAIN_CHOOSE_SUBJECTS_H

#include "analyze/explain/choose/division.h"
#include "analyze/explain/choose/excerpt.h"
#include "analyze/explain/track_lookup.h"
#include "model/select/selection.h"

/* Knows which rows the user asked about, and which of those may be slow. */
struct picker {
    const struct track_lookup *lookup;
    const struct selection *selection; /* NULL if it picks every span */
    bool *picks_track;
    bool *picks_name;
    struct slow_choice choice;
    bool *has_value;               /* by row, if the choice names a value */
    struct map fired_rows;         /* (row, 0) */
    struct map fired_names;        /* (name, 0) */
    const struct excerpt *excerpt; /* or NULL */
};

struct subject {
    uint32_t row;
    bool is_slow;
    int64_t duration_ns;
    double weight; /* the slow ones' add up to 1, and so do the typical ones' */
    /* What a nanosecond of it counts towards its group's mean. In a sample this is corrected, so
     * that the means are those of the whole trace. */
    double time_weight;
};

struct subjects {
    const struct track_lookup *lookup;
    const struct trace *trace;
    const struct excerpt *excerpt; /* or NULL */
    string_id name;
    VECTOR(struct subject) list; /* by start */
    size_t slow_count;
    double sampling_error; /* see struct explanation */
    /* Each async one ends on the thread that began it, before that thread begins another. What the
     * thread did meanwhile is then taken as the span's own doing. */
    bool are_sequential;
    /* By row: the index of the nearest subject that it is, or lies in; or NONE. */
    uint32_t *owners;
    bool subtracts_typical;
};

void picker_init(struct picker *picker, const struct track_lookup *lookup,
                 const struct selection *selection);
void picker_choose(struct picker *picker, const struct slow_choice *choice);
/* Adds the picked spans of one name, or with STRING_ABSENT of all names. */
void picker_measure(const struct picker *picker, string_id name, struct duration_table *table);
/* How much time the trace covers, within the window or the excerpt. */
int64_t picker_read_ns(const struct picker *picker);
void picker_free(struct picker *picker);

struct subjects subjects_gather(const struct picker *picker, string_id name,
                                const struct division *division);
void subjects_free(struct subjects *subjects);

/* The subject's weight for a link that leads into it. A sample holds fewer of the early ones. */
double subjects_link_weight(const struct subjects *subjects, const struct subject *subject,
                            const struct link *link);

/* NULL unless the row is a subject itself. */
static inline const struct subject *subjects_at(const struct subjects *subjects, uint32_t row) {
    uint32_t owner = subjects->owners[row];
    return owner != NONE && subjects->list.items[owner].row == row ? &subjects->list.items[owner]
                                                                   : NULL;
}

#endif
