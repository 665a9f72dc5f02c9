/* Describes processes and tracks.
 *
 * A pid or tid that is text gets a spare number, and the text becomes its name if it has none.
 * So does a pid that is too large or that an earlier process has, and a note tells the true one.
 * Thread states and samples name a thread by its tid alone, so with those the same goes for tids.
 */
#include "write/perfetto/emitter.h"

#include "model/types/args.h"

#include <string.h>

enum {
    /* Far above every pid and tid that a system gives out. */
    FIRST_SPARE_NUMBER = 1 << 30
};

struct numbering {
    struct map taken;
    int64_t next_spare;
    int64_t *pids;     /* by process */
    string_id *labels; /* by process */
    struct map tids;   /* those that a thread has kept */
};

static int64_t take_spare_number(struct numbering *numbering) {
    while (map_get(&numbering->taken, (uint64_t)numbering->next_spare, 0) != MAP_ABSENT) {
        numbering->next_spare++;
    }
    return numbering->next_spare++;
}

static void number_processes(struct numbering *numbering, const struct catalog *catalog) {
    /* Backwards, so that a pid is left with the first process that has it. */
    for (process_id id = (process_id)catalog->processes.count; id-- > 0;) {
        struct identity pid = catalog->processes.items[id].pid;
        if (!pid.text) {
            *map_place(&numbering->taken, (uint64_t)pid.number, 0) = id;
        }
    }
    for (size_t i = 0; i < catalog->tracks.count; i++) {
        uint32_t *owner =
            map_place(&numbering->taken, (uint64_t)catalog->tracks.items[i].tid.number, 0);
        *owner = *owner == MAP_ABSENT ? (uint32_t)catalog->processes.count : *owner;
    }
    for (process_id id = 0; id < catalog->processes.count; id++) {
        struct identity pid = catalog->processes.items[id].pid;
        bool keeps_pid = !pid.text && pid.number >= 0 && pid.number <= INT32_MAX &&
                         map_get(&numbering->taken, (uint64_t)pid.number, 0) == id;
        numbering->pids[id] = keeps_pid ? pid.number : take_spare_number(numbering);
    }
}

static void find_labels(struct numbering *numbering, const struct catalog *catalog) {
    string_id name = string_find(&catalog->strings, "process_labels");
    for (size_t i = 0; i < catalog->metadata.count; i++) {
        const struct metadata *metadata = &catalog->metadata.items[i];
        const struct arg *labels = args_find_path(metadata->args, &catalog->strings, "labels");
        if (metadata->name == name && metadata->thread != NONE && labels &&
            labels->type == ARG_STRING) {
            numbering->labels[catalog_track(catalog, metadata->thread)->process] = labels->text;
        }
    }
}

static void open_descriptor(struct emitter *emitter, uint64_t uuid, uint64_t parent_uuid) {
    emit_packet_open(emitter);
    encode_open(&emitter->packet, PACKET_TRACK_DESCRIPTOR);
    encode_number(&emitter->packet, DESCRIPTOR_UUID, uuid);
    if (parent_uuid) {
        encode_number(&emitter->packet, DESCRIPTOR_PARENT_UUID, parent_uuid);
    }
}

static void close_descriptor(struct emitter *emitter) {
    encode_close(&emitter->packet);
    emit_packet_close(emitter, 0);
}

static void emit_name(struct emitter *emitter, uint64_t tag, string_id name) {
    if (name) {
        emit_string(emitter, tag, name);
    }
}

static void describe_process(struct emitter *emitter, process_id id,
                             const struct numbering *numbering) {
    int64_t written_pid = numbering->pids[id];
    const struct process *process = &emitter->catalog->processes.items[id];
    int64_t pid = process->pid.text ? written_pid : process->pid.number;
    if (pid != written_pid || process->instance || process->crashed) {
        emit_note_open(emitter, NOTE_PROCESS, 0, trace_start_ns(emitter->trace));
        emit_named_number(emitter, "written_as", (uint64_t)written_pid);
        emit_named_number(emitter, "pid", (uint64_t)pid);
        emit_named_number(emitter, "instance", process->instance);
        emit_named_number(emitter, "crashed", process->crashed);
        emit_event_close(emitter);
    }
    open_descriptor(emitter, emitter_process_uuid(emitter, id), 0);
    encode_open(&emitter->packet, DESCRIPTOR_PROCESS);
    encode_number(&emitter->packet, PROCESS_PID, (uint64_t)written_pid);
    emit_name(emitter, PROCESS_NAME, process->name ? process->name : process->pid.text);
    emit_name(emitter, PROCESS_LABEL, numbering->labels[id]);
    encode_close(&emitter->packet);
    close_descriptor(emitter);
}

