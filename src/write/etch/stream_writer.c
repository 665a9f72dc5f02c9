#include "write/etch/stream_writer.h"

/* Ticks are ns from this far below zero, so that no time is negative. */
#define TICKS_AT_ZERO ((uint64_t)1 << 62)

enum {
    MOST_TRACK_NAME_BYTES = 256,
    /* With the longest declarations and qualifiers, these still fit in an empty chunk. */
    MOST_VALUE_BYTES = 5400,
    MOST_ENTRY_BYTES = 8000,
};

static uint64_t ticks_of(int64_t time_ns) {
    return (uint64_t)time_ns + TICKS_AT_ZERO;
}

static const char *text_of(const struct stream_writer *writer, string_id id) {
    return catalog_text(&writer->trace->catalog, id);
}

static size_t length_of(const struct stream_writer *writer, string_id id) {
    return string_length(&writer->trace->catalog.strings, id);
}

static void add_name(struct stream_writer *writer, enum entry_kind kind, uint64_t id,
                     const struct naming *naming) {
    union block draft;
    struct name_entry *entry = (struct name_entry *)draft.bytes;
    *entry = (struct name_entry){.kind = kind, .id = id};
    size_t description_offset = offsetof(struct name_entry, description);
    entry->bytes = (uint16_t)(description_offset +
                              description_write_within(
                                  (struct description *)(draft.bytes + description_offset),
                                  MOST_ENTRY_BYTES, naming));
    entry->check = name_entry_check(entry);
    if (writer->name_pages.count == 0 ||
        VECTOR_LAST(&writer->name_pages)->header.commit + entry->bytes > BLOCK_BYTES) {
        VECTOR_EXTEND(&writer->name_pages, writer->name_pages.count + 1);
        VECTOR_LAST(&writer->name_pages)->header.commit = sizeof(struct block_header);
    }
    union block *page = VECTOR_LAST(&writer->name_pages);
    memcpy(page->bytes + page->header.commit, entry, entry->bytes);
    page->header.commit += entry->bytes;
}

void stream_add_unit(struct stream_writer *writer, string_id name, string_id unit) {
    add_name(writer, ENTRY_COUNTER, 1,
             &(struct naming){.name = text_of(writer, name), .file = text_of(writer, unit)});
}

static enum value_type type_of(const struct arg *arg) {
    static const uint8_t types[] = {
        [ARG_BOOL] = VALUE_BOOL,     [ARG_INT] = VALUE_INT,         [ARG_UINT] = VALUE_UINT,
        [ARG_DOUBLE] = VALUE_DOUBLE, [ARG_POINTER] = VALUE_POINTER,
    };
    return arg->type >= ARG_BOOL && arg->type <= ARG_POINTER ? types[arg->type] : VALUE_STRING;
}

static struct naming naming_of(const struct stream_writer *writer,
                               const struct record_draft *draft) {
    struct naming naming = {.category = text_of(writer, draft->category),
                            .name = text_of(writer, draft->name)};
    for (size_t i = 0; i < draft->args.count; i++) {
        naming.keys[i] = text_of(writer, draft->args.items[i].key);
        naming.types = naming.types << 4 | type_of(&draft->args.items[i]);
    }
    return naming;
}

/* A number for a list of pairs, from the number of the list before its last pair. */
static uint32_t extend_key(struct map *index, uint32_t before, uint32_t a, uint32_t b) {
    uint32_t *number = map_place(index, before, map_pair(a, b));
    if (*number == MAP_ABSENT) {
        *number = (uint32_t)index->count;
    }
    return *number;
}

/* 0 if the table is full. */
static uint32_t find_site(struct stream_writer *writer, const struct record_draft *draft) {
    uint32_t key = extend_key(&writer->site_index, 0, draft->category, draft->name);
    for (size_t i = 0; i < draft->args.count; i++) {
        const struct arg *arg = &draft->args.items[i];
        key = extend_key(&writer->site_index, key, arg->key, type_of(arg));
    }
    uint32_t *site = map_place(&writer->site_index, key, UINT64_MAX);
    if (*site == MAP_ABSENT) {
        *site = writer->site_count + 1 < RECORD_SITE_LIMIT ? ++writer->site_count : 0;
        if (*site != 0) {
            struct naming naming = naming_of(writer, draft);
            add_name(writer, ENTRY_SITE, *site, &naming);
        }
    }
    return *site;
}

static void write_block(struct stream_writer *writer, union block *block, enum block_state state) {
    block->header.claim = claim_of(++writer->block_count, state);
    block->header.stream_tag = (uint32_t)writer->stream_id;
    if (writer->output) {
        output_write(writer->output, block->bytes, BLOCK_BYTES);
    }
}

