#include "write/etch/stream_writer.h"

#include "format/index_page.h"

#include <sys/random.h>
#include <time.h>

enum {
    /* With the longest declarations and qualifiers, these still fit in an empty chunk. */
    MOST_VALUE_BYTES = 5400,
    MOST_ENTRY_BYTES = 8000,
};

struct stream_writer stream_writer_of(const struct trace *trace, struct warnings *warnings) {
    uint64_t id;
    if (getrandom(&id, sizeof id, 0) != sizeof id) {
        id = (uint64_t)time(NULL) << 24;
    }
    return (struct stream_writer){.trace = trace, .warnings = warnings, .stream_id = id};
}

static const char *text_of(const struct stream_writer *writer, string_id id) {
    return catalog_text(&writer->trace->catalog, id);
}

static size_t length_of(const struct stream_writer *writer, string_id id) {
    return string_length(&writer->trace->catalog.strings, id);
}

static void add_entry(struct stream_writer *writer, struct name_entry *entry) {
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

void stream_add_name(struct stream_writer *writer, enum entry_kind kind, uint64_t id,
                     const struct naming *naming) {
    if (writer->output) {
        return;
    }
    union block draft;
    struct name_entry *entry = (struct name_entry *)draft.bytes;
    *entry = (struct name_entry){.kind = kind, .id = id};
    size_t description_offset = offsetof(struct name_entry, description);
    struct description *description = (struct description *)(draft.bytes + description_offset);
    entry->bytes = (uint16_t)(description_offset +
                              description_write_within(description, MOST_ENTRY_BYTES, naming));
    add_entry(writer, entry);
}

void stream_add_extension(struct stream_writer *writer, unsigned kind, const void *bytes,
                          size_t length) {
    if (writer->output || length > MOST_ENTRY_BYTES) {
        return;
    }
    union block draft;
    struct name_entry *entry = (struct name_entry *)draft.bytes;
    *entry = (struct name_entry){
        .bytes = (uint16_t)(sizeof *entry + round_to_words(length)),
        .kind = ENTRY_EXTENSION,
        .description = {kind, (uint32_t)length},
    };
    put_padded((record_word *)(draft.bytes + sizeof *entry), bytes, length);
    add_entry(writer, entry);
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
            stream_add_name(writer, ENTRY_SITE, *site, &naming);
        }
    }
    return *site;
}

static void label_block(struct stream_writer *writer, struct block_header *header,
                        enum block_state state) {
    header->claim = claim_of(++writer->block_count, state);
    header->stream_tag = (uint32_t)writer->stream_id;
}

static void write_index(struct stream_writer *writer) {
    for (size_t i = 0; i + INDEX_PAGE_ENTRIES <= writer->headers.count; i += INDEX_PAGE_ENTRIES) {
        struct index_page page = {
            .own_block = writer->block_count + 1,
            .previous_page = i > 0 ? writer->block_count : 0,
            .first_block = 1 + i,
        };
        label_block(writer, &page.header, BLOCK_INDEX);
        memcpy(page.entries, &writer->headers.items[i], sizeof page.entries);
        index_page_seal(&page);
        union block block = {0};
        memcpy(block.bytes, &page, sizeof page);
        output_write(writer->output, block.bytes, BLOCK_BYTES);
    }
}

/* The index follows the last. */
static void write_block(struct stream_writer *writer, union block *block, enum block_state state) {
    label_block(writer, &block->header, state);
    if (!writer->output) {
        return;
    }
    output_write(writer->output, block->bytes, BLOCK_BYTES);
    VECTOR_PUSH(&writer->headers, block->header);
    if (writer->block_count == writer->planned_blocks) {
        write_index(writer);
    }
}

void stream_end_sequence(struct stream_writer *writer) {
    struct block_header *header = &writer->chunk.header;
    if (writer->has_chunk) {
        header->last_ticks = writer->last_ticks;
        header->seal = writer->output ? chunk_seal(header, commit_used(header->commit)) : 0;
        write_block(writer, &writer->chunk, BLOCK_RETIRED);
    }
    writer->has_chunk = false;
}

static void begin_sequence(struct stream_writer *writer, bool is_aside) {
    stream_end_sequence(writer);
    writer->sequence++;
    writer->chunk_number = 0;
    writer->is_aside = is_aside;
}

int64_t stream_vacant_from_ns(const struct stream_writer *writer, enum track_kind kind) {
    return writer->is_vacant && writer->vacant_kind == kind ? writer->vacant_ns : INT64_MAX;
}

