/* A random trace survives every conversion. */
#include "read/load.h"
#include "support/random_trace.h"
#include "support/testing.h"
#include "support/trace_listing.h"
#include "write/writers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct trace *convert(const struct trace *trace, const char *ending) {
    char folder[] = "round-trip-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char path[64];
    snprintf(path, sizeof path, "%s/trace%s", folder, ending);

    struct error error;
    struct warnings warnings = {0};
    struct output *output = output_open(path, &error);
    assert_non_null(output);
    assert_true(write_format_for_path(path)->writer->write(trace, output, &warnings, &error));
    assert_true(output_commit(output, &error));

    struct trace *copy = trace_create();
    struct load load = {
        .paths = (const char *[]){path},
        .path_count = 1,
        .selection = &(struct selection){.has_from = false},
        .catalog = &copy->catalog,
        .sink = &copy->sink,
        .warnings = &warnings,
    };
    assert_true(load_files(&load, &error));
    warnings_free(&warnings);
    unlink(path);
    rmdir(folder);
    return copy;
}

static void expect_survival(const char *ending, uint64_t seed_count, enum listing_detail detail) {
    for (uint64_t seed = 1; seed <= seed_count; seed++) {
        struct trace *trace = random_trace_create(seed, strstr(ending, ".etch") != NULL);
        struct trace *copy = convert(trace, ending);
        struct text difference = {0};
        if (!traces_are_equal(trace, copy, detail, &difference)) {
            fail_msg("seed %d through %s:\n%s", (int)seed, ending, text_string(&difference));
        }
        trace_free(copy);
        trace_free(trace);
    }
}

TEST(json_keeps_everything) {
    expect_survival(".json", 200, LISTING_EVERYTHING);
}

TEST(protobuf_keeps_every_event) {
    expect_survival(".pftrace", 75, LISTING_EVENTS);
}

TEST(etch_keeps_every_event) {
    expect_survival(".etch", 75, LISTING_EVENTS);
}

TEST(compression_changes_nothing) {
    expect_survival(".json.gz", 5, LISTING_EVERYTHING);
    expect_survival(".json.zst", 5, LISTING_EVERYTHING);
    expect_survival(".pftrace.gz", 5, LISTING_EVENTS);
    expect_survival(".pftrace.zst", 5, LISTING_EVENTS);
    expect_survival(".etch.zst", 5, LISTING_EVENTS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_keeps_everything),
        cmocka_unit_test(protobuf_keeps_every_event),
        cmocka_unit_test(etch_keeps_every_event),
        cmocka_unit_test(compression_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
