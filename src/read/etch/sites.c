#include "read/etch/sites.h"

#include "format/live_copy.h"

#include <inttypes.h>

static struct site site_of(struct site_table *table, const struct naming *naming) {
    struct site site = {
        .is_known = true,
        .category = string_intern_text(table->strings, naming->category),
        .name = string_intern_text(table->strings, naming->name),
        .types = naming->types,
        .counter = NONE,
    };
    for (unsigned i = 0; i < types_count(naming->types); i++) {
        site.keys[i] = string_intern_text(table->strings, naming->keys[i]);
    }
    return site;
}

static void add_unit(struct site_table *table, uint64_t id, const struct naming *naming) {
    struct counter_unit unit = {id, string_intern_text(table->strings, naming->file)};
    string_id name = string_intern_text(table->strings, naming->name);
    uint32_t *index = map_place(&table->unit_index, name, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)table->units.count;
        VECTOR_PUSH(&table->units, unit);
    } else if (id > table->units.items[*index].id) {
        table->units.items[*index] = unit;
    }
}

static void add_entry(struct site_table *table, const struct name_entry *entry) {
    struct naming naming;
    if (!description_read(&entry->description,
                          entry->bytes - offsetof(struct name_entry, description), &naming)) {
        return;
    }
    if (entry->kind == ENTRY_SITE && entry->id > 0 && entry->id < RECORD_SITE_LIMIT) {
        VECTOR_EXTEND(&table->sites, entry->id + 1);
        table->sites.items[entry->id] = site_of(table, &naming);
    } else if (entry->kind == ENTRY_COUNTER) {
        add_unit(table, entry->id, &naming);
    }
}

/* A writer that died may have left a gap, so what is no whole entry is passed word by word. */
static void read_page(struct site_table *table, const union block *page) {
    size_t offset = sizeof page->header;
    while (offset + sizeof(struct name_entry) <= BLOCK_BYTES) {
        const struct name_entry *entry = (const struct name_entry *)(page->bytes + offset);
        if (entry->bytes >= sizeof *entry && entry->bytes % WORD_BYTES == 0 &&
            offset + entry->bytes <= BLOCK_BYTES && entry->check == name_entry_check(entry)) {
            add_entry(table, entry);
            offset += entry->bytes;
        } else {
            offset += WORD_BYTES;
        }
    }
}

void sites_read(struct site_table *table, const struct etch_file *file,
                const struct stream *stream) {
    VECTOR_PUSH(&table->sites, (struct site){.is_known = true, .counter = NONE});
    for (size_t i = 0; i < stream->name_pages.count; i++) {
        union block page = {0};
        struct block_place place = stream->name_pages.items[i];
        etch_file_read(file, place.offset, page.bytes, place.bytes);
        read_page(table, &page);
    }
}

void sites_free(struct site_table *table) {
    VECTOR_FREE(&table->sites);
    VECTOR_FREE(&table->units);
    map_free(&table->unit_index);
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

struct site sites_extend(struct site_table *table, const struct site *base,
                         const struct naming *naming) {
    struct site site = site_of(table, naming);
    site.category = base->category ? base->category : site.category;
    if (base->name && site.name) {
        table->scratch.count = 0;
        text_format(&table->scratch, "%s.%s", string_text(table->strings, base->name),
                    naming->name);
        site.name = intern_scratch(table);
    } else if (base->name) {
        site.name = base->name;
    }
    return site;
}

string_id sites_unit(const struct site_table *table, string_id counter_name) {
    uint32_t index = map_get(&table->unit_index, counter_name, 0);
    return index == MAP_ABSENT ? 0 : table->units.items[index].unit;
}

/* These return the word after the value, or NULL if it does not fit. */

static const uint64_t *decode_string(struct site_table *table, const uint64_t *words,
                                     const uint64_t *end, struct arg *arg) {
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

static const uint64_t *decode_u128(struct site_table *table, const uint64_t *words,
                                   const uint64_t *end, struct arg *arg) {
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

static const uint64_t *decode_value(struct site_table *table, enum value_type type,
                                    const uint64_t *words, const uint64_t *end, struct arg *arg) {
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

int sites_decode_values(struct site_table *table, const struct site *site, const uint64_t *words,
                        const uint64_t *end, struct arg args[RECORD_MOST_VALUES]) {
    unsigned count = types_count(site->types);
    for (unsigned i = 0; words && i < count; i++) {
        args[i].key = site->keys[i];
        words = decode_value(table, types_at(site->types, count, i), words, end, &args[i]);
    }
    return words == end ? (int)count : -1;
}
