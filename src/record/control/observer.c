#include "record/control/observer.h"

#include "record/event/notes.h"
#include "record/event/usage.h"
#include "record/os/clock.h"
#include "record/os/scheduler.h"
#include "record/os/thread.h"
#include "record/state/writer.h"

enum {
    SILENCE_NS = 400000, /* since a writer's last check */
    /* How often it looks: while threads have lately been blocked inside spans, and else. */
    EAGER_POLL_NS = 3 * MILLISECOND_NS / 2,
    CALM_POLL_NS = 8 * MILLISECOND_NS,
    EAGER_S = 10,
    IDLE_AFTER_NS = 100 * MILLISECOND_NS,
    /* It sleeps at least this many times as long as it has worked, waking included. */
    EAGER_SHARE = 200,
    CALM_SHARE = 500,
    WAKING_NS = 5000,
    LOOKS_A_STEP = 8,
    /* A thread is looked at again after this share of its silence. */
    BACK_OFF_SHARE = 4,
    LONGEST_BACK_OFF_S = 60,
    RENOTE_NS = SECOND_NS, /* a ring may have overwritten the last note */
    THROTTLE_POLL_NS = 100 * MILLISECOND_NS,
};

static struct {
    int64_t due_ns;
    int64_t eager_until_ns;
    int64_t active_until_ns;
    int64_t throttle_due_ns;
    uint64_t throttle_ticks; /* when the count was read; or 0 */
    uint64_t throttled_count;
} observer;

static void note_call(unsigned sessions, uint32_t tid, const char *thread_name,
                      const struct blocking_call *call, uint64_t stay_ticks, uint64_t ticks) {
    struct {
        struct wait_note wait;
        char texts[sizeof call->name + sizeof call->target + TRACK_NAME_BYTES];
    } payload;
    payload.wait = (struct wait_note){
        .end_ticks_or_cpu_ns = call->cpu_ns,
        .page_faults_or_stay_ms = (uint32_t)(clock_ns_in(ticks - stay_ticks) / MILLISECOND_NS),
        .holder_tid = call->holder_tid,
        .reason = (uint16_t)call->reason,
        .call_number = call->number,
    };
    char *end = put_text(payload.texts, sizeof call->name, call->name) + 1;
    end = put_text(end, sizeof call->target, call->target) + 1;
    end = put_text(end, TRACK_NAME_BYTES, thread_name) + 1;
    note_write(sessions, NOTE_WAIT, (struct note){ticks + clock_offset_ticks(), tid}, &payload,
               (size_t)(end - (char *)&payload));
}

/* A fiber's memory may be freed at any moment, so one that is running is taken to be in a span. */
static RACES_BY_DESIGN bool is_in_span(const struct writer *writer) {
    return writer->track != &writer->own || writer->top != writer->own.frames;
}

/* Is it a thread that has been silent inside a span for a while? */
static bool is_stalled(struct writer *writer, uint64_t ticks) {
    uint64_t checked_ticks = writer_observed_check(writer);
    return checked_ticks && (int64_t)(ticks - checked_ticks) > 0 &&
           clock_ns_in(ticks - checked_ticks) > SILENCE_NS && writer_is_in_use(writer) &&
           is_in_span(writer);
}

/* Only a change is noted, and a thread that was never seen blocked is not said to be running. */
static void look_at(struct writer *writer, unsigned sessions, bool must_note) {
    struct observation *observation = &writer->observation;
    struct blocking_call call;
    uint32_t tid = LOAD_RELAXED(&writer->tid);
    uint64_t ticks = clock_ticks();
    bool is_known = scheduler_read_call(tid, &call);
    uint64_t back_off_ticks = lesser((ticks - observation->checked_ticks) / BACK_OFF_SHARE,
                                     clock_ticks_in((uint64_t)LONGEST_BACK_OFF_S * SECOND_NS));
    observation->next_look_ticks = ticks + back_off_ticks;
    if (!is_known || LOAD_RELAXED(&writer->checked_ticks) != observation->checked_ticks) {
        return;
    }
    uint32_t hash = call.reason == WAIT_NONE ? 0 : checksum(&call, sizeof call);
    bool is_old = hash && clock_ns_in(ticks - observation->noted_ticks) > RENOTE_NS;
    if (hash != observation->call_hash || is_old || (hash && must_note)) {
        observation->stay_ticks = hash == observation->call_hash ? observation->stay_ticks : ticks;
        observation->call_hash = hash;
        observation->noted_ticks = ticks;
        note_call(sessions, tid, "", &call, observation->stay_ticks, ticks);
    }
}

/* Those that are left for a later step are due, and those that were looked at are not, so all get
 * their turn. Returns the ns until the next is due. */