void stream_begin_track(struct stream_writer *writer, const struct track *track, int64_t first_ns) {
    if (first_ns < stream_vacant_from_ns(writer, track->kind)) {
        begin_sequence(writer, false);
    }
    writer->is_vacant = false;
    writer->has_stated = false;
    writer->track_name = track->name;
    writer->open.count = 0;
}

void stream_begin_notes(struct stream_writer *writer) {
    begin_sequence(writer, true);
    writer->is_vacant = false;
}

static char *chunk_end(struct stream_writer *writer) {
    return (char *)writer->chunk.bytes + commit_used(writer->chunk.header.commit);
}

static void commit_until(struct stream_writer *writer, const void *end) {
    writer->chunk.header.commit += (size_t)((const char *)end - chunk_end(writer));
}

static void append_state(struct stream_writer *writer) {
    struct state_writer state;
    if (!state_begin(&state, chunk_end(writer), STATE_MOST_BYTES,
                     text_of(writer, writer->track_name), writer->open.count)) {
        return;
    }
    for (size_t place = 0; place < writer->open.count; place++) {
        if (state_lists(&state, place)) {
            const struct open_row *open = &writer->open.items[place];
            uint64_t start_ticks = stream_ticks(writer->trace->spans.start_ns[open->row]);
            state_add_span(&state, (struct listed_span){start_ticks, open->site, 0}, "");
        }
    }
    commit_until(writer, state_end(&state));
    writer->has_stated = true;
}

/* True if that took a new chunk. */
static bool make_room(struct stream_writer *writer, size_t bytes, uint64_t ticks) {
    if (writer->has_chunk && commit_used(writer->chunk.header.commit) + bytes <= BLOCK_BYTES) {
        return false;
    }
    stream_end_sequence(writer);
    memset(&writer->chunk, 0, sizeof writer->chunk);
    writer->chunk.header = (struct block_header){
        .commit = sizeof(struct block_header),
        .number = writer->chunk_number++,
        .sequence = writer->sequence,
        .first_ticks = ticks,
        .flags = writer->is_aside ? BLOCK_IS_ASIDE : 0,
    };
    writer->has_chunk = true;
    writer->has_stated = false;
    writer->base_ticks = ticks;
    return true;
}

/* Makes room for `bytes`, after saying whatever a reader of this chunk alone would not know.
 * Returns the ticks for a head. */
static uint32_t prepare(struct stream_writer *writer, size_t bytes, int64_t time_ns,
                        bool declares_track) {
    uint64_t ticks = stream_ticks(time_ns);
    bytes += TIME_MOST_BYTES + (declares_track ? TRACK_RECORD_BYTES : 0) +
             (declares_track && !writer->has_stated ? STATE_MOST_BYTES : 0);
    declares_track |= make_room(writer, bytes, ticks);
    writer->last_ticks = ticks;
    commit_until(writer, put_time(chunk_end(writer), &writer->base_ticks, ticks, 0));
    uint32_t head_ticks = (uint32_t)(ticks - writer->base_ticks);
    if (declares_track) {
        commit_until(writer, put_track(chunk_end(writer), head_ticks, writer->track));
        writer->chunk.header.flags |= writer->track.fiber ? BLOCK_HAS_FIBERS : 0;
    }
    if (declares_track && writer->is_on_own_track && !writer->has_stated) {
        append_state(writer);
    }
    return head_ticks;
}

void stream_add_note(struct stream_writer *writer, enum note_kind kind, struct note note,
                     const void *payload, size_t length) {
    size_t payload_bytes = sizeof note + round_to_words(length);
    make_room(writer, LONG_HEAD_BYTES + payload_bytes, 0);
    writer->last_ticks = 0;
    record_word *next = put_long_head(chunk_end(writer), RECORD_NOTE, 0, kind, payload_bytes);
    commit_until(writer, put_padded(put_padded(next, &note, sizeof note), payload, length));
}

void stream_declare_track(struct stream_writer *writer, int64_t time_ns, uint64_t tid,
                          uint64_t fiber, bool is_own) {
    writer->track.tid = tid;
    writer->track.fiber = fiber;
    writer->track.order += fiber != 0;
    writer->is_on_own_track = is_own;
    prepare(writer, 0, time_ns, true);
}

