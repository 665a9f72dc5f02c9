/* A span's parent is the span around it, or else the one earlier span that links to it. It is in
 * its parent's trace, unless it recorded a trace id of its own. The ids that etch makes up come
 * from the trace's content, so converting a trace twice gives the same ones. */
#include "write/otlp/lineage.h"

#include "base/hash.h"
#include "model/types/args.h"

#include <stdlib.h>

enum {
    WORD_DIGITS = 16,
    /* OpenTelemetry's default limit. Further instants become spans, so that none is lost. */
    MOST_EVENTS = 128,
};

static const char *const trace_id_keys[] = {"trace_id", "traceId", "trace.id"};

uint64_t lineage_span_id(const struct lineage *lineage, uint32_t row) {
    return hash_words(hash_words(lineage->seed, row), row) | 1;
}

static size_t count_hex_digits(const char *text) {
    return strspn(text, "0123456789abcdefABCDEF");
}

static uint64_t read_word(const char *digits) {
    char word[WORD_DIGITS + 1] = {0};
    memcpy(word, digits, WORD_DIGITS);
    return strtoull(word, NULL, 16);
}

static const char *recorded_text(const struct trace *trace, uint32_t row, const char *key) {
    const struct string_pool *strings = &trace->catalog.strings;
    const struct arg *arg = args_find_path(trace_span_args(trace, row), strings, key);
    return arg && arg->type == ARG_STRING ? string_text(strings, arg->text) : "";
}

static bool is_hex(const char *text, size_t digits) {
    return count_hex_digits(text) == digits && !text[digits];
}

/* Returns false if the span recorded no trace id. `*parent_id` is 0 if it recorded no parent. */
static bool read_recorded_ids(const struct trace *trace, uint32_t row, struct trace_id *id,
                              uint64_t *parent_id) {
    *id = (struct trace_id){0};
    *parent_id = 0;
    if (!trace->spans.args[row].count) {
        return false;
    }
    /* W3C Trace Context: VERSION-TRACE-PARENT-FLAGS, of 2, 32, 16 and 2 digits. */
    const char *header = recorded_text(trace, row, "traceparent");
    if (count_hex_digits(header) == 2 && header[2] == '-' && count_hex_digits(header + 3) == 32 &&
        header[35] == '-' && count_hex_digits(header + 36) == WORD_DIGITS) {
        *id = (struct trace_id){read_word(header + 3), read_word(header + 3 + WORD_DIGITS)};
        *parent_id = read_word(header + 36);
    }
    for (size_t i = 0; i < COUNT_OF(trace_id_keys); i++) {
        const char *text = recorded_text(trace, row, trace_id_keys[i]);
        if (is_hex(text, 2 * WORD_DIGITS)) {
            *id = (struct trace_id){read_word(text), read_word(text + WORD_DIGITS)};
        } else if (is_hex(text, WORD_DIGITS)) {
            *id = (struct trace_id){0, read_word(text)};
        }
    }
    const char *parent = recorded_text(trace, row, "parent_span_id");
    if (is_hex(parent, WORD_DIGITS)) {
        *parent_id = read_word(parent);
    }
    return id->high || id->low;
}

/* A cause must have begun earlier, which also keeps parents from forming a loop. A span with
 * several causes is a batch, and has links to them all. */
static uint32_t find_parent(const struct lineage *lineage, const struct trace *trace,
                            uint32_t row) {
    if (trace->spans.parent[row] != NONE) {
        return trace->spans.parent[row];
    }
    uint32_t cause = NONE;
    for (uint32_t link = lineage->spans[row].first_link; link != NONE;
         link = lineage->next_link[link]) {
        uint32_t from = trace->links.items[link].from;
        if (trace->spans.start_ns[from] < trace->spans.start_ns[row]) {
            if (cause != NONE && cause != from) {
                return NONE;
            }
            cause = from;
        }
    }
    return cause;
}

