#include "analyze/explain/compare/other_work.h"

#include "base/sort.h"

/* A descendant is rare if no more than this part of the typical subjects have it. */
static const double most_rare_share = 0.1;

struct descendants {
    double share; /* of the typical subjects that have one */
    uint32_t latest_row;
};

/* By row: is it a span of the explained name, or inside or around one? */
static bool *find_related(const struct subjects *subjects) {
    const struct span_columns *spans = &subjects->trace->spans;
    bool *is_related = memory_allocate(spans->count, sizeof *is_related);
    for (uint32_t row = 0; row < spans->count; row++) {
        is_related[row] = spans->name[row] == subjects->name ||
                          (spans->parent[row] != NONE && is_related[spans->parent[row]]);
    }
    for (uint32_t row = (uint32_t)spans->count; row-- > 0;) {
        if (is_related[row] && spans->parent[row] != NONE) {
            is_related[spans->parent[row]] = true;
        }
    }
    return is_related;
}

/* NULL unless the row lies inside exactly one subject. */
static const struct subject *sole_owner(const struct subjects *subjects, uint32_t row) {
    const struct span_columns *spans = &subjects->trace->spans;
    if (subjects->owners[row] == NONE || spans->name[row] == subjects->name) {
        return NULL;
    }
    const struct subject *owner = &subjects->list.items[subjects->owners[row]];
    uint32_t outer = spans->parent[owner->row];
    return outer == NONE || subjects->owners[outer] == NONE ? owner : NULL;
}

/* Lists the outermost descendants of each name, and measures how common the names are. */
static void list_descendants(const struct subjects *subjects, track_id track,
                             struct descendants *by_name, row_vector *rows) {
    const struct span_columns *spans = &subjects->trace->spans;
    struct span_rows of_track = trace_track_spans(subjects->trace, track);
    for (size_t i = 0; i < of_track.count; i++) {
        uint32_t row = of_track.items[i];
        const struct subject *owner = sole_owner(subjects, row);
        if (!owner || spans->flags[row] & SPAN_INSTANT) {
            continue;
        }
        struct descendants *named = &by_name[spans->name[row]];
        uint32_t latest = named->latest_row;
        if (latest == NONE || subjects->owners[latest] != subjects->owners[row]) {
            named->share += owner->is_slow ? 0 : owner->weight;
        } else if (track_lookup_end_ns(subjects->lookup, latest) > spans->start_ns[row]) {
            continue;
        }
        named->latest_row = row;
        if (named->share <= most_rare_share) {
            VECTOR_PUSH(rows, row);
        }
    }
}

static bool is_async(const struct trace *trace, track_id track) {
    return catalog_track(&trace->catalog, track)->kind == TRACK_ASYNC;
}

/* The collector's spans are left out, since its pauses are a cause already. */
static row_vector find_rare_descendants(const struct subjects *subjects) {
    const struct trace *trace = subjects->trace;
    size_t name_count = string_count(&trace->catalog.strings);
    struct descendants *by_name = memory_allocate(name_count, sizeof *by_name);
    for (size_t name = 0; name < name_count; name++) {
        by_name[name].latest_row = NONE;
    }
    row_vector rows = {0};
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        if (!is_async(trace, track)) {
            list_descendants(subjects, track, by_name, &rows);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < rows.count; i++) {
        string_id name = trace->spans.name[rows.items[i]];
        if (by_name[name].share <= most_rare_share &&
            !gc_model_uses_name(catalog_text(&trace->catalog, name))) {
            rows.items[kept++] = rows.items[i];
        }
    }
    rows.count = kept;
    memory_free(by_name);
    return rows;
}

static bool row_before(const void *a, const void *b, const void *start_column) {
    const int64_t *start_ns = start_column;
    return start_ns[*(const uint32_t *)a] < start_ns[*(const uint32_t *)b];
}

row_vector other_work_find(const struct subjects *subjects) {
    const struct span_columns *spans = &subjects->trace->spans;
    row_vector rows = find_rare_descendants(subjects);
    bool *is_related = find_related(subjects);
    for (uint32_t row = 0; row < spans->count; row++) {
        if (!is_related[row] && !(spans->flags[row] & SPAN_INSTANT) &&
            !is_async(subjects->trace, spans->track[row])) {
            VECTOR_PUSH(&rows, row);
        }
    }
    memory_free(is_related);
    VECTOR_SORT(&rows, row_before, spans->start_ns);
    return rows;
}
