#include "record/control/housekeeper.h"

#include "record/control/family.h"
#include "record/control/hangs.h"
#include "record/control/lock.h"
#include "record/control/observer.h"
#include "record/control/sweep.h"
#include "record/control/trigger_snapshot.h"
#include "record/os/clock.h"
#include "record/os/scheduler.h"
#include "record/os/thread.h"
#include "record/state/writer.h"
#include "record/store/prefault.h"

enum {
    FIRST_ROUND_NS = 4 * MILLISECOND_NS,
    LONGEST_ROUND_NS = 500 * MILLISECOND_NS,
    PENDING_TRIGGER_NS = MILLISECOND_NS,
    /* Where a rewrite needs space, the room on the disk is looked at this often. */
    FREE_SPACE_POLL_NS = 20 * MILLISECOND_NS,
};

/* Under the control lock. */
static struct {
    bool is_running;
    bool is_paused;
    pthread_t thread;
    uintptr_t term; /* a thread whose term has passed ends */
} housekeeper;

/* A process can lose the right to look at its own threads, and never gets it back. */
static void renew_header(struct store *store) {
    struct file_header *header = store_header(store);
    if (LOAD(&header->context) != FILE_CONTEXT_NONE) {
        STORE(&header->context, (uint32_t)lesser(LOAD(&header->context), scheduler_context()));
    }
    store_calibrate(store);
}

/* Returns how long it can be left alone. */
static uint64_t tend_session(struct session *session, bool is_round) {
    struct store *store = session->store;
    uint64_t sleep_ns = UINT64_MAX;
    if (is_round) {
        family_report_detachment(session);
    }
    const struct family *family = &session->family;
    if (family->sweep_ns && family->sweep_ns <= clock_monotonic_ns()) {
        sweep_step(session);
    }
    if (family->sweep_ns) {
        int64_t until_sweep_ns = family->sweep_ns - clock_monotonic_ns();
        sleep_ns = until_sweep_ns > 0 ? (uint64_t)until_sweep_ns : 0;
    }
    if (!store || LOAD(&session->is_dormant)) {
        return sleep_ns;
    }
    session_copy_definitions(session, SIZE_MAX);
    if (store_halt_if_nearly_full(store)) {
        writers_start_epoch(EPOCH_OF_REFRESH);
    }
    if (is_round) {
        renew_header(store);
    }
    if (store->file_system == FILE_SYSTEM_OTHER && !store->is_halted &&
        store->prefault.visit_serial != LOAD(&store->serial)) {
        sleep_ns = lesser(sleep_ns, FREE_SPACE_POLL_NS);
    }
    if (trigger_snapshot_serve(session, false)) {
        sleep_ns = lesser(sleep_ns, PENDING_TRIGGER_NS);
    }
    return lesser(sleep_ns, prefault_step(store));
}

static uint64_t tend_sessions(bool is_round) {
    if (is_round) {
        hangs_look();
        epoch_collect(writers_oldest_epoch);
    }
    uint64_t sleep_ns = observer_step();
    FOR_EACH_SLOT(slot, sessions_running()) {
        sleep_ns = lesser(sleep_ns, tend_session(session_in_slot(slot), is_round));
    }
    return sleep_ns;
}

/* Rounds come quickly at first, while the clock's rate is still being learned. */
static RARE void *keep_house(void *term) {
    helper_begin(HELPER_PREFIX "keeper");
    uint64_t round_ns = FIRST_ROUND_NS;
    int64_t next_round_ns = 0;
    for (;;) {
        int64_t now_ns = clock_monotonic_ns();
        bool is_round = now_ns >= next_round_ns;
        if (is_round && helper_is_orphaned()) {
            return NULL;
        }
        if (is_round) {
            next_round_ns = now_ns + (int64_t)round_ns;
            round_ns = lesser(4 * round_ns, LONGEST_ROUND_NS);
        }
        uint32_t rings = doorbell_count();
        control_lock_last();
        bool is_wanted = housekeeper.term == (uintptr_t)term;
        uint64_t sleep_ns = is_wanted ? tend_sessions(is_round) : 0;
        control_unlock();
        if (!is_wanted) {
            return NULL;
        }
        doorbell_wait(rings, lesser(sleep_ns, (uint64_t)(next_round_ns - now_ns)));
    }
}

RARE void housekeeper_adjust_and_unlock(void) {
    bool is_needed = sessions_running() && !housekeeper.is_paused;
    bool must_end = housekeeper.is_running && !is_needed;
    pthread_t thread = housekeeper.thread;
    if (must_end) {
        housekeeper.term++;
        housekeeper.is_running = false;
        doorbell_ring();
    } else if (is_needed && !housekeeper.is_running) {
        housekeeper.is_running =
            helper_start(&housekeeper.thread, keep_house, (void *)housekeeper.term) == 0;
    }
    control_unlock();
    /* When it is the process's last thread, it is the one that runs exit. */
    if (must_end && !pthread_equal(thread, pthread_self())) {
        pthread_join(thread, NULL);
    }
}

void housekeeper_set_paused(bool is_paused) {
    housekeeper.is_paused = is_paused;
}

void housekeeper_reset_after_fork(void) {
    housekeeper.is_paused = false;
    housekeeper.is_running = false;
    observer_reset_after_fork();
}
