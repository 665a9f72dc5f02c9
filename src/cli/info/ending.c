/* What fired a snapshot, and what was going on when a trace ended. */
#include "cli/info/facts.h"
#include "cli/info/print.h"
#include "cli/table.h"

enum {
    MOST_FIRINGS = 10,
    MOST_OPEN_SPANS = 24,
};

static void add_firing(struct table *table, const struct catalog *catalog,
                       const struct firing *firing) {
    struct text thread = {0};
    if (firing->track == NONE) {
        text_add(&thread, "async");
    } else {
        catalog_describe_track(catalog, firing->track, &thread);
    }
    table_text(table, catalog_text(catalog, firing->name));
    table_text(table, text_string(&thread));
    table_duration(table, firing->start_ns - catalog->life.first_ns);
    table_text(table, firing->duration_ns == UNKNOWN ? "still open"
                                                     : format_duration(firing->duration_ns).text);
    table_duration(table, firing->limit_ns);
    text_free(&thread);
}

static void print_firings(const struct catalog *catalog) {
    if (!catalog->firings.count) {
        return;
    }
    print_line("%s", "");
    print_heading("What fired the trigger");
    struct table *table = table_create(2);
    table_column(table, "name", ALIGN_LEFT);
    table_column(table, "thread", ALIGN_LEFT);
    table_column(table, "began at", ALIGN_RIGHT);
    table_column(table, "took", ALIGN_RIGHT);
    table_column(table, "limit", ALIGN_RIGHT);
    for (size_t i = 0; i < catalog->firings.count && i < MOST_FIRINGS; i++) {
        add_firing(table, catalog, &catalog->firings.items[i]);
    }
    table_print(table);
    if (catalog->firings.count > MOST_FIRINGS) {
        print_line("  and %zu more; --json lists all", catalog->firings.count - MOST_FIRINGS);
    }
}

/* The last three cells of a row. */
static void add_open_span(struct table *table, const struct catalog *catalog,
                          const struct open_span *span) {
    struct text text = {0};
    table_format(table, "open for %s", format_duration(span->age_ns).text);
    describe_place(catalog, span->file, span->line, &text);
    table_text(table, text_string(&text));
    text.count = 0;
    describe_values(catalog, span->args, &text);
    table_text(table, text_string(&text));
    text_free(&text);
}

static void add_recent_event(struct table *table, const struct catalog *catalog, track_id track,
                             const struct census_event *event) {
    table_format(table, "began %s before the end",
                 format_duration(track_last_alive_ns(catalog, track) - event->start_ns).text);
    if (event->is_instant) {
        table_text(table, "instant");
    } else {
        table_format(table, "took %s", format_duration(event->duration_ns).text);
    }
    struct text values = {0};
    describe_values(catalog, (struct arg_list){event->args.items, event->args.count}, &values);
    table_text(table, text_string(&values));
    text_free(&values);
}

static void print_last_moments(const struct census *census, track_id id) {
    const struct catalog *catalog = &census->catalog;
    const struct track_census *track = &census->tracks.items[id];
    const struct thread_state *wait = open_spans_wait(&census->open, id);
    struct text heading = {0};
    catalog_describe_track(catalog, id, &heading);
    text_format(&heading, ", %s%s", info_last_moment(catalog),
                track->open.count ? "" : ": in no span");
    text_add(&heading, !wait ? "" : track->open.count ? ": " : ", ");
    describe_wait(catalog, wait, &heading);
    print_line("%s", "");
    print_heading("%s", text_string(&heading));
    text_free(&heading);

    struct table *table = table_create(2);
    for (int i = 0; i < 5; i++) {
        table_column(table, "", ALIGN_LEFT);
    }
    size_t shown = track->open.count < MOST_OPEN_SPANS ? track->open.count : MOST_OPEN_SPANS;
    for (size_t i = 0; i < shown; i++) {
        const struct open_span *span = track->open.items[track->open.count - 1 - i];
        table_text(table, i == 0 ? "in" : "within");
        table_text(table, catalog_text(catalog, span->name));
        add_open_span(table, catalog, span);
    }
    for (size_t i = track->recent.count; i-- > 0;) {
        const struct census_event *event = census_recent(track, i);
        table_text(table, i + 1 == track->recent.count ? "last" : "before");
        table_text(table, catalog_text(catalog, event->name));
        add_recent_event(table, catalog, id, event);
    }
    table_print(table);
    if (shown < track->open.count) {
        print_line("  and within %zu more spans", track->open.count - shown);
    }
}

