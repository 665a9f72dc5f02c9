#include "record/record.h"

#include "record/session.h"

#define QUALIFIERS_MOST_BYTES (4 * WORD_BYTES + DESCRIPTION_MOST_BYTES)

_Static_assert(QUALIFIERS_MOST_BYTES + 3 * WORD_BYTES + VALUES_MOST_BYTES <= LANE_MOST_BYTES,
               "the largest event must fit in an empty chunk");

/* The meta records that go before an event. */
struct qualifiers {
    uint64_t words[QUALIFIERS_MOST_BYTES / WORD_BYTES];
    size_t count;
};

/* Says whatever the site does not: all of it, if the file lacks the site. */
static void add_description(struct qualifiers *qualifiers, const struct emission *emission,
                            bool has_site) {
    struct naming naming = has_site ? (struct naming){0} : name_naming(emission->name);
    naming.sub = emission->sub;
    naming.file = NULL;
    naming.types = emission->values.types;
    if (emission->keys) {
        memcpy(naming.keys, emission->keys, types_count(naming.types) * sizeof *naming.keys);
    }
    uint64_t *start = qualifiers->words + qualifiers->count;
    size_t bytes = WORD_BYTES + description_write((struct description *)(start + 1), &naming);
    *start = meta_word(META_DESCRIPTION, bytes, 0);
    qualifiers->count += bytes / WORD_BYTES;
}

/* Returns the site for the record's header. */
static uint32_t qualify(struct qualifiers *qualifiers, const struct lane *lane,
                        const struct record *record) {
    qualifiers->count = 0;
    if (record->level > 0) {
        qualifiers->words[qualifiers->count++] = meta_word(META_LEVEL, WORD_BYTES, record->level);
    }
    if (record->has_cpu_time) {
        qualifiers->words[qualifiers->count++] = meta_word(META_CPU_TIME, 2 * WORD_BYTES, 0);
        qualifiers->words[qualifiers->count++] = (uint64_t)record->cpu_ns;
    }
    const struct emission *emission = record->emission;
    if (!emission->name) {
        return 0;
    }
    bool has_site = lane_knows_site(lane, name_site(emission->name));
    if (!has_site || emission->sub || emission->keys) {
        add_description(qualifiers, emission, has_site);
    }
    return has_site ? name_site(emission->name) : 0;
}

static size_t record_bytes(const struct record *record) {
    return (1 + kind_id_words(record->kind)) * WORD_BYTES + record->emission->values.bytes;
}

/* Commits it together with the qualifiers that were written before `out`. */
static inline void put_record(const struct lane *lane, const struct record *record, uint32_t site,
                              uint64_t *out, size_t qualifier_bytes) {
    const struct emission *emission = record->emission;
    size_t id_words = kind_id_words(record->kind);
    size_t bytes = record_bytes(record);
    *out++ = header_word(head_of(record->kind, bytes, site), (uint32_t)record->ticks);
    if (id_words > 0) {
        *out++ = emission->id;
    }
    if (id_words > 1) {
        *out++ = session_async_generation(lane->session, lane->slot, emission->category);
    }
    if (emission->values.types) {
        values_write(&emission->values, out);
    }
    block_commit(lane->current.block, qualifier_bytes + bytes, kind_is_counted(record->kind));
}

static OUT_OF_LINE bool write_qualified(struct writer *writer, struct lane *lane,
                                        const struct record *record) {
    if (!lane->store) {
        lane_reserve(lane, writer, record->track, 0, record->ticks); /* to learn what it knows */
    }
    struct qualifiers qualifiers;
    uint32_t site = qualify(&qualifiers, lane, record);
    size_t qualifier_bytes = qualifiers.count * WORD_BYTES;
    uint64_t *out = lane_reserve(lane, writer, record->track,
                                 qualifier_bytes + record_bytes(record), record->ticks);
    if (!out) {
        session_count_loss(lane->session, record->kind);
        return false;
    }
    put_record(lane, record, site, put_padded(out, qualifiers.words, qualifier_bytes),
               qualifier_bytes);
    return true;
}

bool record_write(struct writer *writer, struct lane *lane, const struct record *record) {
    const struct emission *emission = record->emission;
    uint32_t site = emission->name ? name_site(emission->name) : 0;
    bool is_plain = record->level == 0 && !record->has_cpu_time && !emission->sub &&
                    !emission->keys && (!emission->name || lane_knows_site(lane, site));
    uint64_t *out =
        is_plain ? lane_reserve_at_once(lane, record->track, record_bytes(record), record->ticks)
                 : NULL;
    if (UNLIKELY(!out)) {
        return write_qualified(writer, lane, record);
    }
    put_record(lane, record, site, out, 0);
    return true;
}
