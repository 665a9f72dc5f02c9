#include "cli/prometheus/exposition.h"

#include "base/progress.h"
#include "base/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct exposition exposition_create(const struct family *families, size_t family_count) {
    return (struct exposition){families, family_count,
                               .samples = memory_allocate(family_count, sizeof(struct text))};
}

void exposition_begin_subject(struct exposition *exposition) {
    exposition->labels.count = 0;
}

/* The format has escapes for a backslash, a quote and a newline only. Other control characters are
 * spelled out as in a table, since the result is often looked at in a terminal. */
void exposition_label(struct exposition *exposition, const char *key, const char *value) {
    if (!value || !*value) {
        return;
    }
    struct text *labels = &exposition->labels;
    struct text line = {0};
    text_format(labels, "%s%s=\"", labels->count ? "," : "", key);
    while (*value) {
        size_t length = strcspn(value, "\n");
        line.count = 0;
        text_add_printable(&line, value, length);
        for (size_t i = 0; i < line.count; i++) {
            text_add(labels, line.items[i] == '\\' || line.items[i] == '"' ? "\\" : "");
            text_append(labels, &line.items[i], 1);
        }
        text_add(labels, value[length] ? "\\n" : "");
        value += length + (value[length] != '\0');
    }
    text_add(labels, "\"");
    text_free(&line);
}

void exposition_end_labels(struct exposition *exposition) {
    string_id set = string_intern_text(&exposition->label_sets, text_string(&exposition->labels));
    uint32_t *uses = map_place(&exposition->label_set_uses, set, 0);
    *uses = *uses == MAP_ABSENT ? 1 : *uses + 1;
    if (*uses > 1) {
        text_format(&exposition->labels, "%scopy=\"%u\"", set ? "," : "", *uses);
    }
}

void exposition_add(struct exposition *exposition, size_t family, const char *extra, double value) {
    if (isnan(value)) {
        return;
    }
    struct text *samples = &exposition->samples[family];
    const char *labels = text_string(&exposition->labels);
    text_add(samples, exposition->families[family].name);
    if (*labels || extra) {
        text_format(samples, "{%s%s%s}", labels, *labels && extra ? "," : "", extra ? extra : "");
    }
    text_format(samples, " %s\n", format_double(value).text);
}

void exposition_add_count(struct exposition *exposition, size_t family, int64_t count) {
    exposition_add(exposition, family, NULL, count == UNKNOWN ? NAN : (double)count);
}

void exposition_add_time(struct exposition *exposition, size_t family, const char *extra,
                         int64_t ns) {
    exposition_add(exposition, family, extra, ns == UNKNOWN ? NAN : (double)ns / 1e9);
}

void exposition_add_percentiles(struct exposition *exposition, size_t family,
                                const struct distribution *distribution) {
    exposition_add_time(exposition, family, "percentile=\"50\"", distribution->p50_ns);
    exposition_add_time(exposition, family, "percentile=\"90\"", distribution->p90_ns);
    exposition_add_time(exposition, family, "percentile=\"99\"", distribution->p99_ns);
    exposition_add_time(exposition, family, "percentile=\"100\"", distribution->max_ns);
}

void exposition_print(struct exposition *exposition) {
    progress_finish();
    for (size_t i = 0; i < exposition->family_count; i++) {
        const struct family *family = &exposition->families[i];
        if (exposition->samples[i].count) {
            printf("# HELP %s %s\n# TYPE %s %s\n%s", family->name, family->help, family->name,
                   family->is_counter ? "counter" : "gauge", text_string(&exposition->samples[i]));
        }
        text_free(&exposition->samples[i]);
    }
    memory_free(exposition->samples);
    text_free(&exposition->labels);
    string_pool_free(&exposition->label_sets);
    map_free(&exposition->label_set_uses);
}
