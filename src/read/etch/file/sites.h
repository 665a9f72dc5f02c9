/* A stream's table of names, and the values that its descriptions describe. */
#ifndef ETCH_READ_ETCH_SITES_H
#define ETCH_READ_ETCH_SITES_H

#include "format/encoding.h"
#include "model/types/catalog.h"
#include "read/etch/file/stream_index.h"

/* What a record is called, and how its values are laid out. */
struct site {
    bool is_known;
    bool is_located; /* its place in the source has been given to the catalog, or it has none */
    string_id category;
    string_id name;
    string_id file;
    uint32_t line;
    uint32_t types;
    track_id counter; /* NONE until a sample has needed it */
    string_id keys[RECORD_MOST_VALUES];
};

/* Of a counter's unit or a category's description. The one with the highest id holds. */
struct definition {
    uint64_t id;
    enum entry_kind kind;
    string_id subject; /* the counter's name, or the category */
    string_id text;    /* the unit, or the description */
    string_id tags;
};

struct site_table {
    struct string_pool *strings;
    VECTOR(struct site) sites; /* by number; site 0 has no name and no values */
    VECTOR(struct definition) definitions;
    struct map definition_index;       /* by kind and subject */
    VECTOR(struct stack_frame) frames; /* by id less one, and so are their callers */
    VECTOR(struct site) locations;     /* that a converted trace lists */
    struct text scratch;
};

/* Calls `visit` for each whole entry in the stream's pages of names. */
void entries_visit(const struct stream *stream,
                   void (*visit)(const struct name_entry *entry, void *context), void *context);

void sites_read(struct site_table *table, const struct stream *stream);
void sites_free(struct site_table *table);

/* For a number that the table lacks: adds a site whose name says so. */
struct site *sites_make_up(struct site_table *table, uint32_t number);
/* What a record is called when `naming` qualifies it. `base` may be site 0. */
struct site sites_extend(struct site_table *table, const struct site *base,
                         const struct naming *naming);
void sites_add_sub_name(struct site_table *table, struct site *site, const char *sub,
                        size_t length);
/* 0 if none was defined. */
string_id sites_unit(const struct site_table *table, string_id counter_name);

/* Fills `args`, and returns how many; or -1 if they do not fill the words exactly. */
int sites_decode_values(struct site_table *table, const struct site *site, const record_word *words,
                        const record_word *end, struct arg args[RECORD_MOST_VALUES]);

#endif
