#include "analyze/explain/choose/subjects.h"

#include "base/sort.h"

#include <math.h>

static bool is_marked(const struct map *map, uint32_t key) {
    return map_get(map, key, 0) != MAP_ABSENT;
}

static bool picks(const struct picker *picker, uint32_t row) {
    const struct trace *trace = picker->lookup->trace;
    const struct selection *selection = picker->selection;
    if (trace->spans.flags[row] & SPAN_INSTANT ||
        catalog_before_window(&trace->catalog, trace->spans.start_ns[row])) {
        return false;
    }
    if (!selection) {
        return true;
    }
    return picker->picks_track[explain_home_track(trace, row)] &&
           picker->picks_name[trace->spans.name[row]] &&
           selection_has_category(selection,
                                  catalog_text(&trace->catalog, trace->spans.category[row]));
}

/* A firing counts only if its span is among those picked. */
static void find_fired(struct picker *picker) {
    const struct trace *trace = picker->lookup->trace;
    struct map firings = {0};
    for (uint32_t i = 0; i < trace->catalog.firings.count; i++) {
        const struct firing *firing = &trace->catalog.firings.items[i];
        *map_place(&firings, (uint64_t)firing->start_ns, map_pair(firing->name, firing->track)) = i;
    }
    for (uint32_t row = 0; firings.count && row < trace->spans.count; row++) {
        track_id track = trace->spans.track[row];
        bool is_async = catalog_track(&trace->catalog, track)->kind == TRACK_ASYNC;
        uint64_t place = map_pair(trace->spans.name[row], is_async ? NONE : track);
        if (map_get(&firings, (uint64_t)trace->spans.start_ns[row], place) != MAP_ABSENT &&
            picks(picker, row)) {
            *map_place(&picker->fired_rows, row, 0) = 1;
            *map_place(&picker->fired_names, trace->spans.name[row], 0) = 1;
        }
    }
    map_free(&firings);
}

static bool *pick_names(const struct trace *trace, const struct selection *selection) {
    size_t count = string_count(&trace->catalog.strings);
    bool *picks_name = memory_allocate(count, sizeof *picks_name);
    for (size_t row = 0; row < trace->spans.count; row++) {
        picks_name[trace->spans.name[row]] = true;
    }
    for (string_id name = 0; name < count; name++) {
        const char *text = catalog_text(&trace->catalog, name);
        picks_name[name] = picks_name[name] && selection_has_name(selection, text) &&
                           (!selection->keeps_name || selection->keeps_name(text));
    }
    return picks_name;
}

void picker_init(struct picker *picker, const struct track_lookup *lookup,
                 const struct selection *selection) {
    const struct catalog *catalog = &lookup->trace->catalog;
    *picker = (struct picker){.lookup = lookup};
    if (selection && !selection_is_everything(selection)) {
        picker->selection = selection;
        picker->picks_track = memory_allocate(catalog->tracks.count, sizeof(bool));
        for (track_id track = 0; track < catalog->tracks.count; track++) {
            picker->picks_track[track] = selection_has_track(selection, catalog, track);
        }
        picker->picks_name = pick_names(lookup->trace, selection);
    }
    find_fired(picker);
}

void picker_choose(struct picker *picker, const struct slow_choice *choice) {
    const struct trace *trace = picker->lookup->trace;
    picker->choice = *choice;
    if (choice->rule != SLOW_DEFAULT || choice->where_key) {
        map_free(&picker->fired_rows);
        map_free(&picker->fired_names);
    }
    if (!choice->where_key) {
        return;
    }
    struct text scratch = {0};
    picker->has_value = memory_allocate(trace->spans.count, sizeof(bool));
    for (uint32_t row = (uint32_t)trace->spans.count; row-- > 0;) {
        picker->has_value[row] |= slow_choice_matches(choice, trace_span_args(trace, row),
                                                      &trace->catalog.strings, &scratch);
        if (picker->has_value[row] && trace->spans.parent[row] != NONE) {
            picker->has_value[trace->spans.parent[row]] = true;
        }
    }
    text_free(&scratch);
}

int64_t picker_read_ns(const struct picker *picker) {
    const struct catalog *catalog = &picker->lookup->trace->catalog;
    if (picker->excerpt) {
        return excerpt_read_ns(picker->excerpt);
    }
    struct extent window = catalog->window.known ? catalog->window : catalog->life;
    return overlap_ns(window.first_ns, window.last_ns, catalog->life.first_ns,
                      catalog->life.last_ns);
}

void picker_free(struct picker *picker) {
    memory_free(picker->picks_track);
    memory_free(picker->picks_name);
    memory_free(picker->has_value);
    map_free(&picker->fired_rows);
    map_free(&picker->fired_names);
}

