/* The phases that tell of threads and not of spans: thread states, and V8's CPU profiles. */
#include "read/chrome_json/translator.h"

#include "model/types/args.h"
#include "read/context/context_notes.h"

#include <string.h>

/* A state's name is the kernel's letter for it, or "Running". */
static bool read_scheduler_state(struct translator *translator, const struct event *event) {
    const struct string_pool *strings = &translator->catalog->strings;
    const char *name = string_text(strings, event->name);
    struct thread_state state = {
        .thread = event->track,
        .activity = name[0] == 'R' ? THREAD_CPU_WAIT : THREAD_BLOCKED,
        .start_ns = event->time_ns,
        .end_ns = add_saturating(event->time_ns, event->duration_ns),
        .holder = NONE,
    };
    const struct track *track = catalog_track(translator->catalog, event->track);
    if (track->kind != TRACK_THREAD || event->duration_ns < 0) {
        return false;
    }
    struct process *process = &translator->catalog->processes.items[track->process];
    process->context = process->context == CONTEXT_NONE ? CONTEXT_NO_CALLS : process->context;
    if (name[0] == 'D' && arg_number(args_find_path(event->args, strings, "io_wait")) != 0) {
        state.activity = THREAD_IO;
    }
    bool is_waiting = strcmp(name, "Running") != 0 && name[0] != 'X' && name[0] != 'Z';
    if (is_waiting) {
        builder_add_thread_state(translator->builder, &state);
    }
    return true;
}

void translate_thread_state(struct translator *translator, struct event *event) {
    event->track = translator_thread(translator);
    event->duration_ns = translator_time(translator, translator_field(translator, FIELD_DURATION));
    event->args = translator_values(translator, translator_field(translator, FIELD_ARGS));
    struct context_note note = {event->name, event->track, event->time_ns, event->args};
    if (!context_note_read_state(translator->builder, &note) &&
        !read_scheduler_state(translator, event)) {
        translator_warn(translator, PROBLEM_UNKNOWN_PHASE);
    }
}

void translate_profile(struct translator *translator, struct event *event) {
    if (!v8_profile_is_event(catalog_text(translator->catalog, event->name))) {
        translator_warn(translator, PROBLEM_UNKNOWN_PHASE);
    } else if (builder_wants_stack_samples(translator->builder)) {
        event->track = translator_thread(translator);
        event->id = translator_event_id(translator, false);
        event->args = translator_values(translator, translator_field(translator, FIELD_ARGS));
        v8_profiles_add(&translator->profiles, event, translator->shift_ns);
    }
}
