/* How often explain marks an innocent value or thread, and how often it finds a guilty one, over
 * seeded workloads whose slow spans are not independent. docs/explain.md states the rates.
 *
 *     explain_calibration_test [TRACES]      for each workload; it prints the counts */
#include "support/explaining.h"
#include "support/testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    REQUESTS = 2000,
    WORKERS = 4,
    PERIOD_NS = 100000, /* between one worker's requests */
    USUAL_NS = 10000,
    KEYS = 125,
    GUILTY_KEY = 77,
    BACKGROUND_TID = 100,
};

enum workload {
    STEADY,
    BURSTY,
    LOOSELY_BURSTY,
    STALLING_THREAD,
    DRIFTING,
    TWO_HUMPED,
    WORKLOAD_COUNT,
};

/* Either makes one request in KEYS slow. */
enum planted {
    PLANTED_NOTHING,
    PLANTED_KEY,    /* a value on the request's child */
    PLANTED_RELOAD, /* a span on another thread */
};

static const char *const workload_names[WORKLOAD_COUNT] = {
    "steady", "bursty", "loosely bursty", "one thread stalls", "drifting", "two-humped",
};

static unsigned long trace_count = 20;

struct simulation {
    enum workload workload;
    enum planted planted;
    uint64_t state;
    int episode_left; /* how many more requests the present burst or hump lasts */
    int stalled_worker;
    int64_t clocks_ns[WORKERS];
    int64_t fd;
    int64_t cache_bytes;
};

static double uniform(struct simulation *simulation) {
    return (double)(random_below(&simulation->state, 1 << 30) + 1) / (1 << 30);
}

/* Starts an episode about every `period` requests. */
static bool is_in_episode(struct simulation *simulation, int period, int length) {
    if (simulation->episode_left > 0) {
        simulation->episode_left--;
    } else if (uniform(simulation) * period < 1) {
        simulation->episode_left = (int)(length * (0.5 + uniform(simulation)));
        simulation->stalled_worker = (int)random_below(&simulation->state, WORKERS);
    }
    return simulation->episode_left > 0;
}

/* How many times as long as usual a request takes, for reasons that are in no value or span. */
static double slowness(struct simulation *simulation, int index, int worker) {
    switch (simulation->workload) {
    case BURSTY:
        return is_in_episode(simulation, 400, 6) ? 20 : 1;
    case LOOSELY_BURSTY:
        return is_in_episode(simulation, 600, 80) && uniform(simulation) < 0.1 ? 20 : 1;
    case STALLING_THREAD:
        return is_in_episode(simulation, 400, 100) && worker == simulation->stalled_worker ? 30 : 1;
    case DRIFTING:
        return 1 + 8 * pow((double)index / REQUESTS, 3);
    case TWO_HUMPED:
        return is_in_episode(simulation, 150, 60) ? 8 : 1;
    default:
        return uniform(simulation) < 0.01 ? 20 : 1;
    }
}

static struct arg number(const char *key, int64_t value) {
    return (struct arg){scene_string(key), ARG_INT, .integer = value};
}

static void add_with_values(const char *name, int64_t start_ns, int64_t duration_ns,
                            struct arg_list args) {
    struct event event = scene_event(EVENT_COMPLETE, name, start_ns);
    event.duration_ns = duration_ns;
    event.args = args;
    builder_add(scene.builder, &event);
}

static void add_request(struct simulation *simulation, int index) {
    int worker = 0;
    for (int i = 1; i < WORKERS; i++) {
        worker = simulation->clocks_ns[i] < simulation->clocks_ns[worker] ? i : worker;
    }
    int64_t start_ns = simulation->clocks_ns[worker];
    int64_t key = (int64_t)random_below(&simulation->state, KEYS);
    double factor = slowness(simulation, index, worker) * (1 - 0.3 * log(uniform(simulation)));
    bool is_reloading = simulation->planted == PLANTED_RELOAD && uniform(simulation) * KEYS < 1;
    bool is_guilty = is_reloading || (simulation->planted == PLANTED_KEY && key == GUILTY_KEY);
    int64_t duration_ns =
        (int64_t)(USUAL_NS * (is_guilty ? 60 + 20 * uniform(simulation) : factor));
    simulation->clocks_ns[worker] +=
        (int64_t)(PERIOD_NS * (0.5 + uniform(simulation))) + duration_ns;
    simulation->fd = uniform(simulation) < 0.03 ? (simulation->fd + 7) % 30 : simulation->fd;
    simulation->cache_bytes += (int64_t)random_below(&simulation->state, 201) - 100;

    struct arg own[] = {number("id", index), number("fd", simulation->fd),
                        number("epoch", index / 150), number("cache", simulation->cache_bytes)};
    struct arg inner[] = {number("key", key)};
    scene_move_to(1 + worker, NULL);
    add_with_values("request", start_ns, duration_ns, (struct arg_list){own, COUNT_OF(own)});
    add_with_values("command", start_ns + 1, duration_ns - 2, (struct arg_list){inner, 1});
    if (uniform(simulation) < 0.03) {
        scene_add_span("refill", start_ns + 2, USUAL_NS / 2);
    }
    if (is_reloading) {
        scene_move_to(BACKGROUND_TID + index, NULL);
        scene_add_span("reload", start_ns - 100, duration_ns);
    }
}

