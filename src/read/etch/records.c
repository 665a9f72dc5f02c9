/* Turns a chunk's records into events. A record that makes no sense costs the rest of its chunk,
 * and no more: the next chunk says again all that a reader must know. */
#include "read/etch/replay.h"

#include <inttypes.h>

/* What meta records have said about the next event. */
struct qualifiers {
    size_t level;
    int64_t cpu_ns;
    const struct record_header *description;
};

static const struct qualifiers unqualified = {.cpu_ns = UNKNOWN};

struct site *replay_site(struct replay *replay, uint32_t number) {
    struct site_table *table = &replay->sites;
    if (number < table->sites.count &&
        (table->sites.items[number].is_known || table->sites.items[number].name)) {
        return &table->sites.items[number];
    }
    warnings_note(replay->file->warnings, "lost_name",
                  "%s: a name is missing from the file; its events are called \"(lost name %" PRIu32
                  ")\", and have no values",
                  replay->file->name, number);
    return sites_make_up(table, number);
}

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
    struct generations *generations = replay->generations;
    generation += replay->stream->header.stream_id;
    uint32_t *index = map_place(&generations->index, replay->process, category);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)generations->firsts.count;
        VECTOR_PUSH(&generations->firsts, generation);
    }
    if (generations->firsts.items[*index] == generation) {
        return 0;
    }
    struct text *text = &replay->sites.scratch;
    text->count = 0;
    text_format(text, "%" PRIx64, generation);
    return string_intern(&replay->catalog->strings, text->items, text->count);
}

static void play_identified(struct replay *replay, struct lane_reader *lane, enum record_kind kind,
                            size_t level, struct event *event, const uint64_t *ids) {
    static const uint8_t event_kinds[] = {
        [RECORD_ASYNC_BEGIN] = EVENT_ASYNC_BEGIN,
        [RECORD_ASYNC_END] = EVENT_ASYNC_END,
        [RECORD_OBJECT_CREATED] = EVENT_OBJECT_CREATED,
        [RECORD_OBJECT_SNAPSHOT] = EVENT_OBJECT_SNAPSHOT,
        [RECORD_OBJECT_DELETED] = EVENT_OBJECT_DELETED,
    };
    if (kind == RECORD_LINK_OUT || kind == RECORD_LINK_IN) {
        struct link_end end = {
            .id = {.value = ids[0], .is_global = true},
            .role = kind == RECORD_LINK_OUT ? LINK_OUT : LINK_IN,
        };
        event->links = &end;
        event->link_count = 1;
        stack_link(lane->stack, level, event);
        event->links = NULL;
        return;
    }
    event->kind = event_kinds[kind];
    event->id.value = ids[0];
    if (kind <= RECORD_ASYNC_END) {
        /* Times that were moved by different amounts, after the clock stepped, do not compare. */
        event->id.scope = scope_of(replay, event->category, ids[1] + (uint64_t)lane->shift_ns);
        if (kind == RECORD_ASYNC_END) {
            event->flags |= EVENT_MAY_BE_STRAY;
        } else if (event->time_ns < replay->whole_from_ns) {
            event->flags |= EVENT_BEFORE_LOSS;
        }
    }
    builder_add(replay->builder, event);
}

static bool needs_open_span(enum record_kind kind) {
    return (kind >= RECORD_END && kind <= RECORD_ARGS) || kind == RECORD_LINK_OUT ||
           kind == RECORD_LINK_IN || kind == RECORD_ABANDON;
}

static void dispatch(struct replay *replay, struct lane_reader *lane,
                     const struct record_header *header, size_t level, struct site *site,
                     struct event *event) {
    enum record_kind kind = head_kind(header->head);
    switch (kind) {
    case RECORD_NEXT:
        stack_end(lane->stack, level,
                  &(struct event){.time_ns = event->time_ns, .cpu_ns = event->cpu_ns});
        /* fall through */
    case RECORD_BEGIN:
        stack_begin(lane->stack, event, tag_of(lane->ticks_high | header->ticks));
        break;
    case RECORD_END:
        stack_end(lane->stack, level, event);
        break;
    case RECORD_ARGS:
        stack_add_args(lane->stack, level, event->args);
        break;
    case RECORD_INSTANT:
        stack_instant(lane->stack, event);
        break;
    case RECORD_COUNTER:
        add_sample(replay, site, event);
        break;
    default:
        play_identified(replay, lane, kind, level, event, (const uint64_t *)header + 1);
    }
}

