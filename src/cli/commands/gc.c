/* etch gc: what the garbage collectors cost.
 *
 * Files that are named are one trace. A directory holds separate runs, which may well share pids
 * and times, so then each is read and measured apart, and only one is in memory at a time. */
#include "cli/gc/print.h"
#include "cli/invocation.h"
#include "cli/prometheus/metrics.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "gc/gc_json.h"
#include "read/load.h"
#include "read/run_list.h"

#include <string.h>

enum {
    DEFAULT_ROW_LIMIT = 40
};

struct analysis {
    struct invocation *invocation;
    struct gc_options options;
    VECTOR(int64_t) windows_ns;
    struct path_list files;
    VECTOR(struct gc_run) runs;
    size_t oilpan_threads_shown;
    uint64_t oilpan_event_count;
    bool has_opened_threads;
};

typedef void trace_visitor(struct analysis *analysis, const struct trace *trace, const char *file);

static bool read_windows(struct analysis *analysis) {
    const char *list = invocation_value(analysis->invocation, "window");
    struct text item = {0};
    bool is_valid = true;
    for (const char *at = list; at && is_valid; at = strchr(at, ',')) {
        at += strspn(at, ", ");
        item.count = 0;
        text_append(&item, at, strcspn(at, ","));
        int64_t window_ns = 0;
        is_valid = parse_duration(text_string(&item), &window_ns) && window_ns > 0;
        VECTOR_PUSH(&analysis->windows_ns, window_ns);
    }
    text_free(&item);
    analysis->options.windows_ns = analysis->windows_ns.items;
    analysis->options.window_count = analysis->windows_ns.count;
    return is_valid ||
           error_set(
               &analysis->invocation->error,
               "--window takes lengths above zero, with units, such as 10ms,100ms; not \"%s\"",
               list);
}

static bool visit_together(struct analysis *analysis, const char *const *paths, size_t count,
                           const char *file, trace_visitor *visit) {
    struct trace *trace = trace_create();
    trace->sink.takes_sums = true;
    trace->spans.omitted = COLUMN_SELF | COLUMN_CATEGORY | COLUMN_PARENT;
    bool is_read =
        invocation_load(analysis->invocation, paths, count, &trace->catalog, &trace->sink);
    if (is_read) {
        visit(analysis, trace, file);
    }
    trace_free(trace);
    return is_read;
}

/* Counts the runs that could be read. Files that fail together are tried one by one. */
static bool visit_run(struct analysis *analysis, const char *const *paths, size_t count,
                      trace_visitor *visit, size_t *read_count) {
    struct invocation *invocation = analysis->invocation;
    if (visit_together(analysis, paths, count, paths[0], visit)) {
        ++*read_count;
    } else if (count > 1) {
        for (size_t i = 0; i < count; i++) {
            visit_run(analysis, &paths[i], 1, visit, read_count);
        }
    } else if (analysis->files.has_directory) {
        warnings_add(&invocation->warnings, "unreadable", 1, "%s; it was left out",
                     invocation->error.message);
    } else {
        return false;
    }
    return true;
}

/* Reads what an operand stands for, a run at a time. */
static bool visit_apart(struct analysis *analysis, const char *operand, trace_visitor *visit,
                        size_t *read_count) {
    struct invocation *invocation = analysis->invocation;
    struct path_list *files = &analysis->files;
    size_t first = files->paths.count;
    files->has_directory = false;
    if (!path_list_add(files, operand, &invocation->error)) {
        return false;
    }
    char **paths = files->paths.items + first;
    run_sizes sizes = run_list_group(paths, files->paths.count - first);
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < sizes.count; paths += sizes.items[i++]) {
        succeeded =
            visit_run(analysis, (const char *const *)paths, sizes.items[i], visit, read_count);
    }
    VECTOR_FREE(&sizes);
    return succeeded;
}

static bool visit_traces(struct analysis *analysis, trace_visitor *visit) {
    struct invocation *invocation = analysis->invocation;
    bool has_directory = false;
    for (size_t i = 0; i < invocation->operand_count; i++) {
        struct path_list list = {0};
        bool is_listed = path_list_add(&list, invocation->operands[i], &invocation->error);
        has_directory |= list.has_directory;
        path_list_free(&list);
        if (!is_listed) {
            return false;
        }
    }
    if (!has_directory) {
        return visit_together(analysis, invocation->operands, invocation->operand_count, NULL,
                              visit);
    }
    size_t read_count = 0;
    for (size_t i = 0; i < invocation->operand_count; i++) {
        if (!visit_apart(analysis, invocation->operands[i], visit, &read_count)) {
            return false;
        }
    }
    return read_count > 0 ||
           error_set(&invocation->error, "%s: no file in it is a trace", invocation->operands[0]);
}

