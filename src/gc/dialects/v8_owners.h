/* Tells which collector and cycle a helper thread's span worked for.
 *
 * A helper's span has an epoch, which is a cycle's number. In Node 20 a span around the whole
 * pause has it too. In Node 26, only a flow from a span in the pause ties the two together. */
#ifndef ETCH_GC_DIALECTS_V8_OWNERS_H
#define ETCH_GC_DIALECTS_V8_OWNERS_H

#include "gc/v8_names.h"

struct v8_owner {
    uint32_t collector; /* or NONE */
    uint32_t cycle;     /* or NONE */
};

struct v8_owners {
    const struct trace *trace;
    string_id epoch_key;
    VECTOR(struct v8_owner) owners;
    struct map owner_of_epoch; /* by process and kind of heap, and epoch */
    struct map owner_of_cause; /* by the span that a flow starts in */
    struct map cause_of_span;
    struct map effect_of_span; /* one that has an epoch, where there is such a one */
    struct map only_collector; /* by process */
};

struct v8_owners v8_owners_create(const struct trace *trace);
void v8_owners_free(struct v8_owners *self);

void v8_owners_add_collector(struct v8_owners *self, process_id process, uint32_t collector);
/* Learns from a span on a heap's own thread. `traits` are its enum v8_traits; V8_NAMES_EPOCH must
 * be left out if it is in no pause. */
void v8_owners_learn(struct v8_owners *self, uint32_t span, unsigned traits, struct v8_owner owner);

struct v8_owner v8_owner_by_epoch(const struct v8_owners *self, uint32_t span, unsigned traits);
/* By its epoch, else as the span around it, else by its flow, else by being the process's only one.
 */
struct v8_owner v8_owner_of_helper(const struct v8_owners *self, uint32_t span, unsigned traits,
                                   struct v8_owner outer);

#endif
