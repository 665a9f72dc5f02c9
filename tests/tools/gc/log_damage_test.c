/* GC logs with random damage are read or refused, and give a model whose figures hold together. */
#include "gc/gc_model.h"
#include "read/load.h"
#include "support/testing.h"

#include <string.h>

static const char *const lines[] = {
    "[0.004s][info][gc] Using G1",
    "[0.004s][info][gc] Trigger: Explicit GC request (System.gc())",
    "[1.010s][info][gc] GC(0) Pause Young (Concurrent Start) (System.gc()) 40M->31M(64M) 10.000ms",
    "[1.010s][info][gc] GC(1) Concurrent Mark Cycle",
    "[1.104s][info][gc] GC(3) Pause Full (Allocation Failure) 44M->35M(64M) 4.000ms",
    "[1.105s][info][gc] GC(2) Pause Young (Allocation Failure) 44M->35M(64M) 5.000ms",
    "[1.260s][info][gc] GC(1) Concurrent Mark Cycle 250.000ms",
    "[1.260s][info][gc,cpu] GC(2) User=0.01s Sys=0.00s Real=0.01s",
    "[1.300s][info][gc] Allocation Stall (main) 13.899ms",
    "[1.300s][info][gc,heap] GC(3) Reclaimed:   -   -   52M (81%)",
    "[2026-03-14T09:26:00.589+0100][41][42] GC(4) O: Concurrent Mark 1,5ms",
    "GC(5) Major Collection (Warmup) 14M(11%)->26M(20%) 0.005s",
    "GC(5)   Evacuate Collection Set: 1.5ms",
    "[ 03-14 09:26:00.589  4100: 4107 I/app ]",
    ("03-14 09:26:00.589  41  42 I app: Alloc copying GC freed 4(1KB) AllocSpace objects, 1(7KB) "
     "LOS objects, 19% free, 1MB/2MB, paused 948us,1ms total 1.885s"),
    "D/dalvikvm( 41): GC_CONCURRENT freed 612K, 4% free 14020K/14600K, paused 3ms+6ms, total 48ms",
    "I/app( 41): WaitForGcToComplete blocked Alloc on HeapTrim for 12.407ms",
};

static void add_damaged_line(struct text *log, uint64_t *seed) {
    static const char *const scraps[] = {"(", ")", "[", "]", " ", ":", "->", "99999999999999999",
                                         ""};
    const char *line = lines[random_below(seed, COUNT_OF(lines))];
    size_t length = strlen(line);
    size_t from = random_below(seed, 2) ? random_below(seed, length) : length;
    size_t to = from + random_below(seed, length - from + 1) / (1 + random_below(seed, 20));
    text_append(log, line, from);
    text_add(log, from < length ? scraps[random_below(seed, COUNT_OF(scraps))] : "");
    text_format(log, "%s\n", line + to);
}

static void check_model(const struct trace *trace) {
    struct gc_model *model = gc_model_build(trace, NULL, NULL);
    for (size_t i = 0; i < model->pauses.count; i++) {
        assert_true(model->pauses.items[i].duration_ns >= 0);
    }
    for (size_t i = 0; i < model->phases.count; i++) {
        assert_in_range(model->phases.items[i].self_ns, 0, model->phases.items[i].duration_ns);
    }
    for (size_t i = 0; i < model->collectors.count; i++) {
        assert_false(model->collectors.items[i].paused_share > 1);
    }
    gc_model_free(model);
}

TEST(damaged_logs_give_sound_models) {
    uint64_t seed = 4;
    int read_count = 0;
    for (int round = 0; round < 4000; round++) {
        struct text log = {0};
        for (int i = 0; i < 12; i++) {
            add_damaged_line(&log, &seed);
        }
        struct selection everything = {0};
        struct warnings warnings = {0};
        struct trace *trace = trace_create();
        struct load load = {
            .selection = &everything,
            .catalog = &trace->catalog,
            .sink = &trace->sink,
            .warnings = &warnings,
        };
        struct error error;
        if (load_memory(&load, log.items, log.count, &error)) {
            check_model(trace);
            read_count++;
        }
        trace_free(trace);
        warnings_free(&warnings);
        text_free(&log);
    }
    assert_true(read_count > 3900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_logs_give_sound_models),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
