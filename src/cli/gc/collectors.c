/* Prints all that is known of each collector. A part that the source does not tell is left out. */
#include "cli/gc/sections.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    GROUPS_SHOWN = 12,
    PHASES_SHOWN = 10,
    VERDICTS_SHOWN = 3,
    MOST_SHOWN_IN_FULL = 8, /* with more collectors, only those that get a verdict are */
};

static void describe_collector(const struct gc_collector *collector, struct text *text) {
    text_add(text, collector->name);
    if (collector->process_name) {
        text_format(text, ", %s", collector->process_name);
    }
    if (collector->pid_text) {
        text_format(text, ", pid %s", collector->pid_text);
    } else if (collector->pid != UNKNOWN) {
        text_format(text, ", pid %" PRId64, collector->pid);
    }
    if (collector->thread_name) {
        text_format(text, ", %s", collector->thread_name);
    }
}

static void print_title(const struct gc_collector *collector) {
    struct text text = {0};
    describe_collector(collector, &text);
    text_format(&text, ": %s cycle%s", format_count(collector->cycle_count).text,
                collector->cycle_count == 1 ? "" : "s");
    if (collector->forced_cycle_count) {
        text_format(&text, " (%s forced)", format_count(collector->forced_cycle_count).text);
    }
    if (!isnan(collector->cost_share)) {
        text_format(&text, "; cost %s of %s (paused for %s)",
                    format_share(collector->cost_share).text,
                    format_duration(gc_collector_life_ns(collector)).text,
                    format_share(collector->paused_share).text);
    }
    print_heading("%s", text_string(&text));

    text.count = 0;
    if (collector->freed_bytes != UNKNOWN) {
        text_format(&text, "; freed %s", format_bytes(collector->freed_bytes).text);
    }
    if (collector->allocation_bytes_per_s != UNKNOWN) {
        text_format(&text, "; allocation rate %s/s",
                    format_bytes(collector->allocation_bytes_per_s).text);
    }
    if (collector->cpu_ns != UNKNOWN) {
        text_format(&text, "; CPU time %s", format_duration(collector->cpu_ns).text);
    }
    if (collector->unfinished_pause_count) {
        text_format(&text, "; pauses that never ended, and are in no figure: %s",
                    format_count(collector->unfinished_pause_count).text);
    }
    if (text.count) {
        print_line("%*s%s", INDENT, "", text_string(&text) + strlen("; "));
    }
    text_free(&text);
}

static void print_pauses(const struct gc_model *model, const struct gc_collector *collector) {
    if (collector->pauses.count == 0) {
        return;
    }
    struct durations pauses = {0};
    collector_gather_pauses(model, collector, &pauses);
    section_pause_spread(&pauses, collector->time_ns[GC_TIME_PAUSE]);
    durations_free(&pauses);

    struct table *table = section_start("longest pauses", ALIGN_RIGHT);
    COLUMNS(table, ALIGN_RIGHT, "at", "cycle");
    COLUMNS(table, ALIGN_LEFT, "kind", "cause");
    for (size_t i = 0; i < collector->longest_pause_count; i++) {
        const struct gc_pause *pause = &model->pauses.items[collector->longest_pauses[i]];
        const struct gc_cycle *cycle =
            pause->cycle == NONE ? NULL : &model->cycles.items[pause->cycle];
        table_duration(table, pause->duration_ns);
        table_time(table, model, pause->start_ns);
        table_count(table, cycle ? cycle->id : UNKNOWN);
        table_text(table, text_or_dash(gc_pause_kind(model, pause)));
        table_cause(table, gc_pause_cause(model, pause), pause->flags & GC_FORCED);
    }
    table_print(table);
}