static bool keeps_tid(const struct trace *trace, struct numbering *numbering, struct identity tid) {
    if (tid.text || (trace->thread_states.count == 0 && trace->stack_samples.count == 0)) {
        return !tid.text;
    }
    bool is_free = map_add(&numbering->tids, (uint64_t)tid.number, 0);
    /* 0 is the idle task's. */
    return is_free && tid.number > 0 && tid.number <= INT32_MAX;
}

static void number_thread(struct emitter *emitter, track_id id, struct numbering *numbering) {
    const struct track *thread = catalog_track(emitter->catalog, id);
    struct thread_numbers *numbers = &emitter->threads[id];
    numbers->pid = thread->process == NONE ? 0 : numbering->pids[thread->process];
    numbers->tid = keeps_tid(emitter->trace, numbering, thread->tid) ? thread->tid.number
                                                                     : take_spare_number(numbering);
    if (!thread->tid.text && numbers->tid != thread->tid.number) {
        emit_note_open(emitter, NOTE_THREAD, 0, trace_start_ns(emitter->trace));
        emit_named_number(emitter, "written_as", (uint64_t)numbers->tid);
        emit_named_number(emitter, "tid", (uint64_t)thread->tid.number);
        emit_event_close(emitter);
    }
}

static void emit_thread_details(struct emitter *emitter, track_id id) {
    const struct track *thread = catalog_track(emitter->catalog, id);
    encode_open(&emitter->packet, DESCRIPTOR_THREAD);
    encode_number(&emitter->packet, THREAD_PID, (uint64_t)emitter->threads[id].pid);
    encode_number(&emitter->packet, THREAD_TID, (uint64_t)emitter->threads[id].tid);
    emit_name(emitter, THREAD_NAME, thread->name ? thread->name : thread->tid.text);
    encode_close(&emitter->packet);
}

static void emit_counter_details(struct emitter *emitter, const struct track *counter) {
    struct text *name = &emitter->scratch;
    name->count = 0;
    text_add(name, catalog_text(emitter->catalog, counter->name));
    if (counter->series) {
        text_format(name, " %s", catalog_text(emitter->catalog, counter->series));
    }
    encode_bytes(&emitter->packet, DESCRIPTOR_NAME, text_string(name), name->count);

    encode_open(&emitter->packet, DESCRIPTOR_COUNTER);
    emit_name(emitter, COUNTER_CATEGORY, counter->category);
    const char *unit_name = catalog_text(emitter->catalog, counter->unit);
    unsigned unit = 0;
    while (unit < COUNTER_UNIT_COUNT && strcmp(unit_name, perfetto_unit_name(unit)) != 0) {
        unit++;
    }
    if (unit == COUNTER_UNIT_COUNT) {
        emit_string(emitter, COUNTER_UNIT_NAME, counter->unit);
    } else if (unit > 0) {
        encode_number(&emitter->packet, COUNTER_UNIT, unit);
    }
    encode_close(&emitter->packet);
}

static void emit_track_notes(struct emitter *emitter, const struct track *track, uint64_t uuid) {
    int64_t start_ns = trace_start_ns(emitter->trace);
    if (track->kind == TRACK_FIBER) {
        emit_note_open(emitter, NOTE_FIBER, uuid, start_ns);
        emit_named_number(emitter, "number", (uint64_t)track->tid.number);
        emit_event_close(emitter);
    }
    if (track->series) {
        emit_note_open(emitter, NOTE_SERIES, uuid, start_ns);
        emit_named_string(emitter, TRACK_EVENT_ANNOTATION, "name", track->name);
        emit_named_string(emitter, TRACK_EVENT_ANNOTATION, "series", track->series);
        emit_event_close(emitter);
    }
    if (track->exited) {
        emit_note(emitter, NOTE_EXITED, uuid);
    }
}

static void describe_track(struct emitter *emitter, track_id id, struct numbering *numbering) {
    const struct track *track = catalog_track(emitter->catalog, id);
    uint64_t uuid = emitter_track_uuid(emitter, id);
    uint64_t parent_uuid =
        track->process == NONE ? 0 : emitter_process_uuid(emitter, track->process);
    if (track->parent != NONE && track->kind != TRACK_THREAD) {
        parent_uuid = emitter_track_uuid(emitter, track->parent);
    }
    if (track->kind == TRACK_THREAD) {
        number_thread(emitter, id, numbering);
    }
    open_descriptor(emitter, uuid, parent_uuid);
    if (track->kind == TRACK_THREAD) {
        emit_thread_details(emitter, id);
    } else if (track->kind == TRACK_COUNTER) {
        emit_counter_details(emitter, track);
    } else {
        emit_name(emitter, DESCRIPTOR_NAME, track->name);
    }
    close_descriptor(emitter);
    emit_track_notes(emitter, track, uuid);
}

