/* What each phase means. A handler gets an event with its kind, time, category and name set. */
#include "read/chrome_json/translator.h"

#include "model/types/args.h"

/* What Chromium and Perfetto write for the duration of a span that has not ended. */
#define UNFINISHED_DURATION_NS (-1000)

static int64_t field_time(const struct translator *translator, enum field field) {
    struct json_token token = translator_field(translator, field);
    return token.kind == JSON_ABSENT ? UNKNOWN : translator_time(translator, token);
}

static string_id field_text(struct translator *translator, enum field field) {
    return translator_text(translator, translator_field(translator, field));
}

static bool field_is(const struct translator *translator, enum field field, const char *word) {
    return json_token_is(translator->text, translator_field(translator, field), word);
}

static bool field_is_set(const struct translator *translator, enum field field) {
    return field_is(translator, field, "true") || field_is(translator, field, "1");
}

static void links_add_bound(struct translator *translator) {
    bool is_effect = field_is_set(translator, FIELD_FLOW_IN);
    bool is_cause = field_is_set(translator, FIELD_FLOW_OUT);
    if (!is_effect && !is_cause) {
        return;
    }
    struct link_end end = {
        .id = translator_id(translator, translator_field(translator, FIELD_BIND_ID)),
        .role = is_effect ? LINK_IN : LINK_OUT,
    };
    end.id.is_global = true;
    if (is_effect && is_cause) {
        end.role = LINK_STEP;
    }
    VECTOR_PUSH(&translator->links, end);
}

static struct link_label link_label_read(struct translator *translator, struct json_token item) {
    int64_t time_ns = translator_timestamp(translator, translator_member(translator, item, "ts"));
    return (struct link_label){
        .is_given = time_is_in_range(time_ns),
        .category = translator_text(translator, translator_member(translator, item, "cat")),
        .name = translator_text(translator, translator_member(translator, item, "name")),
        .time_ns = time_ns,
    };
}

static void links_add_pinned(struct translator *translator) {
    struct json_token list = translator_field(translator, FIELD_LINKS);
    struct json_cursor cursor = json_cursor_at(&translator->batch->buffer, list.start + 1);
    struct json_token item;
    while (list.kind == JSON_ARRAY && json_next_item(&cursor, ']', false) == JSON_STEP_ITEM &&
           json_scan_value(&cursor, &item)) {
        struct json_token cause = translator_member(translator, item, "out");
        struct json_token id = cause.kind ? cause : translator_member(translator, item, "in");
        struct link_end end = {
            .id = translator_id(translator, id),
            .role = cause.kind ? LINK_OUT : LINK_IN,
            .label = link_label_read(translator, item),
        };
        end.id.is_global = true;
        if (id.kind != JSON_ABSENT) {
            VECTOR_PUSH(&translator->links, end);
        }
    }
}

/* Adds an event that can have values and links. */
static void span_event_add(struct translator *translator, struct event *event) {
    if (translator->wants_args && builder_wants_args_of(translator->builder, event)) {
        event->args = translator_values(translator, translator_field(translator, FIELD_ARGS));
    }
    translator->links.count = 0;
    if (translator->present & 1U << FIELD_BIND_ID) {
        links_add_bound(translator);
    }
    if (translator->present & 1U << FIELD_LINKS) {
        links_add_pinned(translator);
    }
    event->links = translator->links.items;
    event->link_count = translator->links.count;
    builder_add(translator->builder, event);
}

/* An async track that has links is shown to viewers as a thread. */
static inline track_id span_track(struct translator *translator) {
    bool names_track = translator->present & 1U << FIELD_TRACK;
    track_id track = names_track ? translator_declared_track(translator, TRACK_ASYNC) : NONE;
    return track != NONE ? track : translator_thread(translator);
}

static void translate_begin_or_end(struct translator *translator, struct event *event) {
    event->track = span_track(translator);
    event->cpu_ns = field_time(translator, FIELD_CPU_TIME);
    span_event_add(translator, event);
}

static void durations_read(struct translator *translator, struct event *event) {
    int64_t duration_ns = field_time(translator, FIELD_DURATION);
    if (duration_ns >= 0) {
        int64_t cpu_ns = field_time(translator, FIELD_CPU_DURATION);
        event->duration_ns = duration_ns;
        event->cpu_ns = cpu_ns >= 0 ? cpu_ns : UNKNOWN;
    } else if (translator->present & 1U << FIELD_DURATION &&
               duration_ns != UNFINISHED_DURATION_NS) {
        translator_warn(translator, PROBLEM_BAD_DURATION);
    } else if (field_time(translator, FIELD_REACH) >= 0) {
        event->duration_ns = field_time(translator, FIELD_REACH);
        event->flags |= EVENT_ABANDONED;
    }
}

