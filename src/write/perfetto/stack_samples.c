/* Writes stack samples, weighted by the time that each stands for. One that was taken off the CPU
 * has no execution context. A frame's iid, and that of the stack which ends in it, is one more than
 * its index in the catalog; a mapping's is the id of its path. */
#include "write/perfetto/emitter.h"

#include "format/perfetto_system.h"

#include <string.h>

enum {
    FRAME_IS_DEFINED = 1 << 0,
    STACK_IS_DEFINED = 1 << 1,
};

struct walk {
    struct emitter *emitter;
    const struct stack_frame *frames;
    uint8_t *marks;        /* by frame */
    VECTOR(uint32_t) path; /* the innermost first */
};

static void encode_unless_zero(struct encoder *encoder, uint64_t tag, uint64_t value) {
    if (value) {
        encode_number(encoder, tag, value);
    }
}

static void define_mapping(struct emitter *emitter, string_id module) {
    if (module && !(emitter->interned_kinds[module] & 1U << WIRE_NUMBER(INTERNED_MAPPING_PATH))) {
        emit_definition(emitter, INTERNED_MAPPING_PATH, module);
        encode_open(&emitter->interned, INTERNED_MAPPING);
        encode_number(&emitter->interned, ENTRY_IID, module);
        encode_number(&emitter->interned, MAPPING_PATH_IID, module);
        encode_close(&emitter->interned);
    }
}

static void define_frame(struct walk *walk, uint32_t index) {
    struct emitter *emitter = walk->emitter;
    const struct stack_frame *frame = &walk->frames[index];
    walk->marks[index] |= FRAME_IS_DEFINED;
    emit_definition(emitter, INTERNED_FUNCTION_NAME, frame->function);
    emit_definition(emitter, INTERNED_SOURCE_PATH, frame->file);
    define_mapping(emitter, frame->module);
    encode_open(&emitter->interned, INTERNED_FRAME);
    encode_number(&emitter->interned, ENTRY_IID, index + 1);
    encode_unless_zero(&emitter->interned, FRAME_FUNCTION_IID, frame->function);
    encode_unless_zero(&emitter->interned, FRAME_MAPPING_IID, frame->module);
    encode_unless_zero(&emitter->interned, FRAME_FILE_IID, frame->file);
    encode_unless_zero(&emitter->interned, FRAME_LINE, frame->line);
    if (frame->module) {
        /* Perfetto tells a module's frames apart by name and address, and not by line. */
        encode_number(&emitter->interned, FRAME_ADDRESS, index + 1);
    }
    if (frame->is_inlined) {
        encode_bytes(&emitter->interned, FRAME_KIND_NAME, FRAME_KIND_INLINED,
                     strlen(FRAME_KIND_INLINED));
    }
    encode_close(&emitter->interned);
}

static void define_stack(struct walk *walk, uint32_t innermost) {
    walk->marks[innermost] |= STACK_IS_DEFINED;
    walk->path.count = 0;
    for (uint32_t frame = innermost; frame != NONE; frame = walk->frames[frame].caller) {
        VECTOR_PUSH(&walk->path, frame);
        if (!(walk->marks[frame] & FRAME_IS_DEFINED)) {
            define_frame(walk, frame);
        }
    }
    struct encoder *interned = &walk->emitter->interned;
    encode_open(interned, INTERNED_CALLSTACK);
    encode_number(interned, ENTRY_IID, innermost + 1);
    for (size_t i = walk->path.count; i-- > 0;) {
        encode_number(interned, CALLSTACK_FRAME_IID, walk->path.items[i] + 1);
    }
    encode_close(interned);
}

static void emit_stack_sample(struct walk *walk, const struct stack_sample *sample) {
    struct emitter *emitter = walk->emitter;
    struct encoder *packet = &emitter->packet;
    if (!(walk->marks[sample->frame] & STACK_IS_DEFINED)) {
        define_stack(walk, sample->frame);
    }
    emit_timed_packet_open(emitter, sample->time_ns);
    encode_open(packet, PACKET_STACK_SAMPLE);
    encode_open(packet, SAMPLE_TASK);
    encode_number(packet, SAMPLE_TASK_PID, (uint64_t)emitter->threads[sample->thread].pid);
    encode_number(packet, SAMPLE_TASK_TID, (uint64_t)emitter->threads[sample->thread].tid);
    encode_close(packet);
    if (!sample->is_off_cpu) {
        encode_open(packet, SAMPLE_EXECUTION);
        encode_number(packet, EXECUTION_MODE, EXECUTION_MODE_USER);
        encode_close(packet);
    }
    encode_number(packet, SAMPLE_CALLSTACK_IID, sample->frame + 1);
    encode_number(packet, SAMPLE_WEIGHT, (uint64_t)sample->weight_ns);
    encode_close(packet);
    emit_packet_close(emitter, SEQUENCE_NEEDS_STATE);
}

void emit_stack_sample_defaults(struct emitter *emitter) {
    static const char source[] = "etch";
    static const char timebase[] = "wall-time";
    struct encoder *packet = &emitter->packet;
    encode_open(packet, PACKET_DEFAULTS);
    encode_open(packet, DEFAULTS_STACK_SAMPLE);
    encode_bytes(packet, SAMPLE_DEFAULTS_SOURCE, source, strlen(source));
    encode_open(packet, SAMPLE_DEFAULTS_TIMEBASE);
    encode_bytes(packet, TIMEBASE_NAME, timebase, strlen(timebase));
    encode_number(packet, TIMEBASE_UNIT, TIMEBASE_UNIT_NS);
    encode_close(packet);
    encode_close(packet);
    encode_close(packet);
}

void emit_stack_samples(struct emitter *emitter) {
    const struct trace *trace = emitter->trace;
    struct walk walk = {
        .emitter = emitter,
        .frames = trace->catalog.frames.items,
        .marks = memory_allocate(trace->catalog.frames.count, sizeof *walk.marks),
    };
    for (size_t i = 0; i < trace->stack_samples.count; i++) {
        if (trace->stack_samples.items[i].frame != NONE) {
            emit_stack_sample(&walk, &trace->stack_samples.items[i]);
        }
    }
    memory_free(walk.marks);
    VECTOR_FREE(&walk.path);
}
