/* What a trace holds, and what was lost. */
#include "cli/info/facts.h"
#include "cli/info/print.h"
#include "cli/table.h"

enum {
    MOST_PROCESSES = 20,
    MOST_THREADS = 40,
    MOST_CATEGORIES = 30,
    MOST_LOCATIONS = 20,
};

static const char *const state_phrases[] = {
    [SOURCE_CLEAN] = "complete",
    [SOURCE_CUT] = "cut short",
    [SOURCE_CRASHED] = "not closed: its writer crashed, was killed or called _exit",
    [SOURCE_LIVE] = "still being written",
};

static const char *const context_phrases[] = {
    [CONTEXT_NONE] = "none",
    [CONTEXT_CPU_ONLY] = "time off the CPU, but not why",
    [CONTEXT_NO_CALLS] = "waits, but not their calls",
    [CONTEXT_FULL] = "waits and their calls",
};

bool info_lists_track(const struct catalog *catalog, const struct selection *selection,
                      track_id track, enum track_kind kind) {
    return catalog_track(catalog, track)->kind == kind &&
           selection_has_track(selection, catalog, track);
}

bool info_lists_location(const struct catalog *catalog, const struct selection *selection,
                         const struct span_location *location) {
    return selection_has_name(selection, catalog_text(catalog, location->name)) &&
           selection_has_category(selection, catalog_text(catalog, location->category));
}

/* Prints a table that holds the first `most` of `count` rows. */
static void print_list(struct table *table, size_t count, size_t most) {
    print_line("%s", "");
    table_print(table);
    if (count > most) {
        print_line("  and %s more; --json lists all", format_count((int64_t)(count - most)).text);
    }
}

static void add_count(struct table *table, const char *label, uint64_t count) {
    table_text(table, label);
    table_count(table, (int64_t)count);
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

static void print_title(const struct catalog *catalog, const struct source *all) {
    const char *phrase = state_phrases[all->state];
    if (all->state == SOURCE_CLEAN && all->stopped_early) {
        phrase = "stopped early";
    } else if (all->state == SOURCE_CLEAN && catalog->firings.count) {
        phrase = "a trigger's snapshot";
    }
    struct text ending = {0};
    if (all->state == SOURCE_CRASHED && catalog->processes.count == 1 &&
        catalog->processes.items[0].ending != ENDING_UNKNOWN) {
        text_add(&ending, "not closed: ");
        describe_ending(&catalog->processes.items[0], &ending);
        phrase = text_string(&ending);
    }
    if (catalog->sources.count == 1) {
        print_heading("%s: %s, %s", catalog_text(catalog, all->name), all->format, phrase);
    } else {
        print_heading("%zu files: %s, %s%s", catalog->sources.count, all->format,
                      phrase == state_phrases[SOURCE_CLEAN] ? "" : "at least one ", phrase);
    }
    text_free(&ending);
}

static void print_totals(const struct census *census, const struct source *all) {
    const struct catalog *catalog = &census->catalog;
    struct table *table = table_create(2);
    table_column(table, "", ALIGN_LEFT);
    table_column(table, "", ALIGN_LEFT);
    if (catalog_unix_start_ns(catalog) != UNKNOWN) {
        table_text(table, "started");
        table_text(table, format_date(catalog_unix_start_ns(catalog)).text);
    }
    table_text(table, "duration");
    table_duration(table, census_duration_ns(census));
    add_count(table, "spans", census->spans);
    add_count(table, "incomplete", census->incomplete);
    if (all->too_short) {
        add_count(table, "left out as too short", all->too_short);
    }
    add_count(table, "instants", census->instants);
    add_count(table, "counter samples", census->counter_samples);
    add_count(table, "links", census->links);
    add_count(table, "objects", census->objects);
    add_count(table, "dropped", all->dropped);
    add_count(table, "overwritten", all->overwritten);
    if (all->missed_triggers) {
        add_count(table, "slow spans with no snapshot", all->missed_triggers);
    }
    add_categories(table, catalog);
    print_list(table, 0, 0);
}

static bool ended_badly(const struct process *process) {
    return process->crashed || process->ending == ENDING_SIGNALED ||
           (process->ending == ENDING_EXITED && process->exit_status != 0);
}

static void add_process(struct table *table, const struct catalog *catalog, process_id id) {
    struct text text = {0};
    describe_process(catalog, id, &text);
    table_text(table, text_string(&text));
    text.count = 0;
    describe_ending(&catalog->processes.items[id], &text);
    table_text(table, text.count ? text_string(&text) : "-");
    table_text(table, context_phrases[catalog->processes.items[id].context]);
    text_free(&text);
}

/* Those that ended badly come first, so that a long list does not hide them. */
static void print_processes(const struct catalog *catalog) {
    bool is_telling = false;
    for (size_t i = 0; i < catalog->processes.count; i++) {
        const struct process *process = &catalog->processes.items[i];
        is_telling |= process->crashed || process->ending || process->context;
    }
    if (!is_telling) {
        return;
    }
    struct table *table = table_create(2);
    table_column(table, "process", ALIGN_LEFT);
    table_column(table, "how it ended", ALIGN_LEFT);
    table_column(table, "context recorded", ALIGN_LEFT);
    size_t count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (process_id id = 0; id < catalog->processes.count; id++) {
            if (ended_badly(&catalog->processes.items[id]) == (pass == 0) &&
                ++count <= MOST_PROCESSES) {
                add_process(table, catalog, id);
            }
        }
    }
    print_list(table, count, MOST_PROCESSES);
}

