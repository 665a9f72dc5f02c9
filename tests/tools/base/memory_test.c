/* The budget counts what is in use, and nothing that was given back. */
#include "base/memory.h"
#include "support/testing.h"

#include <stdbool.h>

enum {
    BUDGET_BYTES = 1 << 20
};

static jmp_buf exhausted;

static void give_up(size_t max_bytes) {
    assert_int_equal(max_bytes, BUDGET_BYTES);
    longjmp(exhausted, 1);
}

static bool has_room(size_t count, size_t item_bytes) {
    if (setjmp(exhausted)) {
        return false;
    }
    memory_free(memory_allocate(count, item_bytes));
    return true;
}

TEST(the_budget_covers_what_is_in_use) {
    memory_set_budget(BUDGET_BYTES, give_up);
    void *block = memory_allocate(600, 1024);
    assert_false(has_room(600, 1024));
    block = memory_resize(block, 900, 1024);
    block = memory_resize(block, 100, 1024);
    assert_true(has_room(600, 1024));
    memory_free(block);
    assert_true(has_room(1000, 1024));
}

TEST(a_size_that_overflows_is_refused) {
    memory_set_budget(BUDGET_BYTES, give_up);
    assert_false(has_room(SIZE_MAX / 2 + 2, 2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_budget_covers_what_is_in_use),
        cmocka_unit_test(a_size_that_overflows_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
