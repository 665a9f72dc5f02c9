/* etch info: what a trace holds and what was lost; after a crash, what each thread was doing. */
#include "analyze/census.h"
#include "cli/invocation.h"
#include "cli/table.h"
#include "model/args.h"

#include <string.h>
#include <time.h>

enum {
    MOST_THREADS = 40,
    MOST_OPEN_SPANS = 24,
    MOST_CATEGORIES = 30,
    LONGEST_VALUES = 100
};

static const struct {
    const char *word;
    const char *phrase;
} states[] = {
    [SOURCE_CLEAN] = {"clean", "complete"},
    [SOURCE_CUT] = {"cut", "cut short"},
    [SOURCE_CRASHED] = {"crashed", "not closed: its writer crashed, was killed or called _exit"},
    [SOURCE_LIVE] = {"live", "still being written"},
};

/* All the sources as one. */
static struct source combine_sources(const struct catalog *catalog) {
    struct source all = catalog->sources.items[0];
    for (size_t i = 1; i < catalog->sources.count; i++) {
        const struct source *source = &catalog->sources.items[i];
        all.format = strcmp(all.format, source->format) == 0 ? all.format : "mixed";
        all.state = source->state > all.state ? source->state : all.state;
        all.dropped += source->dropped;
        all.overwritten += source->overwritten;
    }
    return all;
}

static int64_t duration_of(const struct catalog *catalog) {
    return catalog->life.known ? catalog->life.last_ns - catalog->life.first_ns : UNKNOWN;
}

static int64_t wall_start_of(const struct catalog *catalog, const struct source *all) {
    bool known = catalog->life.known && all->wall_offset_ns != UNKNOWN;
    return known ? add_saturating(catalog->life.first_ns, all->wall_offset_ns) : UNKNOWN;
}

static bool is_listed(const struct invocation *invocation, const struct catalog *catalog,
                      track_id track, enum track_kind kind) {
    return catalog_track(catalog, track)->kind == kind &&
           selection_has_track(&invocation->selection, catalog, track);
}

static void write_identity(const struct catalog *catalog, struct identity identity,
                           struct json_writer *json, const char *key) {
    if (identity.text) {
        json_string(json, key, catalog_text(catalog, identity.text));
    } else {
        json_int(json, key, identity.number);
    }
}

static void write_event(const struct catalog *catalog, const struct census_event *event,
                        struct json_writer *json) {
    json_begin_object(json, NULL);
    json_string(json, "name", catalog_text(catalog, event->name));
    json_int(json, "start_ns", event->start_ns - catalog->life.first_ns);
    json_int(json, "duration_ns", event->duration_ns);
    json_begin_object(json, "args");
    args_write_json((struct arg_list){event->args.items, event->args.count}, &catalog->strings,
                    json);
    json_end_object(json);
    json_end_object(json);
}

static void write_track(const struct census *census, track_id id, bool is_clean,
                        struct json_writer *json) {
    const struct catalog *catalog = &census->catalog;
    const struct track *track = catalog_track(catalog, id);
    const struct track_census *counts = &census->tracks.items[id];
    json_break_line(json);
    json_begin_object(json, NULL);
    if (track->process == NONE) {
        json_null(json, "pid");
    } else {
        write_identity(catalog, catalog->processes.items[track->process].pid, json, "pid");
    }
    write_identity(catalog, track->tid, json, track->kind == TRACK_THREAD ? "tid" : "id");
    json_string(json, "name", track->name ? catalog_text(catalog, track->name) : NULL);
    if (!is_clean) {
        json_begin_array(json, "open_spans");
        for (size_t i = counts->open.count; i-- > 0;) {
            write_event(catalog, &counts->open.items[i], json);
        }
        json_end_array(json);
        json_begin_array(json, "last_events");
        for (size_t i = 0; i < counts->recent.count; i++) {
            write_event(catalog, census_recent(counts, i), json);
        }
        json_end_array(json);
    }
    json_end_object(json);
}

