/* Decides, as each event comes, whether the selection needs it and its values, so that a slice of a
 * huge trace takes little memory. What is let go changes no figure of a selected span.
 *
 * Begins and ends pair from the innermost outward, so those before the window are never needed. */
#include "model/assembly.h"

static bool ends_dropped_span(const struct builder *builder, const struct event *event) {
    return event->kind == EVENT_END && event->track < builder->waiting.count &&
           builder->waiting.items[event->track].open_late > 0;
}

static bool needs_late_event(const struct builder *builder, const struct event *event) {
    const struct survey *survey = builder->survey;
    switch (event->kind) {
    case EVENT_ASYNC_BEGIN:
    case EVENT_ASYNC_END:
        return !survey || survey_knows_id(survey, event);
    case EVENT_BEGIN:
        if (!survey || !survey_pairs_in_order(survey, event->track)) {
            return true;
        }
        break;
    case EVENT_END:
        return !ends_dropped_span(builder, event);
    case EVENT_COMPLETE:
        break;
    default:
        return false;
    }
    return !builder->sink->skips_self_time &&
           (!survey || survey_reaches(survey, event->track, event->time_ns));
}

static bool needs_event(struct builder *builder, const struct event *event, int64_t duration_ns) {
    struct selector *selector = &builder->selector;
    /* An async span goes by the thread that began it, which is known only once it is paired. */
    if (!event_is_async(event) && !selector_has_track(selector, event->track)) {
        return false;
    }
    /* After a ring's loss, any use of an id can put a pair in doubt. */
    if (event_is_async(event) && builder->survey && builder->survey->has_overwritten) {
        return true;
    }
    if (event->time_ns < selector->from_ns) {
        /* A span that reaches into the window bounds the incomplete ones inside it. */
        return duration_ns != UNKNOWN && event->time_ns + duration_ns >= selector->from_ns;
    }
    return event->time_ns < selector->to_ns || needs_late_event(builder, event);
}

/* Pairing must know what it was not shown. */
static void count_dropped(struct builder *builder, const struct event *event) {
    bool is_early = event->time_ns < builder->selector.from_ns;
    builder->has_early_async_begins |= is_early && event->kind == EVENT_ASYNC_BEGIN;
    builder->has_dropped_link_ends |= event->link_count > 0;
    if ((event->kind != EVENT_BEGIN && event->kind != EVENT_END) ||
        !selector_has_track(&builder->selector, event->track)) {
        return;
    }
    struct waiting_track *waiting = waiting_track(builder, event->track);
    int64_t step = event->kind == EVENT_BEGIN ? 1 : -1;
    waiting->unended += step;
    *(is_early ? &waiting->open_early : &waiting->open_late) += step;
}

bool sieve_admit(struct builder *builder, const struct event *event, int64_t duration_ns) {
    if (needs_event(builder, event, duration_ns)) {
        return true;
    }
    count_dropped(builder, event);
    return false;
}

bool builder_wants_args_of(struct builder *builder, const struct event *event) {
    struct selector *selector = &builder->selector;
    if (!builder->sink->wants_args) {
        return false;
    }
    if (event->kind == EVENT_END || event->kind == EVENT_ASYNC_END) {
        return needs_event(builder, event, UNKNOWN);
    }
    return selector_has_track(selector, event->track) &&
           selector_has_event(selector, event->category, event->name, event->time_ns);
}
