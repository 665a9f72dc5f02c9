/* Reads V8's CPU profiles, as Chromium and Node write them into a trace: events of phase P.
 *
 * A "Profile" event, on the sampled thread, gives the start. Each "ProfileChunk" of its id, on any
 * thread, adds nodes to the tree of stacks, and samples with the time since the one before. Events
 * may come in any order, so they wait until the end. A zeroed struct is ready. */
#ifndef ETCH_READ_CONTEXT_V8_PROFILE_H
#define ETCH_READ_CONTEXT_V8_PROFILE_H

#include "model/build/builder.h"

struct v8_profile_event {
    track_id track;
    string_id name;
    int64_t time_ns;
    int64_t shift_ns;
    struct event_id id;
    struct arg_list args;
};

struct v8_profiles {
    VECTOR(struct v8_profile_event) events;
    struct arena args;
};

bool v8_profile_is_event(const char *name);
/* `shift_ns` is how far the file's times, and so those in the event's values, are ahead of the
 * trace's. */
void v8_profiles_add(struct v8_profiles *profiles, const struct event *event, int64_t shift_ns);
void v8_profiles_hand_on(struct v8_profiles *profiles, struct builder *builder);
void v8_profiles_free(struct v8_profiles *profiles);

#endif