static void translate_complete(struct translator *translator, struct event *event) {
    event->track = span_track(translator);
    durations_read(translator, event);
    span_event_add(translator, event);
}

static void instant_scope_read(const struct translator *translator, struct event *event) {
    bool has_true_scope = translator->present & 1U << FIELD_TRUE_INSTANT_SCOPE;
    enum field scope = has_true_scope ? FIELD_TRUE_INSTANT_SCOPE : FIELD_INSTANT_SCOPE;
    if (field_is(translator, scope, "g")) {
        event->flags |= EVENT_GLOBAL;
    } else if (field_is(translator, scope, "p")) {
        event->flags |= EVENT_PROCESS_WIDE;
    }
}

static void translate_instant(struct translator *translator, struct event *event) {
    event->track = span_track(translator);
    instant_scope_read(translator, event);
    span_event_add(translator, event);
}

/* On a declared track, async events are read as those of a thread are. */
static void translate_async(struct translator *translator, struct event *event) {
    event->track = translator_declared_track(translator, TRACK_ASYNC);
    if (event->track == NONE) {
        event->track = translator_thread(translator);
        event->id = translator_event_id(translator, true);
    } else if (event->kind == EVENT_ASYNC_INSTANT) {
        event->kind = EVENT_INSTANT;
        instant_scope_read(translator, event);
    } else if (translator->present & (1U << FIELD_DURATION | 1U << FIELD_REACH)) {
        event->kind = EVENT_COMPLETE;
        durations_read(translator, event);
    } else {
        event->kind = event->kind == EVENT_ASYNC_BEGIN ? EVENT_BEGIN : EVENT_END;
        event->cpu_ns = field_time(translator, FIELD_CPU_TIME);
    }
    span_event_add(translator, event);
}

/* To Chromium, T is a step of an async span. To Perfetto, it is a thread's state. */
static void translate_step_or_state(struct translator *translator, struct event *event) {
    if (translator->present & (1U << FIELD_ID | 1U << FIELD_ID2) ||
        !(translator->present & 1U << FIELD_DURATION)) {
        translate_async(translator, event);
    } else {
        translate_thread_state(translator, event);
    }
}

static void link_event_add(struct translator *translator, struct event *event,
                           enum link_role role) {
    struct link_end end = {.id = translator_event_id(translator, true), .role = role};
    event->track = translator_thread(translator);
    event->links = &end;
    event->link_count = 1;
    builder_add(translator->builder, event);
    event->links = NULL;
}

static void translate_flow_start(struct translator *translator, struct event *event) {
    link_event_add(translator, event, LINK_OUT);
}

static void translate_flow_step(struct translator *translator, struct event *event) {
    link_event_add(translator, event, LINK_STEP);
}

static void translate_flow_end(struct translator *translator, struct event *event) {
    if (!field_is(translator, FIELD_BINDING_POINT, "e")) {
        event->kind = EVENT_LINK_TO_NEXT;
    }
    link_event_add(translator, event, LINK_IN);
}

static void translate_object(struct translator *translator, struct event *event) {
    event->track = translator_thread(translator);
    event->id = translator_event_id(translator, false);
    builder_add(translator->builder, event);
}

/* A snapshot's values are the members of args.snapshot, where that is an object and all there is.
 * The base type is a field of the event, and so is taken out of them. */
static struct arg_list snapshot_values(struct translator *translator, const struct event *event) {
    struct arg_list args = translator_values(translator, translator_field(translator, FIELD_ARGS));
    const struct string_pool *strings = &translator->catalog->strings;
    const struct arg *snapshot = args_find(args, string_find(strings, "snapshot"));
    if (!snapshot || snapshot->type != ARG_OBJECT || arg_extent(snapshot) != args.count) {
        return args;
    }
    args = arg_members(snapshot);
    const struct arg *base = args_find(args, string_find(strings, "base_type"));
    if (base && base->type == ARG_STRING && base->text == event->base_type) {
        struct arg *items = translator->args.list.items;
        size_t after = (size_t)(args.items + args.count - base) - 1;
        memmove(items + (base - items), base + 1, after * sizeof *base);
        args.count--;
    }
    return args;
}