static void add_thread(struct table *table, const struct census *census, track_id id) {
    const struct catalog *catalog = &census->catalog;
    struct text text = {0};
    catalog_describe_track(catalog, id, &text);
    table_text(table, text_string(&text));
    text.count = 0;
    describe_process(catalog, catalog_track(catalog, id)->process, &text);
    table_text(table, text_string(&text));
    table_count(table, (int64_t)census->tracks.items[id].spans);
    table_count(table, (int64_t)census->tracks.items[id].instants);
    text.count = 0;
    describe_wait(catalog, open_spans_wait(&census->open, id), &text);
    table_text(table, text_string(&text));
    text_free(&text);
}

static void print_threads(const struct census *census, const struct selection *selection) {
    struct table *table = table_create(2);
    table_column(table, "thread", ALIGN_LEFT);
    table_column(table, "process", ALIGN_LEFT);
    table_column(table, "spans", ALIGN_RIGHT);
    table_column(table, "instants", ALIGN_RIGHT);
    table_column(table, census->open.waits.count ? info_last_moment(&census->catalog) : "",
                 ALIGN_LEFT);
    size_t count = 0;
    for (enum track_kind kind = TRACK_THREAD; kind <= TRACK_FIBER; kind++) {
        for (track_id track = 0; track < census->catalog.tracks.count; track++) {
            if (info_lists_track(&census->catalog, selection, track, kind) &&
                ++count <= MOST_THREADS) {
                add_thread(table, census, track);
            }
        }
    }
    print_list(table, count, MOST_THREADS);
}

static void print_descriptions(const struct catalog *catalog, const struct selection *selection) {
    struct table *table = NULL;
    size_t count = 0;
    for (size_t i = 0; i < catalog->descriptions.count; i++) {
        const struct category_description *entry = &catalog->descriptions.items[i];
        const char *category = catalog_text(catalog, entry->category);
        if (!selection_has_category(selection, category) || ++count > MOST_CATEGORIES) {
            continue;
        }
        if (!table) {
            table = table_create(2);
            table_column(table, "category", ALIGN_LEFT);
            table_column(table, "description", ALIGN_LEFT);
            table_column(table, "tags", ALIGN_LEFT);
        }
        table_text(table, category);
        table_text(table, catalog_text(catalog, entry->description));
        table_text(table, catalog_text(catalog, entry->tags));
    }
    if (table) {
        print_list(table, count, MOST_CATEGORIES);
    }
}

static void print_locations(const struct catalog *catalog, const struct selection *selection) {
    struct table *table = NULL;
    size_t count = 0;
    for (size_t i = 0; i < catalog->locations.count; i++) {
        const struct span_location *location = &catalog->locations.items[i];
        if (!info_lists_location(catalog, selection, location) || ++count > MOST_LOCATIONS) {
            continue;
        }
        if (!table) {
            table = table_create(2);
            table_column(table, "name", ALIGN_LEFT);
            table_column(table, "category", ALIGN_LEFT);
            table_column(table, "source", ALIGN_LEFT);
        }
        table_text(table, catalog_text(catalog, location->name));
        table_text(table, catalog_text(catalog, location->category));
        table_format(table, "%s:%u", catalog_text(catalog, location->file), location->line);
    }
    if (table) {
        print_list(table, count, MOST_LOCATIONS);
    }
}

void info_print_contents(const struct census *census, const struct selection *selection) {
    struct source all = catalog_combined_source(&census->catalog);
    print_title(&census->catalog, &all);
    print_totals(census, &all);
    print_descriptions(&census->catalog, selection);
    print_locations(&census->catalog, selection);
    print_processes(&census->catalog);
    print_threads(census, selection);
}
