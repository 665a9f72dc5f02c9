#include "base/string_pool.h"

#include "base/hash.h"
#include "base/text.h"

#include <stdbool.h>

/* The slot that holds the text's id, or the free one where it belongs. */
static string_id *find_slot(const struct string_pool *pool, const char *text, size_t length,
                            uint32_t hash) {
    size_t mask = pool->slot_count - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        if (pool->slots[i] == 0) {
            return &pool->slots[i];
        }
        const struct pooled_string *held = &pool->strings.items[pool->slots[i] - 1];
        if (held->hash == hash && held->length == length && memcmp(held->text, text, length) == 0) {
            return &pool->slots[i];
        }
    }
}

static void grow(struct string_pool *pool) {
    memory_free(pool->slots);
    pool->slot_count = pool->slot_count ? 2 * pool->slot_count : 256;
    pool->slots = memory_allocate(pool->slot_count, sizeof *pool->slots);
    for (size_t i = 0; i < pool->strings.count; i++) {
        const struct pooled_string *held = &pool->strings.items[i];
        *find_slot(pool, held->text, held->length, held->hash) = (string_id)i + 1;
    }
}

/* The length of the longest start of the text that is valid UTF-8. */
static size_t valid_prefix(const char *text, size_t length) {
    size_t valid = 0;
    while (valid < length) {
        uint32_t code_point;
        bool is_ascii = (uint8_t)text[valid] < 0x80;
        size_t width = is_ascii ? 1 : utf8_decode(text + valid, length - valid, &code_point);
        if (width == 0) {
            break;
        }
        valid += width;
    }
    return valid;
}

static string_id intern_repaired(struct string_pool *pool, const char *text, size_t length) {
    struct text repaired = {0};
    for (size_t done = 0; done < length;) {
        size_t valid = valid_prefix(text + done, length - done);
        text_append(&repaired, text + done, valid);
        done += valid;
        if (done < length) {
            text_add(&repaired, UTF8_REPLACEMENT);
            done++;
        }
    }
    string_id id = string_intern(pool, repaired.items, repaired.count);
    text_free(&repaired);
    pool->repaired++;
    return id;
}

string_id string_intern(struct string_pool *pool, const char *text, size_t length) {
    if (length == 0) {
        return 0;
    }
    if (pool->strings.count >= pool->slot_count / 2) {
        grow(pool);
    }
    uint32_t hash = (uint32_t)hash_bytes(text, length);
    string_id *slot = find_slot(pool, text, length, hash);
    if (*slot) {
        return *slot;
    }
    if (valid_prefix(text, length) < length) {
        return intern_repaired(pool, text, length);
    }
    const char *copy = arena_copy_text(&pool->texts, text, length);
    VECTOR_PUSH(&pool->strings, (struct pooled_string){copy, (uint32_t)length, hash});
    *slot = (string_id)pool->strings.count;
    return *slot;
}

string_id string_intern_text(struct string_pool *pool, const char *text) {
    return string_intern(pool, text, strlen(text));
}

string_id string_find(const struct string_pool *pool, const char *text) {
    size_t length = strlen(text);
    if (length == 0) {
        return 0;
    }
    if (pool->slot_count == 0) {
        return STRING_ABSENT;
    }
    string_id id = *find_slot(pool, text, length, (uint32_t)hash_bytes(text, length));
    return id ? id : STRING_ABSENT;
}

void string_pool_free(struct string_pool *pool) {
    arena_free(&pool->texts);
    VECTOR_FREE(&pool->strings);
    memory_free(pool->slots);
    *pool = (struct string_pool){0};
}
