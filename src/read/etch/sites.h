/* A stream's table of names, and the values that its descriptions describe. */
#ifndef ETCH_READ_ETCH_SITES_H
#define ETCH_READ_ETCH_SITES_H

#include "format/encoding.h"
#include "model/catalog.h"
#include "read/etch/stream_index.h"

/* What a record is called, and how its values are laid out. */
struct site {
    bool is_known;
    string_id category;
    string_id name;
    uint32_t types;
    track_id counter; /* NONE until a sample has needed it */
    string_id keys[RECORD_MOST_VALUES];
};

struct counter_unit {
    uint64_t id;
    string_id unit;
};

struct site_table {
    struct string_pool *strings;
    VECTOR(struct site) sites; /* by number; site 0 has no name and no values */
    VECTOR(struct counter_unit) units;
    struct map unit_index; /* by the counter's name */
    struct text scratch;
};

void sites_read(struct site_table *table, const struct etch_file *file,
                const struct stream *stream);
void sites_free(struct site_table *table);

/* For a number that the table lacks: adds a site whose name says so. */
struct site *sites_make_up(struct site_table *table, uint32_t number);
/* What a record is called when `naming` qualifies it. `base` may be site 0. */
struct site sites_extend(struct site_table *table, const struct site *base,
                         const struct naming *naming);
/* 0 if none was defined. */
string_id sites_unit(const struct site_table *table, string_id counter_name);

/* Fills `args`, and returns how many; or -1 if they do not fill the words exactly. */
int sites_decode_values(struct site_table *table, const struct site *site, const uint64_t *words,
                        const uint64_t *end, struct arg args[RECORD_MOST_VALUES]);

#endif
