/* Adds the values and links of a span's end to those of its begin. Of two values with one key the
 * later wins, but two objects are joined member by member. */
#include "model/args.h"
#include "model/assembly.h"

#include <string.h>

size_t builder_drop_repeated_keys(struct builder *builder, struct arg *args, size_t count) {
    if (count < 2) {
        return count;
    }
    for (size_t i = 0; i < count; i += arg_extent(&args[i])) {
        ++*builder_string_mark(builder, args[i].key);
    }
    size_t kept = 0;
    for (size_t i = 0, extent; i < count; i += extent) {
        extent = arg_extent(&args[i]);
        if (--*builder_string_mark(builder, args[i].key) == 0) {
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
static const struct arg **find_partners(struct builder *builder, struct arg_list earlier,
                                        struct arg_list later) {
    const struct arg **partners = memory_allocate(later.count, sizeof *partners);
    for (size_t i = 0; i < earlier.count; i += arg_extent(&earlier.items[i])) {
        *builder_string_mark(builder, earlier.items[i].key) = (uint32_t)i + 1;
    }
    for (size_t i = 0; i < later.count; i += arg_extent(&later.items[i])) {
        uint32_t *mark = builder_string_mark(builder, later.items[i].key);
        partners[i] = *mark ? &earlier.items[*mark - 1] : NULL;
        *mark = 0;
    }
    for (size_t i = 0; i < earlier.count; i += arg_extent(&earlier.items[i])) {
        *builder_string_mark(builder, earlier.items[i].key) = 0;
    }
    return partners;
}

/* Appends to `joined`. Readers bound the depth of values, and so of this recursion. */
static void join_members(struct builder *builder, struct arg_list earlier, struct arg_list later,
                         arg_vector *joined) {
    const struct arg **partners = find_partners(builder, earlier, later);
    size_t first = joined->count;
    VECTOR_APPEND(joined, earlier.items, earlier.count);
    for (size_t i = 0; i < later.count; i += arg_extent(&later.items[i])) {
        const struct arg *member = &later.items[i];
        if (member->type == ARG_OBJECT && partners[i] && partners[i]->type == ARG_OBJECT) {
            VECTOR_PUSH(joined, *member);
            join_members(builder, arg_members(partners[i]), arg_members(member), joined);
            VECTOR_PUSH(joined, (struct arg){.type = ARG_CLOSE});
        } else {
            VECTOR_APPEND(joined, member, arg_extent(member));
        }
    }
    joined->count =
        first + builder_drop_repeated_keys(builder, joined->items + first, joined->count - first);
    memory_free(partners);
}

static void join_args(struct builder *builder, struct attachments *to,
                      const struct attachments *from) {
    /* The result goes into the vector that its parts are in, so that must not move. */
    arg_vector *args = &builder->args;
    size_t first = args->count;
    VECTOR_RESERVE(args, first + to->arg_count + from->arg_count);
    struct arg_list earlier = {args->items + to->first_arg, to->arg_count};
    struct arg_list later = {args->items + from->first_arg, from->arg_count};
    if (has_object(earlier) && has_object(later)) {
        arg_vector joined = {0};
        join_members(builder, earlier, later, &joined);
        VECTOR_APPEND(args, joined.items, joined.count);
        VECTOR_FREE(&joined);
    } else {
        VECTOR_APPEND(args, earlier.items, earlier.count);
        VECTOR_APPEND(args, later.items, later.count);
        args->count =
            first + builder_drop_repeated_keys(builder, args->items + first, args->count - first);
    }
    to->first_arg = (uint32_t)first;
    to->arg_count = (uint32_t)(args->count - first);
}

void builder_join_attachments(struct builder *builder, struct attachments *to,
                              const struct attachments *from) {
    if (to->arg_count == 0) {
        to->first_arg = from->first_arg;
        to->arg_count = from->arg_count;
    } else if (from->arg_count > 0) {
        join_args(builder, to, from);
    }
    uint32_t *tail = &to->first_link;
    while (*tail != NONE) {
        tail = &builder->link_ends.items[*tail].next;
    }
    *tail = from->first_link;
}