static uint64_t look_at_due_writers(void) {
    uint64_t ticks = clock_ticks();
    uint64_t next_ticks = UINT64_MAX;
    size_t looks = 0;
    for (struct writer *writer = writers_newest(); writer; writer = writer->older) {
        if (!is_stalled(writer, ticks)) {
            continue;
        }
        if (writer->observation.next_look_ticks <= ticks && looks++ < LOOKS_A_STEP) {
            look_at(writer, sessions_running(), false);
        }
        next_ticks = lesser(next_ticks, writer->observation.next_look_ticks);
    }
    return next_ticks == UINT64_MAX ? UINT64_MAX
                                    : clock_ns_in(next_ticks - lesser(next_ticks, ticks));
}

/* The kernel counts a throttling as it ends, which is also when this thread may run again. */
static void note_throttling(int64_t now_ns) {
    if (now_ns < observer.throttle_due_ns) {
        return;
    }
    observer.throttle_due_ns = now_ns + THROTTLE_POLL_NS;
    uint64_t count = scheduler_throttled_count();
    uint64_t ticks = clock_file_ticks();
    if (observer.throttle_ticks && count > observer.throttled_count) {
        note_write(sessions_running(), NOTE_THROTTLED, (struct note){observer.throttle_ticks, 0},
                   &ticks, sizeof ticks);
    }
    observer.throttle_ticks = ticks;
    observer.throttled_count = count;
}

static enum activity follow_activity(int64_t now_ns) {
    enum activity activity = usage_take_activity();
    if (activity >= ACTIVITY_EVENTS) {
        observer.due_ns = now_ns < observer.active_until_ns ? observer.due_ns : 0;
        observer.active_until_ns = now_ns + IDLE_AFTER_NS;
    }
    if (activity == ACTIVITY_STALLS) {
        observer.due_ns = now_ns < observer.eager_until_ns ? observer.due_ns : 0;
        observer.eager_until_ns = now_ns + (int64_t)EAGER_S * SECOND_NS;
    }
    return now_ns >= observer.active_until_ns  ? ACTIVITY_NONE
           : now_ns >= observer.eager_until_ns ? ACTIVITY_EVENTS
                                               : ACTIVITY_STALLS;
}

RARE uint64_t observer_step(void) {
    if (!usage_is_on()) {
        return UINT64_MAX;
    }
    int64_t now_ns = clock_monotonic_ns();
    enum activity activity = follow_activity(now_ns);
    usage_expect_activity(activity);
    if (now_ns < observer.due_ns) {
        return (uint64_t)(observer.due_ns - now_ns);
    }
    int64_t start_cpu_ns = clock_thread_cpu_ns();
    uint64_t sleep_ns = look_at_due_writers();
    if (activity != ACTIVITY_NONE) {
        sleep_ns = activity == ACTIVITY_STALLS ? EAGER_POLL_NS : CALM_POLL_NS;
    }
    uint64_t worked_ns = (uint64_t)(clock_thread_cpu_ns() - start_cpu_ns) + WAKING_NS;
    if (activity != ACTIVITY_NONE) {
        note_throttling(now_ns);
    }
    sleep_ns =
        greater(sleep_ns, worked_ns * (activity == ACTIVITY_STALLS ? EAGER_SHARE : CALM_SHARE));
    observer.due_ns = sleep_ns < INT64_MAX / 2 ? now_ns + (int64_t)sleep_ns : INT64_MAX;
    return sleep_ns;
}

RARE void observer_look_at_stalled(unsigned sessions) {
    uint64_t ticks = clock_ticks();
    for (struct writer *writer = writers_newest(); writer; writer = writer->older) {
        if (usage_is_on() && is_stalled(writer, ticks)) {
            look_at(writer, sessions, true);
        }
    }
}

static RACES_BY_DESIGN bool find_given_name(uint32_t tid, char name[TRACK_NAME_BYTES]) {
    for (const struct writer *writer = writers_newest(); writer; writer = writer->older) {
        if (writer->tid == tid && writer->has_given_name && writer_is_in_use(writer)) {
            for (size_t i = 0; i < TRACK_NAME_BYTES; i++) {
                name[i] =
                    i + 1 < TRACK_NAME_BYTES ? ((const volatile char *)writer->own.name)[i] : 0;
            }
            return true;
        }
    }
    return false;
}

static RARE void look_at_thread(uint32_t tid, const char *name, void *sessions) {
    struct blocking_call call;
    uint64_t ticks = clock_ticks();
    if (scheduler_read_call(tid, &call)) {
        char given[TRACK_NAME_BYTES];
        note_call(*(unsigned *)sessions, tid, find_given_name(tid, given) ? given : name, &call,
                  ticks, ticks);
    }
}

RARE void observer_look_at_all(unsigned sessions) {
    if (usage_is_on()) {
        clock_notice_jump();
        threads_visit(look_at_thread, &sessions);
    }
}

void observer_reset_after_fork(void) {
    memset(&observer, 0, sizeof observer);
}