void stream_end_lane(struct stream_writer *writer) {
    if (writer->has_chunk) {
        write_block(writer, &writer->chunk, BLOCK_RETIRED);
    }
    writer->has_chunk = false;
}

void stream_begin_lane(struct stream_writer *writer, string_id track_name) {
    writer->lane++;
    writer->sequence = 0;
    writer->track_name = track_name;
    writer->open.count = 0;
}

static void append(struct stream_writer *writer, const void *bytes, size_t length) {
    struct block_header *header = &writer->chunk.header;
    memcpy(writer->chunk.bytes + commit_used(header->commit), bytes, length);
    header->commit += round_to_words(length);
}

static void append_word(struct stream_writer *writer, uint64_t word) {
    append(writer, &word, sizeof word);
}

static struct state_record plan_state(const struct stream_writer *writer) {
    size_t depth = writer->open.count;
    size_t name_bytes = length_of(writer, writer->track_name);
    struct state_record state = {
        .name_bytes = name_bytes < MOST_TRACK_NAME_BYTES ? name_bytes : MOST_TRACK_NAME_BYTES,
        .outer_count = depth < STATE_OUTER_SPANS ? depth : STATE_OUTER_SPANS,
    };
    size_t rest = depth - state.outer_count;
    state.inner_count = rest < STATE_INNER_SPANS ? rest : STATE_INNER_SPANS;
    size_t bytes = sizeof state + round_to_words(state.name_bytes) +
                   (size_t)(state.outer_count + state.inner_count) * sizeof(struct listed_span);
    state.header = (struct record_header){head_of(RECORD_META, bytes, META_STATE), (uint32_t)depth};
    return state;
}

static void append_state(struct stream_writer *writer) {
    struct state_record state = plan_state(writer);
    append(writer, &state, sizeof state);
    append(writer, text_of(writer, writer->track_name), state.name_bytes);
    for (size_t i = 0; i < (size_t)state.outer_count + state.inner_count; i++) {
        size_t place = i < state.outer_count
                           ? i
                           : writer->open.count - state.outer_count - state.inner_count + i;
        const struct open_row *open = &writer->open.items[place];
        struct listed_span span = {ticks_of(writer->trace->spans.start_ns[open->row]), open->site,
                                   0};
        append(writer, &span, sizeof span);
    }
    writer->has_stated = true;
}

/* Makes room for `bytes`, after saying whatever a reader of this chunk alone would not know. */
static void prepare(struct stream_writer *writer, size_t bytes, int64_t time_ns,
                    bool declares_track) {
    uint64_t ticks = ticks_of(time_ns);
    size_t declaration_bytes = WORD_BYTES + sizeof writer->track;
    declaration_bytes += declares_track ? head_bytes(plan_state(writer).header.head) : 0;
    if (writer->has_chunk &&
        commit_used(writer->chunk.header.commit) + declaration_bytes + bytes > BLOCK_BYTES) {
        stream_end_lane(writer);
    }
    if (!writer->has_chunk) {
        memset(&writer->chunk, 0, sizeof writer->chunk);
        writer->chunk.header = (struct block_header){.commit = sizeof(struct block_header),
                                                     .sequence = writer->sequence++,
                                                     .lane = writer->lane};
        writer->has_chunk = true;
        writer->has_stated = false;
        writer->ticks_high = UINT64_MAX;
        declares_track = true;
    }
    if (writer->ticks_high != ticks >> 32) {
        writer->ticks_high = ticks >> 32;
        append_word(writer, meta_word(META_TIME, WORD_BYTES, (uint32_t)writer->ticks_high));
    }
    if (declares_track) {
        writer->track.header = (struct record_header){
            head_of(RECORD_META, sizeof writer->track, META_TRACK), (uint32_t)ticks};
        append(writer, &writer->track, sizeof writer->track);
        if (writer->is_on_own_track && !writer->has_stated) {
            append_state(writer);
        }
    }
}

void stream_declare_track(struct stream_writer *writer, int64_t time_ns, uint64_t tid,
                          uint64_t fiber, bool is_own) {
    writer->track.tid = tid;
    writer->track.fiber = fiber;
    writer->track.order += fiber != 0;
    writer->is_on_own_track = is_own;
    prepare(writer, 0, time_ns, true);
}

void stream_add_thread_exit(struct stream_writer *writer, int64_t time_ns) {
    prepare(writer, WORD_BYTES, time_ns, false);
    append_word(writer, meta_word(META_THREAD_EXIT, WORD_BYTES, (uint32_t)ticks_of(time_ns)));
}

