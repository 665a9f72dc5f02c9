#include "read/etch/file/sites.h"

#include <inttypes.h>
#include <stdlib.h>

static struct site site_of(struct site_table *table, const struct naming *naming) {
    struct site site = {
        .is_known = true,
        .category = string_intern_text(table->strings, naming->category),
        .name = string_intern_text(table->strings, naming->name),
        .file =
            naming->file && *naming->name ? string_intern_text(table->strings, naming->file) : 0,
        .line = naming->line,
        .types = naming->types,
        .counter = NONE,
    };
    site.is_located = site.file == 0;
    for (unsigned i = 0; i < types_count(naming->types); i++) {
        site.keys[i] = string_intern_text(table->strings, naming->keys[i]);
    }
    return site;
}

static void add_definition(struct site_table *table, const struct name_entry *entry,
                           const struct naming *naming) {
    bool is_unit = entry->kind == ENTRY_COUNTER;
    struct definition definition = {
        .id = entry->id,
        .kind = entry->kind,
        .subject = string_intern_text(table->strings, is_unit ? naming->name : naming->category),
        .text = string_intern_text(table->strings, is_unit ? naming->file : naming->name),
        .tags = is_unit ? 0 : string_intern_text(table->strings, naming->file),
    };
    uint32_t *index = map_place(&table->definition_index, entry->kind, definition.subject);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)table->definitions.count;
        VECTOR_PUSH(&table->definitions, definition);
    } else if (definition.id > table->definitions.items[*index].id) {
        table->definitions.items[*index] = definition;
    }
}

/* They come in order, callers first. */
static void add_frame(struct site_table *table, uint64_t id, const struct naming *naming) {
    if (id != table->frames.count + 1 || !naming->keys[0]) {
        return;
    }
    uint64_t caller = strtoull(naming->keys[0], NULL, 10);
    struct stack_frame frame = {
        .caller = caller > 0 && caller < id ? (uint32_t)caller - 1 : NONE,
        .line = naming->line,
        .function = string_intern_text(table->strings, naming->name),
        .file = string_intern_text(table->strings, naming->file),
        .module = string_intern_text(table->strings, naming->category),
        .is_inlined = naming->types == VALUE_BOOL,
    };
    VECTOR_PUSH(&table->frames, frame);
}

static void add_entry(const struct name_entry *entry, void *context) {
    struct site_table *table = context;
    struct naming naming;
    if (entry->kind == ENTRY_EXTENSION ||
        !description_read(&entry->description,
                          entry->bytes - offsetof(struct name_entry, description), &naming)) {
        return;
    }
    if (entry->kind == ENTRY_SITE && entry->id > 0 && entry->id < RECORD_SITE_LIMIT) {
        VECTOR_EXTEND(&table->sites, entry->id + 1);
        table->sites.items[entry->id] = site_of(table, &naming);
    } else if (entry->kind == ENTRY_COUNTER || entry->kind == ENTRY_CATEGORY) {
        add_definition(table, entry, &naming);
    } else if (entry->kind == ENTRY_FRAME) {
        add_frame(table, entry->id, &naming);
    } else if (entry->kind == ENTRY_LOCATION) {
        VECTOR_PUSH(&table->locations, site_of(table, &naming));
    }
}

/* A writer that died may have left a gap, so what is no whole entry is passed word by word. */
void entries_visit(const struct stream *stream,
                   void (*visit)(const struct name_entry *entry, void *context), void *context) {
    for (size_t i = 0; i < stream->name_pages.count; i++) {
        union block page = {0};
        struct block_place place = stream->name_pages.items[i];
        etch_file_read(place.file, place.offset, page.bytes, place.bytes);
        size_t offset = stream_block_header_bytes(stream);
        while (offset + sizeof(struct name_entry) <= BLOCK_BYTES) {
            const struct name_entry *entry = (const struct name_entry *)(page.bytes + offset);
            bool is_whole = entry->bytes >= sizeof *entry && entry->bytes % WORD_BYTES == 0 &&
                            offset + entry->bytes <= BLOCK_BYTES &&
                            entry->check == name_entry_check(entry);
            if (is_whole) {
                visit(entry, context);
            }
            offset += is_whole ? entry->bytes : WORD_BYTES;
        }
    }
}

void sites_read(struct site_table *table, const struct stream *stream) {
    VECTOR_PUSH(&table->sites,
                (struct site){.is_known = true, .is_located = true, .counter = NONE});
    entries_visit(stream, add_entry, table);
}

