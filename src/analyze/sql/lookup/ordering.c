/* Every cell becomes a 64-bit key, and the keys are sorted by radix. A text's key is its rank among
 * the column's distinct texts, which are few. */
#include "analyze/sql/lookup/ordering.h"

#include "base/sort.h"

enum {
    DIGIT_BITS = 11,
    DIGIT_VALUES = 1 << DIGIT_BITS,
    FEW_ITEMS = 256, /* fewer are not worth a table of digit counts */
};

struct keyed_item {
    uint64_t key;
    uint32_t item;
    enum sql_type type;
};

static bool text_before(const void *a, const void *b, const void *pool) {
    return sql_compare(sql_string(pool, *(const string_id *)a),
                       sql_string(pool, *(const string_id *)b)) < 0;
}

/* Replaces the keys of texts, which are ids in `texts`, with their ranks. */
static void rank_texts(struct keyed_item *keyed, size_t count, const struct string_pool *texts) {
    size_t text_count = string_count(texts);
    string_id *sorted = memory_resize(NULL, text_count, sizeof *sorted);
    uint32_t *rank = memory_resize(NULL, text_count, sizeof *rank);
    for (size_t i = 0; i < text_count; i++) {
        sorted[i] = (string_id)i;
    }
    sort_stable(sorted, text_count, sizeof *sorted, text_before, texts);
    for (size_t i = 0; i < text_count; i++) {
        rank[sorted[i]] = (uint32_t)i;
    }
    for (size_t i = 0; i < count; i++) {
        if (keyed[i].type == SQL_TEXT) {
            keyed[i].key = rank[keyed[i].key];
        }
    }
    memory_free(rank);
    memory_free(sorted);
}

static uint64_t key_of(struct sql_value value, struct string_pool *texts) {
    switch (value.type) {
    case SQL_INTEGER:
        return sql_integer_to_key(value.integer);
    case SQL_REAL:
        return sql_real_to_key(value.real);
    case SQL_TEXT:
        return string_intern(texts, value.bytes, value.length);
    default:
        return 0;
    }
}

static bool keyed_before(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct keyed_item *a = a_item;
    const struct keyed_item *b = b_item;
    return a->type != b->type ? a->type < b->type : a->key < b->key;
}

static bool is_sorted(const struct keyed_item *keyed, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (keyed_before(&keyed[i], &keyed[i - 1], NULL)) {
            return false;
        }
    }
    return true;
}

/* The bits in which two keys of one type differ. */
static uint64_t varying_bits(const struct keyed_item *keyed, size_t count, bool *has_mixed_types) {
    uint64_t set[SQL_BLOB] = {0};
    uint64_t clear[SQL_BLOB] = {0};
    for (size_t i = 0; i < count; i++) {
        set[keyed[i].type] |= keyed[i].key;
        clear[keyed[i].type] |= ~keyed[i].key;
        *has_mixed_types |= keyed[i].type != keyed[0].type;
    }
    uint64_t varying = 0;
    for (size_t type = 0; type < COUNT_OF(set); type++) {
        varying |= set[type] & clear[type];
    }
    return varying;
}

/* The type is the digit above the key's 64 bits. */
static size_t digit_at(const struct keyed_item *keyed, unsigned shift) {
    return shift < 64 ? keyed->key >> shift & (DIGIT_VALUES - 1) : keyed->type;
}

/* Sorts *keyed by one digit into *spare, and exchanges the two. */
static void sort_by_digit(struct keyed_item **keyed, struct keyed_item **spare, size_t count,
                          unsigned shift) {
    struct keyed_item *from = *keyed;
    struct keyed_item *to = *spare;
    size_t next[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        next[digit_at(&from[i], shift) + 1]++;
    }
    for (size_t digit = 0; digit < DIGIT_VALUES; digit++) {
        next[digit + 1] += next[digit];
    }
    for (size_t i = 0; i < count; i++) {
        to[next[digit_at(&from[i], shift)]++] = from[i];
    }
    *keyed = to;
    *spare = from;
}

static void sort_by_radix(struct keyed_item **keyed, size_t count) {
    struct keyed_item *spare = memory_resize(NULL, count, sizeof *spare);
    bool has_mixed_types = false;
    uint64_t varying = varying_bits(*keyed, count, &has_mixed_types);
    while (varying) {
        unsigned shift = (unsigned)__builtin_ctzll(varying);
        sort_by_digit(keyed, &spare, count, shift);
        varying &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
    }
    if (has_mixed_types) {
        sort_by_digit(keyed, &spare, count, 64);
    }
    memory_free(spare);
}

void sql_sort_items(struct sql_source *source, const struct sql_table *table, int field,
                    uint32_t *items, size_t count) {
    struct keyed_item *keyed = memory_resize(NULL, count, sizeof *keyed);
    struct string_pool texts = {0};
    for (size_t i = 0; i < count; i++) {
        struct sql_value value = table->cell(source, items[i], field);
        keyed[i] = (struct keyed_item){key_of(value, &texts), items[i], value.type};
    }
    if (string_count(&texts) > 1) {
        rank_texts(keyed, count, &texts);
    }
    string_pool_free(&texts);
    if (count < FEW_ITEMS) {
        sort_stable(keyed, count, sizeof *keyed, keyed_before, NULL);
    } else if (!is_sorted(keyed, count)) {
        sort_by_radix(&keyed, count);
    }
    for (size_t i = 0; i < count; i++) {
        items[i] = keyed[i].item;
    }
    memory_free(keyed);
}