static void write_info(struct invocation *invocation, const struct census *census) {
    struct json_writer *json = invocation_json(invocation);
    const struct catalog *catalog = &census->catalog;
    struct source all = combine_sources(catalog);
    json_string(json, "format", all.format);
    json_bool(json, "clean", all.state == SOURCE_CLEAN);
    json_string(json, "state", states[all.state].word);
    json_int(json, "duration_ns", duration_of(catalog));
    json_int(json, "unix_start_ns", wall_start_of(catalog, &all));
    json_uint(json, "spans", census->spans);
    json_uint(json, "incomplete", census->incomplete);
    json_uint(json, "instants", census->instants);
    json_uint(json, "counter_samples", census->counter_samples);
    json_uint(json, "links", census->links);
    json_uint(json, "objects", census->objects);
    json_uint(json, "dropped", all.dropped);
    json_uint(json, "overwritten", all.overwritten);
    json_begin_array(json, "categories");
    for (size_t i = 0; i < catalog->categories.count; i++) {
        json_string(json, NULL, catalog_text(catalog, catalog->categories.items[i]));
    }
    json_end_array(json);
    for (enum track_kind kind = TRACK_THREAD; kind <= TRACK_FIBER; kind++) {
        json_begin_array(json, kind == TRACK_THREAD ? "threads" : "fibers");
        for (track_id track = 0; track < catalog->tracks.count; track++) {
            if (is_listed(invocation, catalog, track, kind)) {
                write_track(census, track, all.state == SOURCE_CLEAN, json);
            }
        }
        json_end_array(json);
    }
}

static void add_count(struct table *table, const char *label, uint64_t count) {
    table_text(table, label);
    table_count(table, (int64_t)count);
}

static void add_times(struct table *table, const struct catalog *catalog,
                      const struct source *all) {
    int64_t wall_start_ns = wall_start_of(catalog, all);
    time_t seconds = wall_start_ns / 1000000000;
    struct tm calendar;
    char date[64];
    if (wall_start_ns != UNKNOWN && gmtime_r(&seconds, &calendar) &&
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S UTC", &calendar)) {
        table_text(table, "started");
        table_text(table, date);
    }
    table_text(table, "duration");
    table_duration(table, duration_of(catalog));
}

static void add_categories(struct table *table, const struct catalog *catalog) {
    struct text list = {0};
    size_t count = catalog->categories.count;
    for (size_t i = 0; i < count && i < MOST_CATEGORIES; i++) {
        text_format(&list, "%s%s", i ? "  " : "",
                    catalog_text(catalog, catalog->categories.items[i]));
    }
    if (count > MOST_CATEGORIES) {
        text_format(&list, "  and %zu more", count - MOST_CATEGORIES);
    }
    table_text(table, "categories");
    table_text(table, count ? text_string(&list) : "-");
    text_free(&list);
}

static void print_totals(const struct census *census, const struct source *all) {
    const struct catalog *catalog = &census->catalog;
    if (catalog->sources.count == 1) {
        print_heading("%s: %s, %s", catalog_text(catalog, all->name), all->format,
                      states[all->state].phrase);
    } else {
        print_heading("%zu files: %s, %s%s", catalog->sources.count, all->format,
                      all->state == SOURCE_CLEAN ? "" : "at least one ", states[all->state].phrase);
    }
    print_line("%s", "");
    struct table *table = table_create(2);
    table_column(table, "", ALIGN_LEFT);
    table_column(table, "", ALIGN_LEFT);
    add_times(table, catalog, all);
    add_count(table, "spans", census->spans);
    add_count(table, "incomplete", census->incomplete);
    add_count(table, "instants", census->instants);
    add_count(table, "counter samples", census->counter_samples);
    add_count(table, "links", census->links);
    add_count(table, "objects", census->objects);
    add_count(table, "dropped", all->dropped);
    add_count(table, "overwritten", all->overwritten);
    add_categories(table, catalog);
    table_print(table);
}

static void add_thread(struct table *table, const struct census *census, track_id id) {
    const struct catalog *catalog = &census->catalog;
    const struct track *track = catalog_track(catalog, id);
    struct text text = {0};
    catalog_describe_track(catalog, id, &text);
    table_text(table, text_string(&text));
    text.count = 0;
    if (track->process != NONE) {
        const struct process *process = &catalog->processes.items[track->process];
        text_format(&text, process->name ? "%s (" : "%s", catalog_text(catalog, process->name));
        catalog_describe_identity(catalog, process->pid, &text);
        text_add(&text, process->name ? ")" : "");
    }
    table_text(table, text_string(&text));
    table_count(table, (int64_t)census->tracks.items[id].spans);
    table_count(table, (int64_t)census->tracks.items[id].instants);
    text_free(&text);
}

static void print_threads(const struct invocation *invocation, const struct census *census) {
    struct table *table = table_create(2);
    table_column(table, "thread", ALIGN_LEFT);
    table_column(table, "process", ALIGN_LEFT);
    table_column(table, "spans", ALIGN_RIGHT);
    table_column(table, "instants", ALIGN_RIGHT);
    int64_t count = 0;
    for (enum track_kind kind = TRACK_THREAD; kind <= TRACK_FIBER; kind++) {
        for (track_id track = 0; track < census->catalog.tracks.count; track++) {
            if (is_listed(invocation, &census->catalog, track, kind) && ++count <= MOST_THREADS) {
                add_thread(table, census, track);
            }
        }
    }
    print_line("%s", "");
    table_print(table);
    if (count > MOST_THREADS) {
        print_line("  and %s more; --json lists all", format_count(count - MOST_THREADS).text);
    }
}