/* Its parent has been placed. */
static void place_span(struct lineage *lineage, const struct trace *trace, uint32_t row) {
    struct span_lineage *span = &lineage->spans[row];
    const struct span_lineage *parent = span->parent == NONE ? NULL : &lineage->spans[span->parent];
    bool has_own = read_recorded_ids(trace, row, &span->trace_id, &span->parent_id);
    if (parent &&
        (!has_own || memcmp(&span->trace_id, &parent->trace_id, sizeof span->trace_id) == 0)) {
        span->trace_id = parent->trace_id;
        span->parent_id = lineage_span_id(lineage, span->parent);
        return;
    }
    span->parent = NONE;
    if (!has_own) {
        uint64_t id = lineage_span_id(lineage, row);
        span->trace_id = (struct trace_id){hash_words(id, lineage->seed), hash_words(row, id) | 1};
        span->parent_id = 0;
    }
}

/* A placed span has a trace id that is not zero. */
static bool is_placed(const struct span_lineage *span) {
    return span->trace_id.high || span->trace_id.low;
}

static void place_spans(struct lineage *lineage, const struct trace *trace) {
    VECTOR(uint32_t) ancestors = {0};
    for (uint32_t first = 0; first < trace->spans.count; first++) {
        for (uint32_t row = first; row != NONE && !is_placed(&lineage->spans[row]);
             row = lineage->spans[row].parent) {
            lineage->spans[row].parent = find_parent(lineage, trace, row);
            lineage->spans[row].trace_id.low = 1; /* so that no walk meets it twice */
            VECTOR_PUSH(&ancestors, row);
        }
        while (ancestors.count) {
            place_span(lineage, trace, ancestors.items[--ancestors.count]);
        }
    }
    VECTOR_FREE(&ancestors);
}

/* An instant at either end of a link must stay a span, since an event has no id. */
static void list_events(struct lineage *lineage, const struct trace *trace) {
    struct span_lineage *spans = lineage->spans;
    uint8_t *event_counts = memory_allocate(trace->spans.count, sizeof *event_counts);
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        spans[row].is_event = trace->spans.flags[row] & SPAN_INSTANT && spans[row].parent != NONE;
    }
    for (size_t i = 0; i < trace->links.count; i++) {
        spans[trace->links.items[i].from].is_event = false;
        spans[trace->links.items[i].to].is_event = false;
    }
    for (uint32_t row = (uint32_t)trace->spans.count; row-- > 0;) {
        uint32_t parent = spans[row].parent;
        spans[row].is_event = spans[row].is_event && event_counts[parent] < MOST_EVENTS;
        if (spans[row].is_event) {
            event_counts[parent]++;
            spans[row].next_event = spans[parent].first_event;
            spans[parent].first_event = row;
        }
    }
    memory_free(event_counts);
}

static uint64_t seed_of(const struct trace *trace, int64_t unix_offset_ns) {
    const struct catalog *catalog = &trace->catalog;
    uint64_t seed = hash_words((uint64_t)unix_offset_ns, trace->spans.count);
    for (size_t i = 0; i < catalog->processes.count; i++) {
        seed = hash_words(seed, (uint64_t)catalog->processes.items[i].pid.number);
    }
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        seed = hash_words(seed, (uint64_t)trace->spans.start_ns[row]);
    }
    return seed;
}

struct lineage lineage_create(const struct trace *trace, int64_t unix_offset_ns) {
    struct lineage lineage = {
        .spans = memory_allocate(trace->spans.count, sizeof *lineage.spans),
        .next_link = memory_allocate(trace->links.count, sizeof *lineage.next_link),
        .seed = seed_of(trace, unix_offset_ns),
    };
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        lineage.spans[row].first_link = NONE;
        lineage.spans[row].first_event = NONE;
    }
    for (uint32_t link = (uint32_t)trace->links.count; link-- > 0;) {
        struct span_lineage *to = &lineage.spans[trace->links.items[link].to];
        lineage.next_link[link] = to->first_link;
        to->first_link = link;
    }
    place_spans(&lineage, trace);
    list_events(&lineage, trace);
    return lineage;
}

void lineage_free(struct lineage *lineage) {
    memory_free(lineage->spans);
    memory_free(lineage->next_link);
}
