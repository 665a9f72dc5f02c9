/* Files of many batches, which two threads read: where a batch ends must make no difference. */
#include "read/chrome_json/splitter.h"
#include "support/testing.h"
#include "support/traces.h"

#include <inttypes.h>

#define TRICKY_TEXT                                                                                \
    "{\"meta\":[1e5,true,{\"a\":\"b\"}],\"traceEvents\" : [\n"                                     \
    "{\"ph\":\"X\",\"name\":\"é\\ud83d\\ude00\",\"ts\":1.5e1,\"dur\":10,\"args\":{\"a\":NaN}},\n" \
    "{\"ph\":\"i\",\"name\":\"a \"b\" c\",\"args\": {\"ph\":\"X\",\"ts\":1},\"ts\":2},\n"          \
    "{\"ph\":\"i\",\"name\":\"z\",\"ts\":3,\"args\":{\"l\":[null,false,-1]}} {},\n"                \
    "{\"ph\":\"B\",\"ts\":4}],\"samples\":[1],\"end\":12345}"

/* Appends every event and problem that the splitter finds, with its offset. */
static void describe_split(const struct text *json, size_t block_bytes, struct text *events) {
    struct error error;
    struct input *input = input_open_memory(json->items, json->count, "text", &error);
    struct splitter splitter;
    splitter_start(&splitter, input);
    splitter.block_bytes = block_bytes;
    struct batch batches[2] = {0};
    struct text problems = {0};
    bool has_more = true;
    for (size_t turn = 0; has_more; turn++) {
        struct batch *batch = &batches[turn % 2];
        has_more = splitter_fill(&splitter, batch);
        for (size_t i = 0; i < batch->events.count; i++) {
            text_format(events, "%" PRIu64 " ", batch->offset + batch->events.items[i].start);
        }
        for (size_t i = 0; i < batch->problems.count; i++) {
            const struct batch_problem *found = &batch->problems.items[i];
            text_format(&problems, "%d@%" PRIu64 " ", found->problem, found->offset);
        }
    }
    text_format(events, "%s cut %d, failed %d", text_string(&problems), splitter.is_cut,
                splitter.has_failed);
    text_free(&problems);
    batch_free(&batches[0]);
    batch_free(&batches[1]);
    splitter_free(&splitter);
    input_close(input);
}

static void expect_same_split(const struct text *json, size_t block_bytes) {
    struct text whole = {0};
    struct text in_blocks = {0};
    describe_split(json, SPLITTER_BLOCK_BYTES, &whole);
    describe_split(json, block_bytes, &in_blocks);
    if (strcmp(text_string(&whole), text_string(&in_blocks)) != 0) {
        fail_msg("blocks of %zu give %s, not %s, for %.*s", block_bytes, in_blocks.items,
                 whole.items, (int)json->count, json->items);
    }
    text_free(&whole);
    text_free(&in_blocks);
}

TEST(a_batch_may_end_at_any_byte) {
    struct text json = {0};
    text_add(&json, TRICKY_TEXT);
    for (size_t block_bytes = 1; block_bytes <= json.count; block_bytes++) {
        expect_same_split(&json, block_bytes);
    }
    text_free(&json);
}

TEST(damage_is_handled_alike_wherever_batches_end) {
    static const char replacements[] = "\"\\{}[]:, x1\0\xff";
    uint64_t seed = 1;
    struct text json = {0};
    for (int round = 0; round < 3000; round++) {
        json.count = 0;
        text_add(&json, TRICKY_TEXT);
        for (int i = 0; i < 2; i++) {
            json.items[random_below(&seed, json.count)] =
                replacements[random_below(&seed, sizeof replacements - 1)];
        }
        json.count -= round % 2 * random_below(&seed, json.count);
        expect_same_split(&json, 1 + random_below(&seed, 100));
    }
    text_free(&json);
}

TEST(events_arrive_whole_and_in_order) {
    enum {
        PAIR_COUNT = 30000
    };
    struct text json = {0};
    for (int i = 0; i < PAIR_COUNT; i++) {
        text_format(&json, "{\"ph\":\"B\",\"name\":\"%d\",\"ts\":%d}\n{\"ph\":\"E\",\"ts\":%d}\n",
                    i, i, i + 1);
    }
    assert_true(json.count > 6 * SPLITTER_BLOCK_BYTES);
    struct trace *trace = trace_from_bytes(json.items, json.count, NULL);
    assert_int_equal(trace->spans.count, PAIR_COUNT);
    for (uint32_t span = 0; span < PAIR_COUNT; span++) {
        assert_int_equal(trace->spans.duration_ns[span], 1000);
    }
    trace_free(trace);
    text_free(&json);
}

TEST(an_event_or_a_section_may_be_larger_than_a_batch) {
    int long_bytes = 5 * SPLITTER_BLOCK_BYTES;
    struct text json = {0};
    text_format(&json, "{\"notes\":[\"%*s\"],\"traceEvents\":[", long_bytes, "");
    text_format(&json, "{\"name\":\"%*s\",\"ph\":\"i\",\"ts\":1}]}", long_bytes, "");
    struct warnings warnings = {0};
    struct trace *trace = trace_from_bytes(json.items, json.count, &warnings);
    assert_int_equal(string_length(&trace->catalog.strings, trace->spans.name[0]), long_bytes);
    assert_int_equal(warnings.list.count, 0);
    trace_free(trace);
    text_free(&json);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_may_end_at_any_byte),
        cmocka_unit_test(damage_is_handled_alike_wherever_batches_end),
        cmocka_unit_test(events_arrive_whole_and_in_order),
        cmocka_unit_test(an_event_or_a_section_may_be_larger_than_a_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
