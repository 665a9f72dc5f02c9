#include "record/control/trigger_snapshot.h"

#include "record/control/observer.h"
#include "record/control/session_file.h"
#include "record/os/clock.h"
#include "record/store/snapshot.h"

#define LONGEST_PAUSE_NS ((int64_t)256 * SECOND_NS)

enum {
    AFTERMATH_NS = 100 * MILLISECOND_NS, /* a snapshot also shows what came next */
    FIRST_PAUSE_NS = SECOND_NS,
};

/* After as long again with no slow span, it starts over. */
static void start_pause(struct triggers *triggers, int64_t now_ns) {
    bool has_calmed = now_ns > triggers->quiet_until_ns + triggers->pause_ns;
    int64_t pause_ns = has_calmed ? FIRST_PAUSE_NS : 2 * triggers->pause_ns;
    triggers->pause_ns = pause_ns < LONGEST_PAUSE_NS ? pause_ns : LONGEST_PAUSE_NS;
    STORE(&triggers->quiet_until_ns, now_ns + triggers->pause_ns);
}

/* A child that may create no file leaves it to its parent. */
static void write_snapshot(struct session *session, int64_t now_ns) {
    struct triggers *triggers = &session->triggers;
    struct file_header *header = store_header(session->store);
    uint64_t fired_ns = EXCHANGE(&triggers->fired_ns, 0);
    raise_to(&triggers->worst_ns, fired_ns);
    start_pause(triggers, now_ns);
    uint64_t fired_count = EXCHANGE(&triggers->fired_count, 0);

    observer_look_at_stalled(1U << session->number % SESSION_SLOTS);
    session_copy_definitions(session, SIZE_MAX);
    raise_to(&header->fired_ns, greater(fired_ns, 1));
    struct trace_path base;
    bool is_written = session_base_path(session, &base) == 0 &&
                      snapshot_write_triggered(session->store, -1, base.text) == 0;
    if (!is_written && session->family.parent_header && !session->family.is_detached) {
        FETCH_ADD(&header->snapshot_requests, 1);
        return;
    }
    STORE(&header->fired_ns, 0);
    FETCH_ADD(&header->missed_triggers, is_written ? 0 : fired_count);
}

RARE bool trigger_snapshot_serve(struct session *session, bool is_last_chance) {
    struct triggers *triggers = &session->triggers;
    const struct store *store = session->store;
    if (!store || !LOAD(&triggers->fired_count)) {
        return false;
    }
    int64_t now_ns = clock_monotonic_ns();
    if (!triggers->due_ns) {
        triggers->due_ns = now_ns + AFTERMATH_NS;
        triggers->due_serial =
            LOAD(&store->serial) + lesser(store->most_chunks, STREAM_RING_BLOCKS) / 8;
    }
    if (!is_last_chance && now_ns < triggers->due_ns &&
        LOAD(&store->serial) < triggers->due_serial) {
        return true;
    }
    triggers->due_ns = 0;
    write_snapshot(session, now_ns);
    return false;
}
