#include "cli/info/runs.h"

#include "analyze/census.h"
#include "base/sort.h"
#include "cli/info/facts.h"
#include "cli/table.h"

#include <sys/stat.h>

/* The process whose end says the most: one that was killed or crashed, or else the first. */
static const struct process *telling_process(const struct catalog *catalog) {
    for (size_t i = 0; i < catalog->processes.count; i++) {
        const struct process *process = &catalog->processes.items[i];
        if (process->crashed || process->ending == ENDING_SIGNALED) {
            return process;
        }
    }
    return catalog->processes.count ? &catalog->processes.items[0] : NULL;
}

static void describe_run_ending(const struct catalog *catalog, const struct source *source,
                                struct text *text) {
    static const char *const phrases[] = {
        [SOURCE_CLEAN] = "closed",
        [SOURCE_CUT] = "cut short",
        [SOURCE_CRASHED] = "not closed",
        [SOURCE_LIVE] = "still running",
    };
    const struct process *process = telling_process(catalog);
    if (source->state == SOURCE_CLEAN && catalog->firings.count) {
        text_format(text, "snapshot, fired by %s",
                    catalog_text(catalog, catalog->firings.items[0].name));
    } else if (source->state != SOURCE_LIVE && process) {
        describe_ending(process, text);
    }
    text_add(text, text->count ? "" : phrases[source->state]);
    text_add(text, source->stopped_early ? "; recording stopped early" : "");
}

static struct listed_run run_of(const char *path, const struct census *census) {
    const struct catalog *catalog = &census->catalog;
    struct listed_run run = {
        .path = path,
        .unix_start_ns = catalog_unix_start_ns(catalog),
        .order_ns = catalog_unix_start_ns(catalog),
        .duration_ns = census_duration_ns(census),
        .source = catalog_combined_source(catalog),
        .spans = census->spans,
    };
    struct stat file;
    if (run.order_ns == UNKNOWN && stat(path, &file) == 0) {
        run.order_ns = file.st_mtim.tv_sec * INT64_C(1000000000) + file.st_mtim.tv_nsec;
    }
    describe_run_ending(catalog, &run.source, &run.ending);
    if (census->open.spans.count) {
        text_add(&run.open_span, catalog_text(catalog, VECTOR_LAST(&census->open.spans)->name));
    }
    return run;
}

static bool run_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct listed_run *)a)->order_ns > ((const struct listed_run *)b)->order_ns;
}

bool run_list_read(struct run_list *list, const struct path_list *files,
                   struct invocation *invocation) {
    struct selection chosen = invocation->selection;
    for (size_t i = 0; i < files->paths.count; i++) {
        const char *path = files->paths.items[i];
        struct census *census = census_create();
        if (invocation_load(invocation, &path, 1, &census->catalog, &census->sink)) {
            VECTOR_PUSH(&list->runs, run_of(path, census));
        } else if (list->runs.count || i + 1 < files->paths.count) {
            warnings_add(&invocation->warnings, "unreadable", 1, "%s", invocation->error.message);
        }
        census_free(census);
        invocation->selection = chosen; /* reading fits --last to one trace */
    }
    VECTOR_SORT(&list->runs, run_before, NULL);
    return list->runs.count > 0;
}

void run_list_print(struct run_list *list) {
    print_heading("%zu %s, newest first", list->runs.count, list->runs.count == 1 ? "run" : "runs");
    print_line("%s", "");
    struct table *table = table_create(2);
    table_column(table, "file", ALIGN_LEFT);
    table_column(table, "started", ALIGN_LEFT);
    table_column(table, "duration", ALIGN_RIGHT);
    table_column(table, "spans", ALIGN_RIGHT);
    table_column(table, "lost", ALIGN_RIGHT);
    table_column(table, "how it ended", ALIGN_LEFT);
    table_column(table, "last in", ALIGN_LEFT);
    for (size_t i = 0; i < list->runs.count; i++) {
        struct listed_run *run = &list->runs.items[i];
        table_text(table, run->path);
        table_text(table, format_date(run->unix_start_ns).text);
        table_duration(table, run->duration_ns);
        table_count(table, (int64_t)run->spans);
        table_count(table, (int64_t)(run->source.dropped + run->source.overwritten));
        table_text(table, text_string(&run->ending));
        table_text(table, text_string(&run->open_span));
    }
    table_print(table);
    print_line("%s", "");
    print_line("etch info FILE tells more of one run.");
}

void run_list_write_json(struct run_list *list, struct json_writer *json) {
    json_begin_array(json, "runs");
    for (size_t i = 0; i < list->runs.count; i++) {
        struct listed_run *run = &list->runs.items[i];
        json_break_line(json);
        json_begin_object(json, NULL);
        json_string(json, "path", run->path);
        json_string(json, "format", run->source.format);
        json_bool(json, "clean", run->source.state == SOURCE_CLEAN);
        json_string(json, "state", source_state_name(run->source.state));
        json_string(json, "ending", text_string(&run->ending));
        json_int(json, "unix_start_ns", run->unix_start_ns);
        json_int(json, "duration_ns", run->duration_ns);
        json_uint(json, "spans", run->spans);
        json_uint(json, "dropped", run->source.dropped);
        json_uint(json, "overwritten", run->source.overwritten);
        json_end_object(json);
    }
    json_end_array(json);
}

void run_list_free(struct run_list *list) {
    for (size_t i = 0; i < list->runs.count; i++) {
        text_free(&list->runs.items[i].ending);
        text_free(&list->runs.items[i].open_span);
    }
    VECTOR_FREE(&list->runs);
}