/* Threads that are busy at times of their own, from briefly and often to for long and seldom. */
static void add_background(struct simulation *simulation, int64_t end_ns) {
    static const struct {
        const char *name;
        double busy_ns;
        double idle_ns;
    } chores[] = {
        {"poll", 2e4, 2e5}, {"heartbeat", 9e5, 1e5}, {"flush", 5e5, 3e6},
        {"scan", 3e6, 1e7}, {"backup", 1e7, 4e7},    {"rare", 1e6, 4e7},
    };
    for (size_t i = 0; i < COUNT_OF(chores); i++) {
        scene_move_to(BACKGROUND_TID - 1 - (int64_t)i, NULL);
        int64_t now_ns = (int64_t)(-chores[i].idle_ns * log(uniform(simulation)));
        while (now_ns < end_ns) {
            int64_t busy_ns = 1 + (int64_t)(chores[i].busy_ns * (0.5 + uniform(simulation)));
            scene_add_span(chores[i].name, now_ns,
                           busy_ns < end_ns - now_ns ? busy_ns : end_ns - now_ns);
            now_ns += busy_ns + (int64_t)(-chores[i].idle_ns * log(uniform(simulation)));
        }
    }
}

static void simulate(enum workload workload, enum planted planted, uint64_t seed) {
    struct simulation simulation = {workload, planted, seed * WORKLOAD_COUNT + workload, .fd = 3};
    explaining_start();
    for (int index = 0; index < REQUESTS; index++) {
        add_request(&simulation, index);
    }
    add_background(&simulation, simulation.clocks_ns[0]);
}

struct outcomes {
    unsigned long values;
    unsigned long meanwhile;
};

static void report(const char *what, enum workload workload, struct outcomes outcomes) {
    print_message("%-18s %s: value %lu, meanwhile %lu, of %lu\n", workload_names[workload], what,
                  outcomes.values, outcomes.meanwhile, trace_count);
}

TEST(the_innocent_are_marked_in_under_one_trace_in_20) {
    struct outcomes all = {0};
    for (enum workload workload = 0; workload < WORKLOAD_COUNT; workload++) {
        struct outcomes marked = {0};
        for (uint64_t seed = 0; seed < trace_count; seed++) {
            simulate(workload, PLANTED_NOTHING, seed);
            const struct explanation *explanation = scene_explain("request", NULL);
            marked.values += explanation->values.count > 0;
            marked.meanwhile += explanation->meanwhile.count > 0;
        }
        report("false", workload, marked);
        assert_true(marked.values * 20 <= trace_count && marked.meanwhile * 20 <= trace_count);
        all.values += marked.values;
        all.meanwhile += marked.meanwhile;
    }
    assert_true((all.values + all.meanwhile) * 20 < trace_count * WORKLOAD_COUNT);
}

static bool names_the_key(const struct explanation *explanation) {
    for (size_t i = 0; i < explanation->values.count; i++) {
        const struct telling_value *value = &explanation->values.items[i];
        if (strcmp(value->key, "key") == 0 && value->relation == RELATION_EQUAL &&
            value->value.integer == GUILTY_KEY) {
            return true;
        }
    }
    return false;
}

TEST(a_planted_cause_is_found_in_19_traces_of_20) {
    struct outcomes all = {0};
    for (enum workload workload = 0; workload < WORKLOAD_COUNT; workload++) {
        struct outcomes found = {0};
        for (uint64_t seed = 0; seed < trace_count; seed++) {
            simulate(workload, PLANTED_KEY, seed);
            found.values += names_the_key(scene_explain("request", NULL));
            simulate(workload, PLANTED_RELOAD, seed);
            const struct explanation *explanation = scene_explain("request", NULL);
            found.meanwhile += explanation->meanwhile.count > 0 &&
                               strcmp(explanation->meanwhile.items[0].name, "reload") == 0;
        }
        report("found", workload, found);
        all.values += found.values;
        all.meanwhile += found.meanwhile;
    }
    assert_true(all.values * 20 >= 19 * trace_count * WORKLOAD_COUNT);
    assert_true(all.meanwhile * 20 >= 19 * trace_count * WORKLOAD_COUNT);
}

int main(int argc, char **argv) {
    trace_count = argc > 1 ? strtoul(argv[1], NULL, 10) : trace_count;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_innocent_are_marked_in_under_one_trace_in_20),
        cmocka_unit_test(a_planted_cause_is_found_in_19_traces_of_20),
    };
    return cmocka_run_group_tests(tests, NULL, explaining_free);
}
