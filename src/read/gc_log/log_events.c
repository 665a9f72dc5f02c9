/* Hands a log's cycles, pauses and phases to the builder as ordinary events. */
#include "read/gc_log/log_events.h"

enum {
    MAX_VALUES = 10 + GC_AMOUNT_COUNT
};

struct message {
    struct string_pool *strings;
    struct event event;
    struct arg values[MAX_VALUES];
};

struct log_cycle log_cycle_create(int64_t id, int64_t line_ns) {
    struct log_cycle cycle = {
        .id = id,
        .time = {line_ns, UNKNOWN, UNKNOWN},
        .heap_before_bytes = UNKNOWN,
        .heap_after_bytes = UNKNOWN,
    };
    for (size_t i = 0; i < GC_AMOUNT_COUNT; i++) {
        cycle.amounts[i] = UNKNOWN;
    }
    return cycle;
}

track_id log_thread(const struct log_collector *collector, const char *name) {
    struct catalog *catalog = builder_catalog(collector->builder);
    struct identity tid = {.text = string_intern_text(&catalog->strings, name)};
    return catalog_thread(catalog, collector->process, tid);
}

static void message_start(struct message *message, const struct log_collector *collector,
                          track_id thread, const char *name) {
    message->strings = &builder_catalog(collector->builder)->strings;
    message->event = (struct event){
        .kind = EVENT_INSTANT,
        .track = thread,
        .category = string_intern_text(message->strings, GC_CATEGORY),
        .name = string_intern_text(message->strings, name),
        .cpu_ns = UNKNOWN,
        .args.items = message->values,
    };
}

static void add_number(struct message *message, const char *key, int64_t number) {
    if (number != UNKNOWN) {
        message->values[message->event.args.count++] = (struct arg){
            .key = string_intern_text(message->strings, key), .type = ARG_INT, .integer = number};
    }
}

static void add_string(struct message *message, const char *key, string_id text) {
    if (text) {
        message->values[message->event.args.count++] = (struct arg){
            .key = string_intern_text(message->strings, key), .type = ARG_STRING, .text = text};
    }
}

static void add_text(struct message *message, const char *key, const char *text) {
    add_string(message, key, string_intern_text(message->strings, text));
}

static void add_subject(struct message *message, const struct log_collector *collector,
                        const struct log_cycle *cycle, unsigned flags) {
    char text[GC_FLAGS_TEXT_BYTES];
    flags |= collector->flags | (cycle ? cycle->flags : 0);
    add_text(message, GC_KEY_COLLECTOR, collector->name);
    add_number(message, GC_KEY_INSTANCE, collector->instance);
    add_number(message, GC_KEY_CYCLE, cycle ? cycle->id : UNKNOWN);
    add_text(message, GC_KEY_FLAGS, gc_flags_text(flags, text));
}

static void send_instant(struct message *message, struct builder *builder, struct log_time time) {
    add_number(message, GC_KEY_DURATION, time.duration_ns);
    message->event.time_ns = time.line_ns;
    builder_add(builder, &message->event);
}

void log_add_cycle(const struct log_collector *collector, track_id thread,
                   const struct log_cycle *cycle) {
    struct message message;
    message_start(&message, collector, thread, GC_EVENT_CYCLE);
    add_subject(&message, collector, cycle, 0);
    add_string(&message, GC_KEY_KIND, cycle->kind);
    add_string(&message, GC_KEY_CAUSE, cycle->cause);
    add_number(&message, GC_KEY_HEAP_BEFORE, cycle->heap_before_bytes);
    add_number(&message, GC_KEY_HEAP_AFTER, cycle->heap_after_bytes);
    for (enum gc_amount amount = 0; amount < GC_AMOUNT_COUNT; amount++) {
        add_number(&message, gc_amount_name(amount), cycle->amounts[amount]);
    }
    if (cycle->time.start_ns == UNKNOWN) {
        send_instant(&message, collector->builder, cycle->time);
        return;
    }
    message.event.kind = EVENT_ASYNC_BEGIN;
    message.event.id.value = gc_cycle_async_id((uint64_t)collector->instance, (uint64_t)cycle->id);
    message.event.time_ns = cycle->time.start_ns;
    builder_add(collector->builder, &message.event);
    if (cycle->time.duration_ns != UNKNOWN) {
        message.event.kind = EVENT_ASYNC_END;
        message.event.time_ns += cycle->time.duration_ns;
        message.event.args.count = 0;
        builder_add(collector->builder, &message.event);
    }
}

void log_add_work(const struct log_collector *collector, track_id thread,
                  const struct log_cycle *cycle, const struct log_work *work) {
    struct message message;
    message_start(&message, collector, thread, GC_EVENT_PAUSE);
    add_subject(&message, collector, cycle, work->flags);
    if (work->is_pause) {
        add_string(&message, GC_KEY_LABEL, work->label);
    } else {
        struct text name = {0};
        text_format(&name, "%s.%s", GC_EVENT_PHASE, string_text(message.strings, work->label));
        message.event.name = string_intern_text(message.strings, text_string(&name));
        text_free(&name);
        add_text(&message, GC_KEY_WORK, gc_work_name(work->work));
    }
    /* A value, not the span's own CPU time, since it is that of all the collector's threads. */
    add_number(&message, GC_KEY_CPU, work->cpu_ns);
    if (work->time.start_ns == UNKNOWN) {
        send_instant(&message, collector->builder, work->time);
        return;
    }
    message.event.kind = EVENT_COMPLETE;
    message.event.time_ns = work->time.start_ns;
    message.event.duration_ns = work->time.duration_ns;
    builder_add(collector->builder, &message.event);
}

void log_add_mark(const struct log_collector *collector, track_id thread, const char *name,
                  int64_t time_ns) {
    struct message message;
    message_start(&message, collector, thread, name);
    send_instant(&message, collector->builder, (struct log_time){time_ns, UNKNOWN, UNKNOWN});
}
