#include "read/etch/play/events.h"

#include "read/etch/play/tracks.h"

#include <inttypes.h>

static void add_sample(struct replay *replay, struct site *site, const struct event *event) {
    if (site->counter == NONE) {
        site->counter = catalog_counter(replay->catalog, replay->process, site->name, 0);
        struct track *counter = catalog_track(replay->catalog, site->counter);
        string_id unit = sites_unit(&replay->sites, site->name);
        counter->category = site->category;
        counter->unit = unit ? unit : counter->unit;
    }
    struct sample sample = {site->counter, event->time_ns, {.type = ARG_NULL}};
    if (event->args.count > 0 && event->args.items[0].type <= ARG_DOUBLE) {
        sample.value = event->args.items[0];
        sample.value.type = sample.value.type == ARG_BOOL ? ARG_INT : sample.value.type;
    }
    builder_add_sample(replay->builder, &sample, event->track);
}

/* Most categories have a single generation, and their ids need no scope. */
static string_id scope_of(struct replay *replay, string_id category, uint64_t generation) {
    struct replay_commons *commons = replay->commons;
    generation += replay->stream->header.stream_id;
    uint32_t *index = map_place(&commons->generation_index, replay->process, category);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)commons->first_generations.count;
        VECTOR_PUSH(&commons->first_generations, generation);
    }
    if (commons->first_generations.items[*index] == generation) {
        return 0;
    }
    if (!replay->scope || replay->scope_generation != generation) {
        struct text *text = &replay->sites.scratch;
        text->count = 0;
        text_format(text, "%" PRIx64, generation);
        replay->scope = string_intern(&replay->catalog->strings, text->items, text->count);
        replay->scope_generation = generation;
    }
    return replay->scope;
}

/* An id may have been used again while ends of its name were lost. So the times before that, and
 * after, are generations of their own, and within it nothing pairs. */
static uint64_t generation_around_loss(const struct replay *replay, const struct event *event,
                                       uint64_t ticks) {
    const struct lost_ends *lost = &replay->lost_ends;
    if (!lost->names || ticks > lost->until_ticks ||
        !(lost->names & async_name_bit(catalog_text(replay->catalog, event->name)))) {
        return 0;
    }
    uint64_t zone = ticks < ~lost->not_from_ticks ? 1 : event->kind == EVENT_ASYNC_BEGIN ? 2 : 3;
    return zone << 62;
}

static void play_link(struct sequence_reader *sequence, const struct record *record, size_t level,
                      struct event *event) {
    struct link_end end = {
        .id = {.value = record->payload[0], .is_global = true},
        .role = record->kind == RECORD_LINK_OUT ? LINK_OUT : LINK_IN,
    };
    event->links = &end;
    event->link_count = 1;
    stack_link(sequence->stack, level, event);
    event->links = NULL;
}

static void play_identified(struct replay *replay, const struct sequence_reader *sequence,
                            const struct record *record, struct event *event) {
    static const uint8_t event_kinds[] = {
        [RECORD_ASYNC_BEGIN] = EVENT_ASYNC_BEGIN,
        [RECORD_ASYNC_END] = EVENT_ASYNC_END,
        [RECORD_OBJECT_CREATED] = EVENT_OBJECT_CREATED,
        [RECORD_OBJECT_SNAPSHOT] = EVENT_OBJECT_SNAPSHOT,
        [RECORD_OBJECT_DELETED] = EVENT_OBJECT_DELETED,
    };
    event->kind = event_kinds[record->kind];
    event->id.value = record->payload[0];
    if (kind_is_async(record->kind)) {
        if (event->time_ns < replay->async_times.from_ns ||
            event->time_ns >= replay->async_times.to_ns) {
            extent_include(&catalog_track(replay->catalog, event->track)->life, event->time_ns);
            return;
        }
        /* Times that were moved by different amounts, after the clock stepped, do not compare. */
        uint64_t generation =
            record->payload[1] + (uint64_t)sequence->shift_ns +
            generation_around_loss(replay, event, sequence->base.ticks + record->ticks);
        event->id.scope = scope_of(replay, event->category, generation);
        if (record->kind == RECORD_ASYNC_END) {
            event->flags |= EVENT_MAY_BE_STRAY;
        } else if (event->time_ns < replay->whole_from_ns) {
            event->flags |= EVENT_BEFORE_LOSS;
        }
    }
    builder_add(replay->builder, event);
}

