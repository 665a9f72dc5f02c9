#include "write/viewer/notes.h"

#include "format/context_notes.h"
#include "model/types/catalog_queries.h"

struct visit {
    const struct catalog *catalog;
    note_visitor *visit;
    void *context;
    track_id *first_threads; /* by process, or NONE */
    track_id any_thread;
};

static void add_number(struct note *note, const char *key, int64_t number) {
    if (number != 0) {
        note->values[note->count++] =
            (struct note_value){key, .arg = {.type = ARG_INT, .integer = number}};
    }
}

static void add_flag(struct note *note, const char *key, bool is_set) {
    if (is_set) {
        note->values[note->count++] =
            (struct note_value){key, .arg = {.type = ARG_BOOL, .integer = true}};
    }
}

static void add_text(struct note *note, const char *key, string_id text) {
    if (text) {
        note->values[note->count++] =
            (struct note_value){key, .arg = {.type = ARG_STRING, .text = text}};
    }
}

static void add_offset(const struct visit *visit, struct note *note, const char *key,
                       int64_t time_ns) {
    add_number(note, key, add_saturating(time_ns, -visit->catalog->life.first_ns));
}

static void hand_on(const struct visit *visit, const struct note *note) {
    if (note->track != NONE) {
        visit->visit(visit->context, note);
    }
}

static void visit_recording(const struct visit *visit) {
    struct source sum = catalog_combined_source(visit->catalog);
    struct note note = {.name = NOTE_RECORDING, .track = visit->any_thread};
    add_number(&note, "too_short", (int64_t)sum.too_short);
    add_number(&note, "dropped_parts", (int64_t)sum.dropped_parts);
    add_number(&note, "missed_triggers", (int64_t)sum.missed_triggers);
    add_flag(&note, "stopped_early", sum.stopped_early);
    if (note.count > 0) {
        hand_on(visit, &note);
    }
}

static void visit_process(const struct visit *visit, process_id id) {
    const struct process *process = &visit->catalog->processes.items[id];
    struct note note = {.name = NOTE_PROCESS_CONTEXT, .track = visit->first_threads[id]};
    add_number(&note, "context", process->context);
    add_number(&note, "ending", process->ending);
    add_number(&note, "exit_status", process->exit_status);
    add_flag(&note, "stopped_early", process->stopped_early);
    if (process->last_alive_ns != 0) {
        add_flag(&note, "is_seen_alive", true);
        add_offset(visit, &note, "alive_offset_ns", process->last_alive_ns);
    }
    if (note.count > 0) {
        hand_on(visit, &note);
    }
}

static void visit_loss(const struct visit *visit, const struct loss *loss) {
    enum track_kind kind = catalog_track(visit->catalog, loss->track)->kind;
    bool can_hold_note = kind == TRACK_THREAD || kind == TRACK_FIBER;
    struct note note = {.name = NOTE_LOSS, .track = can_hold_note ? loss->track : NONE};
    add_offset(visit, &note, "start_offset_ns", loss->start_ns);
    add_offset(visit, &note, "end_offset_ns", loss->end_ns);
    hand_on(visit, &note);
}

static void visit_firing(const struct visit *visit, const struct firing *firing) {
    bool is_async = firing->track == NONE;
    struct note note = {.name = NOTE_FIRING,
                        .track = is_async ? visit->first_threads[firing->process] : firing->track};
    add_text(&note, "category", firing->category);
    add_text(&note, "name", firing->name);
    add_offset(visit, &note, "start_offset_ns", firing->start_ns);
    add_flag(&note, "is_open", firing->duration_ns == UNKNOWN);
    add_number(&note, "duration_ns", firing->duration_ns == UNKNOWN ? 0 : firing->duration_ns);
    add_number(&note, "limit_ns", firing->limit_ns);
    add_flag(&note, "is_async", is_async);
    hand_on(visit, &note);
}

static void visit_location(const struct visit *visit, const struct span_location *location) {
    struct note note = {.name = NOTE_LOCATION, .track = visit->any_thread};
    add_text(&note, "category", location->category);
    add_text(&note, "name", location->name);
    add_text(&note, "file", location->file);
    add_number(&note, "line", location->line);
    hand_on(visit, &note);
}

static void visit_category(const struct visit *visit, const struct category_description *category) {
    struct note note = {.name = NOTE_CATEGORY, .track = visit->any_thread};
    add_text(&note, "category", category->category);
    add_text(&note, "description", category->description);
    add_text(&note, "tags", category->tags);
    hand_on(visit, &note);
}

static void find_threads(struct visit *visit) {
    const struct catalog *catalog = visit->catalog;
    visit->first_threads = memory_allocate(catalog->processes.count, sizeof(track_id));
    for (size_t i = 0; i < catalog->processes.count; i++) {
        visit->first_threads[i] = NONE;
    }
    for (track_id id = (track_id)catalog->tracks.count; id-- > 0;) {
        const struct track *track = catalog_track(catalog, id);
        if (track->kind == TRACK_THREAD && track->process != NONE) {
            visit->any_thread = visit->first_threads[track->process] = id;
        }
    }
}

void notes_visit(const struct trace *trace, note_visitor *visitor, void *context) {
    const struct catalog *catalog = &trace->catalog;
    struct visit visit = {catalog, visitor, context, .any_thread = NONE};
    find_threads(&visit);
    visit_recording(&visit);
    for (process_id id = 0; id < catalog->processes.count; id++) {
        visit_process(&visit, id);
    }
    for (size_t i = 0; i < catalog->losses.count; i++) {
        visit_loss(&visit, &catalog->losses.items[i]);
    }
    for (size_t i = 0; i < catalog->firings.count; i++) {
        visit_firing(&visit, &catalog->firings.items[i]);
    }
    for (size_t i = 0; i < catalog->locations.count; i++) {
        visit_location(&visit, &catalog->locations.items[i]);
    }
    for (size_t i = 0; i < catalog->descriptions.count; i++) {
        visit_category(&visit, &catalog->descriptions.items[i]);
    }
    memory_free(visit.first_threads);
}

struct note note_of_state(const struct catalog *catalog, const struct thread_state *state,
                          int64_t start_ns) {
    static const char *const reasons[] = STATE_REASONS;
    static const char *const names[] = {
        "running", "waiting for a CPU", "waiting for a lock", "I/O", "sleep", "blocked", "off CPU",
    };
    bool is_named_by_call =
        state->call && (state->activity == THREAD_IO || state->activity == THREAD_BLOCKED);
    struct note note = {
        .name = is_named_by_call ? catalog_text(catalog, state->call) : names[state->activity],
        .track = state->thread,
        .count = 1,
        .values = {{"reason", .word = reasons[state->activity]}},
    };
    add_number(&note, "duration_ns", state->end_ns > start_ns ? state->end_ns - start_ns : 0);
    add_text(&note, "call", state->call);
    add_text(&note, "target", state->target);
    if (state->holder != NONE) {
        add_number(&note, "holder_tid", catalog_track(catalog, state->holder)->tid.number);
    }
    add_number(&note, "page_faults", state->page_faults);
    add_flag(&note, "throttled", state->flags & STATE_THROTTLED);
    add_flag(&note, "ongoing", state->flags & STATE_ONGOING);
    return note;
}
