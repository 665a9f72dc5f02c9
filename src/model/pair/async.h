/* Pairs async events by id, and lays the spans out on tracks of their own. */
#ifndef ETCH_MODEL_PAIR_ASYNC_H
#define ETCH_MODEL_PAIR_ASYNC_H

#include "model/pair/pending.h"

struct async_event {
    int64_t time_ns;
    struct event_id id;
    track_id thread;
    string_id category;
    string_id name;
    struct attachments attached;
    uint8_t kind;
    uint8_t flags;
};

/* A zeroed list is empty. */
typedef VECTOR(struct async_event) async_events;

void async_add(async_events *events, const struct event *event, struct attachments attached);
/* Moves the events to pending tracks, as whole spans. If some begins were left out, an end without
 * one gets no warning. */
void async_pair(async_events *events, struct pending *pending, bool has_dropped_begins);

#endif
