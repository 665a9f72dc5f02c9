#include "analyze/explain/compare/value_sources.h"

#include "base/sort.h"

#include <string.h>

enum {
    MAX_SENDER_ANCESTORS = 4,
};

enum name_verdict {
    NAME_UNSEEN,
    NAME_OF_PROGRAM,
    NAME_OF_COLLECTOR,
};

struct finder {
    const struct subjects *subjects;
    value_source_vector sources;
    uint8_t *verdicts; /* by name */
};

/* A pause's values describe the collector, and not the span that it fell in. */
static bool is_collectors(struct finder *finder, string_id name) {
    if (finder->verdicts[name] == NAME_UNSEEN) {
        const char *text = catalog_text(&finder->subjects->trace->catalog, name);
        finder->verdicts[name] = gc_model_uses_name(text) ? NAME_OF_COLLECTOR : NAME_OF_PROGRAM;
    }
    return finder->verdicts[name] == NAME_OF_COLLECTOR;
}

static void add_source(struct finder *finder, uint32_t subject, uint32_t row) {
    const struct subjects *subjects = finder->subjects;
    if (subject == NONE || trace_span_args(subjects->trace, row).count == 0) {
        return;
    }
    string_id name = subjects->trace->spans.name[row];
    if (subjects->list.items[subject].row == row ||
        (name != subjects->name && !is_collectors(finder, name))) {
        VECTOR_PUSH(&finder->sources, (struct value_source){subject, row});
    }
}

static void add_linked(struct finder *finder) {
    const struct trace *trace = finder->subjects->trace;
    const uint32_t *owners = finder->subjects->owners;
    /* By row: the subject that caused it or its ancestor. */
    uint32_t *senders = memory_resize(NULL, trace->spans.count, sizeof *senders);
    memset(senders, 0xff, trace->spans.count * sizeof *senders);
    for (size_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        senders[link->to] = owners[link->from] != NONE ? owners[link->from] : senders[link->from];
        uint32_t row = link->from;
        for (int up = 0; row != NONE && up <= MAX_SENDER_ANCESTORS; up++) {
            add_source(finder, owners[link->to], row);
            row = trace->spans.parent[row];
        }
    }
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (senders[row] == NONE && trace->spans.parent[row] != NONE) {
            senders[row] = senders[trace->spans.parent[row]];
        }
        add_source(finder, senders[row], row);
    }
    memory_free(senders);
}

static bool source_before(const void *a_item, const void *b_item, const void *context) {
    const struct span_columns *spans = context;
    const struct value_source *a = a_item;
    const struct value_source *b = b_item;
    return a->subject != b->subject ? a->subject < b->subject
                                    : spans->name[a->row] < spans->name[b->row];
}

static void keep_longest(value_source_vector *sources, const struct span_columns *spans) {
    VECTOR_SORT(sources, source_before, spans);
    size_t kept = 0;
    for (size_t i = 0; i < sources->count; i++) {
        struct value_source source = sources->items[i];
        if (kept == 0 || source_before(&sources->items[kept - 1], &source, spans)) {
            sources->items[kept++] = source;
        } else if (spans->duration_ns[source.row] >
                   spans->duration_ns[sources->items[kept - 1].row]) {
            sources->items[kept - 1] = source;
        }
    }
    sources->count = kept;
}

value_source_vector value_sources_find(const struct subjects *subjects) {
    const struct trace *trace = subjects->trace;
    struct finder finder = {
        .subjects = subjects,
        .verdicts = memory_allocate(string_count(&trace->catalog.strings), sizeof(uint8_t)),
    };
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        add_source(&finder, subjects->owners[row], row);
    }
    if (trace->links.count) {
        add_linked(&finder);
    }
    keep_longest(&finder.sources, &trace->spans);
    memory_free(finder.verdicts);
    return finder.sources;
}