static void add_event(struct table *table, const struct catalog *catalog, const char *label,
                      const struct census_event *event) {
    struct text values = {0};
    for (size_t i = 0; i < event->args.count; i += arg_extent(&event->args.items[i])) {
        text_format(&values, "%s%s=", i ? " " : "",
                    catalog_text(catalog, event->args.items[i].key));
        arg_describe(&event->args.items[i], &catalog->strings, &values);
    }
    if (values.count > LONGEST_VALUES) {
        for (values.count = LONGEST_VALUES; (values.items[values.count] & 0xc0) == 0x80;) {
            values.count--;
        }
        text_add(&values, "…");
    }
    table_text(table, label);
    table_text(table, catalog_text(catalog, event->name));
    table_format(table, "began %s before the end",
                 format_duration(catalog->life.last_ns - event->start_ns).text);
    if (event->is_instant || event->duration_ns == UNKNOWN) {
        table_text(table, event->is_instant ? "instant" : "");
    } else {
        table_format(table, "took %s", format_duration(event->duration_ns).text);
    }
    table_text(table, text_string(&values));
    text_free(&values);
}

static void print_last_moments(const struct census *census, track_id id) {
    const struct track_census *track = &census->tracks.items[id];
    struct text name = {0};
    catalog_describe_track(&census->catalog, id, &name);
    print_line("%s", "");
    print_heading("%s, when the trace ends%s", text_string(&name),
                  track->open.count ? "" : ": in no span");
    text_free(&name);
    struct table *table = table_create(2);
    for (int i = 0; i < 5; i++) {
        table_column(table, "", i == 2 ? ALIGN_RIGHT : ALIGN_LEFT);
    }
    size_t shown = track->open.count < MOST_OPEN_SPANS ? track->open.count : MOST_OPEN_SPANS;
    for (size_t i = 0; i < shown; i++) {
        add_event(table, &census->catalog, i == 0 ? "in" : "within", &track->open.items[i]);
    }
    for (size_t i = track->recent.count; i-- > 0;) {
        const char *label = i + 1 == track->recent.count ? "last" : "before";
        add_event(table, &census->catalog, label, census_recent(track, i));
    }
    table_print(table);
    if (shown < track->open.count) {
        print_line("  and within %zu more spans", track->open.count - shown);
    }
}

static bool died_at_work(const struct census *census, track_id id, const struct source *all) {
    const struct track *track = catalog_track(&census->catalog, id);
    const struct track_census *counts = &census->tracks.items[id];
    bool crashed =
        track->process != NONE && census->catalog.processes.items[track->process].crashed;
    if (track->kind == TRACK_THREAD && !track->exited && crashed) {
        return counts->open.count + counts->recent.count > 0;
    }
    return track->kind != TRACK_ASYNC && !track->exited && counts->open.count > 0 &&
           (crashed || all->state != SOURCE_CRASHED);
}

static void print_info(const struct invocation *invocation, const struct census *census) {
    struct source all = combine_sources(&census->catalog);
    print_totals(census, &all);
    print_threads(invocation, census);
    for (track_id track = 0; all.state != SOURCE_CLEAN && track < census->tracks.count; track++) {
        if (died_at_work(census, track, &all)) {
            print_last_moments(census, track);
        }
    }
}

static int run(struct invocation *invocation) {
    struct census *census = census_create();
    bool loaded = invocation_load(invocation, invocation->operands, invocation->operand_count,
                                  &census->catalog, &census->sink);
    if (loaded && invocation->wants_json) {
        write_info(invocation, census);
    } else if (loaded) {
        print_info(invocation, census);
    }
    census_free(census);
    return loaded ? EXIT_DONE : EXIT_TROUBLE;
}

const struct command info_command = {
    .name = "info",
    .summary = "show what a trace holds, what was lost, and where a crash happened",
    .usage = "TRACE...",
    .description =
        "Counts the events of each kind, and those that were dropped or overwritten, and\n"
        "lists the threads. For a trace that was not closed, it shows the spans that each\n"
        "thread was in, and its last events.\n",
    .examples = "etch info app.etch\n"
                "etch info app.crash-1.etch --thread 'worker*'\n",
    .reads_traces = true,
    .min_operands = 1,
    .run = run,
};
