/* Each track has a stack of its open pauses and phases. Only the thread that runs it touches that,
 * though a signal handler may do so between any two instructions if it ends what it begins.
 *
 * In the trace pauses and phases are scopes, whose tokens end exactly them, whatever else the
 * program has begun in the category. Spans there must nest, so when one ends out of order those
 * inside it are cut and resumed. */
#include "record/event/full.h"
#include "record/gc/collector.h"
#include "record/os/clock.h"

#include <errno.h>

enum {
    GC_MOST_DEPTH = 512
};

struct gc_frame {
    etch_gc_cycle cycle;
    bool is_pause;
    struct gc_label label; /* of a phase */
    uint64_t scope;        /* 0 if no session listened */
    int64_t start_ns;
    int64_t self_ns;
    int64_t cut; /* the number under which it was last cut */
};

/* It never moves, since a signal handler could not tell the code that it interrupted. Only the
 * pages that are reached take memory. */
struct gc_stack {
    struct deferred_free deferred; /* so that its track can free it */
    size_t depth;
    size_t excess;      /* begun past GC_MOST_DEPTH: their time stays with the frame around them */
    int64_t charged_ns; /* exclusive time has been given out up to here */
    struct gc_frame frames[GC_MOST_DEPTH];
};

static int64_t gc_last_cut;

/* The running track's, or NULL if it has none yet. */
static struct gc_stack *gc_stack_current(void) {
    const struct writer *writer = writer_of_thread();
    return writer ? (struct gc_stack *)LOAD_RELAXED(&writer->track->gc_stack) : NULL;
}

static RARE void gc_stack_create(void) {
    int saved_errno = errno;
    struct writer *entered = writer_enter_caught_up(); /* gives a new thread its writer */
    if (entered) {
        writer_leave(entered);
    }
    const struct writer *writer = writer_of_thread();
    struct gc_stack *stack = writer ? pages_allocate(sizeof *stack) : NULL;
    struct deferred_free *made_by_handler = NULL;
    if (stack) {
        stack->deferred.bytes = sizeof *stack;
        if (!COMPARE_SWAP(&writer->track->gc_stack, &made_by_handler, &stack->deferred)) {
            pages_free_deferred(&stack->deferred);
        }
    }
    errno = saved_errno;
}

/* Returns the running track's stack with one more frame, or NULL. The depth grows before the frame
 * is filled, so that a signal handler takes the next one. */
static struct gc_stack *gc_stack_push(void) {
    if (!gc_stack_current()) {
        gc_stack_create();
    }
    struct gc_stack *stack = gc_stack_current();
    if (!stack) {
        return NULL;
    }
    if (stack->depth == GC_MOST_DEPTH) {
        stack->excess++;
        return NULL;
    }
    stack->depth++;
    COMPILER_BARRIER();
    return stack;
}

/* Gives the time since the last change to the innermost phase among the first `depth` frames. */
static void gc_stack_charge(struct gc_stack *stack, size_t depth, int64_t now_ns) {
    while (depth && stack->frames[depth - 1].is_pause) {
        depth--;
    }
    if (now_ns > stack->charged_ns) {
        if (depth) {
            stack->frames[depth - 1].self_ns += now_ns - stack->charged_ns;
        }
        stack->charged_ns = now_ns;
    }
}

/* A pause repeats its cycle's kind and cause, so that they outlive the cycle's begin in a ring. */
static uint64_t gc_scope_begin(const struct gc_frame *frame, const char *label) {
    etch_gc *gc = frame->cycle.gc;
    if (!etch_enabled(gc->pause_event)) {
        return 0;
    }
    struct gc_values values;
    bool is_concurrent = frame->label.kind & ETCH_GC_CONCURRENT;
    gc_values_start(&values, frame->cycle, is_concurrent ? GC_CONCURRENT : 0);
    if (frame->cut) {
        gc_values_add_number(&values, GC_KEY_RESUMES, frame->cut);
    }
    if (!frame->is_pause) {
        gc_values_add_text(&values, GC_KEY_WORK, gc_work_name(gc_kind_work(frame->label.kind)));
        return etch_scope_begin(gc->phase_event, label, values.items, values.count);
    }
    struct gc_pin pin = gc_cycle_pin(frame->cycle);
    if (pin.record) {
        gc_values_add_text(&values, GC_KEY_KIND, pin.record->kind);
        gc_values_add_text(&values, GC_KEY_CAUSE, pin.record->cause);
    }
    uint64_t scope = etch_scope_begin(gc->pause_event, NULL, values.items, values.count);
    gc_history_unpin(pin);
    return scope;
}

