#include "cli/diff/sides.h"

#include "analyze/diff/run.h"
#include "cli/large_trace.h"
#include "read/family.h"

#include <string.h>

/* The processes of one run drift together, so as runs of their own they would fake certainty. */
static void group_runs(struct sides *sides, enum side side) {
    const struct path_list *files = &sides->files[side];
    struct string_pool heads = {0}; /* numbered from 1, as they are met */
    struct text head = {0};
    for (size_t i = 0; i < files->paths.count; i++) {
        const char *path = files->paths.items[i];
        head.count = 0;
        bool has_head = family_find_head(path, &head);
        if (has_head && strstr(basename(path), ".trigger-")) {
            continue; /* a snapshot repeats a part of its run */
        }
        string_id number = string_intern_text(&heads, has_head ? text_string(&head) : path);
        VECTOR_EXTEND(&sides->runs[side], number);
        run_files *run = &sides->runs[side].items[number - 1];
        VECTOR_PUSH(run, path);
        if (!has_head) {
            *VECTOR_LAST(run) = run->items[0];
            run->items[0] = path; /* it names the run */
        }
    }
    text_free(&head);
    string_pool_free(&heads);
}

static bool read_run(struct sides *sides, struct invocation *invocation, struct run_id id) {
    const run_files *files = &sides->runs[id.side].items[id.position];
    const char *path = files->items[0];
    struct selection chosen = invocation->selection;
    struct trace *trace = trace_create();
    struct large_trace large = {invocation, files->items, files->count, trace,
                                .rules.keeps_name = gc_model_uses_name};
    large_trace_defer(&large);
    bool is_read = large_trace_read(&large, &trace->sink);
    if (is_read) {
        struct gc_options options = {.selection = &invocation->selection};
        struct gc_model *gc = gc_model_build(trace, &options, &invocation->warnings);
        struct run run = {id, path, trace, gc};
        if (!diff_add_run(&sides->diff, &sides->rules, sides->metrics, &run)) {
            warnings_note(&invocation->warnings, "empty_run",
                          "%s: it has nothing to compare, and is not counted as a run", path);
        } else if (diff_run_is_partial(trace)) {
            warnings_note(&invocation->warnings, "partial_run",
                          "%s: it is not the whole run, so its totals are not compared", path);
        }
        gc_model_free(gc);
    }
    invocation->selection = chosen; /* reading fits --last to one trace */
    return large_trace_finish(&large, is_read);
}

static const char *ending_of(const char *path) {
    const char *name = strrchr(path, '/');
    const char *dot = strrchr(name ? name : path, '.');
    return dot ? dot : "";
}

/* As in every command, a file in a directory that cannot be read is a warning, unless none can.
 * If it is named like one that can, it is a run that was lost, and the rules hear of it. */
static bool read_side(struct sides *sides, struct invocation *invocation, enum side side) {
    const run_files *runs = sides->runs[side].items;
    size_t count = sides->runs[side].count;
    const char *trace_ending = NULL;
    VECTOR(const char *) unreadable = {0};
    for (size_t i = 0; i < count; i++) {
        if (read_run(sides, invocation, (struct run_id){side, i})) {
            trace_ending = ending_of(runs[i].items[0]);
        } else if (trace_ending || i + 1 < count) {
            warnings_add(&invocation->warnings, "unreadable", 1, "%s; it is not counted as a run",
                         invocation->error.message);
            VECTOR_PUSH(&unreadable, runs[i].items[0]);
        }
    }
    for (size_t i = 0; trace_ending && i < unreadable.count; i++) {
        if (strcmp(ending_of(unreadable.items[i]), trace_ending) == 0) {
            rules_add_run(&sides->rules, side,
                          (struct run_outcome){unreadable.items[i], .lost_events = true});
        }
    }
    VECTOR_FREE(&unreadable);
    return trace_ending != NULL;
}

static bool check_pairs(const struct sides *sides, struct invocation *invocation) {
    size_t base_count = sides->runs[SIDE_BASE].count;
    size_t new_count = sides->runs[SIDE_NEW].count;
    return !sides->diff.is_paired || base_count == new_count ||
           error_set(&invocation->error,
                     "--paired matches the files in order of name, but %s has %zu and %s has %zu",
                     invocation->operands[SIDE_BASE], base_count, invocation->operands[SIDE_NEW],
                     new_count);
}

static bool has_cpu_time(const struct diff *diff, enum side side) {
    for (size_t i = 0; i < diff->figures.count; i++) {
        const struct figure *figure = &diff->figures.items[i];
        if (METRIC_BIT(figure->metric - diff_metrics) & METRICS_OF_CPU &&
            figure->values[side].count) {
            return true;
        }
    }
    return false;
}

/* A gate that was asked to watch CPU time must not pass on its other figures alone. */
static bool check_cpu_time(const struct sides *sides, struct invocation *invocation) {
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (sides->metrics & METRICS_OF_CPU && !has_cpu_time(&sides->diff, side)) {
            return error_set(
                &invocation->error,
                "%s: no whole run there has CPU time; record with context on, as it is "
                "by default, or with --cpu-time",
                invocation->operands[side]);
        }
    }
    return true;
}

bool sides_read(struct sides *sides, struct invocation *invocation) {
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!path_list_add(&sides->files[side], invocation->operands[side], &invocation->error)) {
            return false;
        }
        group_runs(sides, side);
    }
    return check_pairs(sides, invocation) && read_side(sides, invocation, SIDE_BASE) &&
           read_side(sides, invocation, SIDE_NEW) && check_cpu_time(sides, invocation);
}

/* The causes may lie outside the selection, so only its window narrows what is read. A file that
 * cannot be read has had its warning. */
static void add_causes_of_run(struct sides *sides, enum side side, const run_files *files,
                              const struct selection *chosen) {
    struct selection window = *chosen;
    window.threads = window.categories = window.names = (struct patterns){0};
    struct warnings known = {0};
    struct error error;
    struct trace *trace = trace_create();
    trace->sink.keeps_overlap = true;
    struct load load = {.paths = files->items,
                        .path_count = files->count,
                        .selection = &window,
                        .catalog = &trace->catalog,
                        .sink = &trace->sink,
                        .warnings = &known};
    if (load_files(&load, &error)) {
        regressions_add_run(&sides->regressions, &sides->rules, side, trace, chosen);
    }
    trace_free(trace);
    warnings_free(&known);
}

void sides_find_causes(struct sides *sides, const struct invocation *invocation) {
    regressions_choose(&sides->regressions, &sides->diff);
    for (enum side side = 0; side < SIDE_COUNT && sides->regressions.list.count; side++) {
        for (size_t i = 0; i < sides->runs[side].count; i++) {
            add_causes_of_run(sides, side, &sides->runs[side].items[i], &invocation->selection);
        }
    }
    regressions_finish(&sides->regressions);
}

void sides_free(struct sides *sides) {
    regressions_free(&sides->regressions);
    diff_free(&sides->diff);
    rules_free(&sides->rules);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < sides->runs[side].count; i++) {
            VECTOR_FREE(&sides->runs[side].items[i]);
        }
        VECTOR_FREE(&sides->runs[side]);
        path_list_free(&sides->files[side]);
    }
}