static void dispatch(struct replay *replay, struct sequence_reader *sequence,
                     const struct record *record, size_t level, struct site *site,
                     struct event *event) {
    switch (record->kind) {
    case RECORD_NEXT:
        stack_end(sequence->stack, level,
                  &(struct event){.time_ns = event->time_ns, .cpu_ns = event->cpu_ns});
        /* fall through */
    case RECORD_BEGIN:
        replay_locate(replay, site);
        stack_begin(sequence->stack, event, tag_of(sequence->base.ticks + record->ticks));
        break;
    case RECORD_END:
        stack_end(sequence->stack, level, event);
        break;
    case RECORD_ARGS:
        stack_add_args(sequence->stack, level, event->args);
        break;
    case RECORD_INSTANT:
        stack_instant(sequence->stack, event);
        break;
    case RECORD_COUNTER:
        add_sample(replay, site, event);
        break;
    case RECORD_LINK_OUT:
    case RECORD_LINK_IN:
        play_link(sequence, record, level, event);
        break;
    case RECORD_ASYNC_BEGIN:
        replay_locate(replay, site);
        /* fall through */
    default:
        play_identified(replay, sequence, record, event);
    }
}

/* The record's site, or `qualified` if its qualifiers add to that. NULL if they make no sense. */
static struct site *site_of_record(struct replay *replay, const struct record *record,
                                   const struct qualifiers *qualifiers, struct site *qualified) {
    const struct record *description = &qualifiers->description;
    const struct record *sub_name = &qualifiers->sub_name;
    struct site *site =
        replay_site(replay, description->kind && !description->field ? 0 : record->field);
    if (description->kind) {
        struct naming naming;
        if (!description_read((const struct description *)description->payload,
                              description->payload_bytes, &naming)) {
            return NULL;
        }
        *qualified = sites_extend(&replay->sites, site, &naming);
        site = qualified;
    }
    if (sub_name->kind) {
        if (sub_name->field > sub_name->payload_bytes) {
            return NULL;
        }
        *qualified = *site;
        site = qualified;
        sites_add_sub_name(&replay->sites, site, (const char *)sub_name->payload, sub_name->field);
    }
    return site;
}

bool event_play(struct replay *replay, struct sequence_reader *sequence,
                const struct record *record, const struct qualifiers *qualifiers) {
    enum record_kind kind = record->kind;
    if (sequence->track == NONE || record->payload_bytes < kind_id_words(kind) * WORD_BYTES ||
        (kind_acts_on_open_span(kind) && qualifiers->level >= stack_depth(sequence->stack))) {
        return false;
    }
    sequence->lost_from_ns = UNKNOWN;
    if (kind == RECORD_ABANDON) {
        stack_abandon(sequence->stack, qualifiers->level);
        return true;
    }
    struct site qualified;
    struct site *site = site_of_record(replay, record, qualifiers, &qualified);
    if (!site) {
        return false;
    }
    struct arg args[RECORD_MOST_VALUES];
    int arg_count = 0;
    if (site->is_known && (sequence->wants_args || kind == RECORD_COUNTER)) {
        arg_count = sites_decode_values(&replay->sites, site, record->payload + kind_id_words(kind),
                                        record->payload + record->payload_bytes / WORD_BYTES, args);
    }
    if (arg_count < 0) {
        return false;
    }
    struct event event = {
        .flags = EVENT_DEBUG_ARGS,
        .track = sequence->track,
        .category = site->category,
        .name = site->name,
        .time_ns = sequence_advance(replay, sequence, record->ticks),
        .cpu_ns = qualifiers->cpu_ns,
        .args = {args, (size_t)arg_count},
    };
    dispatch(replay, sequence, record, qualifiers->level, site, &event);
    sequence->chunk->events -= kind_is_counted(kind);
    return true;
}
