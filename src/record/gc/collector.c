/* Collectors, their cycles and amounts, and reading them back.
 *
 * Everything is told twice: as an event, to whichever sessions listen, and to the ledgers of the
 * cycle and of the collector. A cycle whose record has been reused still adds to the totals. */
#include "record/gc/collector.h"

#include "record/os/clock.h"
#include "record/os/numbering.h"

#include <errno.h>
#include <stdlib.h>

void gc_values_add_text(struct gc_values *values, const char *key, const char *text) {
    if (text && *text) {
        values->items[values->count++] = etch_arg_string(key, text);
    }
}

void gc_values_add_number(struct gc_values *values, const char *key, int64_t number) {
    values->items[values->count++] = etch_arg_int(key, number);
}

void gc_values_start(struct gc_values *values, etch_gc_cycle cycle, unsigned flags) {
    values->count = 0;
    gc_values_add_text(values, GC_KEY_COLLECTOR, cycle.gc->name);
    gc_values_add_number(values, GC_KEY_INSTANCE, (int64_t)cycle.gc->instance);
    if (gc_cycle_id(cycle)) {
        gc_values_add_number(values, GC_KEY_CYCLE, (int64_t)gc_cycle_id(cycle));
    }
    gc_flags_text(flags | gc_cycle_flags(cycle), values->flags_text);
    gc_values_add_text(values, GC_KEY_FLAGS, values->flags_text);
}

RARE etch_gc *etch_gc_create(const char *name, unsigned flags) {
    int saved_errno = errno;
    etch_gc *gc = calloc(1, sizeof *gc);
    char *copy = gc ? strdup(name && *name ? name : GC_CATEGORY) : NULL;
    if (copy) {
        gc->name = copy;
        gc->instance = numbering_next_collector();
        gc->flags = flags & GC_TOKEN_FLAGS;
        gc->latest_token = gc->flags & ETCH_GC_THREAD_LOCAL;
        gc->cycle_event = etch_intern(GC_CATEGORY, GC_EVENT_CYCLE);
        gc->pause_event = etch_intern(GC_CATEGORY, GC_EVENT_PAUSE);
        gc->phase_event = etch_intern(GC_CATEGORY, GC_EVENT_PHASE);
        gc->amounts_event = etch_intern(GC_CATEGORY, GC_EVENT_AMOUNTS);
    } else {
        free(gc);
        gc = NULL;
    }
    errno = saved_errno;
    return gc;
}

RARE void etch_gc_destroy(etch_gc *gc) {
    if (gc) {
        int saved_errno = errno;
        gc_history_free(&gc->history);
        free(gc->name);
        free(gc);
        errno = saved_errno;
    }
}

static uint64_t gc_async_id(etch_gc_cycle cycle) {
    return gc_cycle_async_id(cycle.gc->instance, gc_cycle_id(cycle));
}

etch_gc_cycle etch_gc_cycle_begin(etch_gc *gc, const char *kind, const char *cause,
                                  unsigned flags) {
    if (!gc) {
        return (etch_gc_cycle){0};
    }
    uint64_t id = FETCH_ADD(&gc->last_id, 1) + 1;
    flags = (flags | gc->flags) & GC_TOKEN_FLAGS;
    etch_gc_cycle cycle = {gc, id << GC_TOKEN_FLAG_BITS | flags};
    struct gc_pin pin = gc_history_claim(&gc->history, id);
    if (etch_enabled(gc->cycle_event)) {
        struct gc_values values;
        gc_values_start(&values, cycle, 0);
        gc_values_add_text(&values, GC_KEY_KIND, kind);
        gc_values_add_text(&values, GC_KEY_CAUSE, cause);
        etch_async_begin(gc->cycle_event, NULL, gc_async_id(cycle), values.items, values.count);
    }
    if (pin.record) {
        gc_text_copy(pin.record->kind, kind);
        gc_text_copy(pin.record->cause, cause);
        pin.record->start_ns = clock_monotonic_ns();
        gc_history_publish(pin, id);
    }
    raise_to(&gc->latest_token, cycle.token);
    return cycle;
}

void etch_gc_cycle_end(etch_gc_cycle cycle) {
    if (!cycle.gc) {
        return;
    }
    struct gc_pin pin = gc_cycle_pin(cycle);
    if (pin.record && !EXCHANGE(&pin.record->has_ended, true)) {
        int64_t duration_ns = clock_monotonic_ns() - pin.record->start_ns;
        bool is_forced = gc_cycle_flags(cycle) & ETCH_GC_FORCED;
        etch_async_end(cycle.gc->cycle_event, NULL, gc_async_id(cycle), NULL, 0);
        gc_ledger_add_cycle(&pin.record->ledger, duration_ns, is_forced);
        gc_ledger_add_cycle(&cycle.gc->totals, duration_ns, is_forced);
        gc_history_retire(pin, LOAD(&cycle.gc->last_id));
    }
    gc_history_unpin(pin);
}