static void translate_snapshot(struct translator *translator, struct event *event) {
    struct json_token args = translator_field(translator, FIELD_ARGS);
    struct json_token snapshot = translator_member(translator, args, "snapshot");
    struct json_token base_type = translator_member(translator, snapshot, "base_type");
    if (json_is_string(base_type)) {
        event->base_type = translator_text(translator, base_type);
    }
    event->track = translator_thread(translator);
    if (builder_wants_args_of(translator->builder, event)) {
        event->args = snapshot_values(translator, event);
    }
    translate_object(translator, event);
}

static const struct phase {
    void (*translate)(struct translator *translator, struct event *event);
    enum event_kind kind;
} phases[UINT8_MAX + 1] = {
    ['B'] = {translate_begin_or_end, EVENT_BEGIN},
    ['E'] = {translate_begin_or_end, EVENT_END},
    ['X'] = {translate_complete, EVENT_COMPLETE},
    ['i'] = {translate_instant, EVENT_INSTANT},
    ['I'] = {translate_instant, EVENT_INSTANT},
    ['R'] = {translate_instant, EVENT_INSTANT},
    ['C'] = {.translate = translate_counter},
    ['b'] = {translate_async, EVENT_ASYNC_BEGIN},
    ['e'] = {translate_async, EVENT_ASYNC_END},
    ['n'] = {translate_async, EVENT_ASYNC_INSTANT},
    ['S'] = {translate_async, EVENT_ASYNC_BEGIN},
    ['T'] = {translate_step_or_state, EVENT_ASYNC_INSTANT},
    ['p'] = {translate_async, EVENT_ASYNC_INSTANT},
    ['F'] = {translate_async, EVENT_ASYNC_END},
    ['s'] = {translate_flow_start, EVENT_LINK},
    ['t'] = {translate_flow_step, EVENT_LINK},
    ['f'] = {translate_flow_end, EVENT_LINK},
    ['N'] = {translate_object, EVENT_OBJECT_CREATED},
    ['O'] = {translate_snapshot, EVENT_OBJECT_SNAPSHOT},
    ['D'] = {translate_object, EVENT_OBJECT_DELETED},
    ['P'] = {.translate = translate_profile},
};

static void translate_event(struct translator *translator) {
    struct json_token given = translator_field(translator, FIELD_PHASE);
    if (translator->present & (1U << FIELD_ECHO | 1U << FIELD_TRUE_PHASE)) {
        if (field_is_set(translator, FIELD_ECHO)) {
            return;
        }
        if (translator->present & 1U << FIELD_TRUE_PHASE) {
            given = translator_field(translator, FIELD_TRUE_PHASE);
        }
    }
    uint8_t letter = given.length == 1 ? (uint8_t)translator->text[given.start] : 0;
    if (letter == 'M') {
        translate_metadata(translator);
        return;
    }
    const struct phase *phase = &phases[letter];
    if (!phase->translate) {
        translator_warn(translator, PROBLEM_UNKNOWN_PHASE);
        return;
    }
    /* A copy is faster than the string instruction that gcc would clear the event with. */
    static const struct event blank = {.duration_ns = UNKNOWN, .cpu_ns = UNKNOWN};
    struct event event;
    memcpy(&event, &blank, sizeof event);
    event.kind = phase->kind;
    event.category = field_text(translator, FIELD_CATEGORY);
    event.name = field_text(translator, FIELD_NAME);
    event.time_ns = translator_timestamp(translator, translator_field(translator, FIELD_TIME));
    if (event.time_ns == UNKNOWN) {
        translator_warn(translator, PROBLEM_NO_TIME);
        return;
    }
    phase->translate(translator, &event);
}

void translate_batch(struct translator *translator, const struct batch *batch) {
    translator->batch = batch;
    translator->text = batch->buffer.text.items;
    for (size_t i = 0; i < batch->problems.count; i++) {
        const struct batch_problem *found = &batch->problems.items[i];
        problem_report(builder_warnings(translator->builder), translator->file, found->problem,
                       found->offset);
    }
    size_t next_field = 0;
    for (size_t i = 0; i < batch->events.count; i++) {
        unsigned present = 0;
        for (; next_field < batch->events.items[i].end_field; next_field++) {
            const struct batch_field *field = &batch->fields.items[next_field];
            translator->fields[field->field] = field;
            present |= (unsigned)(field->kind != JSON_NULL) << field->field;
        }
        translator->present = present;
        translator->event_start = batch->events.items[i].start;
        translate_event(translator);
    }
}