void sites_free(struct site_table *table) {
    VECTOR_FREE(&table->sites);
    VECTOR_FREE(&table->definitions);
    VECTOR_FREE(&table->frames);
    VECTOR_FREE(&table->locations);
    map_free(&table->definition_index);
    text_free(&table->scratch);
}

static string_id intern_scratch(struct site_table *table) {
    return string_intern(table->strings, table->scratch.items, table->scratch.count);
}

struct site *sites_make_up(struct site_table *table, uint32_t number) {
    VECTOR_EXTEND(&table->sites, (size_t)number + 1);
    table->scratch.count = 0;
    text_format(&table->scratch, "(lost name %" PRIu32 ")", number);
    table->sites.items[number] = (struct site){.name = intern_scratch(table), .counter = NONE};
    return &table->sites.items[number];
}

void sites_add_sub_name(struct site_table *table, struct site *site, const char *sub,
                        size_t length) {
    table->scratch.count = 0;
    if (site->name) {
        text_add(&table->scratch, string_text(table->strings, site->name));
        text_add(&table->scratch, ".");
    }
    text_append(&table->scratch, sub, length);
    site->name = intern_scratch(table);
    site->counter = NONE;
    site->is_located = true;
}

struct site sites_extend(struct site_table *table, const struct site *base,
                         const struct naming *naming) {
    struct site site = site_of(table, naming);
    site.category = base->category ? base->category : site.category;
    if (base->name) {
        site.name = base->name;
    }
    if (base->name && *naming->name) {
        sites_add_sub_name(table, &site, naming->name, strlen(naming->name));
    }
    return site;
}

string_id sites_unit(const struct site_table *table, string_id counter_name) {
    uint32_t index = map_get(&table->definition_index, ENTRY_COUNTER, counter_name);
    return index == MAP_ABSENT ? 0 : table->definitions.items[index].text;
}

/* These return the word after the value, or NULL if it does not fit. */

static const record_word *decode_string(struct site_table *table, const record_word *words,
                                        const record_word *end, struct arg *arg) {
    uint64_t header = *words++;
    size_t length = (uint32_t)header;
    if (round_to_words(length) / WORD_BYTES > (size_t)(end - words)) {
        return NULL;
    }
    arg->type = header & STRING_IS_NULL ? ARG_NULL : ARG_STRING;
    arg->natural = 0;
    if (header & STRING_IS_CUT) {
        table->scratch.count = 0;
        text_append(&table->scratch, (const char *)words, length);
        text_add(&table->scratch, CUT_MARK);
        arg->text = intern_scratch(table);
    } else {
        arg->text = string_intern(table->strings, (const char *)words, length);
    }
    return words + round_to_words(length) / WORD_BYTES;
}

static const record_word *decode_u128(struct site_table *table, const record_word *words,
                                      const record_word *end, struct arg *arg) {
    if (end - words < 2) {
        return NULL;
    }
    table->scratch.count = 0;
    text_format(&table->scratch, "%016" PRIx64 "%016" PRIx64, words[0], words[1]);
    arg->type = ARG_STRING;
    arg->natural = 0;
    arg->text = intern_scratch(table);
    return words + 2;
}

static const record_word *decode_value(struct site_table *table, enum value_type type,
                                       const record_word *words, const record_word *end,
                                       struct arg *arg) {
    static const uint8_t arg_types[] = {
        [VALUE_BOOL] = ARG_BOOL,     [VALUE_INT] = ARG_INT,         [VALUE_UINT] = ARG_UINT,
        [VALUE_DOUBLE] = ARG_DOUBLE, [VALUE_POINTER] = ARG_POINTER,
    };
    if (words == end || type < VALUE_BOOL || type > VALUE_U128) {
        return NULL;
    }
    if (type == VALUE_STRING) {
        return decode_string(table, words, end, arg);
    }
    if (type == VALUE_U128) {
        return decode_u128(table, words, end, arg);
    }
    arg->type = arg_types[type];
    arg->natural = type == VALUE_BOOL ? *words != 0 : *words;
    return words + 1;
}

int sites_decode_values(struct site_table *table, const struct site *site, const record_word *words,
                        const record_word *end, struct arg args[RECORD_MOST_VALUES]) {
    unsigned count = types_count(site->types);
    for (unsigned i = 0; words && i < count; i++) {
        args[i].key = site->keys[i];
        words = decode_value(table, types_at(site->types, count, i), words, end, &args[i]);
    }
    return words == end ? (int)count : -1;
}