etch_gc_cycle etch_gc_latest(etch_gc *gc) {
    return (etch_gc_cycle){gc, gc ? LOAD(&gc->latest_token) : 0};
}

void etch_gc_add(etch_gc_cycle cycle, unsigned amount, int64_t value) {
    if (!cycle.gc || amount >= GC_AMOUNT_COUNT) {
        return;
    }
    gc_ledger_add_amount(&cycle.gc->totals, amount, value);
    struct gc_pin pin = gc_cycle_pin(cycle);
    if (pin.record) {
        gc_ledger_add_amount(&pin.record->ledger, amount, value);
    }
    gc_history_unpin(pin);
    if (etch_enabled(cycle.gc->amounts_event)) {
        struct gc_values values;
        gc_values_start(&values, cycle, 0);
        gc_values_add_number(&values, gc_amount_name(amount), value);
        etch_instant(cycle.gc->amounts_event, NULL, values.items, values.count);
    }
}

void etch_gc_heap(etch_gc_cycle cycle, uint64_t before_bytes, uint64_t after_bytes) {
    if (!cycle.gc) {
        return;
    }
    struct gc_pin pin = gc_cycle_pin(cycle);
    if (pin.record) {
        STORE(&pin.record->heap_before_bytes, before_bytes);
        STORE(&pin.record->heap_after_bytes, after_bytes);
    }
    gc_history_unpin(pin);
    if (etch_enabled(cycle.gc->amounts_event)) {
        struct gc_values values;
        gc_values_start(&values, cycle, 0);
        gc_values_add_number(&values, GC_KEY_HEAP_BEFORE, (int64_t)before_bytes);
        gc_values_add_number(&values, GC_KEY_HEAP_AFTER, (int64_t)after_bytes);
        etch_instant(cycle.gc->amounts_event, NULL, values.items, values.count);
    }
}

/* Fills in what a cycle is, and the figures of `totals`, or if that is NULL the cycle's own. */
static int gc_read_whole(etch_gc_cycle cycle, const struct gc_ledger *totals,
                         etch_gc_stats *stats) {
    struct gc_pin pin = gc_cycle_pin(cycle);
    if (!pin.record && !totals) {
        return -ENOENT;
    }
    memset(stats, 0, sizeof *stats);
    stats->id = gc_cycle_id(cycle);
    stats->flags = gc_cycle_flags(cycle);
    if (pin.record) {
        gc_text_copy(stats->kind, pin.record->kind);
        gc_text_copy(stats->cause, pin.record->cause);
        stats->start_ns = pin.record->start_ns;
        stats->heap_before_bytes = LOAD(&pin.record->heap_before_bytes);
        stats->heap_after_bytes = LOAD(&pin.record->heap_after_bytes);
    }
    gc_ledger_read(totals ? totals : &pin.record->ledger, stats);
    gc_history_unpin(pin);
    return 0;
}

/* For a caller built with another version of the struct: what it has no room for is left out, and
 * what this version does not know is zeroed. Apart, so that others need no stack for the copy. */
__attribute__((noinline)) static int
gc_read_resized(etch_gc_cycle cycle, const struct gc_ledger *totals, void *stats, size_t size) {
    etch_gc_stats whole;
    int status = gc_read_whole(cycle, totals, &whole);
    if (status == 0) {
        memset(stats, 0, size);
        memcpy(stats, &whole, size < sizeof whole ? size : sizeof whole);
    }
    return status;
}

static int gc_read_stats(etch_gc_cycle cycle, const struct gc_ledger *totals,
                         etch_gc_stats *stats) {
    if (!cycle.gc || !stats || stats->size < offsetof(etch_gc_stats, id)) {
        return -EINVAL;
    }
    uint32_t size = stats->size;
    int status = size == sizeof *stats ? gc_read_whole(cycle, totals, stats)
                                       : gc_read_resized(cycle, totals, stats, size);
    stats->size = size;
    return status;
}

RARE int etch_gc_read_cycle(etch_gc_cycle cycle, etch_gc_stats *stats) {
    return gc_read_stats(cycle, NULL, stats);
}

RARE int etch_gc_read_totals(etch_gc *gc, etch_gc_stats *stats) {
    return gc_read_stats(etch_gc_latest(gc), gc ? &gc->totals : NULL, stats);
}
