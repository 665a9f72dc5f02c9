#include "record/housekeeper.h"

#include "record/clock.h"
#include "record/control.h"
#include "record/lead.h"
#include "record/session.h"

enum {
    FIRST_ROUND_NS = 4000000,
    LONGEST_ROUND_NS = 500000000,
    PENDING_TRIGGER_NS = 1000000
};

/* Under the control lock, but for the two that writers use. */
static struct {
    bool is_running;
    uint32_t wakings;
    pthread_t thread;
    uintptr_t term; /* a thread whose term has passed ends */
} housekeeper;

bool housekeeper_is_running(void) {
    return LOAD_RELAXED(&housekeeper.is_running);
}

bool housekeeper_wake(void) {
    if (!housekeeper_is_running()) {
        return false;
    }
    FETCH_ADD(&housekeeper.wakings, 1);
    futex_wake(&housekeeper.wakings);
    return true;
}

/* Returns how long it can sleep, if that is less than `sleep_ns`. */
static uint64_t tend_sessions(bool is_round, uint64_t sleep_ns) {
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        struct session *session = session_in_slot(slot);
        struct store *store = session ? LOAD(&session->store) : NULL;
        if (!store) {
            continue;
        }
        if (is_round) {
            store_calibrate(store);
        }
        if (triggers_serve(session, store, false)) {
            sleep_ns = lesser(sleep_ns, PENDING_TRIGGER_NS);
        }
        sleep_ns = lesser(sleep_ns, lead_keep(store));
    }
    if (is_round) {
        grace_collect();
    }
    return sleep_ns;
}

/* Rounds come quickly at first, while the clock's rate is still being learned. */
static RARE void *keep_house(void *term) {
    int64_t round_ns = FIRST_ROUND_NS;
    int64_t last_round_ns = clock_monotonic_ns();
    for (bool is_round = true; !is_round || !helper_is_orphaned();) {
        uint32_t wakings = LOAD(&housekeeper.wakings);
        control_lock_last();
        bool is_wanted = housekeeper.term == (uintptr_t)term;
        uint64_t sleep_ns = is_wanted ? tend_sessions(is_round, (uint64_t)round_ns) : 0;
        control_unlock();
        if (!is_wanted) {
            break;
        }
        futex_wait(&housekeeper.wakings, wakings, sleep_ns);

        int64_t now_ns = clock_monotonic_ns();
        is_round = (uint64_t)(now_ns - last_round_ns) >= (uint64_t)round_ns;
        if (is_round) {
            last_round_ns = now_ns;
            round_ns = (int64_t)lesser(4 * (uint64_t)round_ns, LONGEST_ROUND_NS);
        }
    }
    return NULL;
}

void housekeeper_adjust_and_unlock(void) {
    bool is_needed = sessions_are_running();
    bool must_end = housekeeper.is_running && !is_needed;
    pthread_t thread = housekeeper.thread;
    if (must_end) {
        housekeeper.term++;
        housekeeper_wake();
        STORE_RELAXED(&housekeeper.is_running, false);
    } else if (is_needed && !housekeeper.is_running) {
        bool started = helper_start(&housekeeper.thread, keep_house, (void *)housekeeper.term) == 0;
        STORE_RELAXED(&housekeeper.is_running, started);
    }
    control_unlock();
    /* When it is the process's last thread, it is the one that runs exit. */
    if (must_end && !pthread_equal(thread, pthread_self())) {
        pthread_join(thread, NULL);
    }
}

void housekeeper_reset_after_fork(void) {
    housekeeper.is_running = false;
}