/* Spans that pair by id need no track, and nor does a counter with no sample. */
static bool *find_needed_tracks(const struct trace *trace) {
    const struct catalog *catalog = &trace->catalog;
    bool *is_needed = memory_allocate(catalog->tracks.count, sizeof *is_needed);
    for (size_t i = 0; i < trace->samples.count; i++) {
        is_needed[trace->samples.items[i].track] = true;
    }
    /* A parent is older than its children. */
    for (track_id id = (track_id)catalog->tracks.count; id-- > 0;) {
        const struct track *track = catalog_track(catalog, id);
        struct span_rows rows = trace_track_spans(trace, id);
        is_needed[id] |= track->kind == TRACK_THREAD || track->kind == TRACK_FIBER ||
                         (rows.count > 0 && !trace_async_origin(trace, rows.items[0]));
        if (is_needed[id] && track->parent != NONE) {
            is_needed[track->parent] = true;
        }
    }
    return is_needed;
}

static void describe_subtrack(struct emitter *emitter, uint32_t number) {
    const struct subtrack *subtrack = subtrack_at(&emitter->subtracks, number);
    if (trace_async_origin(emitter->trace,
                           trace_track_spans(emitter->trace, subtrack->track).items[0])) {
        return;
    }
    uint64_t uuid = emitter_subtrack_uuid(emitter, number);
    const char *name = subtrack_kind_name(subtrack->kind);
    open_descriptor(emitter, uuid, emitter_track_uuid(emitter, subtrack->track));
    encode_bytes(&emitter->packet, DESCRIPTOR_NAME, name, strlen(name));
    close_descriptor(emitter);
    emit_note(emitter, NOTE_LANE, uuid);
}

void emit_descriptors(struct emitter *emitter) {
    const struct catalog *catalog = emitter->catalog;
    struct numbering numbering = {
        .next_spare = FIRST_SPARE_NUMBER,
        .pids = memory_allocate(catalog->processes.count, sizeof *numbering.pids),
        .labels = memory_allocate(catalog->processes.count, sizeof *numbering.labels),
    };
    number_processes(&numbering, catalog);
    find_labels(&numbering, catalog);
    for (process_id id = 0; id < catalog->processes.count; id++) {
        describe_process(emitter, id, &numbering);
    }
    bool *is_needed = find_needed_tracks(emitter->trace);
    for (track_id id = 0; id < catalog->tracks.count; id++) {
        if (is_needed[id]) {
            describe_track(emitter, id, &numbering);
        }
    }
    for (uint32_t number = 1; number <= emitter->subtracks.list.count; number++) {
        describe_subtrack(emitter, number);
    }
    if (emitter->trace->links.count > 0) {
        open_descriptor(emitter, emitter_notes_uuid(emitter), 0);
        close_descriptor(emitter);
    }
    memory_free(is_needed);
    memory_free(numbering.pids);
    memory_free(numbering.labels);
    map_free(&numbering.taken);
    map_free(&numbering.tids);
}

uint64_t emit_cpu_clock_descriptor(struct emitter *emitter, track_id track) {
    uint64_t uuid = emitter->spare_uuid++;
    open_descriptor(emitter, uuid, emitter_track_uuid(emitter, track));
    encode_open(&emitter->packet, DESCRIPTOR_COUNTER);
    encode_number(&emitter->packet, COUNTER_TYPE, COUNTER_TYPE_THREAD_TIME);
    encode_close(&emitter->packet);
    close_descriptor(emitter);
    return uuid;
}

uint64_t emit_state_descriptor(struct emitter *emitter, track_id thread) {
    static const char name[] = "thread state";
    uint64_t uuid = emitter->spare_uuid++;
    open_descriptor(emitter, uuid, emitter_track_uuid(emitter, thread));
    encode_bytes(&emitter->packet, DESCRIPTOR_NAME, name, strlen(name));
    encode_bytes(&emitter->packet, DESCRIPTOR_STATE, "", 0);
    close_descriptor(emitter);
    return uuid;
}

uint64_t emit_echo_descriptor(struct emitter *emitter, uint64_t parent_uuid, const char *name) {
    uint64_t uuid = emitter->spare_uuid++;
    open_descriptor(emitter, uuid, parent_uuid);
    encode_bytes(&emitter->packet, DESCRIPTOR_NAME, name, strlen(name));
    close_descriptor(emitter);
    emit_note(emitter, NOTE_ECHO, uuid);
    return uuid;
}
