#include "record/state/track.h"

/* Bounds what a program leaks if it begins spans and never ends them. */
enum {
    MOST_FRAMES = 1 << 17,
    MOST_GAP_TOTAL = 1 << 30
};

void track_init(struct track *track, uint64_t fiber) {
    memset(track, 0, offsetof(struct track, inline_frames));
    track->frames = track->inline_frames;
    track->frames->token = TOKEN_OF_NO_SPAN;
    track->top = track->frames;
    track->last = track->frames + TRACK_INLINE_FRAMES - 1;
    track->fiber = fiber;
}

static size_t track_capacity(const struct track *track) {
    return (size_t)(track->last - track->frames) + 1;
}

/* Each pointer goes before its pages do. Or a child forked in between would free them again, and
 * by then they may be the host's. */
RARE void track_release(struct track *track) {
    pages_free_deferred(EXCHANGE(&track->gc_stack, NULL));
    if (track->frames && track->frames != track->inline_frames) {
        size_t bytes = track_capacity(track) * sizeof *track->frames;
        pages_free(EXCHANGE(&track->frames, NULL), bytes);
    }
}

static RARE bool grow_track(struct track *track) {
    size_t capacity = track_capacity(track);
    struct frame *old = track->frames;
    struct frame *grown =
        capacity < MOST_FRAMES ? pages_allocate(4 * capacity * sizeof *old) : NULL;
    if (!grown) {
        return false;
    }
    memcpy(grown, old, capacity * sizeof *old);
    track->frames = grown;
    track->top = grown + capacity - 1;
    track->last = grown + 4 * capacity - 1;
    if (old != track->inline_frames) {
        pages_free(old, capacity * sizeof *old);
    }
    return true;
}

bool track_make_room(struct track *track) {
    return track->top < track->last || grow_track(track);
}

static uint32_t frame_gap(const struct frame *frame) {
    return frame->token & MARK_HAS_GAP ? frame->gap : 0;
}

/* The mark keeps the fast path from ending the frame, so the total stays right. */
static void set_gap(struct track *track, struct frame *frame, uint32_t gap) {
    track->gap_total += gap - frame_gap(frame);
    frame->gap = gap;
    frame->token |= MARK_HAS_GAP;
}

void track_compact(struct track *track, struct frame *lowest, bool leaves_gaps) {
    struct frame *kept = lowest - 1;
    for (const struct frame *frame = lowest; frame <= track->top; frame++) {
        if (!frame_listening(frame)) {
            track->gap_total -= frame_gap(frame);
            if (leaves_gaps && track->has_told_depth && track->gap_total < MOST_GAP_TOTAL) {
                set_gap(track, kept, frame_gap(kept) + 1 + frame_gap(frame));
            }
        } else if (++kept != frame) {
            *kept = *frame;
        }
    }
    track->top = kept;
}

RARE void track_follow_clock(struct track *track, uint64_t offset_ticks) {
    uint64_t shift = track->offset_ticks - offset_ticks;
    for (struct frame *frame = track->top; frame > track->frames; frame--) {
        frame->start_ticks += shift;
    }
    track->judged_ticks = 0;
    track->offset_ticks = offset_ticks;
}

int track_tell_depth(struct track *track) {
    track->has_told_depth = true;
    return (int)(track->top - track->frames + track->gap_total);
}

RARE size_t track_close_gaps(struct track *track, size_t told_depth) {
    for (size_t count = (size_t)(track->top - track->frames);; count--) {
        struct frame *frame = track->frames + count;
        size_t depth = count + track->gap_total;
        if (depth > told_depth && frame_gap(frame) > 0) {
            uint32_t closed = (uint32_t)lesser(depth - told_depth, frame_gap(frame));
            set_gap(track, frame, frame_gap(frame) - closed);
            depth -= closed;
        }
        if (depth <= told_depth || count == 0) {
            return count;
        }
    }
}

struct frame *track_find(const struct track *track, const struct category *category,
                         uint64_t marks) {
    for (struct frame *frame = track->top; frame > track->frames; frame--) {
        if (category_of(&frame->name->head) == category && (frame->token & marks) == marks) {
            return frame;
        }
    }
    return NULL;
}

struct frame *track_find_token(const struct track *track, uint64_t token) {
    for (struct frame *frame = track->top; frame > track->frames; frame--) {
        if (frame->token / TOKEN_STEP == token / TOKEN_STEP) {
            return frame;
        }
    }
    return NULL;
}

static bool is_recorded_in(const struct frame *frame, unsigned slot) {
    return frame_recorded(frame) >> slot & 1;
}

uint32_t track_level(const struct track *track, const struct frame *frame, unsigned slot) {
    uint32_t level = 0;
    while (++frame <= track->top) {
        level += is_recorded_in(frame, slot);
    }
    return level;
}

bool track_is_known_to(const struct track *track, unsigned slot) {
    const struct frame *frame = track->top;
    while (frame > track->frames && !is_recorded_in(frame, slot)) {
        frame--;
    }
    return frame > track->frames;
}