static bool is_eligible(const struct picker *picker, uint32_t row) {
    if (picker->has_value) {
        return picker->has_value[row];
    }
    return !is_marked(&picker->fired_names, picker->lookup->trace->spans.name[row]) ||
           is_marked(&picker->fired_rows, row);
}

/* A span that fired a trigger while it was open has its age. Other incomplete spans have none. */
static int64_t duration_of(const struct picker *picker, uint32_t row) {
    const struct span_columns *spans = &picker->lookup->trace->spans;
    if (spans->duration_ns[row] == UNKNOWN && spans->flags[row] & SPAN_OPEN_AT_END &&
        is_marked(&picker->fired_rows, row)) {
        return track_lookup_end_ns(picker->lookup, row) - spans->start_ns[row];
    }
    return spans->duration_ns[row];
}

static void measure_row(const struct picker *picker, uint32_t row,
                        struct name_durations *durations) {
    const struct span_columns *spans = &picker->lookup->trace->spans;
    int64_t duration_ns = duration_of(picker, row);
    durations->are_fired = is_marked(&picker->fired_names, spans->name[row]);
    if (spans->duration_ns[row] == UNKNOWN) {
        durations->incomplete_count++;
        durations->open_count += duration_ns != UNKNOWN;
        durations->oldest_open_ns =
            time_max(durations->oldest_open_ns,
                     track_lookup_end_ns(picker->lookup, row) - spans->start_ns[row]);
    }
    if (duration_ns != UNKNOWN) {
        durations_add(is_eligible(picker, row) ? &durations->eligible : &durations->others,
                      duration_ns);
    }
}

/* `durations` are a scan's, which took every span as eligible. */
static void measure_fired_row(const struct picker *picker, uint32_t row,
                              struct name_durations *durations) {
    if (!durations->are_fired) {
        durations->are_fired = true;
        durations->others = durations->eligible;
        durations->eligible = (struct durations){0};
    }
    int64_t duration_ns = duration_of(picker, row);
    if (duration_ns == UNKNOWN) {
        return;
    }
    durations_add(&durations->eligible, duration_ns);
    if (picker->lookup->trace->spans.duration_ns[row] == UNKNOWN) {
        durations->open_count++;
    } else {
        durations->repeated_count++;
        durations->repeated_ns += duration_ns;
    }
}

void picker_measure(const struct picker *picker, string_id name, struct duration_table *table) {
    const struct span_columns *spans = &picker->lookup->trace->spans;
    if (picker->excerpt) {
        duration_table_merge(table, &picker->excerpt->scan->durations);
    }
    for (uint32_t row = 0; row < spans->count; row++) {
        if ((name != STRING_ABSENT && spans->name[row] != name) || !picks(picker, row)) {
            continue;
        }
        if (!picker->excerpt) {
            measure_row(picker, row, duration_table_add(table, spans->name[row]));
        } else if (is_marked(&picker->fired_rows, row)) {
            measure_fired_row(picker, row, duration_table_add(table, spans->name[row]));
        }
    }
}

static bool subject_before(const void *a, const void *b, const void *start_column) {
    const int64_t *start_ns = start_column;
    return start_ns[((const struct subject *)a)->row] < start_ns[((const struct subject *)b)->row];
}

/* Of the spans that tie at the border, the slow ones are spread evenly: taking the first would make
 * a burst of them. */
static void mark_slow(struct subjects *subjects, const struct picker *picker,
                      const struct division *division) {
    size_t owed = division->at_border ? division->at_border - 1 : 0;
    for (size_t i = 0; i < subjects->list.count; i++) {
        struct subject *subject = &subjects->list.items[i];
        if (subject->duration_ns < division->border_ns || !is_eligible(picker, subject->row)) {
            continue;
        }
        subject->is_slow = subject->duration_ns > division->border_ns;
        if (!subject->is_slow) {
            owed += division->slow_at_border;
            subject->is_slow = owed >= division->at_border;
            owed -= subject->is_slow ? division->at_border : 0;
        }
        subjects->slow_count += subject->is_slow;
    }
}

/* The spans that were sure to be in a sample count for just themselves. The others make up the rest
 * of the group's time. */
static void normalise_weights(struct subjects *subjects, bool is_slow, size_t count,
                              long double mean_ns) {
    long double total = 0;
    long double sure_ns = 0;
    long double drawn_ns = 0;
    for (size_t i = 0; i < subjects->list.count; i++) {
        const struct subject *subject = &subjects->list.items[i];
        if (subject->is_slow == is_slow) {
            total += subject->weight;
            *(subject->weight == 1 ? &sure_ns : &drawn_ns) +=
                (long double)subject->weight * subject->duration_ns;
        }
    }
    long double all_ns = mean_ns * count;
    double sure_scale = drawn_ns > 0 || sure_ns == 0 ? 1 : (double)(all_ns / sure_ns);
    double drawn_scale = drawn_ns > 0 ? fmax((double)((all_ns - sure_ns) / drawn_ns), 0) : 1;
    for (size_t i = 0; i < subjects->list.count; i++) {
        struct subject *subject = &subjects->list.items[i];
        if (subject->is_slow == is_slow) {
            double scale = subject->weight == 1 ? sure_scale : drawn_scale;
            subject->time_weight = subject->weight * scale / fmax((double)count, 1);
            subject->weight /= (double)total;
        }
    }
}

