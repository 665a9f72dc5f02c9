/* Spans are opened on a stack of this file's own, of which the player knows nothing. At a record
 * that the player must see, those still open are given up: the player will open them itself, and
 * only their finished children become runs. */
#include "read/etch/shortcuts/prescan.h"

#include "format/declarations.h"

#define HOT static inline __attribute__((always_inline))

enum {
    MOST_DEPTH = 64
};

/* The finished children of an open span, or those that have no parent on this stack. */
struct children {
    uint8_t *from; /* NULL if there are none */
    uint8_t *to;
    uint64_t events_before;
    bool starts_in_next; /* the record at `from` also ends one of the player's spans */
    bool ends_in_next;   /* the record at `to` ends the last of them, and begins another */
    struct span_run run;
};

struct level {
    const struct prescan_site *site; /* the outermost level is no span, and has only children */
    uint8_t *begin;
    uint64_t events_before;
    bool ends_outer_span;
    int64_t start_ns;
    struct children children;
};

struct scan {
    const struct prescan_rules *rules;
    bool is_selected;
    struct sink *fork;
    struct plain_span *next_span; /* for the fork */
    record_bytes *left;

    uint8_t *next;
    const uint8_t *copied; /* what lies before this is dealt with */
    struct time_base base;
    uint64_t event_count;
    struct level *top;
    struct level *levels;
};

static void turn_next_into_begin(record_half *head) {
    uint32_t code = head_code(*head);
    code = code == RECORD_NEXT ? RECORD_BEGIN : code - CODE_NEXT + CODE_BEGIN;
    *head = head_of(code, head_ticks(*head));
}

/* Leaves the records before the children, and then their run. */
static void leave_run(record_bytes *left, const uint8_t *copied, const struct children *children) {
    VECTOR_APPEND(left, copied, (size_t)(children->from - copied));
    if (children->starts_in_next) {
        uint32_t end = head_of(CODE_END, head_ticks(*(const record_half *)children->from));
        VECTOR_APPEND(left, (const uint8_t *)&end, sizeof end);
    }
    record_word record[1 + sizeof children->run / WORD_BYTES];
    put_record(record, RECORD_RUN, 0, 0, &children->run, sizeof children->run);
    VECTOR_APPEND(left, (const uint8_t *)record, sizeof record);
    if (children->ends_in_next) {
        turn_next_into_begin((record_half *)children->to);
    }
}

HOT void give_up_open_spans(struct scan *scan) {
    for (const struct level *level = scan->levels; level <= scan->top; level++) {
        if (level->children.from) {
            leave_run(scan->left, scan->copied, &level->children);
            scan->copied = level->children.to;
        }
    }
    scan->top = scan->levels;
    scan->top->children.from = NULL;
}

/* NULL if the player must see the site's spans. */
HOT struct prescan_site *find_site(const struct scan *scan, uint32_t number) {
    if (number >= scan->rules->site_count) {
        return NULL;
    }
    struct prescan_site *site = &scan->rules->sites[number];
    bool is_for_player = !scan->fork && scan->is_selected && site->is_selected;
    return site->is_known && !is_for_player ? site : NULL;
}

HOT void open_span(struct scan *scan, const struct prescan_site *site, int64_t time_ns,
                   bool ends_outer_span) {
    struct level *level = ++scan->top;
    level->site = site;
    level->begin = scan->next;
    level->events_before = scan->event_count++;
    level->ends_outer_span = ends_outer_span;
    level->start_ns = time_ns;
    level->children.from = NULL;
    level->children.run.covered_ns = 0;
}

/* Makes the innermost span a child of its parent. Its records reach to `to`. */
HOT void pop_span(struct scan *scan, int64_t end_ns, uint8_t *to) {
    const struct level *level = scan->top--;
    struct children *children = &scan->top->children;
    if (!children->from) {
        children->from = level->begin;
        children->events_before = level->events_before;
        children->starts_in_next = level->ends_outer_span;
        children->run.first_ns = level->start_ns;
        children->run.covered_ns = 0;
    }
    children->to = to;
    children->ends_in_next = to == scan->next;
    children->run.event_count = scan->event_count - children->events_before;
    children->run.base_ticks = scan->base.ticks;
    children->run.last_ns = end_ns;
    children->run.covered_ns += end_ns - level->start_ns;
}

HOT void hand_on(struct scan *scan, const struct prescan_site *site, int64_t start_ns,
                 int64_t duration_ns, int64_t self_ns) {
    if (scan->is_selected && site->is_selected) {
        *scan->next_span++ =
            (struct plain_span){site->category, site->name, start_ns, duration_ns, self_ns};
    }
}

