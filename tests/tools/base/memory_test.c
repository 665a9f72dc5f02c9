/* The budget counts what is in use, and nothing that was given back. */
#include "base/memory.h"
#include "base/scratch.h"
#include "support/testing.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUDGET_BYTES = 1 << 20
};

static jmp_buf exhausted;

static bool blames_scratch;

static void give_up(const struct memory_shortage *shortage) {
    assert_true(shortage->is_over_budget);
    blames_scratch = shortage->scratch_failure && strstr(shortage->scratch_failure, "TMPDIR");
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
    memory_set_budget((struct memory_budget){BUDGET_BYTES, SIZE_MAX, give_up});
    void *block = memory_allocate(600, 1024);
    assert_false(has_room(600, 1024));
    block = memory_resize(block, 900, 1024);
    block = memory_resize(block, 100, 1024);
    assert_true(has_room(600, 1024));
    memory_free(block);
    assert_true(has_room(1000, 1024));
}

TEST(a_size_that_overflows_is_refused) {
    memory_set_budget((struct memory_budget){BUDGET_BYTES, SIZE_MAX, give_up});
    assert_false(has_room(SIZE_MAX / 2 + 2, 2));
}

TEST(a_big_block_moves_to_a_scratch_file_with_its_content) {
    memory_set_budget((struct memory_budget){BUDGET_BYTES, BUDGET_BYTES / 2, give_up});
    char *block = memory_copy_text("kept");
    for (size_t megabytes = 2; megabytes <= 8; megabytes *= 2) {
        block = memory_resize(block, megabytes, 1 << 20);
        block[(megabytes << 20) - 1] = 'x';
        assert_int_equal(scratch_bytes(block), megabytes << 20);
    }
    assert_string_equal(block, "kept");
    assert_int_equal(block[(2 << 20) - 1], 'x');
    assert_true(has_room(1000, 1024));
    memory_free(block);
}

TEST(without_scratch_files_the_heap_serves_until_it_is_full) {
    memory_set_budget((struct memory_budget){4 * BUDGET_BYTES, 0, give_up});
    setenv("TMPDIR", "/dev/null/nowhere", 1);
    assert_true(has_room(2, BUDGET_BYTES));
    assert_false(has_room(8, BUDGET_BYTES));
    assert_true(blames_scratch);
    unsetenv("TMPDIR");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_budget_covers_what_is_in_use),
        cmocka_unit_test(a_size_that_overflows_is_refused),
        cmocka_unit_test(a_big_block_moves_to_a_scratch_file_with_its_content),
        cmocka_unit_test(without_scratch_files_the_heap_serves_until_it_is_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