static struct site *describe(struct replay *replay, const struct site *base,
                             const struct record_header *description, struct site *described) {
    struct naming naming;
    if (!description_read((const struct description *)(description + 1),
                          head_bytes(description->head) - WORD_BYTES, &naming)) {
        return NULL;
    }
    *described = sites_extend(&replay->sites, base, &naming);
    return described;
}

static __attribute__((noinline)) bool play_event(struct replay *replay, struct lane_reader *lane,
                                                 const struct record_header *header,
                                                 const struct qualifiers *qualifiers) {
    enum record_kind kind = head_kind(header->head);
    const uint64_t *values = (const uint64_t *)header + 1 + kind_id_words(kind);
    const uint64_t *end = (const uint64_t *)header + head_bytes(header->head) / WORD_BYTES;
    if (lane->track == NONE || values > end ||
        (needs_open_span(kind) && qualifiers->level >= stack_depth(lane->stack))) {
        return false;
    }
    if (kind == RECORD_ABANDON) {
        stack_abandon(lane->stack, qualifiers->level);
        return true;
    }
    struct site described;
    struct site *site = replay_site(replay, head_site(header->head));
    if (qualifiers->description) {
        site = describe(replay, site, qualifiers->description, &described);
    }
    if (!site) {
        return false;
    }
    struct arg args[RECORD_MOST_VALUES];
    int arg_count = 0;
    if (site->is_known && (lane->wants_args || kind == RECORD_COUNTER)) {
        arg_count = sites_decode_values(&replay->sites, site, values, end, args);
    }
    if (arg_count < 0) {
        return false;
    }
    struct event event = {
        .flags = EVENT_DEBUG_ARGS,
        .track = lane->track,
        .category = site->category,
        .name = site->name,
        .time_ns = lane_advance(replay, lane, header->ticks),
        .cpu_ns = qualifiers->cpu_ns,
        .args = {args, (size_t)arg_count},
    };
    dispatch(replay, lane, header, qualifiers->level, site, &event);
    lane->events_left -= kind_is_counted(kind);
    return true;
}

/* Plays the whole span, if the record after its begin is its end. */
static bool play_leaf(struct replay *replay, struct lane_reader *lane, const struct event *begin) {
    const struct record_header *next =
        (const struct record_header *)(lane->block->bytes + lane->position);
    if (lane->position == lane->used || next->head != head_of(RECORD_END, WORD_BYTES, 0)) {
        return false;
    }
    int64_t end_ns = lane_ns(replay, lane, next->ticks);
    if (end_ns < begin->time_ns || !stack_leaf(lane->stack, begin, end_ns)) {
        return false;
    }
    lane->last_ns = end_ns;
    lane->position += WORD_BYTES;
    return true;
}

/* Most records are begins and ends with no qualifier, and no values that anyone wants. This plays
 * a run of those, as play_event() would. */
static __attribute__((noinline)) void play_plain_spans(struct replay *replay,
                                                       struct lane_reader *lane) {
    const struct site *sites = replay->sites.sites.items;
    size_t site_count = replay->sites.sites.count;
    size_t most_bytes = lane->wants_args ? WORD_BYTES : BLOCK_BYTES;
    size_t depth = stack_depth(lane->stack);
    struct event event = {.flags = EVENT_DEBUG_ARGS, .cpu_ns = UNKNOWN};
    while (lane->position < lane->used) {
        const struct record_header *header =
            (const struct record_header *)(lane->block->bytes + lane->position);
        enum record_kind kind = head_kind(header->head);
        size_t bytes = head_bytes(header->head);
        uint32_t site = head_site(header->head);
        if ((kind != RECORD_BEGIN && (kind != RECORD_END || depth == 0)) || bytes == 0 ||
            bytes > most_bytes || lane->position + bytes > lane->used || site >= site_count ||
            !sites[site].is_known) {
            return;
        }
        event.time_ns = lane_advance(replay, lane, header->ticks);
        lane->position += bytes;
        if (kind == RECORD_END) {
            stack_end(lane->stack, 0, &event);
            depth--;
            continue;
        }
        event.category = sites[site].category;
        event.name = sites[site].name;
        lane->events_left--;
        if (!play_leaf(replay, lane, &event)) {
            stack_begin(lane->stack, &event, tag_of(lane->ticks_high | header->ticks));
            depth++;
        }
    }
}