static void print_cycle_groups(const struct gc_collector *collector) {
    if (collector->cycle_groups.count == 0) {
        return;
    }
    struct table *table = section_start("kind", ALIGN_LEFT);
    COLUMNS(table, ALIGN_LEFT, "cause");
    COLUMNS(table, ALIGN_RIGHT, "cycles", "paused", "longest", "freed");
    for (size_t i = 0; i < collector->cycle_groups.count && i < GROUPS_SHOWN; i++) {
        const struct gc_cycle_group *group = &collector->cycle_groups.items[i];
        table_text(table, text_or_dash(group->kind));
        table_cause(table, group->cause, group->is_forced);
        table_count(table, group->count);
        table_duration(table, group->pause_total_ns);
        table_duration(table, group->pause_max_ns);
        table_bytes(table, group->freed_bytes);
    }
    table_print(table);
    section_note_rest(collector->cycle_groups.count, GROUPS_SHOWN,
                      "groups; --cycles lists every cycle");
}

/* Shows how some time divides. Nothing is shown unless at least two parts took any. */
static void print_division(const char *title, const char *const *names, const int64_t *parts_ns,
                           size_t count) {
    double total_ns = 0;
    size_t known_count = 0;
    for (size_t i = 0; i < count; i++) {
        total_ns += parts_ns[i] == UNKNOWN ? 0 : (double)parts_ns[i];
        known_count += parts_ns[i] > 0;
    }
    if (known_count < 2) {
        return;
    }
    struct table *table = section_start(title, ALIGN_LEFT);
    COLUMNS(table, ALIGN_RIGHT, "total", "share");
    COLUMNS(table, ALIGN_LEFT, "");
    for (size_t i = 0; i < count; i++) {
        if (parts_ns[i] > 0) {
            table_text(table, names[i]);
            table_duration(table, parts_ns[i]);
            table_share(table, (double)parts_ns[i] / total_ns);
            table_bar(table, (double)parts_ns[i] / total_ns);
        }
    }
    table_print(table);
}

static void print_time_and_work(const struct gc_collector *collector) {
    const char *times[GC_TIME_COUNT];
    for (enum gc_time time = 0; time < GC_TIME_COUNT; time++) {
        times[time] = gc_time_name(time);
    }
    print_division("time", times, collector->time_ns, GC_TIME_COUNT);
    const char *works[GC_WORK_REPORTED + 1] = {[GC_WORK_REPORTED] = "in a pause, in no phase"};
    int64_t works_ns[GC_WORK_REPORTED + 1] = {[GC_WORK_REPORTED] = collector->unphased_ns};
    for (enum gc_work work = 0; work < GC_WORK_REPORTED; work++) {
        works[work] = gc_work_name(work);
        works_ns[work] = collector->work_ns[work];
    }
    if (collector->unphased_ns != UNKNOWN) {
        works_ns[GC_WORK_OTHER] -= collector->unphased_ns;
    }
    print_division("work", works, works_ns, COUNT_OF(works));
}

static void print_phases(const struct gc_collector *collector) {
    if (collector->phase_totals.count == 0) {
        return;
    }
    struct table *table = section_start("phase", ALIGN_LEFT);
    COLUMNS(table, ALIGN_LEFT, "work");
    COLUMNS(table, ALIGN_RIGHT, "count", "total", "self");
    for (size_t i = 0; i < collector->phase_totals.count && i < PHASES_SHOWN; i++) {
        const struct gc_phase_total *total = &collector->phase_totals.items[i];
        table_text(table, total->name);
        table_text(table, gc_work_name(total->work));
        table_count(table, total->count);
        table_duration(table, total->total_ns);
        table_duration(table, total->self_ns);
    }
    table_print(table);
    section_note_rest(collector->phase_totals.count, PHASES_SHOWN, "phases; --json has them all");
}

