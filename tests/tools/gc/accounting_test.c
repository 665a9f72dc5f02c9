/* Time is counted once: random pauses and phases, against a count of each microsecond. */
#include "gc/gc_model.h"
#include "support/testing.h"
#include "support/traces.h"

#include <math.h>

enum {
    LIFE_US = 120,
    THREADS = 3,
    PAUSING_THREAD = 0,
};

struct phase {
    int start_us;
    int end_us;
    enum gc_work work;
    bool is_concurrent;
};

struct scene {
    bool is_at_safepoint[LIFE_US];
    int64_t phased_pause_us;
    struct text json;
    int pause_start_us[LIFE_US]; /* of the pause at each microsecond, or -1 */
    int pause_end_us[LIFE_US];
    int64_t time_us[GC_TIME_COUNT];
    int64_t work_us[GC_WORK_COUNT];
    int delay[THREADS][LIFE_US]; /* 1 + enum gc_time for a stall or incremental work, or 0 */
};

static void add_span(struct scene *scene, const char *name, int thread, struct phase span) {
    text_format(&scene->json,
                "{\"ph\":\"X\",\"name\":\"%s\",\"pid\":1,\"tid\":%d,\"ts\":%d,\"dur\":%d,"
                "\"args\":{\"work\":\"%s\",\"flags\":\"%s\"}},\n",
                name, thread, span.start_us, span.end_us - span.start_us, gc_work_name(span.work),
                span.is_concurrent ? "concurrent" : "");
}

static void add_pauses(struct scene *scene, uint64_t *seed) {
    for (int us = 0; us < LIFE_US;) {
        int end_us = us + 1 + (int)random_below(seed, 15);
        end_us = end_us < LIFE_US ? end_us : LIFE_US;
        bool pauses = random_below(seed, 3) == 0;
        if (pauses) {
            add_span(scene, GC_EVENT_PAUSE, PAUSING_THREAD, (struct phase){us, end_us, 0, false});
            scene->time_us[GC_TIME_PAUSE] += end_us - us;
        }
        for (int start_us = us; us < end_us; us++) {
            scene->pause_start_us[us] = pauses ? start_us : -1;
            scene->pause_end_us[us] = end_us;
        }
    }
}

/* Counts one microsecond in which `phase` is the innermost. */
static void count(struct scene *scene, int thread, int us, struct phase phase, bool is_stalled) {
    bool is_work = true;
    if (scene->pause_start_us[us] < 0) {
        enum gc_time time =
            phase.work == GC_WORK_SAFEPOINT ? GC_TIME_SAFEPOINT : GC_TIME_INCREMENTAL;
        time = phase.is_concurrent ? GC_TIME_CONCURRENT : time;
        time = is_stalled ? GC_TIME_STALL : time;
        scene->time_us[time]++;
        bool is_own = time == GC_TIME_STALL || time == GC_TIME_INCREMENTAL;
        scene->delay[thread][us] = is_own ? 1 + (int)time : 0;
        scene->is_at_safepoint[us] |= time == GC_TIME_SAFEPOINT;
    } else if (thread == PAUSING_THREAD) {
        scene->phased_pause_us++;
    } else {
        bool outlasts =
            phase.start_us < scene->pause_start_us[us] && phase.end_us > scene->pause_end_us[us];
        is_work = phase.work < GC_WORK_REPORTED && (phase.is_concurrent || !outlasts);
        scene->time_us[GC_TIME_PARALLEL] += is_work;
    }
    scene->work_us[phase.work == GC_WORK_SAFEPOINT ? GC_WORK_OTHER : phase.work] += is_work;
}

static struct phase random_phase(uint64_t *seed, int from_us, int to_us) {
    struct phase phase = {.start_us =
                              from_us + (int)random_below(seed, (uint64_t)(to_us - from_us))};
    phase.end_us = phase.start_us + 1 + (int)random_below(seed, (uint64_t)(to_us - phase.start_us));
    phase.work = (enum gc_work)random_below(seed, GC_WORK_COUNT);
    phase.is_concurrent = random_below(seed, 2);
    return phase;
}