void stream_end_track(struct stream_writer *writer, const struct track *track, int64_t last_ns) {
    if (track->exited) {
        uint32_t ticks = prepare(writer, LONG_HEAD_BYTES, last_ns, false);
        commit_until(writer, put_long_head(chunk_end(writer), RECORD_THREAD_EXIT, ticks, 0, 0));
        writer->chunk.header.flags |= BLOCK_HAS_THREAD_EXIT;
    }
    /* A reader expects a sequence to pass to another thread only when its last has ended. */
    writer->is_vacant = track->exited || track->kind == TRACK_FIBER;
    writer->vacant_kind = track->kind;
    writer->vacant_ns = last_ns;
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
static record_word *put_values(struct stream_writer *writer, record_word *out,
                               struct arg_list args) {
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

static record_word *put_qualifiers(record_word *out, const struct record_draft *draft) {
    if (draft->level > 0) {
        out = put_long_head(out, RECORD_LEVEL, 0, (uint32_t)draft->level, 0);
    }
    if (draft->cpu_ns != UNKNOWN) {
        out = put_record(out, RECORD_CPU_TIME, 0, 0, &draft->cpu_ns, sizeof draft->cpu_ns);
    }
    return out;
}

uint32_t stream_add_record(struct stream_writer *writer, const struct record_draft *draft) {
    record_word staged[BLOCK_BYTES / WORD_BYTES];
    record_word *head = put_qualifiers(staged, draft);
    bool needs_site = draft->category || draft->name || draft->args.count > 0;
    uint32_t site = needs_site ? find_site(writer, draft) : 0;
    if (needs_site && site == 0) {
        struct naming naming = naming_of(writer, draft);
        size_t bytes = description_write((struct description *)(head + 1), &naming);
        head = put_long_head(head, RECORD_DESCRIPTION, 0, 0, bytes) + bytes / WORD_BYTES;
    }
    record_word *end = put_padded(head + 1, draft->ids, kind_id_words(draft->kind) * WORD_BYTES);
    end = put_values(writer, end, draft->args);

    size_t bytes = (size_t)(end - staged) * WORD_BYTES;
    size_t payload_bytes = (size_t)(end - head - 1) * WORD_BYTES;
    uint32_t ticks = prepare(writer, bytes, draft->time_ns, false);
    if (record_is_short(draft->kind, site, payload_bytes)) {
        *(record_half *)head = head_of(kind_short_code(draft->kind) + site, ticks);
        bytes -= LONG_HEAD_BYTES - HEAD_BYTES;
    } else {
        put_long_head(head, draft->kind, ticks, site, payload_bytes);
    }
    if (draft->kind == RECORD_ASYNC_BEGIN) {
        writer->chunk.header.flags |= BLOCK_HAS_ASYNC_BEGINS;
    } else if (draft->kind == RECORD_ASYNC_END) {
        writer->chunk.header.async_names |= async_name_bit(text_of(writer, draft->name));
    }
    memcpy(chunk_end(writer), staged, bytes);
    writer->chunk.header.commit += bytes + (kind_is_counted(draft->kind) ? COMMIT_ONE_EVENT : 0);
    return site;
}

void stream_write_head(struct stream_writer *writer, struct file_header header,
                       struct output *output) {
    memcpy(header.magic, FILE_MAGIC, FILE_MAGIC_BYTES);
    header.version = FILE_VERSION;
    header.block_bytes = BLOCK_BYTES;
    header.stream_id = writer->stream_id;
    header.check = file_header_check(&header);
    writer->planned_blocks = writer->name_pages.count + writer->block_count;
    uint64_t index_pages = writer->planned_blocks / INDEX_PAGE_ENTRIES;
    header.last_index_page = index_pages > 0 ? writer->planned_blocks + index_pages : 0;
    header.length_bytes = (1 + writer->planned_blocks + index_pages) * BLOCK_BYTES;
    struct calibration *calibration = &header.calibrations[0];
    *calibration = (struct calibration){.anchor_ticks = TICKS_AT_ZERO, .rate = (uint64_t)1 << 32};
    calibration->check = calibration_check(calibration);

    union block first = {0};
    memcpy(first.bytes, &header, sizeof header);
    output_write(output, first.bytes, BLOCK_BYTES);
    writer->output = output;
    writer->block_count = 0;
    writer->sequence = 0;
    for (size_t i = 0; i < writer->name_pages.count; i++) {
        write_block(writer, &writer->name_pages.items[i], BLOCK_NAMES);
    }
}

void stream_writer_free(struct stream_writer *writer) {
    map_free(&writer->site_index);
    VECTOR_FREE(&writer->name_pages);
    VECTOR_FREE(&writer->headers);
    VECTOR_FREE(&writer->open);
}