static void begin_item(struct json_writer *json, const char *file) {
    json_break_line(json);
    json_begin_object(json, NULL);
    if (file) {
        json_string(json, "file", file);
    }
}

/* Threads are shown as they are found, since their names go with their trace. */
static void visit_oilpan(struct analysis *analysis, const struct trace *trace, const char *file) {
    struct invocation *invocation = analysis->invocation;
    struct oilpan_metrics metrics;
    oilpan_measure(trace, &invocation->selection, &metrics, &invocation->warnings);
    analysis->oilpan_event_count += metrics.event_count;
    if (invocation->wants_json && !analysis->has_opened_threads) {
        json_begin_array(invocation_json(invocation), "threads");
        analysis->has_opened_threads = true;
    }
    for (size_t i = 0; i < metrics.threads.count; i++) {
        const struct oilpan_thread *thread = &metrics.threads.items[i];
        if (invocation->wants_json) {
            begin_item(&invocation->json, file);
            oilpan_thread_write_json(&trace->catalog, thread, &invocation->json);
            json_end_object(&invocation->json);
        } else if (thread->has_samples) {
            if (analysis->oilpan_threads_shown++) {
                print_line("%s", "");
            }
            if (file) {
                print_heading("%s", file);
            }
            gc_print_oilpan(&trace->catalog, thread);
        }
    }
    oilpan_free(&metrics);
}

/* For a person this is the answer; in JSON it is a warning beside an empty result. */
static void tell_of_nothing(struct invocation *invocation, const char *kind, const char *message) {
    if (invocation->wants_json) {
        warnings_note(&invocation->warnings, kind, "%s", message);
    } else {
        print_line("%s", message);
    }
}

static bool show_oilpan(struct analysis *analysis) {
    bool succeeded = visit_traces(analysis, visit_oilpan);
    if (analysis->has_opened_threads) {
        json_end_array(&analysis->invocation->json);
    }
    if (succeeded && analysis->oilpan_event_count == 0) {
        tell_of_nothing(analysis->invocation, "no_oilpan_data",
                        "no Oilpan data; trace Chromium with the category cppgc (blink_gc before "
                        "2021)");
    }
    return succeeded;
}

static void visit_model(struct analysis *analysis, const struct trace *trace, const char *file) {
    struct gc_model *model =
        gc_model_build(trace, &analysis->options, &analysis->invocation->warnings);
    gc_model_drop_details(model);
    VECTOR_PUSH(&analysis->runs, (struct gc_run){file, model});
}

static void write_runs(const struct gc_run *runs, size_t count, struct json_writer *json) {
    int64_t unattributed_ns = 0;
    json_begin_array(json, "collectors");
    for (const struct gc_run *run = runs; run < runs + count; run++) {
        unattributed_ns = add_saturating(unattributed_ns, run->model->unattributed_ns);
        for (size_t i = 0; i < run->model->collectors.count; i++) {
            begin_item(json, run->file);
            gc_collector_write_json(run->model, &run->model->collectors.items[i], json);
            json_end_object(json);
        }
    }
    json_end_array(json);
    json_int(json, "unattributed_ns", unattributed_ns);

    size_t first_collector = 0;
    json_begin_array(json, "cycles");
    for (const struct gc_run *run = runs; run < runs + count; run++) {
        for (size_t i = 0; i < run->model->cycles.count; i++) {
            const struct gc_cycle *cycle = &run->model->cycles.items[i];
            begin_item(json, run->file);
            gc_cycle_write_json(run->model, cycle, json);
            json_uint(json, "collector_index", first_collector + cycle->collector);
            json_end_object(json);
        }
        first_collector += run->model->collectors.count;
    }
    json_end_array(json);
}

static void print_runs(const struct analysis *analysis) {
    const struct gc_run *runs = analysis->runs.items;
    size_t count = analysis->runs.count;
    size_t row_limit = terminal_columns() ? DEFAULT_ROW_LIMIT : 0;
    if (count == 1) {
        gc_print_collectors(runs, analysis->options.window_count > 0, row_limit);
    } else {
        gc_print_runs(runs, count, row_limit);
    }
    for (size_t i = 0; i < count && invocation_has(analysis->invocation, "cycles"); i++) {
        if (runs[i].model->cycles.count) {
            print_line("%s", "");
            if (count > 1) {
                print_heading("%s", runs[i].file);
            }
            gc_print_cycles(runs[i].model);
        }
    }
    gc_print_verdicts(runs, count);
}