/* Outer phases in turn, each with one inside it. */
static void add_phases(struct scene *scene, uint64_t *seed, int thread) {
    for (int from_us = 0; from_us < LIFE_US; from_us += LIFE_US / 3) {
        struct phase outer = random_phase(seed, from_us, from_us + LIFE_US / 3);
        struct phase inner = random_phase(seed, outer.start_us, outer.end_us);
        add_span(scene, GC_EVENT_PHASE ".outer", thread, outer);
        add_span(scene, GC_EVENT_PHASE ".inner", thread, inner);
        for (int us = outer.start_us; us < outer.end_us; us++) {
            struct phase phase = us >= inner.start_us && us < inner.end_us ? inner : outer;
            count(scene, thread, us, phase,
                  outer.work == GC_WORK_STALL || phase.work == GC_WORK_STALL);
        }
    }
}

static void check_delays(const struct scene *scene, const struct trace *trace,
                         const struct gc_model *model) {
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        int found[LIFE_US] = {0};
        struct gc_delay_list delays = gc_model_track_delays(model, track);
        for (const struct gc_delay *delay = delays.items; delays.count--; delay++) {
            for (int64_t us = delay->start_ns / 1000; us < delay->end_ns / 1000; us++) {
                found[us] += 1 + (int)delay->time;
            }
        }
        int64_t thread = catalog_track(&trace->catalog, track)->tid.number;
        assert_memory_equal(found, scene->delay[thread], sizeof found);
    }
    int64_t paused_ns = 0;
    struct gc_delay_list pauses = gc_model_process_delays(model, 0);
    for (size_t i = 0; i < pauses.count; i++) {
        bool is_pause = pauses.items[i].time == GC_TIME_PAUSE;
        paused_ns += is_pause ? pauses.items[i].end_ns - pauses.items[i].start_ns : 0;
    }
    assert_int_equal(paused_ns, scene->time_us[GC_TIME_PAUSE] * 1000);
}

static bool is_taken(const struct scene *scene, int thread, int us) {
    return scene->pause_start_us[us] >= 0 || scene->is_at_safepoint[us] || scene->delay[thread][us];
}

/* The most that any thread lost in any window of this length. */
static int worst_loss_us(const struct scene *scene, const struct gc_collector *collector,
                         int64_t window_us) {
    int64_t last_us = collector->life.last_ns / 1000;
    int worst_us = 0;
    for (int thread = 0; thread < THREADS; thread++) {
        for (int from_us = (int)(collector->life.first_ns / 1000); from_us + window_us <= last_us;
             from_us++) {
            int lost_us = 0;
            for (int us = from_us; us < from_us + window_us; us++) {
                lost_us += is_taken(scene, thread, us);
            }
            worst_us = lost_us > worst_us ? lost_us : worst_us;
        }
    }
    return worst_us;
}

static void check_cost(const struct scene *scene, const struct gc_collector *collector) {
    int64_t life_us = gc_collector_life_ns(collector) / 1000;
    assert_int_equal(collector->cost_ns, worst_loss_us(scene, collector, life_us) * 1000);
    const struct gc_utilisation *point = &collector->mmu.items[0];
    int64_t window_us = (point->worst_end_ns - point->worst_start_ns) / 1000;
    assert_int_equal(llround((1 - point->value) * (double)window_us),
                     worst_loss_us(scene, collector, window_us));
}

TEST(each_microsecond_is_counted_once) {
    uint64_t seed = 3;
    const int64_t window_ns = LIFE_US / 2 * INT64_C(1000);
    struct gc_options options = {.windows_ns = &window_ns, .window_count = 1};
    for (int round = 0; round < 300; round++) {
        struct scene scene = {0};
        text_add(&scene.json, "[");
        add_pauses(&scene, &seed);
        for (int thread = 0; thread < THREADS; thread++) {
            add_phases(&scene, &seed, thread);
        }
        struct trace *trace = trace_from_text(text_string(&scene.json), NULL);
        struct gc_model *model = gc_model_build(trace, &options, NULL);

        assert_int_equal(model->collectors.count, 1);
        for (enum gc_time time = 0; time < GC_TIME_COUNT; time++) {
            int64_t found_ns = model->collectors.items[0].time_ns[time];
            assert_int_equal(found_ns == UNKNOWN ? 0 : found_ns, scene.time_us[time] * 1000);
        }
        scene.work_us[GC_WORK_OTHER] += scene.time_us[GC_TIME_PAUSE] - scene.phased_pause_us;
        for (enum gc_work work = 0; work < GC_WORK_REPORTED; work++) {
            assert_int_equal(model->collectors.items[0].work_ns[work], scene.work_us[work] * 1000);
        }
        check_cost(&scene, &model->collectors.items[0]);
        check_delays(&scene, trace, model);
        gc_model_free(model);
        trace_free(trace);
        text_free(&scene.json);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_microsecond_is_counted_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