HOT void close_span(struct scan *scan, int64_t end_ns, uint8_t *to) {
    const struct level *level = scan->top;
    int64_t duration_ns = end_ns - level->start_ns;
    hand_on(scan, level->site, level->start_ns, duration_ns,
            duration_ns - level->children.run.covered_ns);
    pop_span(scan, end_ns, to);
}

/* For a begin, an end, a NEXT or an instant. False if the player must see it. */
HOT bool take_event(struct scan *scan, uint32_t kind, uint32_t site_number, int64_t time_ns,
                    size_t bytes) {
    bool has_open_span = scan->top > scan->levels;
    if (kind == RECORD_END) {
        if (has_open_span) {
            close_span(scan, time_ns, scan->next + bytes);
        }
        return has_open_span;
    }
    struct prescan_site *site = find_site(scan, site_number);
    if (!site || scan->top == scan->levels + MOST_DEPTH) {
        return false;
    }
    if (kind == RECORD_NEXT && has_open_span) {
        close_span(scan, time_ns, scan->next);
    } else if (kind == RECORD_NEXT) {
        give_up_open_spans(scan);
    }
    open_span(scan, site, time_ns, kind == RECORD_NEXT && !has_open_span);
    if (kind == RECORD_INSTANT) {
        pop_span(scan, time_ns, scan->next + bytes);
    } else if (!atomic_load_explicit(&site->is_met, memory_order_relaxed)) {
        atomic_store_explicit(&site->is_met, true, memory_order_relaxed);
    }
    return true;
}

enum verdict {
    PASSED_OVER,
    FOR_PLAYER,
    QUALIFIES, /* for the player, and so is the next event */
    STOPS,     /* for the player, and so is all that follows */
};

/* For a record of any other kind. */
HOT enum verdict judge_record(struct scan *scan, const struct record *record) {
    const struct prescan_rules *rules = scan->rules;
    bool has_open_span = scan->top > scan->levels;
    uint64_t base_ticks = scan->base.ticks;
    struct track_record track;
    switch (record->kind) {
    case RECORD_TIME:
    case RECORD_ADVANCE:
        if (!record_move_time_base(record, &base_ticks)) {
            return STOPS;
        }
        scan->base = stream_clock_base(&rules->clock, base_ticks);
        return PASSED_OVER;
    case RECORD_LINK_OUT:
    case RECORD_LINK_IN:
    case RECORD_ARGS:
        if (!has_open_span || (rules->wants_links && record->kind != RECORD_ARGS)) {
            return FOR_PLAYER;
        }
        return PASSED_OVER;
    case RECORD_USAGE:
        return rules->wants_usage ? FOR_PLAYER : PASSED_OVER;
    case RECORD_TRACK:
        return record_copy_payload(record, &track, sizeof track) && track.tid == rules->tid &&
                       track.fiber == 0
                   ? FOR_PLAYER
                   : STOPS;
    case RECORD_LEVEL:
    case RECORD_CPU_TIME:
    case RECORD_DESCRIPTION:
    case RECORD_SUB_NAME:
        return QUALIFIES;
    default:
        return FOR_PLAYER;
    }
}

static bool is_span_event(uint32_t kind) {
    return kind == RECORD_BEGIN || kind == RECORD_END || kind == RECORD_NEXT ||
           kind == RECORD_INSTANT;
}

/* The times that the next event may have. The player deals with a clock that steps back. */
struct time_bounds {
    int64_t least_ns;
    int64_t most_ns;
};

HOT bool take_time(const struct scan *scan, struct time_bounds *bounds, uint32_t ticks) {
    int64_t time_ns = time_base_ns(&scan->base, scan->rules->clock.calibration.rate, ticks);
    bool is_within = time_ns >= bounds->least_ns && time_ns <= bounds->most_ns;
    bounds->least_ns = time_ns;
    return is_within;
}

/* After a span has been closed, a quicker way through the siblings that are just a begin and an
 * end, for as long as they have its site. `next` is at the last end that was taken, before and
 * after. */
