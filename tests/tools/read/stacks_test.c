/* The decoder of stack samples, on records that no sampler wrote. */
#include "format/stacks.h"
#include "model/table/trace.h"
#include "read/stacks/function_name.h"
#include "read/stacks/range_table.h"
#include "read/stacks/stacks_decoder.h"
#include "support/testing.h"
#include "support/traces.h"

#include <string.h>

enum {
    MODULE_ID = 77
};

struct decoding {
    struct selection selection;
    struct warnings warnings;
    struct trace *trace;
    struct builder *builder;
    struct stacks_decoder *decoder;
    process_id process;
};

static void decoding_start(struct decoding *decoding) {
    *decoding = (struct decoding){.trace = trace_create()};
    struct catalog *catalog = &decoding->trace->catalog;
    decoding->builder =
        builder_create(catalog, &decoding->selection, &decoding->trace->sink, &decoding->warnings);
    builder_begin_source(decoding->builder, "test", "etch");
    decoding->decoder = stacks_decoder_create(decoding->builder);
    decoding->process = catalog_process(catalog, (struct identity){.number = 1}, 0);
}

static void decoding_finish(struct decoding *decoding) {
    stacks_decoder_free(decoding->decoder);
    builder_end_source(decoding->builder);
    builder_finish(decoding->builder);
}

static void decoding_free(struct decoding *decoding) {
    trace_free(decoding->trace);
    warnings_free(&decoding->warnings);
}

static void make_module(struct text *bytes, const char *path) {
    struct stacks_module module = {.id = MODULE_ID, .identity_bytes = 20};
    bytes->count = 0;
    text_append(bytes, (const char *)&module, sizeof module);
    text_append(bytes, path, strlen(path) + 1);
}

static void make_symbol(struct text *bytes, uint64_t offset, uint16_t depth, const char *name) {
    struct stacks_symbol symbol = {MODULE_ID, offset, depth, 0, 12};
    bytes->count = 0;
    text_append(bytes, (const char *)&symbol, sizeof symbol);
    text_append(bytes, name, strlen(name) + 1);
    text_append(bytes, "a.c", sizeof "a.c");
}

/* Of two frames: the offset 0x1000, called from 0x2000. */
static void make_sample(struct text *bytes) {
    struct stacks_sample header = {1000, 50, 7, 2, 1, STACKS_OFF_CPU, "worker"};
    uint64_t id = MODULE_ID;
    uint8_t frames[2 * STACKS_FRAME_MOST_BYTES];
    uint8_t *end = stacks_frame_write(frames, (struct stacks_frame){0, 0x1000});
    end = stacks_frame_write(end, (struct stacks_frame){0, 0x2000});
    bytes->count = 0;
    text_append(bytes, (const char *)&header, sizeof header);
    text_append(bytes, (const char *)&id, sizeof id);
    text_append(bytes, (const char *)frames, (size_t)(end - frames));
}

/* The copy is exactly as long as what is given, so that ASan sees a read past it. */
static void give(struct decoding *decoding, unsigned kind, const struct text *bytes) {
    char *copy = memory_allocate(bytes->count, 1);
    memcpy(copy, bytes->items, bytes->count);
    stacks_decoder_define(decoding->decoder, kind, copy, bytes->count);
    stacks_decoder_record(decoding->decoder, decoding->process, 5, kind, copy, bytes->count);
    memory_free(copy);
}

TEST(a_sample_has_stored_and_missing_symbols) {
    struct decoding decoding;
    struct text bytes = {0};
    decoding_start(&decoding);
    make_symbol(&bytes, 0x1000, 1, "inlined");
    give(&decoding, STACKS_SYMBOL, &bytes);
    make_symbol(&bytes, 0x1000, 0, "holder");
    give(&decoding, STACKS_SYMBOL, &bytes);
    make_module(&bytes, "/dev/zero");
    give(&decoding, STACKS_MODULE, &bytes);
    make_sample(&bytes);
    give(&decoding, STACKS_SAMPLE, &bytes);
    give(&decoding, STACKS_SAMPLE, &bytes);
    decoding_finish(&decoding);

    const struct catalog *catalog = &decoding.trace->catalog;
    assert_int_equal(decoding.trace->stack_samples.count, 2);
    struct stack_sample sample = decoding.trace->stack_samples.items[1];
    assert_int_equal(sample.time_ns, 1005);
    assert_int_equal(sample.weight_ns, 50);
    assert_true(sample.is_off_cpu);
    assert_string_equal(catalog_text(catalog, catalog_track(catalog, sample.thread)->name),
                        "worker");
    static const char *const names[] = {"inlined", "holder", "zero+0x2000"};
    assert_int_equal(catalog->frames.count, COUNT_OF(names));
    uint32_t frame = sample.frame;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(catalog_text(catalog, catalog->frames.items[frame].function), names[i]);
        assert_int_equal(catalog->frames.items[frame].is_inlined, i == 0);
        frame = catalog->frames.items[frame].caller;
    }
    assert_int_equal(frame, NONE);
    assert_int_equal(warnings_of_kind(&decoding.warnings, "no_symbols"), 1);
    text_free(&bytes);
    decoding_free(&decoding);
}