static bool play_meta(struct replay *replay, struct lane_reader *lane,
                      const struct record_header *header, struct qualifiers *qualifiers) {
    size_t bytes = head_bytes(header->head);
    switch (head_site(header->head)) {
    case META_TIME:
        lane_set_high_ticks(replay, lane, header->ticks);
        return true;
    case META_TRACK:
        if (bytes >= sizeof(struct track_record)) {
            tracks_enter(replay, lane, (const struct track_record *)header);
        }
        return bytes >= sizeof(struct track_record);
    case META_STATE:
        return bytes >= sizeof(struct state_record) && lane->track != NONE &&
               tracks_restate(replay, lane, (const struct state_record *)header);
    case META_THREAD_EXIT:
        if (lane->track != NONE) {
            struct track *thread = catalog_track(replay->catalog, lane->thread);
            thread->exited = true;
        }
        return lane->track != NONE;
    case META_LEVEL:
        qualifiers->level = header->ticks;
        return true;
    case META_CPU_TIME:
        if (bytes >= 2 * WORD_BYTES) {
            int64_t cpu_ns = ((const int64_t *)header)[1];
            qualifiers->cpu_ns =
                cpu_ns > -REPLAY_LIMIT_NS && cpu_ns < REPLAY_LIMIT_NS ? cpu_ns : UNKNOWN;
        }
        return bytes >= 2 * WORD_BYTES;
    case META_DESCRIPTION:
        qualifiers->description = header;
        return true;
    default:
        return true;
    }
}

static bool must_wait(struct lane_reader *lane, const struct record_header *header,
                      uint64_t order_limit) {
    const struct track_record *record = (const struct track_record *)header;
    if (head_site(header->head) != META_TRACK || head_bytes(header->head) < sizeof *record ||
        record->fiber == 0 || record->order <= order_limit) {
        return false;
    }
    lane->awaited_order = record->order;
    return true;
}

static void check_chunk_end(struct replay *replay, const struct lane_reader *lane) {
    const struct stream *stream = replay->stream;
    bool is_stump = lane->next_chunk[-1].bytes < BLOCK_BYTES && stream->is_cut;
    if (lane->position < lane->used && !is_stump) {
        etch_file_note_damage(replay->file, lane->block_offset + lane->position,
                              "a record is damaged, which costs the events after it in its block");
    } else if (lane->events_left != 0 && !is_stump) {
        etch_file_note_damage(replay->file, lane->block_offset,
                              "a block does not hold as many events as it says");
    }
}

bool records_play(struct replay *replay, struct lane_reader *lane, uint64_t order_limit) {
    struct qualifiers qualifiers = unqualified;
    while (lane->position < lane->used) {
        const struct record_header *header =
            (const struct record_header *)(lane->block->bytes + lane->position);
        enum record_kind kind = head_kind(header->head);
        size_t bytes = head_bytes(header->head);
        if (kind == 0 || bytes == 0 || lane->position + bytes > lane->used) {
            break;
        }
        if (kind != RECORD_META) {
            if (!play_event(replay, lane, header, &qualifiers)) {
                break;
            }
            qualifiers = unqualified;
        } else if (must_wait(lane, header, order_limit)) {
            return false;
        } else if (!play_meta(replay, lane, header, &qualifiers)) {
            break;
        }
        lane->position += bytes;
        if (kind != RECORD_META) {
            play_plain_spans(replay, lane);
        }
    }
    check_chunk_end(replay, lane);
    return true;
}