static void print_heap(const struct gc_collector *collector) {
    const struct gc_heap_sizes *rows[] = {&collector->heap_before, &collector->heap_after};
    const char *const names[] = {"before a cycle", "after a cycle"};
    if (rows[0]->last_bytes == UNKNOWN && rows[1]->last_bytes == UNKNOWN) {
        return;
    }
    struct table *table = section_start("heap", ALIGN_LEFT);
    COLUMNS(table, ALIGN_RIGHT, "first", "last", "least", "most");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i]->last_bytes != UNKNOWN) {
            table_text(table, names[i]);
            table_bytes(table, rows[i]->first_bytes);
            table_bytes(table, rows[i]->last_bytes);
            table_bytes(table, rows[i]->min_bytes);
            table_bytes(table, rows[i]->max_bytes);
        }
    }
    table_print(table);
}

static void print_mmu(const struct gc_model *model, const struct gc_collector *collector,
                      bool were_windows_chosen) {
    if (isnan(collector->paused_share) || (!collector->cost_ns && !were_windows_chosen)) {
        return;
    }
    struct table *table = section_start("window", ALIGN_RIGHT);
    COLUMNS(table, ALIGN_RIGHT, "MMU", "worst from", "to");
    COLUMNS(table, ALIGN_LEFT, "");
    for (size_t i = 0; i < collector->mmu.count; i++) {
        const struct gc_utilisation *point = &collector->mmu.items[i];
        table_duration(table, point->worst_end_ns - point->worst_start_ns);
        table_share(table, point->value);
        table_time(table, model, point->worst_start_ns);
        table_time(table, model, point->worst_end_ns);
        table_bar(table, point->value);
    }
    table_print(table);
}

void gc_print_verdicts(const struct gc_run *runs, size_t count) {
    ranking ranked = ranking_create(runs, count);
    struct text title = {0};
    for (size_t i = 0; i < ranked.count && i < VERDICTS_SHOWN; i++) {
        const struct gc_collector *collector = ranked.items[i].collector;
        title.count = 0;
        if (ranked.count > 1) {
            text_add(&title, " on ");
            describe_collector(collector, &title);
        }
        if (count > 1) {
            text_format(&title, " in %s", ranked.items[i].run->file);
        }
        print_line("%s", "");
        print_heading("verdict%s", text_string(&title));
        for (size_t j = 0; j < collector->verdict.count; j++) {
            print_line("%*s%s", INDENT, "", collector->verdict.items[j].text);
        }
    }
    section_note_rest(ranked.count, VERDICTS_SHOWN, "collectors; --json has a verdict on each");
    text_free(&title);
    VECTOR_FREE(&ranked);
}

static void print_collector_rows(const ranking *ranked, size_t row_limit) {
    size_t shown = row_limit && row_limit < ranked->count ? row_limit : ranked->count;
    struct table *table = section_start("all collectors", ALIGN_LEFT);
    table_add_figure_columns(table);
    struct text title = {0};
    for (size_t i = 0; i < shown; i++) {
        title.count = 0;
        describe_collector(ranked->items[i].collector, &title);
        table_text(table, text_string(&title));
        table_figures(table, ranked->items[i].collector);
    }
    text_free(&title);
    table_print(table);
    section_note_rest(ranked->count, shown, "rows; --json has them all");
}

void gc_print_collectors(const struct gc_run *run, bool were_windows_chosen, size_t row_limit) {
    const struct gc_model *model = run->model;
    ranking ranked = ranking_create(run, 1);
    size_t in_full = ranked.count > MOST_SHOWN_IN_FULL ? VERDICTS_SHOWN : ranked.count;
    for (size_t i = 0; i < in_full; i++) {
        const struct gc_collector *collector = ranked.items[i].collector;
        if (i) {
            print_line("%s", "");
        }
        print_title(collector);
        print_pauses(model, collector);
        print_cycle_groups(collector);
        print_time_and_work(collector);
        print_phases(collector);
        print_heap(collector);
        print_mmu(model, collector, were_windows_chosen);
    }
    if (in_full < ranked.count) {
        print_collector_rows(&ranked, row_limit);
    }
    if (model->unattributed_ns) {
        print_line("%s", "");
        print_line("unattributed: %s of background work that no one collector can be given",
                   format_duration(model->unattributed_ns).text);
    }
    VECTOR_FREE(&ranked);
}
