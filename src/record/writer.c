#include "record/writer.h"

#include "format/encoding.h"
#include "record/clock.h"
#include "record/emit.h"
#include "record/lifecycle.h"
#include "record/session.h"

#include <etch/etch.h>

#include <errno.h>
#include <pthread.h>

/* A tenancy is a tid and these bits. A thread may record after its key's destructor has run, so
 * its writer is adopted only once the kernel says that the thread is gone. */
#define TENANCY_LEAVING ((uint64_t)1 << 32)
#define TENANCY_GONE ((uint64_t)1 << 33)

enum {
    KEYS_WITHOUT_MALLOC = 32, /* glibc allocates to set a later one */
    NAME_REFRESH_TICKS = 1 << 26,
    TOKENS_APART_BITS = 50,
};

static const struct writer no_writer = {.state = WRITER_BUSY};

WRITER_TLS struct writer *etch_writer_ = (struct writer *)&no_writer;

static struct {
    struct writer *newest;
    uint32_t count;
    int64_t leaving_count;
    pthread_key_t key;
    bool has_key;
} writers;

struct writer *writer_of_thread(void) {
    struct writer *writer = LOAD_RELAXED(&etch_writer_);
    return writer == &no_writer ? NULL : writer;
}

static struct writer *adopt_writer(uint32_t tid) {
    /* Without a key no thread says that it is leaving, so each must be asked after. */
    bool asks_all = !LOAD(&writers.has_key);
    if (!asks_all && LOAD(&writers.leaving_count) == 0) {
        return NULL;
    }
    for (struct writer *writer = LOAD(&writers.newest); writer; writer = writer->older) {
        uint64_t tenancy = LOAD(&writer->tenancy);
        bool is_leaving = tenancy & (TENANCY_LEAVING | TENANCY_GONE);
        if (!is_leaving && !asks_all) {
            continue;
        }
        bool is_gone = (tenancy & TENANCY_GONE) || !system_thread_exists((uint32_t)tenancy);
        if (is_gone && COMPARE_SWAP(&writer->tenancy, &tenancy, tid)) {
            FETCH_ADD(&writers.leaving_count, -(int64_t)is_leaving);
            /* Acquire: pairs with the release that ended the old thread's last event. */
            (void)LOAD_ACQUIRE(&writer->state);
            return writer;
        }
    }
    return NULL;
}

static struct writer *create_writer(uint32_t tid) {
    struct writer *writer = pages_allocate(sizeof *writer);
    if (!writer) {
        return NULL;
    }
    writer->tenancy = tid;
    writer->number = FETCH_ADD(&writers.count, 1);
    /* A fiber carries frames between threads, so their tokens must differ. */
    writer->last_token = (uint64_t)writer->number << TOKENS_APART_BITS;
    writer->older = LOAD(&writers.newest);
    while (!COMPARE_SWAP(&writers.newest, &writer->older, writer)) {
    }
    return writer;
}

static void close_fast_gate(struct writer *writer) {
    STORE_RELAXED(&writer->gate.ticks_high, GATE_CLOSED);
    STORE_RELAXED(&writer->gate.untriggered_high, GATE_CLOSED);
}

static void close_gate(struct writer *writer) {
    close_fast_gate(writer);
    writer->gate.steady_epoch = 0;
}

static void forget_declarations(struct writer *writer) {
    close_gate(writer);
    FOR_EACH_LANE(lane, writer, writer->sessions) {
        lane_forget(lane, &writer->own);
        lane_forget(lane, writer->track);
    }
}

static RARE struct writer *take_writer(void) {
    uint32_t tid = system_thread_id();
    struct writer *writer = adopt_writer(tid);
    writer = writer ? writer : create_writer(tid);
    if (!writer) {
        return NULL;
    }
    track_release(&writer->own);
    track_init(&writer->own, TRACK_OF_THREAD);
    system_thread_name(writer->own.name);
    writer->track = &writer->own;
    writer->tid = tid;
    writer->has_given_name = false;
    writer->named_ticks = 0;
    writer->gate.top = NULL;
    forget_declarations(writer);
    writer_stop_being_busy(writer, WRITER_IDLE);

    struct writer *taken_by_handler = (struct writer *)&no_writer;
    if (!COMPARE_SWAP(&etch_writer_, &taken_by_handler, writer)) {
        FETCH_ADD(&writers.leaving_count, 1);
        STORE(&writer->tenancy, TENANCY_GONE);
        return taken_by_handler;
    }
    if (LOAD(&writers.has_key)) {
        pthread_setspecific(writers.key, writer);
    }
    return writer;
}

