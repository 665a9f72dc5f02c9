#include "record/state/watch_table.h"

#include "record/os/pages.h"

enum {
    FIRST_LEVEL_BUCKETS = 32,
    BUCKET_SLOTS = 8,
    /* A slot's word is free, taken, or a hash of the key above these two bits. */
    SLOT_FREE = 0,
    SLOT_IS_REPORTED = 1 << 0,
    SLOT_IS_FILLED = 1 << 1,
    SLOT_TAKEN = SLOT_IS_REPORTED,
};

struct watch_bucket {
    uint64_t words[BUCKET_SLOTS];
    struct watched_span spans[BUCKET_SLOTS];
};

static size_t bucket_count(unsigned level) {
    return (size_t)FIRST_LEVEL_BUCKETS << 2 * level;
}

static uint64_t word_of_key(uint64_t key) {
    uint64_t hash = (key ^ key >> 32) * 0x9e3779b97f4a7c15U;
    return ((hash ^ hash >> 32) | SLOT_IS_FILLED) & ~(uint64_t)SLOT_IS_REPORTED;
}

/* NULL if the level does not exist yet. */
static struct watch_bucket *bucket_of(struct watch_table *table, unsigned level, uint64_t word) {
    struct watch_bucket *buckets = LOAD(&table->levels[level]);
    return buckets ? buckets + (word >> 32) % bucket_count(level) : NULL;
}

/* A span is read while its slot may be changing hands, and the word is looked at again after. */
static RACES_BY_DESIGN void copy_watched_span(struct watched_span *to,
                                              const struct watched_span *from) {
    *to = *from;
}

bool watch_table_add(struct watch_table *table, uint64_t key, const struct watched_span *span) {
    uint64_t word = word_of_key(key);
    for (unsigned level = 0; level < WATCH_LEVELS; level++) {
        size_t bytes = bucket_count(level) * sizeof(struct watch_bucket);
        if (!LOAD(&table->levels[level]) && !pages_allocate_once(&table->levels[level], bytes)) {
            break;
        }
        struct watch_bucket *bucket = bucket_of(table, level, word);
        for (size_t i = 0; i < BUCKET_SLOTS; i++) {
            if (LOAD(&bucket->words[i]) == SLOT_FREE &&
                COMPARE_SWAP(&bucket->words[i], &(uint64_t){SLOT_FREE}, SLOT_TAKEN)) {
                copy_watched_span(&bucket->spans[i], span);
                STORE_RELEASE(&bucket->words[i], word);
                return true;
            }
        }
    }
    return false;
}

bool watch_table_take(struct watch_table *table, uint64_t key, uint64_t *start_ticks) {
    uint64_t word = word_of_key(key);
    uint64_t *latest = NULL;
    struct watch_bucket *bucket;
    for (unsigned level = 0; level < WATCH_LEVELS && (bucket = bucket_of(table, level, word));
         level++) {
        for (size_t i = 0; i < BUCKET_SLOTS; i++) {
            if ((LOAD(&bucket->words[i]) & ~(uint64_t)SLOT_IS_REPORTED) != word) {
                continue;
            }
            struct watched_span span;
            copy_watched_span(&span, &bucket->spans[i]);
            if (!latest || span.start_ticks > *start_ticks) {
                latest = &bucket->words[i];
                *start_ticks = span.start_ticks;
            }
        }
    }
    /* The housekeeper may mark it at any moment, but only once. */
    return latest && (COMPARE_SWAP(latest, &(uint64_t){word}, SLOT_FREE) ||
                      COMPARE_SWAP(latest, &(uint64_t){word | SLOT_IS_REPORTED}, SLOT_FREE));
}

RARE void watch_table_scan(struct watch_table *table,
                           bool (*report)(const struct watched_span *span, void *context),
                           void *context) {
    struct watch_bucket *buckets;
    for (unsigned level = 0; level < WATCH_LEVELS && (buckets = LOAD(&table->levels[level]));
         level++) {
        for (size_t i = 0; i < bucket_count(level) * BUCKET_SLOTS; i++) {
            struct watch_bucket *bucket = &buckets[i / BUCKET_SLOTS];
            uint64_t *place = &bucket->words[i % BUCKET_SLOTS];
            uint64_t word = LOAD(place);
            if (word == SLOT_FREE || (word & SLOT_IS_REPORTED)) {
                continue;
            }
            struct watched_span span;
            copy_watched_span(&span, &bucket->spans[i % BUCKET_SLOTS]);
            if (LOAD(place) == word && report(&span, context)) {
                COMPARE_SWAP(place, &word, word | SLOT_IS_REPORTED);
            }
        }
    }
}

RARE void watch_table_free(struct watch_table *table) {
    for (unsigned level = 0; level < WATCH_LEVELS; level++) {
        pages_free(EXCHANGE(&table->levels[level], NULL),
                   bucket_count(level) * sizeof(struct watch_bucket));
    }
}