static size_t value_bytes(const struct stream_writer *writer, const struct arg *arg) {
    return WORD_BYTES +
           (arg->type == ARG_STRING ? round_to_words(length_of(writer, arg->text)) : 0);
}

size_t stream_values_that_fit(const struct stream_writer *writer, struct arg_list args) {
    size_t count = 0;
    for (size_t bytes = 0; count < args.count && count < RECORD_MOST_VALUES; count++) {
        bytes += value_bytes(writer, &args.items[count]);
        if (bytes > MOST_VALUE_BYTES && count > 0) {
            break;
        }
    }
    return count;
}

/* Only mending bytes that were not UTF-8 can have made a recorded string too long for a record. */
static uint64_t *put_values(struct stream_writer *writer, uint64_t *out, struct arg_list args) {
    size_t room = MOST_VALUE_BYTES - args.count * WORD_BYTES;
    for (size_t i = 0; i < args.count; i++) {
        const struct arg *arg = &args.items[i];
        if (arg->type != ARG_STRING) {
            *out++ = type_of(arg) == VALUE_STRING ? STRING_IS_NULL : arg->natural;
            continue;
        }
        const char *text = text_of(writer, arg->text);
        uint64_t header = length_of(writer, arg->text);
        if (header > room) {
            header = cut_at_character(text, room) | STRING_IS_CUT;
            if (writer->output) {
                warnings_note(writer->warnings, "string_cut",
                              "a string is too long for an .etch record, and was cut; write .json "
                              "or .pftrace to keep it");
            }
        }
        *out++ = header;
        out = put_padded(out, text, (uint32_t)header);
        room -= round_to_words((uint32_t)header);
    }
    return out;
}

uint32_t stream_add_record(struct stream_writer *writer, const struct record_draft *draft) {
    uint64_t words[BLOCK_BYTES / WORD_BYTES];
    uint64_t *out = words;
    if (draft->level > 0) {
        *out++ = meta_word(META_LEVEL, WORD_BYTES, (uint32_t)draft->level);
    }
    if (draft->cpu_ns != UNKNOWN) {
        *out++ = meta_word(META_CPU_TIME, 2 * WORD_BYTES, 0);
        *out++ = (uint64_t)draft->cpu_ns;
    }
    bool needs_site = draft->category || draft->name || draft->args.count > 0;
    uint32_t site = needs_site ? find_site(writer, draft) : 0;
    if (needs_site && site == 0) {
        struct naming naming = naming_of(writer, draft);
        size_t bytes = WORD_BYTES + description_write((struct description *)(out + 1), &naming);
        *out = meta_word(META_DESCRIPTION, bytes, 0);
        out += bytes / WORD_BYTES;
    }
    uint64_t *header = out++;
    out = put_padded(out, draft->ids, kind_id_words(draft->kind) * WORD_BYTES);
    out = put_values(writer, out, draft->args);
    *header = header_word(head_of(draft->kind, (size_t)(out - header) * WORD_BYTES, site),
                          (uint32_t)ticks_of(draft->time_ns));

    size_t bytes = (size_t)(out - words) * WORD_BYTES;
    prepare(writer, bytes, draft->time_ns, false);
    append(writer, words, bytes);
    writer->chunk.header.commit += kind_is_counted(draft->kind) ? COMMIT_ONE_EVENT : 0;
    return site;
}

void stream_write_head(struct stream_writer *writer, struct file_header header,
                       struct output *output) {
    memcpy(header.magic, FILE_MAGIC, FILE_MAGIC_BYTES);
    header.version = FILE_VERSION;
    header.block_bytes = BLOCK_BYTES;
    header.stream_id = writer->stream_id;
    header.check = file_header_check(&header);
    header.length_bytes = (1 + writer->name_pages.count + writer->block_count) * BLOCK_BYTES;
    struct calibration *calibration = &header.calibrations[0];
    *calibration = (struct calibration){.anchor_ticks = TICKS_AT_ZERO, .rate = (uint64_t)1 << 32};
    calibration->check = calibration_check(calibration);

    union block first = {0};
    memcpy(first.bytes, &header, sizeof header);
    output_write(output, first.bytes, BLOCK_BYTES);
    writer->output = output;
    writer->block_count = 0;
    writer->lane = 0;
    for (size_t i = 0; i < writer->name_pages.count; i++) {
        write_block(writer, &writer->name_pages.items[i], BLOCK_NAMES);
    }
}

void stream_writer_free(struct stream_writer *writer) {
    map_free(&writer->site_index);
    VECTOR_FREE(&writer->name_pages);
    VECTOR_FREE(&writer->open);
}