/* A span that stands for w spans adds w (w - 1) times its square to the variance of their total. A
 * cause has at most a quarter of that, so this is two standard errors of a share. */
static double find_sampling_error(const struct subjects *subjects) {
    double total_ns = 0;
    double variance = 0;
    for (size_t i = 0; i < subjects->list.count; i++) {
        const struct subject *subject = &subjects->list.items[i];
        double duration_ns = subject->is_slow ? (double)subject->duration_ns : 0;
        total_ns += subject->weight * duration_ns;
        variance += subject->weight * (subject->weight - 1) * duration_ns * duration_ns;
    }
    return total_ns > 0 ? sqrt(variance) / total_ns : 0;
}

static void find_owners(struct subjects *subjects) {
    const struct span_columns *spans = &subjects->trace->spans;
    uint32_t *owners = memory_resize(NULL, spans->count, sizeof *owners);
    for (uint32_t row = 0; row < spans->count; row++) {
        owners[row] = NONE;
    }
    for (uint32_t i = 0; i < subjects->list.count; i++) {
        owners[subjects->list.items[i].row] = i;
    }
    for (uint32_t row = 0; row < spans->count; row++) {
        if (owners[row] == NONE && spans->parent[row] != NONE) {
            owners[row] = owners[spans->parent[row]];
        }
    }
    subjects->owners = owners;
}

static bool are_sequential(const struct subjects *subjects) {
    const struct trace *trace = subjects->trace;
    if (!trace->async_spans.count) {
        return true;
    }
    /* By thread: when its latest async subject ended, counted from the first subject's start. */
    int64_t *reached_ns = memory_allocate(trace->catalog.tracks.count, sizeof *reached_ns);
    bool holds = true;
    for (size_t i = 0; holds && i < subjects->list.count; i++) {
        const struct subject *subject = &subjects->list.items[i];
        const struct async_origin *origin = trace_async_origin(trace, subject->row);
        if (!origin) {
            continue;
        }
        int64_t start_ns = trace->spans.start_ns[subject->row] -
                           trace->spans.start_ns[subjects->list.items[0].row];
        holds = origin->begin_thread == origin->end_thread &&
                reached_ns[origin->begin_thread] <= start_ns;
        reached_ns[origin->begin_thread] = add_saturating(start_ns, subject->duration_ns);
    }
    memory_free(reached_ns);
    return holds;
}

struct subjects subjects_gather(const struct picker *picker, string_id name,
                                const struct division *division) {
    const struct trace *trace = picker->lookup->trace;
    struct subjects subjects = {
        .lookup = picker->lookup, .trace = trace, .excerpt = picker->excerpt, .name = name};
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (trace->spans.name[row] != name || !picks(picker, row)) {
            continue;
        }
        struct subject subject = {.row = row, .duration_ns = duration_of(picker, row), .weight = 1};
        if (picker->excerpt && !is_marked(&picker->fired_rows, row)) {
            subject.weight =
                excerpt_draw_of(picker->excerpt, name, trace->spans.start_ns[row]).weight;
        }
        if (subject.duration_ns != UNKNOWN && subject.weight > 0) {
            VECTOR_PUSH(&subjects.list, subject);
        }
    }
    VECTOR_SORT(&subjects.list, subject_before, trace->spans.start_ns);
    mark_slow(&subjects, picker, division);
    subjects.sampling_error = find_sampling_error(&subjects);
    normalise_weights(&subjects, true, division->slow_count, division->slow_mean_ns);
    normalise_weights(&subjects, false, division->typical_count, division->typical_mean_ns);
    subjects.subtracts_typical = true;
    find_owners(&subjects);
    subjects.are_sequential = are_sequential(&subjects);
    return subjects;
}

void subjects_free(struct subjects *subjects) {
    VECTOR_FREE(&subjects->list);
    memory_free(subjects->owners);
}

double subjects_link_weight(const struct subjects *subjects, const struct subject *subject,
                            const struct link *link) {
    if (!subjects->excerpt) {
        return subject->weight;
    }
    struct bucket_draw draw = excerpt_draw_of(subjects->excerpt, subjects->name,
                                              subjects->trace->spans.start_ns[subject->row]);
    /* A span that fired is read with its links, whether its bucket was drawn or not. */
    bool is_sure = draw.weight == 0 || link->from_ns >= draw.links_from_ns;
    return subject->weight * (is_sure ? 1 : draw.early_link_weight);
}
