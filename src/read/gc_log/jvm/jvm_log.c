/* Reads the JVM's unified log, of Java 9 and later. */
#include "base/hash.h"
#include "read/gc_log/jvm/jvm_messages.h"
#include "read/gc_log/jvm/jvm_phases.h"
#include "read/gc_log/log_text.h"

#include <inttypes.h>

enum {
    NUMBER_BITS = 23 /* enough for any pid */
};

/* What is kept of a line beside its message. */
union note {
    struct {
        uint64_t number : NUMBER_BITS; /* as in jvm_line, or 0 */
        uint64_t kind : 4;
        uint64_t tags : 2;
        uint64_t title : 8;
        uint64_t generation : 7;
        uint64_t decorators_hash : 20; /* so that lines which differ only in a date still differ */
    };
    uint64_t bits;
};

/* What a step's line is to the numbering. One without figures only announces the step. */
static unsigned traits_of_step(const struct jvm_line *line) {
    enum jvm_role role = jvm_title_at(line->title)->role;
    bool has_heap = role != JVM_ROLE_PAUSE_PHASE && find_text(line->message, "->");
    switch (role) {
    case JVM_ROLE_COLLECTING_PAUSE:
        if (!has_heap && line->tags == JVM_TAGS_TIMINGS) {
            return LINE_TRANSIENT;
        }
        return LINE_TELLS | (has_heap ? LINE_ONCE : 0);
    case JVM_ROLE_Z_CYCLE:
        return LINE_TELLS | (has_heap && !starts_with(line->message, "Major") ? LINE_ONCE : 0);
    case JVM_ROLE_CONCURRENT_PHASE:
        /* Shenandoah's first step. */
        return LINE_TELLS | (starts_with(line->message, "Concurrent reset ") &&
                                     is_digit(line->message[strlen("Concurrent reset ")])
                                 ? LINE_ONCE
                                 : 0);
    default:
        return LINE_TELLS;
    }
}

static unsigned traits_of(const struct jvm_line *line, enum jvm_message kind) {
    switch (kind) {
    case JVM_MESSAGE_OTHER:
        return LINE_TRANSIENT;
    case JVM_MESSAGE_COLLECTOR:
        return LINE_TELLS | LINE_ONCE;
    case JVM_MESSAGE_STEP:
        return traits_of_step(line);
    case JVM_MESSAGE_DETAIL:
    case JVM_MESSAGE_STALL:
        return LINE_TELLS;
    default:
        return 0;
    }
}

/* Any decorated line shows that the JVM was alive. With no decorators at all, only a known message
 * sets a line apart from a program's own. */
static enum line_claim recognise(const char *text, struct line_mark *mark) {
    struct jvm_line line;
    jvm_line_read(text, &line);
    enum jvm_message kind = jvm_message_classify(&line);
    if (kind == JVM_MESSAGE_OTHER ? !line.clock && !line.tags
                                  : kind == JVM_MESSAGE_STOPPED && !line.tags) {
        return LINE_FOREIGN;
    }
    mark->start = line.start ? line.start : text;
    mark->time_ns = line.clock ? line.time_ns : UNKNOWN;
    mark->number = kind == JVM_MESSAGE_COLLECTOR ? -1 : line.id;
    mark->traits = traits_of(&line, kind);
    mark->rest = line.message;
    union note note = {{
        .number = line.number > 0 && line.number < 1 << NUMBER_BITS ? (uint64_t)line.number : 0,
        .kind = kind,
        .tags = line.tags,
        .title = line.title,
        .generation = (uint8_t)line.generation,
        .decorators_hash = hash_bytes(mark->start, (size_t)(line.message - mark->start)),
    }};
    mark->note = note.bits;
    uint32_t pid = line.number_is_pid ? (uint32_t)line.number : 0;
    mark->writer = map_pair(pid, (uint32_t)line.decorator_count << 8 | line.clock);
    return kind != JVM_MESSAGE_OTHER || line.tags ? LINE_OWN : LINE_PERHAPS_OWN;
}

static void warn_of_dropped_lines(const struct log_run *log, const struct log_line *line) {
    warnings_note(builder_warnings(log->builder), "gc_lines_dropped",
                  "%s: line %" PRIu32 ": the JVM says that -Xlog:async dropped lines, so totals "
                  "and shares are too low; raise -XX:AsyncLogBufferSize",
                  log->file_names[line->file], line->line_number);
}

static void read_run(const struct log_run *log) {
    struct jvm_run run = jvm_run_create(log);
    for (const struct log_line *saved = log->lines; saved < log->lines + log->line_count; saved++) {
        if (saved->traits & LINE_TRANSIENT) {
            if (run.is_timed && (run.life.known || saved->number != UNKNOWN)) {
                jvm_run_advance(&run, saved->time_ns);
            }
            continue;
        }
        union note note = {.bits = saved->note};
        struct jvm_line line = {
            .tags = note.tags,
            .number = note.number ? (int64_t)note.number : UNKNOWN,
            .id = note.kind == JVM_MESSAGE_COLLECTOR ? UNKNOWN : saved->number,
            .generation = (char)note.generation,
            .message = saved->text,
            .title = note.title,
        };
        /* A lone number that changes is a tid. */
        bool is_first = run.steps.count == 0 && run.cycles.count == 0 && !run.collector;
        run.pid = is_first || line.number == run.pid ? line.number : UNKNOWN;
        jvm_run_advance(&run, saved->time_ns);
        if (note.kind == JVM_MESSAGE_DROPPED) {
            warn_of_dropped_lines(log, saved);
        } else if (!jvm_message_read(&run, &line, note.kind)) {
            log_warn_unreadable(log, saved);
        }
    }
    jvm_run_finish(&run);
}

const struct log_dialect jvm_log_dialect = {
    .format = "jvm-log",
    .how_to_log = "Java 9 and later (-Xlog:gc*,safepoint)",
    .recognise = recognise,
    .read = read_run,
};
