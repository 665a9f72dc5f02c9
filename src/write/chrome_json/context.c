/* Writes what the program did not declare: notes as metadata, thread states in Perfetto's phase T,
 * and each thread's stack samples as a V8 profile, which DevTools and speedscope read too. */
#include "write/chrome_json/document.h"

#include "format/chrome_json.h"
#include "model/types/args.h"
#include "write/viewer/notes.h"
#include "write/viewer/timeline.h"

enum {
    SAMPLES_A_CHUNK = 1000,
    ROOT_NODE = 1, /* the frames follow it */
};

static void write_note_values(struct document *document, const struct note *note) {
    for (const struct note_value *value = note->values; value < note->values + note->count;
         value++) {
        if (value->word) {
            json_string(&document->json, value->key, value->word);
        } else {
            arg_write_json(&value->arg, &document->catalog->strings, &document->json, value->key);
        }
    }
}

static void write_note(void *context, const struct note *note) {
    struct document *document = context;
    document_begin_event(document, "M", note->track);
    document_time(document, "ts", trace_start_ns(document->trace));
    json_string(&document->json, "name", note->name);
    json_begin_object(&document->json, "args");
    write_note_values(document, note);
    json_end_object(&document->json);
    json_end_object(&document->json);
}

static void write_interval(void *context, const struct timeline_interval *interval) {
    static const char *const names[] = {
        [SCHEDULER_RUNNING] = "Running",
        [SCHEDULER_RUNNABLE] = "R",
        [SCHEDULER_SLEEPING] = "S",
        [SCHEDULER_UNINTERRUPTIBLE] = "D",
    };
    struct document *document = context;
    struct json_writer *json = &document->json;
    const struct thread_state *state = interval->state;
    document_begin_shown_event(document, "T", interval->thread, 0, state ? interval->thread : NONE);
    document_time(document, "ts", interval->start_ns);
    json_thousandths(json, "dur", interval->end_ns - interval->start_ns);
    json_string(json, "name", names[interval->scheduler_state]);
    if (state) {
        struct note note = note_of_state(document->catalog, state, interval->start_ns);
        json_begin_object(json, "args");
        write_note_values(document, &note);
        if (state->call) {
            document_text(document, "blocked_function", state->call);
        }
        if (state->activity == THREAD_IO) {
            json_int(json, "io_wait", 1);
        }
        json_end_object(json);
    }
    json_end_object(json);
}

struct profile {
    struct document *document;
    track_id thread;
    int64_t latest_us;
    uint32_t *written_for; /* by frame: one more than the last thread whose profile has it */
    VECTOR(uint32_t) path;
};

/* Leaves args.data open. */
static void begin_profile_event(struct profile *profile, const char *name, int64_t time_ns) {
    struct document *document = profile->document;
    document_begin_event(document, "P", profile->thread);
    document_time(document, "ts", time_ns);
    json_string(&document->json, "cat", "disabled-by-default-v8.cpu_profiler");
    json_string(&document->json, "name", name);
    document_hex(document, "id", (uint64_t)profile->thread + 1);
    json_begin_object(&document->json, "args");
    json_begin_object(&document->json, "data");
}

static void end_profile_event(struct json_writer *json) {
    json_end_object(json);
    json_end_object(json);
    json_end_object(json);
}

static uint64_t node_of(uint32_t frame) {
    return frame == NONE ? ROOT_NODE : (uint64_t)frame + ROOT_NODE + 1;
}

static void write_node(struct document *document, uint32_t index) {
    struct json_writer *json = &document->json;
    json_begin_object(json, NULL);
    json_uint(json, "id", node_of(index));
    if (index == NONE) {
        json_raw(json, "callFrame", "{\"functionName\":\"(root)\"}");
    } else {
        const struct stack_frame *frame = &document->catalog->frames.items[index];
        json_uint(json, "parent", node_of(frame->caller));
        json_begin_object(json, "callFrame");
        document_text(document, "functionName", frame->function);
        document_text(document, "url", frame->file);
        json_int(json, "lineNumber", (int64_t)frame->line - 1); /* V8 counts from 0 */
        if (frame->module) {
            document_text(document, JSON_MODULE_KEY, frame->module);
        }
        if (frame->is_inlined) {
            json_bool(json, JSON_INLINED_KEY, true);
        }
        json_end_object(json);
    }
    json_end_object(json);
}

