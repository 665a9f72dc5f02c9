/* The map, the string pool, the arena, vectors and the sort. */
#include "base/map.h"
#include "base/sort.h"
#include "base/string_pool.h"
#include "base/text.h"
#include "support/testing.h"

#include <stdio.h>

TEST(a_map_keeps_every_key_as_it_grows_and_shrinks) {
    struct map map = {0};
    assert_int_equal(map_get(&map, 0, 0), MAP_ABSENT);
    for (uint32_t i = 0; i < 20000; i++) {
        uint32_t *place = map_place(&map, i % 100, (uint64_t)(i / 100) << 40);
        assert_int_equal(*place, MAP_ABSENT);
        *place = i;
    }
    for (uint32_t i = 0; i < 20000; i++) {
        assert_int_equal(map_get(&map, i % 100, (uint64_t)(i / 100) << 40), i);
    }
    assert_int_equal(map_get(&map, 100, 0), MAP_ABSENT);
    assert_int_equal(map.count, 20000);
    for (uint32_t i = 0; i < 20000; i += 3) {
        map_remove(&map, i % 100, (uint64_t)(i / 100) << 40);
    }
    for (uint32_t i = 0; i < 20000; i++) {
        assert_int_equal(map_get(&map, i % 100, (uint64_t)(i / 100) << 40), i % 3 ? i : MAP_ABSENT);
    }
    map_free(&map);
}

TEST(equal_texts_get_one_id_and_never_move) {
    struct string_pool pool = {0};
    assert_int_equal(string_find(&pool, "first"), STRING_ABSENT);
    assert_int_equal(string_intern_text(&pool, ""), 0);
    const char *first = string_text(&pool, string_intern_text(&pool, "first"));
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 5000; i++) {
            char text[64];
            snprintf(text, sizeof text, "%*d", i % 40, i);
            assert_int_equal(string_intern_text(&pool, text), i + 2);
        }
    }
    assert_ptr_equal(string_text(&pool, string_find(&pool, "first")), first);
    string_pool_free(&pool);
}

TEST(a_pooled_text_is_valid_utf8_and_may_hold_a_nul) {
    struct string_pool pool = {0};
    string_id repaired = string_intern_text(&pool, "a\xff é");
    assert_string_equal(string_text(&pool, repaired), "a" UTF8_REPLACEMENT " é");
    assert_int_equal(pool.repaired, 1);
    string_id with_nul = string_intern(&pool, "a\0b", 3);
    assert_int_not_equal(with_nul, string_intern_text(&pool, "a"));
    assert_int_equal(string_length(&pool, with_nul), 3);
    string_pool_free(&pool);
}

TEST(arena_blocks_are_zeroed_aligned_and_apart) {
    struct arena arena = {0};
    for (size_t bytes = 1; bytes < 4 << 20; bytes = bytes * 2 + 1) {
        uint8_t *block = arena_allocate(&arena, bytes);
        assert_int_equal((uintptr_t)block % 8, 0);
        assert_int_equal(block[0] | block[bytes - 1], 0);
        block[0] = block[bytes - 1] = 1;
    }
    arena_free(&arena);
}

TEST(a_vector_is_extended_with_zeroes) {
    VECTOR(int) numbers = {0};
    VECTOR_PUSH(&numbers, 7);
    VECTOR_PUSH(&numbers, 8);
    numbers.count = 1;
    VECTOR_EXTEND(&numbers, 3);
    VECTOR_EXTEND(&numbers, 2);
    assert_int_equal(numbers.count, 3);
    assert_memory_equal(numbers.items, ((int[]){7, 0, 0}), 3 * sizeof(int));
    VECTOR_FREE(&numbers);
}

struct item {
    uint64_t key;
    size_t place;
};

static bool has_lower_key(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct item *)a)->key < ((const struct item *)b)->key;
}

TEST(sorting_keeps_equals_in_their_order) {
    uint64_t seed = 1;
    for (size_t count = 0; count < 300; count++) {
        struct item items[300];
        size_t place_sum = 0;
        for (size_t i = 0; i < count; i++) {
            items[i] = (struct item){count % 2 * i / 4 + random_below(&seed, 8), i};
            place_sum += i;
        }
        sort_stable(items, count, sizeof *items, has_lower_key, NULL);
        for (size_t i = 0; i < count; i++) {
            place_sum -= items[i].place;
            assert_true(i == 0 || items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && items[i - 1].place < items[i].place));
        }
        assert_int_equal(place_sum, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_keeps_every_key_as_it_grows_and_shrinks),
        cmocka_unit_test(equal_texts_get_one_id_and_never_move),
        cmocka_unit_test(a_pooled_text_is_valid_utf8_and_may_hold_a_nul),
        cmocka_unit_test(arena_blocks_are_zeroed_aligned_and_apart),
        cmocka_unit_test(a_vector_is_extended_with_zeroes),
        cmocka_unit_test(sorting_keeps_equals_in_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
