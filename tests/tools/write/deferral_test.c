/* A writer that takes deferred spans gives the same trace as one that has them all at hand. */
#include "model/build/ordered.h"
#include "model/table/deferral.h"
#include "support/testing.h"
#include "support/trace_listing.h"
#include "support/traces.h"
#include "write/writers.h"

#include <stdio.h>

enum {
    STEP_COUNT = 300,
    SEED_COUNT = 60
};

struct program {
    uint64_t seed;
    struct trace *trace;
};

/* Spans cross and are abandoned only under some seeds. With the others, times often tie. */
static void take_step(struct span_stack *stack, struct event *event, bool is_irregular,
                      uint64_t *random) {
    size_t depth = stack_depth(stack);
    uint64_t choice = random_below(random, depth > 0 ? 40 : 18);
    if (choice < 3) {
        stack_instant(stack, event);
    } else if (choice < 18) {
        stack_begin(stack, event, 0);
    } else if (choice == 18 && depth > 0) {
        struct link_end end = {.id = {random_below(random, 2), .is_global = true},
                               .role = random_below(random, 2) ? LINK_OUT : LINK_IN};
        event->links = &end;
        event->link_count = 1;
        stack_link(stack, random_below(random, depth), event);
        event->links = NULL;
    } else if (choice == 19 && is_irregular) {
        stack_abandon(stack, 0);
    } else {
        stack_end(stack, choice == 20 && is_irregular && depth > 1, event);
    }
}

static bool run_program(void *context, struct sink *sink) {
    static const struct selection everything;
    const struct program *program = context;
    struct catalog *catalog = &program->trace->catalog;
    struct warnings warnings = {0};
    catalog_rewind(catalog);
    struct builder *builder = builder_create(catalog, &everything, sink, &warnings);
    builder_begin_source(builder, "program", "etch");
    process_id process = catalog_process(catalog, (struct identity){.number = 1}, 1);
    struct span_stack *stacks[] = {
        stack_create(builder, catalog_thread(catalog, process, (struct identity){.number = 1})),
        stack_create(builder, catalog_fiber(catalog, process, 1)),
    };
    uint64_t random = program->seed;
    bool is_irregular = program->seed % 2;
    size_t current = 0;
    int64_t now_ns = 1000;
    for (int step = 0; step < STEP_COUNT; step++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", step);
        now_ns += is_irregular + (int64_t)random_below(&random, 4);
        current ^= random_below(&random, 30) == 0;
        struct arg value = {string_intern_text(&catalog->strings, "step"), ARG_INT,
                            .integer = step};
        struct event event = {.name = string_intern_text(&catalog->strings, name),
                              .time_ns = now_ns,
                              .cpu_ns = UNKNOWN,
                              .args = {&value, random_below(&random, 2)}};
        take_step(stacks[current], &event, is_irregular, &random);
    }
    stack_free(stacks[0]);
    stack_free(stacks[1]);
    builder_end_source(builder);
    builder_finish(builder);
    warnings_free(&warnings);
    return true;
}

/* Writes the program's trace and reads it back. */
static struct trace *convert(uint64_t seed, const char *format, size_t least_rows,
                             size_t *kept_count) {
    struct program program = {seed, trace_create()};
    struct deferral_rules rules = {least_rows, .keeps_tracks_apart =
                                                   write_format_named(format)->takes_tracks_apart};
    struct deferral *deferral = deferral_create(program.trace, rules, run_program, &program);
    run_program(&program, &program.trace->sink);
    *kept_count += program.trace->spans.count;

    struct text bytes = {0};
    struct output *output = output_open_text(&bytes);
    struct warnings warnings = {0};
    struct error error;
    assert_true(
        write_format_named(format)->writer->write(program.trace, output, &warnings, &error));
    assert_true(output_commit(output, &error));
    assert_true(deferral_free(deferral));
    struct trace *copy = trace_from_bytes(bytes.items, bytes.count, NULL);
    text_free(&bytes);
    warnings_free(&warnings);
    trace_free(program.trace);
    return copy;
}

static void expect_no_difference(const char *format) {
    size_t all_count = 0;
    size_t kept_count = 0;
    for (uint64_t seed = 1; seed <= SEED_COUNT; seed++) {
        struct trace *whole = convert(seed, format, SIZE_MAX, &all_count);
        struct trace *deferred = convert(seed, format, 0, &kept_count);
        struct text difference = {0};
        if (!traces_are_equal(whole, deferred, LISTING_EVERYTHING, &difference)) {
            fail_msg("seed %d through %s:\n%s", (int)seed, format, text_string(&difference));
        }
        trace_free(deferred);
        trace_free(whole);
    }
    assert_in_range(kept_count, 1, all_count * 9 / 10);
}

TEST(json_is_the_same) {
    expect_no_difference("json");
}

TEST(protobuf_is_the_same) {
    expect_no_difference("pftrace");
}

TEST(etch_is_the_same) {
    expect_no_difference("etch");
}

static void ignore_rows(void *context, uint32_t first, uint32_t end) {
    (void)context;
    (void)first;
    (void)end;
}

TEST(an_input_that_changes_between_the_passes_is_noticed) {
    struct program program = {1, trace_create()};
    struct deferral *deferral =
        deferral_create(program.trace, (struct deferral_rules){0}, run_program, &program);
    run_program(&program, &program.trace->sink);
    program.seed++;
    trace_visit_deferred(program.trace, ignore_rows, NULL);
    assert_false(deferral_free(deferral));
    trace_free(program.trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_is_the_same),
        cmocka_unit_test(protobuf_is_the_same),
        cmocka_unit_test(etch_is_the_same),
        cmocka_unit_test(an_input_that_changes_between_the_passes_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