/* The old pointers are not followed: their sessions may have been freed. */
static void catch_up(struct writer *writer, uint64_t epoch) {
    writer->sessions = 0;
    writer->cpu_sessions = 0;
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        struct session *session = session_in_slot(slot);
        struct lane *lane = &writer->lanes[slot];
        /* A session that starts in a later epoch has no category on yet. */
        if (!session || session->epoch > epoch) {
            continue;
        }
        if (lane->session_epoch != session->epoch) {
            *lane =
                (struct lane){.session = session, .session_epoch = session->epoch, .slot = slot};
        }
        writer->sessions |= 1U << slot;
        writer->cpu_sessions |= session->cpu_time ? 1U << slot : 0;
    }
    STORE_RELEASE(&writer->epoch, epoch);
}

struct writer *writer_enter(void) {
    lifecycle_notice_fork();
    struct writer *writer = writer_of_thread();
    writer = writer ? writer : take_writer();
    if (!writer || !writer_try_enter(writer)) {
        return NULL;
    }
    close_gate(writer);
    writer_take_top(writer);
    uint64_t epoch = epoch_now();
    if (writer->epoch != epoch) {
        catch_up(writer, epoch);
    }
    if (writer->own.epoch != epoch || writer->track->epoch != epoch) {
        emit_catch_up(writer);
    }
    return writer;
}

static bool open_steady_gate(struct writer *writer) {
    writer->gate.trigger_ticks = UINT64_MAX;
    FOR_EACH_LANE(lane, writer, writer->sessions) {
        if (lane->store && LOAD(&lane->store->first_missing_site) < RECORD_SITE_LIMIT) {
            return false;
        }
        writer->gate.trigger_ticks =
            lesser(writer->gate.trigger_ticks, lane->session->triggers.least_ticks);
    }
    writer->gate.steady_epoch = writer->epoch;
    return true;
}

static void open_fast_gate(struct writer *writer) {
    bool has_one_session = !(writer->sessions & (writer->sessions - 1));
    if (!has_one_session || writer->cpu_sessions) {
        return;
    }
    const struct lane *lane = &writer->lanes[__builtin_ctz(writer->sessions)];
    if (!lane->current.block || lane->is_parked || lane->is_blocked ||
        lane->declared_fiber != writer->track->fiber || clock_kind() == FILE_CLOCK_MONOTONIC) {
        return;
    }
    writer->gate.block = lane->current.block;
    writer->gate.last = writer->track->last;
    uint64_t marks = marks_of(writer->sessions, writer->sessions);
    writer->gate.marks_by_hand = marks | MARK_BY_HAND;
    writer->last_token = (writer->last_token & ~(uint64_t)TOKEN_MARKS) | marks;

    /* Pairs with writers_close_gates(): that comes after these stores, or its epoch is seen. */
    if (writer->gate.trigger_ticks == UINT64_MAX) {
        STORE(&writer->gate.untriggered_high, lane->ticks_high);
    }
    STORE(&writer->gate.ticks_high, lane->ticks_high);
    if (LOAD(&etch_epoch_) != writer->epoch) {
        close_fast_gate(writer);
    }
}

void writer_leave(struct writer *writer) {
    if (writer->sessions && !lifecycle_is_forking() && open_steady_gate(writer)) {
        open_fast_gate(writer);
    }
    writer_rest(writer);
}

OUT_OF_LINE bool writer_make_room(struct writer *writer, unsigned sessions, size_t bytes,
                                  uint64_t ticks) {
    int saved_errno = errno;
    close_fast_gate(writer);
    writer_refresh_name(writer, ticks);
    bool has_room = true;
    FOR_EACH_LANE(lane, writer, sessions) {
        /* A lane's first chunk may be in a new file, which need not know the sites. */
        has_room = has_room && lane->current.block &&
                   lane_reserve(lane, writer, writer->track, bytes, ticks);
    }
    open_fast_gate(writer);
    errno = saved_errno;
    return has_room;
}

