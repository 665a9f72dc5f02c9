/* Joins the ends of links. Ends match by id; those that come as events of their own, by category
 * and name too. An end whose partner or span is missing makes no link, nor does one outside the
 * selected window. */
#include "base/sort.h"
#include "model/assembly.h"

uint32_t links_add(struct builder *builder, const struct event *event, track_id track) {
    if (!builder->sink->link) {
        return NONE;
    }
    bool stands_alone = event->kind == EVENT_LINK || event->kind == EVENT_LINK_TO_NEXT;
    string_id category = stands_alone ? event->category : 0;
    string_id name = stands_alone ? event->name : 0;
    uint32_t first = NONE;
    for (size_t i = 0; i < event->link_count; i++) {
        const struct link_end *end = &event->links[i];
        struct link_label label = {true, category, name, event->time_ns};
        if (end->label.is_given) {
            label = end->label;
        }
        if (!selector_has_time(&builder->selector, label.time_ns)) {
            builder->has_dropped_link_ends = true;
            continue;
        }
        struct bound_link_end bound = {
            .id = end->id.value,
            .time_ns = label.time_ns,
            .space = builder_id_space(builder, &end->id, track, category, name),
            .handle = NONE,
            .next = first,
            .category = label.category,
            .name = label.name,
            .role = end->role,
        };
        first = (uint32_t)builder->link_ends.count;
        VECTOR_PUSH(&builder->link_ends, bound);
    }
    return first;
}

void links_bind(struct builder *builder, uint32_t first, const struct open_span *span) {
    for (uint32_t i = first; i != NONE; i = builder->link_ends.items[i].next) {
        struct bound_link_end *end = &builder->link_ends.items[i];
        end->handle = span->span.handle;
        if (!end->category) {
            end->category = span->span.category;
        }
    }
}

static bool end_before(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct bound_link_end *a = a_item;
    const struct bound_link_end *b = b_item;
    if (a->space != b->space) {
        return a->space < b->space;
    }
    if (a->id != b->id) {
        return a->id < b->id;
    }
    return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->role < b->role;
}

static void connect(struct sink *sink, const struct bound_link_end *from,
                    const struct bound_link_end *to) {
    if (from->handle == NONE || to->handle == NONE) {
        return;
    }
    struct link link = {
        .from = from->handle,
        .to = to->handle,
        .from_ns = from->time_ns,
        .to_ns = to->time_ns < from->time_ns ? from->time_ns : to->time_ns,
        .category = from->category,
        .name = from->name,
    };
    sink->link(sink, &link);
}

/* The cause, if the ends have just one and so leave no doubt. The clocks of two processes can
 * disagree by enough to put an effect first. */
static const struct bound_link_end *only_cause(const struct bound_link_end *ends, size_t count) {
    const struct bound_link_end *cause = NULL;
    for (size_t i = 0; i < count; i++) {
        if (ends[i].role == LINK_OUT && !cause) {
            cause = &ends[i];
        } else if (ends[i].role != LINK_IN) {
            return NULL;
        }
    }
    return cause;
}

static void connect_ends_of_one_id(const struct builder *builder, const struct bound_link_end *ends,
                                   size_t count) {
    const struct bound_link_end *cause =
        builder->has_dropped_link_ends ? NULL : only_cause(ends, count);
    for (const struct bound_link_end *end = ends; end < ends + count; end++) {
        if (end->role != LINK_OUT && cause) {
            connect(builder->sink, cause, end);
        }
        if (end->role != LINK_IN) {
            cause = end->role == LINK_LAST ? NULL : end;
        }
    }
}

void links_flush(struct builder *builder) {
    VECTOR_SORT(&builder->link_ends, end_before, NULL);
    const struct bound_link_end *ends = builder->link_ends.items;
    size_t count = builder->link_ends.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ends[end].space == ends[first].space &&
               ends[end].id == ends[first].id) {
            end++;
        }
        connect_ends_of_one_id(builder, ends + first, end - first);
    }
    VECTOR_FREE(&builder->link_ends);
}
