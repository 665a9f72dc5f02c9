/* Joins the ends of links. Ends match by id; those that come as events of their own, by category
 * and name too. An end whose partner or span is missing makes no link, nor does one outside the
 * selected window. */
#ifndef ETCH_MODEL_PAIR_LINKS_H
#define ETCH_MODEL_PAIR_LINKS_H

#include "model/select/environment.h"

struct bound_link_end {
    uint64_t id;
    int64_t time_ns;
    uint32_t space;
    uint32_t handle; /* of the span that it is bound to, or NONE */
    uint32_t next;   /* in its list, or NONE */
    string_id category;
    string_id name;
    enum link_role role;
};

/* Set the environment, and zero the rest. A list of ends is the index of its first, or NONE. */
struct link_joiner {
    struct environment *environment;
    VECTOR(struct bound_link_end) ends;
    struct map id_spaces;
    bool has_dropped_ends;
    uint64_t unbound_count; /* of ends that found no span at all */
};

/* Returns the list of the event's ends. */
uint32_t links_add(struct link_joiner *joiner, const struct event *event);
/* Returns one list with the ends of both. It takes as long as `first` is. */
uint32_t links_concatenate(struct link_joiner *joiner, uint32_t first, uint32_t second);
size_t links_count(const struct link_joiner *joiner, uint32_t list);
void links_bind(struct link_joiner *joiner, uint32_t list, const struct span *span);
/* Hands the links to the sink, and frees what the joiner holds. */
void links_finish(struct link_joiner *joiner);

#endif
