/* What each phase means. A handler gets an event with its kind, time, category and name set. */
#include "read/chrome_json/translator.h"

#include "model/args.h"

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

/* `is_global` is what a plain "id" means for this phase; "id2" says which it is. */
static struct event_id event_id_read(struct translator *translator, bool is_global) {
    struct json_token token = translator_field(translator, FIELD_ID);
    struct json_token pair = translator_field(translator, FIELD_ID2);
    if (pair.kind == JSON_OBJECT) {
        token = translator_member(translator, pair, "local");
        is_global = token.kind == JSON_ABSENT;
        if (is_global) {
            token = translator_member(translator, pair, "global");
        }
    }
    struct event_id id = translator_id(translator, token);
    id.is_global = is_global;
    id.scope = field_text(translator, FIELD_ID_SCOPE);
    return id;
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
    int64_t time_ns = translator_time(translator, translator_member(translator, item, "ts"));
    return (struct link_label){
        .is_given = time_ns >= -TIME_LIMIT_NS && time_ns <= TIME_LIMIT_NS,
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

static void translate_begin_or_end(struct translator *translator, struct event *event) {
    event->track = translator_thread(translator);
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
    event->track = translator_thread(translator);
    durations_read(translator, event);
    span_event_add(translator, event);
}

static void instant_scope_read(const struct translator *translator, struct event *event) {
    if (field_is(translator, FIELD_INSTANT_SCOPE, "g")) {
        event->flags |= EVENT_GLOBAL;
    } else if (field_is(translator, FIELD_INSTANT_SCOPE, "p")) {
        event->flags |= EVENT_PROCESS_WIDE;
    }
}

static void translate_instant(struct translator *translator, struct event *event) {
    event->track = translator_thread(translator);
    instant_scope_read(translator, event);
    span_event_add(translator, event);
}

/* The track that the event names, if it was declared to be of this kind; else NONE. */
static track_id declared_track(const struct translator *translator, enum track_kind kind) {
    track_id track =
        translator_numbered_track(translator, translator_field(translator, FIELD_TRACK));
    return track != NONE && catalog_track(translator->catalog, track)->kind == kind ? track : NONE;
}

/* On a declared track, async events are read as those of a thread are. */
static void translate_async(struct translator *translator, struct event *event) {
    event->track = declared_track(translator, TRACK_ASYNC);
    if (event->track == NONE) {
        event->track = translator_thread(translator);
        event->id = event_id_read(translator, true);
    } else if (field_is_set(translator, FIELD_ECHO)) {
        return;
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

static void link_event_add(struct translator *translator, struct event *event,
                           enum link_role role) {
    if (field_is_set(translator, FIELD_ECHO)) {
        return;
    }
    struct link_end end = {.id = event_id_read(translator, true), .role = role};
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
    event->id = event_id_read(translator, false);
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

/* Counters of one name are told apart by an id, and are then named as Perfetto names them. */
static string_id counter_name(struct translator *translator, string_id name) {
    struct json_token id = translator_field(translator, FIELD_ID);
    if (id.kind == JSON_ABSENT) {
        return name;
    }
    struct string_pool *strings = &translator->catalog->strings;
    struct text *text = &translator->scratch;
    text->count = 0;
    text_append(text, string_text(strings, name), string_length(strings, name));
    text_add(text, " id: ");
    json_token_append(translator->text, id, text);
    return string_intern(strings, text->items, text->count);
}

static bool counter_value_read(const struct translator *translator, const struct arg *given,
                               struct arg *value) {
    const struct string_pool *strings = &translator->catalog->strings;
    *value = *given;
    value->key = 0;
    if (given->type == ARG_STRING) {
        *value = json_number_to_arg(string_text(strings, given->text),
                                    string_length(strings, given->text));
        return value->type != ARG_NULL;
    }
    if (given->type == ARG_BOOL) {
        value->type = ARG_INT;
    }
    return given->type != ARG_OBJECT && given->type != ARG_ARRAY;
}

static void translate_counter(struct translator *translator, struct event *event) {
    track_id declared = declared_track(translator, TRACK_COUNTER);
    track_id thread = translator->present & 1U << FIELD_TID ? translator_thread(translator) : NONE;
    string_id name = counter_name(translator, event->name);
    struct arg_list args = translator_values(translator, translator_field(translator, FIELD_ARGS));
    for (size_t i = 0; i < args.count; i += arg_extent(&args.items[i])) {
        struct sample sample = {.track = declared, .time_ns = event->time_ns};
        if (!counter_value_read(translator, &args.items[i], &sample.value)) {
            translator_warn(translator, PROBLEM_BAD_COUNTER);
            continue;
        }
        if (declared == NONE) {
            sample.track = catalog_counter(translator->catalog, translator_process(translator),
                                           name, args.items[i].key);
        }
        struct track *track = catalog_track(translator->catalog, sample.track);
        if (!track->category) {
            track->category = event->category;
        }
        builder_add_sample(translator->builder, &sample, thread);
    }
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
    ['T'] = {translate_async, EVENT_ASYNC_INSTANT},
    ['p'] = {translate_async, EVENT_ASYNC_INSTANT},
    ['F'] = {translate_async, EVENT_ASYNC_END},
    ['s'] = {translate_flow_start, EVENT_LINK},
    ['t'] = {translate_flow_step, EVENT_LINK},
    ['f'] = {translate_flow_end, EVENT_LINK},
    ['N'] = {translate_object, EVENT_OBJECT_CREATED},
    ['O'] = {translate_snapshot, EVENT_OBJECT_SNAPSHOT},
    ['D'] = {translate_object, EVENT_OBJECT_DELETED},
};

static void translate_event(struct translator *translator) {
    struct json_token given = translator_field(translator, FIELD_PHASE);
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
    event.time_ns = field_time(translator, FIELD_TIME);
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
