#include "model/pair/links.h"

#include "base/sort.h"
#include "model/pair/id_spaces.h"

uint32_t links_add(struct link_joiner *joiner, const struct event *event) {
    const struct environment *environment = joiner->environment;
    if (!environment->sink->link) {
        return NONE;
    }
    const struct track *track = catalog_track(environment->catalog, event->track);
    struct time_range window = environment->selector.window;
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
        if (label.time_ns < window.from_ns || label.time_ns >= window.to_ns) {
            joiner->has_dropped_ends = true;
            continue;
        }
        struct bound_link_end bound = {
            .id = end->id.value,
            .time_ns = label.time_ns,
            .space = id_space_of(&joiner->id_spaces, &end->id, track, category, name),
            .handle = NONE,
            .next = first,
            .category = label.category,
            .name = label.name,
            .role = end->role,
        };
        first = (uint32_t)joiner->ends.count;
        VECTOR_PUSH(&joiner->ends, bound);
    }
    return first;
}

uint32_t links_concatenate(struct link_joiner *joiner, uint32_t first, uint32_t second) {
    uint32_t *tail = &first;
    while (*tail != NONE) {
        tail = &joiner->ends.items[*tail].next;
    }
    *tail = second;
    return first;
}

size_t links_count(const struct link_joiner *joiner, uint32_t list) {
    size_t count = 0;
    for (uint32_t i = list; i != NONE; i = joiner->ends.items[i].next) {
        count++;
    }
    return count;
}

void links_bind(struct link_joiner *joiner, uint32_t list, const struct span *span) {
    for (uint32_t i = list; i != NONE; i = joiner->ends.items[i].next) {
        struct bound_link_end *end = &joiner->ends.items[i];
        end->handle = span->handle;
        if (!end->category) {
            end->category = span->category;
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

static void connect_ends_of_one_id(const struct link_joiner *joiner,
                                   const struct bound_link_end *ends, size_t count) {
    const struct bound_link_end *cause = joiner->has_dropped_ends ? NULL : only_cause(ends, count);
    for (const struct bound_link_end *end = ends; end < ends + count; end++) {
        if (end->role != LINK_OUT && cause) {
            connect(joiner->environment->sink, cause, end);
        }
        if (end->role != LINK_IN) {
            cause = end->role == LINK_LAST ? NULL : end;
        }
    }
}

/* Under a window, the span of an end may have been let go. */
static void warn_of_unbound_ends(const struct link_joiner *joiner) {
    const struct environment *environment = joiner->environment;
    if (joiner->unbound_count > 0 && !selection_needs_first_pass(environment->selector.selection)) {
        bool has_one_source = environment->catalog->sources.count == 1;
        warnings_add(environment->warnings, "unbound_flow", joiner->unbound_count,
                     "%s: %s flow events lie in no span, and make no link",
                     has_one_source ? environment_source_name(environment) : "in all",
                     format_count((int64_t)joiner->unbound_count).text);
    }
}

void links_finish(struct link_joiner *joiner) {
    warn_of_unbound_ends(joiner);
    VECTOR_SORT(&joiner->ends, end_before, NULL);
    const struct bound_link_end *ends = joiner->ends.items;
    size_t count = joiner->ends.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ends[end].space == ends[first].space &&
               ends[end].id == ends[first].id) {
            end++;
        }
        connect_ends_of_one_id(joiner, ends + first, end - first);
    }
    VECTOR_FREE(&joiner->ends);
    map_free(&joiner->id_spaces);
}