static void make_any(struct text *bytes, unsigned kind) {
    if (kind == STACKS_SAMPLE) {
        make_sample(bytes);
    } else if (kind == STACKS_MODULE) {
        make_module(bytes, "missing");
    } else {
        make_symbol(bytes, 0x1000, 0, "name");
    }
}

TEST(whatever_is_cut_short_is_counted_and_left_out) {
    struct decoding decoding;
    struct text bytes = {0};
    uint64_t cut_count = 0;
    decoding_start(&decoding);
    for (unsigned kind = STACKS_SAMPLE; kind <= STACKS_SYMBOL; kind++) {
        make_any(&bytes, kind);
        for (; bytes.count-- > 0; cut_count++) {
            give(&decoding, kind, &bytes);
        }
    }
    decoding_finish(&decoding);
    assert_int_equal(decoding.trace->stack_samples.count, 0);
    assert_int_equal(warnings_of_kind(&decoding.warnings, "bad_stack_sample"), cut_count);
    text_free(&bytes);
    decoding_free(&decoding);
}

TEST(damage_leaves_a_sound_tree_of_frames) {
    struct decoding decoding;
    struct text bytes = {0};
    uint64_t seed = 1;
    decoding_start(&decoding);
    for (int round = 0; round < 20000; round++) {
        unsigned kind = STACKS_SAMPLE + (unsigned)random_below(&seed, 3);
        make_any(&bytes, kind);
        bytes.items[random_below(&seed, bytes.count)] = (char)random_below(&seed, 256);
        give(&decoding, kind, &bytes);
    }
    decoding_finish(&decoding);
    const struct catalog *catalog = &decoding.trace->catalog;
    for (size_t i = 0; i < catalog->frames.count; i++) {
        assert_true(catalog->frames.items[i].caller == NONE || catalog->frames.items[i].caller < i);
    }
    assert_true(decoding.trace->stack_samples.count > 1000);
    for (size_t i = 0; i < decoding.trace->stack_samples.count; i++) {
        assert_true(decoding.trace->stack_samples.items[i].frame < catalog->frames.count);
    }
    text_free(&bytes);
    decoding_free(&decoding);
}

TEST(symbols_become_plain_names) {
    static const char *const cases[][2] = {
        {"main", "main"},
        {"insert.part.0.cold", "insert"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"runtime.mallocgc", "runtime.mallocgc"},
        {"_Znot_mangled", "_Znot_mangled"},
        {"_ZN4shop4CartIlE3addEi.isra.0", "shop::Cart::add"},
        {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector::push_back"},
        {"_ZN1AltERKS_", "A::operator<"},
        {"_ZN1AIiEptEv", "A::operator->"},
        {"_ZlsIiEvT_S0_", "operator<<"},
        {"_ZN5index5build17h0123456789abcdefE", "index::build"},
        {"_ZN5index5build17h0123456789abcdefE.llvm.42", "index::build"},
        {"_RNvNtCs1234_4shop5index5build", "shop::index::build"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text name = {0};
        function_name_add(&name, cases[i][0]);
        assert_string_equal(text_string(&name), cases[i][1]);
        text_free(&name);
    }
}

TEST(the_highest_range_that_holds_an_address_is_found) {
    uint64_t seed = 2;
    int64_t expected[1100] = {0};
    struct range_table table = {0};
    for (int64_t rank = 1; rank <= 60; rank++) {
        uint64_t start = random_below(&seed, 1000);
        uint64_t end = start + random_below(&seed, rank % 10 ? 20 : 100);
        range_table_add(&table, start, end, 0, rank);
        for (uint64_t address = start; address < end; address++) {
            expected[address] = rank;
        }
    }
    range_table_sort(&table);
    for (uint64_t address = 0; address < COUNT_OF(expected); address++) {
        const struct address_range *range = range_table_find(&table, address);
        assert_int_equal(range ? range->rank : 0, expected[address]);
    }
    range_table_free(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_has_stored_and_missing_symbols),
        cmocka_unit_test(whatever_is_cut_short_is_counted_and_left_out),
        cmocka_unit_test(damage_leaves_a_sound_tree_of_frames),
        cmocka_unit_test(symbols_become_plain_names),
        cmocka_unit_test(the_highest_range_that_holds_an_address_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