static void gc_span_begin(etch_gc_cycle cycle, bool is_pause, unsigned kind, const char *label) {
    struct gc_stack *stack = cycle.gc ? gc_stack_push() : NULL;
    if (!stack) {
        return;
    }
    struct gc_frame *frame = &stack->frames[stack->depth - 1];
    frame->cycle = cycle;
    frame->is_pause = is_pause;
    frame->cut = 0;
    gc_label_set(&frame->label, kind, label);
    frame->scope = gc_scope_begin(frame, label);
    frame->self_ns = 0;
    frame->start_ns = clock_monotonic_ns();
    gc_stack_charge(stack, stack->depth - 1, frame->start_ns);
}

/* The cycle's innermost frame of the sort; else the collector's, for a sweeper that asked for the
 * latest cycle twice and got two answers; else NULL. */
static struct gc_frame *gc_frame_find(struct gc_stack *stack, etch_gc_cycle cycle, bool is_pause) {
    struct gc_frame *of_collector = NULL;
    for (size_t i = stack->depth; i-- > 0;) {
        struct gc_frame *frame = &stack->frames[i];
        if (frame->cycle.gc == cycle.gc && frame->is_pause == is_pause) {
            if (frame->cycle.token == cycle.token) {
                return frame;
            }
            of_collector = of_collector ? of_collector : frame;
        }
    }
    return of_collector;
}

static void gc_frame_account(struct gc_ledger *ledger, const struct gc_frame *frame,
                             int64_t end_ns) {
    int64_t duration_ns = end_ns - frame->start_ns;
    if (frame->is_pause) {
        gc_ledger_add_pause(ledger, duration_ns);
    } else {
        int64_t self_ns = frame->self_ns < duration_ns ? frame->self_ns : duration_ns;
        gc_ledger_add_phase(ledger, &frame->label, duration_ns, self_ns);
    }
}

/* Ends a frame's scope and takes the frame out, with the frames above it cut and resumed. */
static void gc_frame_remove(struct gc_stack *stack, struct gc_frame *frame) {
    struct gc_frame *top = &stack->frames[stack->depth - 1];
    for (struct gc_frame *inner = top; inner > frame; inner--) {
        if (inner->scope) {
            inner->cut = FETCH_ADD(&gc_last_cut, 1) + 1;
            etch_arg cut = etch_arg_int(GC_KEY_CUT, inner->cut);
            etch_args(inner->cycle.gc->phase_event, &cut, 1);
            etch_scope_end(inner->scope);
        }
    }
    etch_scope_end(frame->scope);
    for (; frame < top; frame++) {
        *frame = frame[1];
        frame->scope = frame->scope ? gc_scope_begin(frame, frame->label.text) : 0;
    }
    COMPILER_BARRIER();
    stack->depth--;
}

static void gc_span_end(etch_gc_cycle cycle, bool is_pause) {
    struct gc_stack *stack = cycle.gc ? gc_stack_current() : NULL;
    if (stack && stack->excess) {
        stack->excess--;
        return;
    }
    struct gc_frame *frame = stack ? gc_frame_find(stack, cycle, is_pause) : NULL;
    if (!frame) {
        return;
    }
    int64_t end_ns = clock_monotonic_ns();
    gc_stack_charge(stack, stack->depth, end_ns);
    struct gc_frame ended = *frame;
    gc_frame_remove(stack, frame);

    gc_frame_account(&cycle.gc->totals, &ended, end_ns);
    struct gc_pin pin = gc_cycle_pin(ended.cycle);
    if (pin.record) {
        gc_frame_account(&pin.record->ledger, &ended, end_ns);
    }
    gc_history_unpin(pin);
}

void etch_gc_pause_begin(etch_gc_cycle cycle) {
    gc_span_begin(cycle, true, ETCH_GC_OTHER, "");
}

void etch_gc_pause_end(etch_gc_cycle cycle) {
    gc_span_end(cycle, true);
}

void etch_gc_phase_begin(etch_gc_cycle cycle, unsigned kind, const char *label) {
    if (gc_kind_work(kind) >= GC_WORK_COUNT) {
        kind = ETCH_GC_OTHER | (kind & ETCH_GC_CONCURRENT);
    }
    gc_span_begin(cycle, false, kind, label && *label ? label : gc_work_name(gc_kind_work(kind)));
}

void etch_gc_phase_end(etch_gc_cycle cycle) {
    gc_span_end(cycle, false);
}
