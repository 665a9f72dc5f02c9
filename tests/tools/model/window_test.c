/* A window of time lets go of most events while reading. Whatever it lets go, each span that starts
 * in it, or with keeps_overlap lasts into it, must come out as it does when the whole trace is
 * read. */
#include "read/load.h"
#include "support/testing.h"
#include "support/traces.h"

#include <stdio.h>
#include <string.h>

enum {
    STEPS = 120,
    THREAD_COUNT = 2,
    ID_COUNT = 5
};

struct line {
    char text[160];
};

struct script {
    uint64_t seed;
    VECTOR(struct line) lines;
};

/* Every begin has a name of its own. Async ends have none, and so end their id's newest span. */
static void script_add(struct script *script, char phase, int thread, int time_us,
                       const char *more) {
    struct line line;
    size_t number = script->lines.count;
    bool is_named = !strchr("Eesf", phase);
    snprintf(line.text, sizeof line.text,
             "{\"ph\":\"%c\",\"%s\":\"n%zu\",\"tid\":%d,\"ts\":%d,\"id\":%d,%s"
             "\"args\":{\"%c\":%zu}}\n",
             phase, is_named ? "name" : "unused", number, thread, time_us,
             (int)random_below(&script->seed, ID_COUNT), more, phase, number);
    VECTOR_PUSH(&script->lines, line);
}

static void script_add_thread(struct script *script, int thread) {
    const char *phases = (const char *[]){"BBEEibesf", "XXXibesf", "BBEEXibe"}[script->seed % 3];
    int depth = 0;
    int time_us = 0;
    for (int step = 0; step < STEPS; step++) {
        char phase = phases[random_below(&script->seed, strlen(phases))];
        char more[32] = "\"bp\":\"e\",";
        if (phase == 'X') {
            uint64_t longest_us = random_below(&script->seed, 10) ? 6 : 80;
            snprintf(more, sizeof more, "\"dur\":%d,",
                     (int)random_below(&script->seed, longest_us));
        }
        if (phase != 'E' || depth > 0) {
            depth += (phase == 'B') - (phase == 'E');
            script_add(script, phase, thread, time_us, more);
        }
        time_us += (int)random_below(&script->seed, 3);
    }
}

/* The first line stays, so that the first pass guesses the trace's start rightly. */
static void script_write(uint64_t seed, struct text *text) {
    struct script script = {.seed = seed};
    script_add(&script, 'i', 0, 0, "");
    for (int thread = 1; thread <= THREAD_COUNT; thread++) {
        script_add_thread(&script, thread);
    }
    struct line *lines = script.lines.items;
    for (size_t i = 0; i < script.lines.count; i++) {
        bool shuffles = i > 0 && seed % 4 == 0;
        size_t other = shuffles ? i + random_below(&script.seed, script.lines.count - i) : i;
        text_add(text, lines[other].text);
        lines[other] = lines[i];
    }
    VECTOR_FREE(&script.lines);
}

static struct trace *read_window(const struct text *text, const struct selection *window,
                                 bool skips_self_time, bool keeps_overlap) {
    struct warnings warnings = {0};
    struct trace *trace = trace_create();
    trace->sink.skips_self_time = skips_self_time;
    trace->sink.keeps_overlap = keeps_overlap;
    struct load load = {
        .selection = window,
        .catalog = &trace->catalog,
        .sink = &trace->sink,
        .warnings = &warnings,
    };
    struct error error;
    assert_true(load_memory(&load, text->items, text->count, &error));
    warnings_free(&warnings);
    return trace;
}

static const char *name_of(const struct trace *trace, uint32_t span) {
    return span == NONE ? "" : catalog_text(&trace->catalog, trace->spans.name[span]);
}

static bool is_within(const struct selection *window, int64_t time_ns) {
    return time_ns >= window->from_ns && time_ns < window->to_ns;
}

static bool lasts_into(const struct selection *window, const struct trace *trace, uint32_t span) {
    return trace->spans.start_ns[span] < window->from_ns && trace_span_is_finished(trace, span) &&
           trace->spans.start_ns[span] + trace->spans.duration_ns[span] > window->from_ns;
}

static void expect_same_span(const struct trace *whole, uint32_t span, const struct trace *part,
                             const struct selection *window) {
    uint32_t copy = span_named(part, name_of(whole, span));
    assert_int_equal(part->spans.duration_ns[copy], whole->spans.duration_ns[span]);
    assert_int_equal(trace_span_args(part, copy).count, trace_span_args(whole, span).count);
    if (trace_async_origin(whole, span) || !is_within(window, whole->spans.start_ns[span])) {
        return;
    }
    uint32_t parent = whole->spans.parent[span];
    bool has_parent = parent != NONE && is_within(window, whole->spans.start_ns[parent]);
    if (has_parent || !part->sink.keeps_overlap) {
        assert_string_equal(name_of(part, part->spans.parent[copy]),
                            has_parent ? name_of(whole, parent) : "");
    }
    if (!part->sink.skips_self_time) {
        assert_int_equal(part->spans.self_ns[copy], whole->spans.self_ns[span]);
    }
}

static bool has_link(const struct trace *trace, const char *from, const char *to) {
    for (size_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        if (strcmp(name_of(trace, link->from), from) == 0 &&
            strcmp(name_of(trace, link->to), to) == 0) {
            return true;
        }
    }
    return false;
}

static void expect_part(const struct trace *whole, const struct trace *part,
                        const struct selection *window) {
    size_t count = 0;
    for (uint32_t span = 0; span < whole->spans.count; span++) {
        if (is_within(window, whole->spans.start_ns[span]) ||
            (part->sink.keeps_overlap && lasts_into(window, whole, span))) {
            expect_same_span(whole, span, part, window);
            count++;
        }
    }
    /* Besides, it may hold early spans that never end, or that end just as the window starts. */
    for (uint32_t span = 0; part->sink.keeps_overlap && span < part->spans.count; span++) {
        int64_t start_ns = part->spans.start_ns[span];
        if (start_ns < window->from_ns && !lasts_into(window, part, span)) {
            int64_t duration_ns = whole->spans.duration_ns[span_named(whole, name_of(part, span))];
            assert_true(duration_ns == UNKNOWN || start_ns + duration_ns == window->from_ns);
            count++;
        }
    }
    assert_int_equal(part->spans.count, count);
    for (size_t i = 0; i < part->links.count; i++) {
        const struct link *link = &part->links.items[i];
        assert_true(has_link(whole, name_of(part, link->from), name_of(part, link->to)));
    }
}

TEST(a_window_changes_no_span_and_invents_no_link) {
    for (uint64_t seed = 1; seed <= 300; seed++) {
        struct text text = {0};
        script_write(seed, &text);
        uint64_t state = seed;
        struct selection window = {.has_from = true, .has_to = true};
        window.from_ns = 1000 * (int64_t)random_below(&state, STEPS / 2);
        window.to_ns = window.from_ns + 1000 * (1 + (int64_t)random_below(&state, STEPS / 2));
        struct trace *whole = trace_from_bytes(text.items, text.count, NULL);
        for (int variant = 0; variant < 4; variant++) {
            struct trace *part = read_window(&text, &window, variant & 1, variant & 2);
            expect_part(whole, part, &window);
            trace_free(part);
        }
        trace_free(whole);
        text_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_changes_no_span_and_invents_no_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