static bool show_collectors(struct analysis *analysis) {
    static const char *const sources[] = {
        "  your own collector  call <etch/gc.h>, and record the category gc",
        "  while recording     etch record --gc -- PROGRAM (Java, Node, Python, Go, libgc)",
        "  Node                node --trace-gc > gc.log",
        "  Chromium            trace the categories v8, disabled-by-default-v8.gc and cppgc",
        "  Java 9 and later    java -Xlog:gc*,safepoint:file=gc.log",
        "  Java 8              java -Xloggc:gc.log -XX:+PrintGCDetails",
        "  Go                  GODEBUG=gctrace=1 PROGRAM 2> gc.log",
        "  CPython             gc.set_debug(gc.DEBUG_STATS)",
        "  Android             adb logcat > gc.log",
    };
    struct invocation *invocation = analysis->invocation;
    if (!visit_traces(analysis, visit_model)) {
        return false;
    }
    if (prometheus_is_wanted(invocation)) {
        prometheus_print_gc(analysis->runs.items, analysis->runs.count);
        return true;
    }
    bool has_data = false;
    for (size_t i = 0; i < analysis->runs.count; i++) {
        const struct gc_model *model = analysis->runs.items[i].model;
        has_data |= model->collectors.count || model->unattributed_ns;
    }
    if (invocation->wants_json) {
        write_runs(analysis->runs.items, analysis->runs.count, invocation_json(invocation));
    } else if (has_data) {
        print_runs(analysis);
    }
    if (!has_data) {
        tell_of_nothing(invocation, "no_gc_data",
                        "no GC data was found; etch reads it from <etch/gc.h>, `etch record --gc`, "
                        "V8 traces and GC logs");
    }
    for (size_t i = 0; !has_data && !invocation->wants_json && i < COUNT_OF(sources); i++) {
        print_line("%s", sources[i]);
    }
    return true;
}

static int run(struct invocation *invocation) {
    struct analysis analysis = {
        .invocation = invocation,
        .options.exclude_forced = invocation_has(invocation, "exclude-forced"),
        .options.skips_delays = true,
        .options.has_few_windows = !invocation->wants_json && !prometheus_is_wanted(invocation),
        .options.selection = &invocation->selection,
    };
    if (!prometheus_check_options(invocation)) {
        return EXIT_TROUBLE;
    }
    bool wants_oilpan = invocation_has(invocation, "oilpan");
    if (wants_oilpan &&
        (invocation_has(invocation, "window") || invocation_has(invocation, "cycles"))) {
        return invocation_fail(invocation, "--oilpan does not combine with --window or --cycles");
    }
    invocation->selection.keeps_name = gc_model_uses_name;
    bool succeeded = read_windows(&analysis) &&
                     (wants_oilpan ? show_oilpan(&analysis) : show_collectors(&analysis));
    for (size_t i = 0; i < analysis.runs.count; i++) {
        gc_model_free(analysis.runs.items[i].model);
    }
    VECTOR_FREE(&analysis.runs);
    VECTOR_FREE(&analysis.windows_ns);
    path_list_free(&analysis.files);
    return succeeded ? EXIT_DONE : EXIT_TROUBLE;
}

static const struct command_option options[] = {
    {"cycles", 0, NULL, "also list every cycle"},
    {"exclude-forced", 0, NULL, "leave out the cycles that the program asked for"},
    {"window", 0, "LIST", "the windows for the MMU, such as 10ms,100ms"},
    {"oilpan", 0, NULL, "show Chromium's Oilpan metrics for each renderer instead"},
    PROMETHEUS_OPTION,
    {0},
};

const struct command gc_command = {
    .name = "gc",
    .summary = "show what garbage collection cost: share of the time, pauses and heap",
    .usage = "TRACE... [--cycles] [--exclude-forced] [--window LIST] [--oilpan]",
    .description =
        "Measures each collector in a trace or a log: one that uses <etch/gc.h>, one recorded\n"
        "with `etch record --gc`, V8 and Oilpan in Chromium and Node traces, and the GC logs\n"
        "of Java, Go, Node, CPython and Android. The cost is all the time taken from the\n"
        "worst thread, and the MMU the least share of any window that was left to it. What a\n"
        "source does not tell is left out, or null. The files of a directory are separate\n"
        "runs, but those of a rotated log are one.\n",
    .examples = "etch gc app.etch\n"
                "etch gc gc.log --cycles --window 10ms,100ms\n"
                "etch gc chromium.json.gz --oilpan\n"
                "etch gc app.etch --last 1m --format prometheus\n",
    .options = options,
    .reads_traces = true,
    .min_operands = 1,
    .run = run,
};
