#include "record/track.h"

#include "format/encoding.h"
#include "record/gc_spans.h"
#include "record/system.h"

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
void track_release(struct track *track) {
    gc_stack_free(EXCHANGE(&track->gc_stack, NULL));
    if (track->frames && track->frames != track->inline_frames) {
        size_t bytes = track_capacity(track) * sizeof *track->frames;
        pages_free(EXCHANGE(&track->frames, NULL), bytes);
    }
}

bool track_make_room(struct track *track) {
    if (track->top < track->last) {
        return true;
    }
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

int track_tell_depth(struct track *track) {
    track->has_told_depth = true;
    return (int)(track->top - track->frames + track->gap_total);
}

size_t track_close_gaps(struct track *track, size_t told_depth) {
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

struct frame *track_find(const struct track *track, uint16_t category, uint64_t marks) {
    for (struct frame *frame = track->top; frame > track->frames; frame--) {
        if (site_word_category(frame->site_word) == category && (frame->token & marks) == marks) {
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

static size_t frame_text_bytes(const struct frame *frame) {
    if (!(frame->token & MARK_HAS_TEXT)) {
        return 0;
    }
    size_t category_bytes = strlen(frame->text) + 1;
    return category_bytes + strlen(frame->text + category_bytes) + 1;
}

size_t track_write_state(const struct track *track, unsigned slot, void *out, size_t room,
                         bool may_omit_texts) {
    uint32_t depth = track_level(track, track->frames, slot);
    struct state_record state = {
        .name_bytes = (uint16_t)strlen(track->name),
        .outer_count = (uint16_t)lesser(depth, STATE_OUTER_SPANS),
    };
    state.inner_count = (uint16_t)lesser(depth - state.outer_count, STATE_INNER_SPANS);
    size_t bytes = sizeof state + round_to_words(state.name_bytes) +
                   (size_t)(state.outer_count + state.inner_count) * sizeof(struct listed_span);
    if (bytes > room) {
        return 0;
    }
    uint64_t *end =
        put_padded((uint64_t *)((char *)out + sizeof state), track->name, state.name_bytes);
    uint32_t index = 0;
    for (const struct frame *frame = track->frames + 1; frame <= track->top; frame++) {
        if (!is_recorded_in(frame, slot)) {
            continue;
        }
        index++;
        if (index > state.outer_count && index <= depth - state.inner_count) {
            continue;
        }
        size_t text_bytes = frame_text_bytes(frame);
        if (bytes + round_to_words(text_bytes) > room) {
            if (!may_omit_texts) {
                return 0;
            }
            text_bytes = 0;
        }
        bytes += round_to_words(text_bytes);
        struct listed_span span = {ticks_whole(frame->start), head_site((uint32_t)frame->site_word),
                                   (uint32_t)text_bytes};
        end = put_padded(put_padded(end, &span, sizeof span), frame->text, text_bytes);
    }
    state.header = (struct record_header){head_of(RECORD_META, bytes, META_STATE), depth};
    memcpy(out, &state, sizeof state);
    return bytes;
}