/* Is it a thread of a process that crashed, or a thread or fiber that was in the middle of a span
 * when its trace broke off? */
static bool shows_last_moments(const struct census *census, track_id id, enum source_state state) {
    const struct catalog *catalog = &census->catalog;
    const struct track *track = catalog_track(catalog, id);
    const struct track_census *counts = &census->tracks.items[id];
    if (state == SOURCE_CLEAN || track->kind == TRACK_ASYNC || track->exited ||
        track_stopped_early(catalog, id)) {
        return false;
    }
    bool crashed = track->process != NONE && catalog->processes.items[track->process].crashed;
    if (track->kind == TRACK_THREAD && crashed) {
        return counts->open.count + counts->recent.count > 0;
    }
    return counts->open.count > 0 && (crashed || state != SOURCE_CRASHED);
}

/* Those that no thread's last moments show. */
static void print_other_open_spans(const struct census *census, enum source_state state) {
    const struct catalog *catalog = &census->catalog;
    struct table *table = NULL;
    size_t count = 0;
    for (size_t i = 0; i < census->open.spans.count; i++) {
        const struct open_span *span = &census->open.spans.items[i];
        if (shows_last_moments(census, span->track, state) || ++count > MOST_OPEN_SPANS) {
            continue;
        }
        if (!table) {
            table = table_create(2);
            for (int column = 0; column < 6; column++) {
                table_column(table, "", ALIGN_LEFT);
            }
        }
        struct text text = {0};
        describe_open_span(catalog, span, &text);
        table_text(table, text_string(&text));
        text.count = 0;
        describe_thread(catalog, span->thread, &text);
        table_text(table, text_string(&text));
        add_open_span(table, catalog, span);
        text.count = 0;
        describe_wait(catalog, open_spans_wait(&census->open, span->track), &text);
        table_text(table, text_string(&text));
        text_free(&text);
    }
    if (!table) {
        return;
    }
    print_line("%s", "");
    print_heading("Open %s, oldest first", info_last_moment(catalog));
    table_print(table);
    if (count > MOST_OPEN_SPANS) {
        print_line("  and %s more; --json lists all",
                   format_count((int64_t)count - MOST_OPEN_SPANS).text);
    }
}

/* A process that crashed was last looked at a little before it did. */
const char *info_last_moment(const struct catalog *catalog) {
    enum source_state state = catalog_combined_source(catalog).state;
    if (state == SOURCE_LIVE) {
        return "now";
    }
    return state == SOURCE_CRASHED ? "when last seen" : "when the trace ends";
}

static void print_deadlocks(const struct census *census) {
    for (size_t i = 0; i < census->open.deadlocks.count; i++) {
        struct text text = {0};
        describe_deadlock(&census->catalog, &census->open, census->open.deadlocks.items[i], &text);
        print_line("%s", "");
        print_heading("%s", text_string(&text));
        text_free(&text);
    }
}

void info_print_ending(const struct census *census) {
    struct source all = catalog_combined_source(&census->catalog);
    print_firings(&census->catalog);
    if (all.stopped_early) {
        print_line("%s", "");
        print_line(
            "Recording ran out of room and stopped before the process did, so the trace cannot");
        print_line("tell what that process was doing at its end.");
    }
    for (track_id track = 0; track < census->tracks.count; track++) {
        if (shows_last_moments(census, track, all.state)) {
            print_last_moments(census, track);
        }
    }
    print_other_open_spans(census, all.state);
    print_deadlocks(census);
}
