/* A large .etch trace gives the same spans on all cores as on one, and in a window as when whole.
 */
#include "analyze/summary.h"
#include "format/seal.h"
#include "model/build/ordered.h"
#include "read/load.h"
#include "support/testing.h"
#include "write/writers.h"

enum {
    STEP_COUNT = 300000,
    STEPS_A_DESCENT = 20000,
    DESCENT_DEPTH = 100, /* deeper than a chunk lists */
    WINDOW_COUNT = 25,
    DAMAGED_BLOCKS = 24,
    DAMAGE_COUNT = 100,
};

static struct trace *whole;
static struct text bytes;

static void add_steps(struct span_stack *stack, const string_id *names) {
    uint64_t random = 1;
    struct event event = {.cpu_ns = UNKNOWN};
    for (int step = 0; step < STEP_COUNT; step++) {
        size_t floor = step / STEPS_A_DESCENT % 2 ? DESCENT_DEPTH : 2;
        size_t depth = stack_depth(stack);
        event.time_ns += 1 + (int64_t)random_below(&random, step % 1000 ? 50 : 1000000);
        event.name = names[random_below(&random, 3)];
        if (depth <= floor || (depth < floor + 4 && random_below(&random, 2))) {
            stack_begin(stack, &event, 0);
        } else {
            stack_end(stack, 0, &event);
        }
    }
}

static int make_trace(void **state) {
    (void)state;
    static const struct selection everything;
    struct warnings warnings = {0};
    whole = trace_create();
    struct catalog *catalog = &whole->catalog;
    struct builder *builder = builder_create(catalog, &everything, &whole->sink, &warnings);
    const string_id names[] = {string_intern_text(&catalog->strings, "a"),
                               string_intern_text(&catalog->strings, "b"),
                               string_intern_text(&catalog->strings, "c")};
    struct identity one = {.number = 1};
    struct span_stack *stack =
        stack_create(builder, catalog_thread(catalog, catalog_process(catalog, one, 1), one));
    add_steps(stack, names);
    stack_free(stack);
    builder_finish(builder);

    struct error error;
    struct output *output = output_open_text(&bytes);
    write_format_named("etch")->writer->write(whole, output, &warnings, &error);
    return !output_commit(output, &error);
}

static int free_trace(void **state) {
    (void)state;
    trace_free(whole);
    text_free(&bytes);
    return 0;
}

static void read_bytes(const struct selection *selection, struct catalog *catalog,
                       struct sink *sink) {
    struct warnings warnings = {0};
    struct error error;
    struct load load = {
        .selection = selection, .catalog = catalog, .sink = sink, .warnings = &warnings};
    assert_true(load_memory(&load, bytes.items, bytes.count, &error));
    assert_int_equal(warnings.list.count, 0);
}

struct totals {
    uint64_t count;
    int64_t total_ns;
    int64_t self_ns;
};

/* Of the finished spans that start in the range, or if `overlaps`, share time with it. */
static struct totals add_up(const struct trace *trace, struct time_range range, bool overlaps) {
    const struct span_columns *spans = &trace->spans;
    struct totals totals = {0};
    for (uint32_t row = 0; row < spans->count; row++) {
        if (!trace_span_is_finished(trace, row) || spans->start_ns[row] >= range.to_ns) {
            continue;
        }
        if (spans->start_ns[row] + (overlaps ? spans->duration_ns[row] - 1 : 0) >= range.from_ns) {
            totals.count++;
            totals.total_ns += spans->duration_ns[row];
            totals.self_ns += overlaps ? 0 : spans->self_ns[row];
        }
    }
    return totals;
}

static void expect_summary(const struct selection *selection, struct time_range range) {
    struct summary *summary = summary_create((struct summary_grouping){0});
    read_bytes(selection, &summary->catalog, &summary->sink);
    struct totals totals = {0};
    for (size_t i = 0; i < summary->rows.count; i++) {
        totals.count += summary->rows.items[i].count;
        totals.total_ns += summary->rows.items[i].total_ns;
        totals.self_ns += summary->rows.items[i].self_ns;
    }
    struct totals expected = add_up(whole, range, false);
    assert_memory_equal(&totals, &expected, sizeof totals);
    summary_free(summary);
}

TEST(forks_get_every_span_once) {
    expect_summary(&(struct selection){0}, (struct time_range){INT64_MIN, INT64_MAX});
}

TEST(a_window_has_its_spans_however_deep_they_lie) {
    uint64_t random = 2;
    struct extent life = whole->catalog.life;
    for (int i = 0; i < WINDOW_COUNT; i++) {
        struct selection selection = {.has_from = true, .has_to = true};
        selection.from_ns =
            (int64_t)random_below(&random, (uint64_t)(life.last_ns - life.first_ns));
        selection.to_ns = selection.from_ns + (i % 2 ? 1 : 5000000);
        struct time_range range = selection_window(&selection, life);
        expect_summary(&selection, range);

        struct trace *slice = trace_create();
        slice->sink.keeps_overlap = true;
        read_bytes(&selection, &slice->catalog, &slice->sink);
        struct totals totals = add_up(slice, range, true);
        struct totals expected = add_up(whole, range, true);
        assert_memory_equal(&totals, &expected, sizeof totals);
        trace_free(slice);
    }
}

/* With the checksum mended, so that the damage is played. */
static void damage_block(union block *block, uint64_t *random) {
    size_t reach = random_below(random, 2) ? 2 * sizeof block->header : BLOCK_BYTES;
    block->bytes[random_below(random, reach)] ^= (uint8_t)(1U << random_below(random, 8));
    size_t used = commit_used(block->header.commit);
    if (claim_holds_records(block->header.claim) && used >= sizeof block->header &&
        used <= BLOCK_BYTES) {
        block->header.seal = chunk_seal(&block->header, used);
    }
}

TEST(damaged_chunks_are_survived) {
    static union block blocks[DAMAGED_BLOCKS];
    uint64_t random = 3;
    for (int i = 0; i < DAMAGE_COUNT; i++) {
        memcpy(blocks, bytes.items, sizeof blocks);
        for (int k = 0; k < 8; k++) {
            damage_block(&blocks[2 + random_below(&random, DAMAGED_BLOCKS - 2)], &random);
        }
        struct selection selection = {.has_from = i % 3 > 0, .has_to = i % 3 > 0};
        selection.from_ns = (int64_t)random_below(&random, 10000000);
        selection.to_ns = selection.from_ns + 1000000;
        struct summary *summary = summary_create((struct summary_grouping){0});
        summary->sink.keeps_overlap = i % 3 == 2;
        struct warnings warnings = {0};
        struct error error;
        struct load load = {.selection = &selection,
                            .catalog = &summary->catalog,
                            .sink = &summary->sink,
                            .warnings = &warnings};
        assert_true(load_memory(&load, blocks, sizeof blocks, &error));
        for (size_t k = 0; k < summary->rows.count; k++) {
            assert_in_range(summary->rows.items[k].self_ns, 0, summary->rows.items[k].total_ns);
        }
        warnings_free(&warnings);
        summary_free(summary);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forks_get_every_span_once),
        cmocka_unit_test(a_window_has_its_spans_however_deep_they_lie),
        cmocka_unit_test(damaged_chunks_are_survived),
    };
    return cmocka_run_group_tests(tests, make_trace, free_trace);
}
