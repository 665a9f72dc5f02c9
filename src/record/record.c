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

bool lane_knows_site(const struct lane *lane, uint32_t site) {
    return site != 0 && lane->store && site < LOAD(&lane->store->first_missing_site);
}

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

/* An async end pairs only within a generation: not across a switch, nor past an end that was lost.
 */
static uint64_t async_generation(const struct lane *lane, const struct category *category) {
    return LOAD(&category->changed_epoch[lane->slot]) + LOAD(&lane->session->lost_async_ends);
}

bool record_write(struct writer *writer, struct lane *lane, const struct record *record) {
    const struct emission *emission = record->emission;
    if (!lane->store) {
        lane_reserve(lane, writer, record->track, 0, record->ticks); /* to learn what it knows */
    }
    struct qualifiers qualifiers;
    uint32_t site = qualify(&qualifiers, lane, record);
    size_t id_words = kind_id_words(record->kind);
    size_t bytes = (1 + id_words) * WORD_BYTES + emission->values.bytes;
    size_t total_bytes = qualifiers.count * WORD_BYTES + bytes;

    uint64_t *out = lane_reserve(lane, writer, record->track, total_bytes, record->ticks);
    if (!out) {
        session_count_loss(lane->session, record->kind);
        return false;
    }
    out = put_padded(out, qualifiers.words, qualifiers.count * WORD_BYTES);
    *out++ = header_word(head_of(record->kind, bytes, site), (uint32_t)record->ticks);
    if (id_words > 0) {
        *out++ = emission->id;
    }
    if (id_words > 1) {
        *out++ = async_generation(lane, emission->category);
    }
    if (emission->values.types) {
        values_write(&emission->values, out);
    }
    block_commit(lane->current.block, total_bytes, kind_is_counted(record->kind));
    return true;
}