void writer_recover(void) {
    struct writer *writer = writer_of_thread();
    if (writer && LOAD_RELAXED(&writer->state) == WRITER_BUSY) {
        forget_declarations(writer);
        STORE_RELAXED(&writer->epoch, 0); /* it may have been catching up */
        writer_stop_being_busy(writer, WRITER_IDLE);
    }
}

static void rename_thread(struct writer *writer, const char *name) {
    if (strcmp(name, writer->own.name) != 0) {
        put_text(writer->own.name, sizeof writer->own.name, name);
        FOR_EACH_LANE(lane, writer, writer->sessions) {
            lane_forget(lane, &writer->own);
        }
    }
}

static void take_system_name(struct writer *writer) {
    if (!writer->has_given_name) {
        char name[16];
        system_thread_name(name);
        rename_thread(writer, name);
    }
}

void writer_refresh_name(struct writer *writer, uint64_t ticks) {
    if (ticks - writer->named_ticks > NAME_REFRESH_TICKS) {
        writer->named_ticks = ticks;
        take_system_name(writer);
    }
}

RARE void etch_thread_name(const char *name) {
    int saved_errno = errno;
    struct writer *writer = writer_enter();
    if (writer) {
        writer->has_given_name = name != NULL;
        if (name) {
            rename_thread(writer, name);
        } else {
            take_system_name(writer);
        }
        FOR_EACH_LANE(lane, writer, writer->sessions) {
            if (lane->current.block) {
                lane_reserve(lane, writer, writer->track, 0, clock_ticks());
            }
        }
        writer_leave(writer);
    }
    errno = saved_errno;
}

static RARE void on_thread_exit(void *unused) {
    (void)unused;
    int saved_errno = errno;
    writer_recover();
    struct writer *writer = writer_enter();
    if (!writer) {
        return;
    }
    writer->track = &writer->own;
    take_system_name(writer);
    FOR_EACH_LANE(lane, writer, writer->sessions) {
        bool has_recorded = lane->current.block && !lane->is_parked;
        uint64_t ticks = clock_ticks();
        uint64_t *record =
            has_recorded ? lane_reserve(lane, writer, &writer->own, WORD_BYTES, ticks) : NULL;
        if (record) {
            *record = meta_word(META_THREAD_EXIT, WORD_BYTES, (uint32_t)ticks);
            block_commit(lane->current.block, WORD_BYTES, false);
        }
        lane_park(lane);
    }
    writer_leave(writer);
    FETCH_ADD(&writers.leaving_count, 1);
    FETCH_OR(&writer->tenancy, TENANCY_LEAVING);
    errno = saved_errno;
}

void writers_start(void) {
    if (pthread_key_create(&writers.key, on_thread_exit) != 0) {
        return;
    }
#ifdef __GLIBC__
    if (writers.key >= KEYS_WITHOUT_MALLOC) {
        pthread_key_delete(writers.key);
        return;
    }
#endif
    STORE(&writers.has_key, true);
}

void writers_stop(void) {
    if (EXCHANGE(&writers.has_key, false)) {
        pthread_key_delete(writers.key);
    }
}

void writers_reset_after_fork(void) {
    writers.leaving_count = 0;
    for (struct writer *writer = writers.newest; writer; writer = writer->older) {
        writer->next_link = 0;
        if (writer == etch_writer_) {
            writer->tid = system_thread_id();
            writer->tenancy = writer->tid;
        } else {
            /* Its thread stayed behind, perhaps in the middle of growing its stack. */
            writer->own.frames = writer->state == WRITER_BUSY ? NULL : writer->own.frames;
            writer->state = WRITER_IDLE;
            writer->tenancy = TENANCY_GONE;
            writers.leaving_count++;
        }
    }
}

void writers_close_gates(void) {
    for (struct writer *writer = LOAD(&writers.newest); writer; writer = writer->older) {
        STORE(&writer->gate.ticks_high, GATE_CLOSED);
        STORE(&writer->gate.untriggered_high, GATE_CLOSED);
    }
}

uint64_t writers_oldest_epoch(void) {
    uint64_t oldest = UINT64_MAX;
    for (const struct writer *writer = LOAD(&writers.newest); writer; writer = writer->older) {
        if (LOAD_ACQUIRE(&writer->state) == WRITER_BUSY) {
            oldest = lesser(oldest, LOAD_ACQUIRE(&writer->epoch));
        }
    }
    return oldest;
}
