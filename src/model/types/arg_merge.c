#include "model/types/arg_merge.h"

#include "model/types/args.h"

#include <string.h>

/* A quick test that most lists pass. */
static bool has_distinct_keys(const struct arg *args, size_t count) {
    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bit = UINT64_C(1) << args[i].key % 64;
        if (seen & bit) {
            return false;
        }
        seen |= bit;
    }
    return true;
}

size_t args_drop_repeated_keys(string_marks *marks, struct arg *args, size_t count) {
    if (has_distinct_keys(args, count)) {
        return count;
    }
    for (size_t i = 0; i < count; i += arg_extent(&args[i])) {
        ++*string_mark(marks, args[i].key);
    }
    size_t kept = 0;
    for (size_t i = 0, extent; i < count; i += extent) {
        extent = arg_extent(&args[i]);
        if (--*string_mark(marks, args[i].key) == 0) {
            memmove(args + kept, args + i, extent * sizeof *args);
            kept += extent;
        }
    }
    return kept;
}

static bool has_object(struct arg_list args) {
    for (size_t i = 0; i < args.count; i++) {
        if (args.items[i].type == ARG_OBJECT) {
            return true;
        }
    }
    return false;
}

/* For each member of `later`, the member of `earlier` with its key, or NULL. The caller frees it.
 */
static const struct arg **find_partners(string_marks *marks, struct arg_list earlier,
                                        struct arg_list later) {
    const struct arg **partners = memory_allocate(later.count, sizeof *partners);
    for (size_t i = 0; i < earlier.count; i += arg_extent(&earlier.items[i])) {
        *string_mark(marks, earlier.items[i].key) = (uint32_t)i + 1;
    }
    for (size_t i = 0; i < later.count; i += arg_extent(&later.items[i])) {
        uint32_t *mark = string_mark(marks, later.items[i].key);
        partners[i] = *mark ? &earlier.items[*mark - 1] : NULL;
        *mark = 0;
    }
    for (size_t i = 0; i < earlier.count; i += arg_extent(&earlier.items[i])) {
        *string_mark(marks, earlier.items[i].key) = 0;
    }
    return partners;
}

/* Appends to `merged`. Readers bound the depth of values, and so of this recursion. */
static void merge_members(string_marks *marks, struct arg_list earlier, struct arg_list later,
                          arg_vector *merged) {
    const struct arg **partners = find_partners(marks, earlier, later);
    size_t first = merged->count;
    VECTOR_APPEND(merged, earlier.items, earlier.count);
    for (size_t i = 0; i < later.count; i += arg_extent(&later.items[i])) {
        const struct arg *member = &later.items[i];
        if (member->type == ARG_OBJECT && partners[i] && partners[i]->type == ARG_OBJECT) {
            VECTOR_PUSH(merged, *member);
            merge_members(marks, arg_members(partners[i]), arg_members(member), merged);
            VECTOR_PUSH(merged, (struct arg){.type = ARG_CLOSE});
        } else {
            VECTOR_APPEND(merged, member, arg_extent(member));
        }
    }
    merged->count =
        first + args_drop_repeated_keys(marks, merged->items + first, merged->count - first);
    memory_free(partners);
}

void args_merge(string_marks *marks, struct arg_list earlier, struct arg_list later,
                arg_vector *merged) {
    if (has_object(earlier) && has_object(later)) {
        merge_members(marks, earlier, later, merged);
        return;
    }
    size_t first = merged->count;
    VECTOR_APPEND(merged, earlier.items, earlier.count);
    VECTOR_APPEND(merged, later.items, later.count);
    merged->count =
        first + args_drop_repeated_keys(marks, merged->items + first, merged->count - first);
}
