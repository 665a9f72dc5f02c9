/* A line is a letter, a pid, and more fields, with bars between them:
 *
 *   B|pid|name             E|pid                        a span on the thread
 *   S|pid|name|cookie      F|pid|name|cookie            an async span
 *   G|pid|track|name|cookie  H|pid|track|[name|]cookie  the same, on a named track
 *   I|pid|name             N|pid|track|name             instants
 *   C|pid|name|value                                    a counter's sample */
#include "read/perfetto/system/atrace.h"

#include "base/decimal.h"
#include "base/sort.h"

static struct wire take_field(struct wire *line) {
    const uint8_t *bar = memchr(line->at, '|', wire_length(*line));
    struct wire field = {line->at, bar ? bar : line->end};
    line->at = bar ? bar + 1 : line->end;
    return field;
}

static bool take_number(struct wire *line, int64_t *number) {
    struct wire field = take_field(line);
    return decimal_to_integer((const char *)field.at, wire_length(field), number);
}

static string_id take_text(struct atrace *atrace, struct wire *line) {
    return wire_intern(take_field(line), atrace->strings);
}

/* The fields that follow the pid. */
static bool take_details(struct atrace *atrace, struct wire line, struct atrace_event *event) {
    switch (event->letter) {
    case 'B':
        event->name = wire_intern(line, atrace->strings);
        return true;
    case 'E':
        return true;
    case 'I':
        event->name = take_text(atrace, &line);
        return true;
    case 'C':
    case 'S':
    case 'F':
        event->name = event->scope = take_text(atrace, &line);
        return take_number(&line, &event->number);
    case 'N':
    case 'G':
        event->scope = take_text(atrace, &line);
        event->name = take_text(atrace, &line);
        return event->letter == 'N' || take_number(&line, &event->number);
    case 'H':
        event->scope = take_text(atrace, &line);
        if (memchr(line.at, '|', wire_length(line))) {
            take_field(&line);
        }
        return take_number(&line, &event->number);
    default:
        return false;
    }
}

bool atrace_read_line(struct atrace *atrace, struct tasks *tasks, int32_t tid,
                      struct clock_time time, struct wire text) {
    while (wire_length(text) > 0 && (text.end[-1] == '\n' || text.end[-1] == '\0')) {
        text.end--;
    }
    if (wire_length(text) == 0) {
        return false;
    }
    struct wire letter = take_field(&text);
    if (wire_length(letter) != 1) {
        return false;
    }
    struct atrace_event event = {.time = time, .tid = tid, .letter = (char)*letter.at};
    int64_t pid;
    bool has_pid = take_number(&text, &pid);
    if ((!has_pid && event.letter != 'E') || !take_details(atrace, text, &event)) {
        return false;
    }
    event.pid = has_pid ? (int32_t)pid : 0;
    if (event.pid > 0) {
        tasks_suggest_pid(tasks, tid, event.pid);
    }
    VECTOR_PUSH(&atrace->events, event);
    return true;
}

static enum event_kind kind_of_letter(char letter) {
    switch (letter) {
    case 'B':
        return EVENT_BEGIN;
    case 'E':
        return EVENT_END;
    case 'I':
        return EVENT_INSTANT;
    case 'S':
    case 'G':
        return EVENT_ASYNC_BEGIN;
    case 'F':
    case 'H':
        return EVENT_ASYNC_END;
    default:
        return EVENT_ASYNC_INSTANT;
    }
}

static void hand_on_sample(const struct atrace_event *line, process_id process, track_id thread,
                           struct builder *builder) {
    struct sample sample = {
        .track = catalog_counter(builder_catalog(builder), process, line->name, 0),
        .time_ns = line->time.ns,
        .value = {.type = ARG_INT, .integer = line->number},
    };
    builder_add_sample(builder, &sample, thread);
}

static void hand_on_event(const struct atrace_event *line, track_id thread,
                          struct builder *builder) {
    struct event event = {
        .kind = kind_of_letter(line->letter),
        .track = thread,
        .name = line->name,
        .time_ns = line->time.ns,
        .duration_ns = UNKNOWN,
        .cpu_ns = UNKNOWN,
        .id = {.value = (uint64_t)line->number, .scope = line->scope},
    };
    builder_add(builder, &event);
}

/* The end of a span that is open before a gap may be among the events that are missing. */
static void hand_on_loss(track_id thread, int64_t start_ns, int64_t end_ns,
                         struct builder *builder) {
    builder_add(builder, &(struct event){.kind = EVENT_LOSS, .track = thread, .time_ns = start_ns});
    if (start_ns >= -TIME_LIMIT_NS && end_ns <= TIME_LIMIT_NS) {
        VECTOR_PUSH(&builder_catalog(builder)->losses, (struct loss){thread, start_ns, end_ns});
    }
}

static bool event_before(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct atrace_event *a = a_item;
    const struct atrace_event *b = b_item;
    return a->tid != b->tid ? a->tid < b->tid : a->time.ns < b->time.ns;
}

void atrace_hand_on(struct atrace *atrace, struct tasks *tasks, struct clocks *clocks,
                    const struct gaps *gaps, struct builder *builder) {
    for (size_t i = 0; i < atrace->events.count; i++) {
        struct clock_time *time = &atrace->events.items[i].time;
        time->ns = clocks_convert_or_keep(clocks, *time);
    }
    VECTOR_SORT(&atrace->events, event_before, NULL);
    track_id thread = NONE;
    for (size_t i = 0; i < atrace->events.count; i++) {
        const struct atrace_event *line = &atrace->events.items[i];
        if (i == 0 || line[-1].tid != line->tid) {
            thread = tasks_thread(tasks, UNKNOWN, line->tid);
        } else if (gaps_meet(gaps, line[-1].time.ns, line->time.ns)) {
            hand_on_loss(thread, line[-1].time.ns, line->time.ns, builder);
        }
        if (line->letter == 'C') {
            hand_on_sample(line, tracks_process(tasks->tracks, line->pid), thread, builder);
        } else {
            hand_on_event(line, thread, builder);
        }
    }
}

void atrace_free(struct atrace *atrace) {
    VECTOR_FREE(&atrace->events);
}