HOT void take_like_leaves(struct scan *scan, const uint8_t *end, struct time_bounds *bounds) {
    const struct prescan_site *site = scan->top[1].site;
    uint32_t begin_code = CODE_BEGIN + (uint32_t)(site - scan->rules->sites);
    uint64_t rate = scan->rules->clock.calibration.rate;
    struct children *children = &scan->top->children;
    uint8_t *next = scan->next + HEAD_BYTES;
    int64_t last_ns = bounds->least_ns;
    int64_t covered_ns = 0;
    for (; end - next >= 2 * HEAD_BYTES; next += 2 * HEAD_BYTES) {
        const record_half *heads = (const record_half *)next;
        if (head_code(heads[0]) != begin_code || head_code(heads[1]) != CODE_END) {
            break;
        }
        int64_t start_ns = time_base_ns(&scan->base, rate, head_ticks(heads[0]));
        int64_t end_ns = time_base_ns(&scan->base, rate, head_ticks(heads[1]));
        if (start_ns < last_ns || end_ns < start_ns || end_ns > bounds->most_ns) {
            break;
        }
        hand_on(scan, site, start_ns, end_ns - start_ns, end_ns - start_ns);
        covered_ns += end_ns - start_ns;
        last_ns = end_ns;
    }
    size_t count = (size_t)(next - children->to) / (2 * HEAD_BYTES);
    scan->event_count += count;
    scan->next = next - HEAD_BYTES;
    children->to = next;
    children->run.event_count += count;
    children->run.covered_ns += covered_ns;
    children->run.last_ns = bounds->least_ns = last_ns;
}

/* Nearly all records are short begins and ends. This takes those up to any other. */
HOT bool take_short_events(struct scan *scan, const uint8_t *end, struct time_bounds *bounds) {
    for (; scan->next < end; scan->next += HEAD_BYTES) {
        uint32_t head = *(const record_half *)scan->next;
        uint32_t code = head_code(head);
        if (code != CODE_END && code < CODE_BEGIN) {
            break;
        }
        if (!take_time(scan, bounds, head_ticks(head))) {
            return false;
        }
        if (code == CODE_END && take_event(scan, RECORD_END, 0, bounds->least_ns, HEAD_BYTES)) {
            take_like_leaves(scan, end, bounds);
        } else if (code == CODE_END || !take_event(scan, RECORD_BEGIN, code - CODE_BEGIN,
                                                   bounds->least_ns, HEAD_BYTES)) {
            give_up_open_spans(scan);
        }
    }
    return scan->next < end;
}

HOT void take_records(struct scan *scan, const uint8_t *end, struct time_bounds bounds) {
    bool is_qualified = false;
    while (is_qualified ? scan->next < end : take_short_events(scan, end, &bounds)) {
        struct record record;
        size_t bytes = record_decode(scan->next, end, &record);
        if (bytes == 0) {
            return;
        }
        enum verdict verdict = FOR_PLAYER;
        if (record.kind > RECORD_ABANDON || !(is_qualified || is_span_event(record.kind))) {
            verdict = judge_record(scan, &record);
        } else if (!take_time(scan, &bounds, record.ticks)) {
            verdict = STOPS;
        } else if (!is_qualified &&
                   take_event(scan, record.kind, record.field, bounds.least_ns, bytes)) {
            verdict = PASSED_OVER;
        }
        if (verdict == STOPS) {
            return;
        }
        if (verdict != PASSED_OVER) {
            give_up_open_spans(scan);
        } else if (record.kind == RECORD_LINK_OUT || record.kind == RECORD_LINK_IN) {
            scan->event_count++;
        }
        is_qualified = verdict == QUALIFIES || (is_qualified && record.kind > RECORD_ABANDON);
        scan->next += bytes;
    }
}

void prescan_chunk(const struct prescan_rules *given_rules, union block *chunk, bool is_selected,
                   struct sink *fork, record_bytes *left) {
    const struct prescan_rules rules = *given_rules; /* no store can alias this copy */
    struct level levels[MOST_DEPTH + 1];
    levels[0].children.from = NULL;
    struct plain_span spans[BLOCK_BYTES / HEAD_BYTES];
    struct scan scan = {
        .rules = &rules,
        .is_selected = is_selected,
        .fork = fork,
        .next_span = spans,
        .left = left,
        .next = chunk->bytes + sizeof chunk->header,
        .copied = chunk->bytes + sizeof chunk->header,
        .base = stream_clock_base(&rules.clock, chunk->header.first_ticks),
        .top = levels,
        .levels = levels,
    };
    size_t used = commit_used(chunk->header.commit);
    const uint8_t *end = chunk->bytes + used - used % HEAD_BYTES;
    struct time_bounds bounds = {scan.base.ns,
                                 stream_clock_ns(&rules.clock, chunk->header.last_ticks)};
    take_records(&scan, end, bounds);
    give_up_open_spans(&scan);
    VECTOR_APPEND(left, scan.copied, (size_t)(end - scan.copied));
    if (scan.next_span > spans) {
        fork->plain_spans(fork, rules.track, spans, (size_t)(scan.next_span - spans));
    }
}