/* Those that the profile lacks, callers first. */
static void write_nodes_of_stack(struct profile *profile, uint32_t frame) {
    const struct stack_frame *frames = profile->document->catalog->frames.items;
    for (; frame != NONE && profile->written_for[frame] != profile->thread + 1;
         frame = frames[frame].caller) {
        profile->written_for[frame] = profile->thread + 1;
        VECTOR_PUSH(&profile->path, frame);
    }
    while (profile->path.count > 0) {
        write_node(profile->document, profile->path.items[--profile->path.count]);
    }
}

static void write_sample_details(struct profile *profile, const struct stack_sample *samples,
                                 size_t count) {
    struct json_writer *json = &profile->document->json;
    int64_t shift_ns = profile->document->shift_ns;
    json_begin_array(json, "timeDeltas");
    for (size_t i = 0; i < count; i++) {
        int64_t time_us = (samples[i].time_ns + shift_ns) / NS_PER_US;
        json_int(json, NULL, time_us - profile->latest_us);
        profile->latest_us = time_us;
    }
    json_end_array(json);
    json_begin_array(json, JSON_SAMPLE_NS_KEY);
    for (size_t i = 0; i < count; i++) {
        json_int(json, NULL, (samples[i].time_ns + shift_ns) % NS_PER_US);
    }
    json_end_array(json);
    json_begin_array(json, JSON_SAMPLE_WEIGHTS_KEY);
    for (size_t i = 0; i < count; i++) {
        json_int(json, NULL, samples[i].weight_ns);
    }
    json_end_array(json);
    json_begin_array(json, JSON_SAMPLE_OFF_CPU_KEY);
    for (size_t i = 0; i < count; i++) {
        json_int(json, NULL, samples[i].is_off_cpu);
    }
    json_end_array(json);
}

static void write_chunk(struct profile *profile, const struct stack_sample *samples, size_t count,
                        bool is_first) {
    struct json_writer *json = &profile->document->json;
    begin_profile_event(profile, "ProfileChunk", samples[count - 1].time_ns);
    json_begin_object(json, "cpuProfile");
    json_begin_array(json, "nodes");
    if (is_first) {
        write_node(profile->document, NONE);
    }
    for (size_t i = 0; i < count; i++) {
        write_nodes_of_stack(profile, samples[i].frame);
    }
    json_end_array(json);
    json_begin_array(json, "samples");
    for (size_t i = 0; i < count; i++) {
        json_uint(json, NULL, node_of(samples[i].frame));
    }
    json_end_array(json);
    json_end_object(json);
    write_sample_details(profile, samples, count);
    end_profile_event(json);
}

static void write_profile(struct profile *profile, const struct stack_sample *samples,
                          size_t count) {
    struct document *document = profile->document;
    profile->thread = samples[0].thread;
    profile->latest_us = (samples[0].time_ns + document->shift_ns) / NS_PER_US;
    begin_profile_event(profile, "Profile", samples[0].time_ns);
    json_int(&document->json, "startTime", profile->latest_us);
    end_profile_event(&document->json);
    for (size_t done = 0; done < count; done += SAMPLES_A_CHUNK) {
        size_t left = count - done;
        write_chunk(profile, samples + done, left < SAMPLES_A_CHUNK ? left : SAMPLES_A_CHUNK,
                    done == 0);
    }
}

static void write_profiles(struct document *document) {
    const struct stack_sample *samples = document->trace->stack_samples.items;
    size_t count = document->trace->stack_samples.count;
    struct profile profile = {
        .document = document,
        .written_for = memory_allocate(document->catalog->frames.count, sizeof(uint32_t)),
    };
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && samples[end].thread == samples[first].thread) {
            end++;
        }
        write_profile(&profile, samples + first, end - first);
    }
    memory_free(profile.written_for);
    VECTOR_FREE(&profile.path);
}

void context_write(struct document *document) {
    notes_visit(document->trace, write_note, document);
    timeline_visit(document->trace, write_interval, document);
    write_profiles(document);
}
