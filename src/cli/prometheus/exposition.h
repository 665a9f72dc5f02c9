/* Prometheus's text format. Samples may come in any order, and are printed family by family. */
#ifndef ETCH_CLI_PROMETHEUS_EXPOSITION_H
#define ETCH_CLI_PROMETHEUS_EXPOSITION_H

#include "base/durations.h"
#include "base/map.h"
#include "base/string_pool.h"
#include "base/text.h"

#include <stdbool.h>

struct family {
    const char *name;
    const char *help;
    bool is_counter; /* or else a gauge */
};

struct exposition {
    const struct family *families;
    size_t family_count;
    struct text *samples; /* by family */
    struct text labels;   /* of the subject that samples are now added for */
    struct string_pool label_sets;
    struct map label_set_uses;
};

struct exposition exposition_create(const struct family *families, size_t family_count);

/* A subject's labels are given between these two calls. One with a NULL value is left out. Two
 * subjects never share a series: the second with the same labels also gets copy="2". */
void exposition_begin_subject(struct exposition *exposition);
void exposition_label(struct exposition *exposition, const char *key, const char *value);
void exposition_end_labels(struct exposition *exposition);

/* These add nothing for UNKNOWN or NaN. `extra` is one more label as it is written, or NULL. */
void exposition_add(struct exposition *exposition, size_t family, const char *extra, double value);
void exposition_add_count(struct exposition *exposition, size_t family, int64_t count);
void exposition_add_time(struct exposition *exposition, size_t family, const char *extra,
                         int64_t ns);
/* Adds a time for each of the labels percentile="50", "90", "99" and "100". */
void exposition_add_percentiles(struct exposition *exposition, size_t family,
                                const struct distribution *distribution);

/* Prints to stdout, and frees the exposition. */
void exposition_print(struct exposition *exposition);

#endif
