#include "record/state/writer.h"

#include "record/os/clock.h"
#include "record/os/numbering.h"
#include "record/os/thread.h"

/* An owner is a tid and these bits. A thread may record after its key's destructor has run, so its
 * writer is adopted only once the kernel says that the thread is gone. */
#define OWNER_IS_LEAVING ((uint64_t)1 << 32)
#define OWNER_IS_GONE ((uint64_t)1 << 33)

enum {
    KEYS_WITHOUT_MALLOC = 32, /* glibc allocates to set a later one */
    TOKENS_APART_BITS = 52,
    MOST_ASIDE_WRITERS = 16,
    CHECK_INTERVAL_NS = 200000,
};

static const struct {
    uintptr_t state;
} __attribute__((aligned(__alignof__(struct writer)))) no_writer = {WRITER_BUSY};

#define NO_WRITER ((struct writer *)&no_writer)

WRITER_TLS struct writer *etch_writer_ = NO_WRITER;

static struct {
    struct writer *newest;
    uint32_t count;
    int64_t leaving_count;
    struct writer *aside[MOST_ASIDE_WRITERS];
    writers_hook *hook;
    pthread_key_t key;
    bool has_key;
} writers;

struct writer *writer_of_thread(void) {
    struct writer *writer = LOAD_RELAXED(&etch_writer_);
    return writer == NO_WRITER ? NULL : writer;
}

struct writer *writers_newest(void) {
    return LOAD(&writers.newest);
}

bool writer_is_in_use(const struct writer *writer) {
    return writer->role == WRITER_OF_THREAD &&
           !(LOAD(&writer->owner) & (OWNER_IS_LEAVING | OWNER_IS_GONE));
}

static struct writer *adopt_writer(uint32_t tid) {
    /* Without a key no thread says that it is leaving, so each must be asked after. */
    bool asks_all = !LOAD(&writers.has_key);
    if (!asks_all && LOAD(&writers.leaving_count) == 0) {
        return NULL;
    }
    for (struct writer *writer = writers_newest(); writer; writer = writer->older) {
        uint64_t owner = LOAD(&writer->owner);
        bool is_leaving = owner & (OWNER_IS_LEAVING | OWNER_IS_GONE);
        if (writer->role != WRITER_OF_THREAD || (!is_leaving && !asks_all)) {
            continue;
        }
        bool is_gone = (owner & OWNER_IS_GONE) || !thread_exists((uint32_t)owner);
        if (is_gone && COMPARE_SWAP(&writer->owner, &owner, tid)) {
            FETCH_ADD(&writers.leaving_count, -(int64_t)is_leaving);
            /* Acquire: pairs with the release that ended the old thread's last event. */
            (void)LOAD_ACQUIRE(&writer->state);
            return writer;
        }
    }
    return NULL;
}

static RARE struct writer *create_writer(enum writer_role role, uint32_t tid) {
    struct writer *writer = pages_allocate(sizeof *writer);
    if (!writer) {
        return NULL;
    }
    writer->role = role;
    writer->owner = tid;
    writer->number = FETCH_ADD(&writers.count, 1);
    /* A fiber carries frames between threads, so their tokens must differ. */
    writer->last_token = (uint64_t)writer->number << TOKENS_APART_BITS | marks_of(1, 1);
    writer->track = &writer->own;
    track_init(&writer->own, TRACK_OF_THREAD);
    writer->older = writers_newest();
    while (!COMPARE_SWAP(&writers.newest, &writer->older, writer)) {
    }
    return writer;
}

static void close_windows(struct writer *writer) {
    STORE_RELAXED(&writer->only_window_ticks, 0);
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        STORE_RELAXED(&writer->channels[slot].window_ticks, 0);
    }
}

void writer_forget_track(struct writer *writer, unsigned slot, struct track *track) {
    writer->channels[slot].declared_fiber = CHANNEL_NO_TRACK;
    track->stated_serial[slot] = 0;
}

/* A longjmp may cut this short anywhere. */
static void give_back_top(struct writer *writer) {
    if (writer->top) {
        writer->track->top = writer->top;
        COMPILER_BARRIER();
        writer->top = NULL;
    }
}

static void become_idle(struct writer *writer, uintptr_t state) {
    writer->last = writer->track->last;
    writer->top = writer->track->top;
    writer_stop_being_busy(writer, state);
}

RARE void writer_recover(struct writer *writer) {
    close_windows(writer);
    give_back_top(writer);
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        writer_forget_track(writer, slot, &writer->own);
        writer_forget_track(writer, slot, writer->track);
    }
    STORE_RELAXED(&writer->epoch, 0); /* it may have been catching up */
    become_idle(writer, WRITER_IDLE);
}

/* Makes it the writer of a track that has recorded nothing yet. */
static RARE void reset_writer(struct writer *writer, uint32_t tid, uint64_t fiber) {
    writer->top = NULL;
    track_release(&writer->own);
    track_init(&writer->own, fiber);
    STORE_RELAXED(&writer->track, &writer->own);
    STORE_RELAXED(&writer->tid, tid);
    STORE_RELAXED(&writer->checked_ticks, 0);
    writer->has_given_name = false;
    writer->named_ticks = 0;
    writer->usage.record.ticks = 0;
    writer_recover(writer);
}

static RARE struct writer *take_writer(void) {
    uint32_t tid = thread_id();
    struct writer *writer = adopt_writer(tid);
    writer = writer ? writer : create_writer(WRITER_OF_THREAD, tid);
    if (!writer) {
        return NULL;
    }
    reset_writer(writer, tid, TRACK_OF_THREAD);
    thread_own_name(writer->own.name);

    struct writer *taken_by_handler = NO_WRITER;
    if (!COMPARE_SWAP(&etch_writer_, &taken_by_handler, writer)) {
        FETCH_ADD(&writers.leaving_count, 1);
        STORE(&writer->owner, OWNER_IS_GONE);
        return taken_by_handler;
    }
    if (LOAD(&writers.has_key)) {
        pthread_setspecific(writers.key, writer);
    }
    return writer;
}

static void open_channel(struct writer *writer, unsigned slot, struct session *session) {
    struct channel *channel = &writer->channels[slot];
    channel->session = session;
    channel->session_epoch = session->epoch;
    channel->sites = session->store ? session->store->sites : NULL;
    channel->declared_fiber = CHANNEL_NO_TRACK;
    channel->is_on_fiber = false;
    channel->sequence = (struct sequence){
        .store = session->store,
        .request = {.sequence = writer->number,
                    .flags = writer->role == WRITER_ASIDE ? BLOCK_IS_ASIDE : 0},
    };
    writer->usage.affordable_ticks = 0;
    writer->usage.record.ticks = 0; /* a new session needs a reading to start from */
}

/* The old pointers are not followed: their sessions may have been freed. */
static RARE void catch_up(struct writer *writer, uint64_t epoch) {
    writer->sessions = 0;
    writer->cpu_sessions = 0;
    writer->trigger_sessions = 0;
    writer->min_duration_sessions = 0;
    writer->check_interval_ticks = UINT64_MAX;
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        struct session *session = session_in_slot(slot);
        /* A session that starts in a later epoch has no category on yet. */
        if (!session || session->epoch > epoch) {
            continue;
        }
        if (writer->channels[slot].session_epoch != session->epoch) {
            open_channel(writer, slot, session);
        }
        writer->sessions |= 1U << slot;
        writer->cpu_sessions |= (unsigned)session->wants_cpu_time << slot;
        writer->trigger_sessions |= (unsigned)(session->triggers.count > 0) << slot;
        writer->min_duration_sessions |= (unsigned)(session->min_ns > 0) << slot;
        /* So a span that is long enough for a trigger always has a check inside it. */
        writer->check_interval_ticks =
            lesser(lesser(writer->check_interval_ticks, clock_ticks_in(CHECK_INTERVAL_NS)),
                   session->triggers.least_ticks);
    }
    STORE_RELEASE(&writer->epoch, epoch);
}

static struct writer *learn_sessions(struct writer *writer) {
    give_back_top(writer);
    uint64_t epoch = epoch_now();
    if (UNLIKELY(writer->epoch != epoch)) {
        catch_up(writer, epoch);
    }
    return writer;
}

static struct writer *enter_unless_busy(struct writer *writer) {
    if (!writer || LOAD_RELAXED(&writer->state) == WRITER_BUSY) {
        return NULL;
    }
    writer_become_busy(writer);
    return learn_sessions(writer);
}

void writers_call_hook(void) {
    writers_hook *hook = LOAD_ACQUIRE(&writers.hook);
    if (UNLIKELY(hook)) {
        hook();
    }
}

struct writer *writer_enter(void) {
    struct writer *writer = writer_of_thread();
    return enter_unless_busy(writer ? writer : take_writer());
}

/* Its track is a fiber, since the thread's own may be in the middle of a change. */
RARE struct writer *writer_enter_for_handler(void) {
    struct writer *interrupted = writer_of_thread();
    if (!interrupted) {
        return NULL;
    }
    if (!LOAD(&interrupted->for_handler)) {
        COMPARE_SWAP(&interrupted->for_handler, &(struct writer *){NULL},
                     create_writer(WRITER_OF_HANDLER, 0));
    }
    struct writer *writer = LOAD(&interrupted->for_handler);
    if (writer && writer->tid != interrupted->tid) {
        reset_writer(writer, interrupted->tid, numbering_next_fiber());
        writer->own.order = ++writer->order;
        writer->has_given_name = true;
        strcpy(writer->own.name, "signal handler");
    }
    return enter_unless_busy(writer);
}

struct writer *writer_enter_aside(void) {
    for (size_t i = 0; i < MOST_ASIDE_WRITERS; i++) {
        if (!LOAD(&writers.aside[i])) {
            COMPARE_SWAP(&writers.aside[i], &(struct writer *){NULL},
                         create_writer(WRITER_ASIDE, 0));
        }
        struct writer *writer = LOAD(&writers.aside[i]);
        if (writer && COMPARE_SWAP(&writer->state, &(uintptr_t){WRITER_IDLE}, WRITER_BUSY)) {
            return learn_sessions(writer);
        }
    }
    return NULL;
}

static uint64_t window_of(const struct writer *writer, const struct channel *channel) {
    const struct sequence *sequence = &channel->sequence;
    if (channel->declared_fiber != writer->track->fiber || sequence->is_parked ||
        channel->usage_number != writer->usage.number || LOAD(&sequence->store->is_halted)) {
        return 0;
    }
    int64_t until_check =
        (int64_t)(writer->checked_ticks + writer->check_interval_ticks - channel->base_ticks);
    return until_check > 0 ? lesser((uint64_t)until_check, HEAD_TICKS_LIMIT) : 0;
}

void writer_leave(struct writer *writer) {
    bool may_open = writer->role == WRITER_OF_THREAD && !LOAD_RELAXED(&writers.hook);
    uint64_t window = 0;
    unsigned opened = 0;
    FOR_EACH_SLOT(slot, writer->sessions) {
        struct channel *channel = &writer->channels[slot];
        window = may_open ? window_of(writer, channel) : 0;
        opened |= window != 0;
        STORE_RELAXED(&channel->window_ticks, window);
    }
    bool is_usual = clock_kind() != FILE_CLOCK_MONOTONIC && !writer->min_duration_sessions;
    bool is_ready = opened && writer->sessions == 1 && !writer->cpu_sessions && is_usual;
    uintptr_t state = is_ready                                       ? writer_ready(writer)
                      : writer->sessions == TWO_SESSIONS && is_usual ? WRITER_READY_FOR_TWO
                                                                     : WRITER_IDLE;
    if (!opened) {
        STORE_RELAXED(&writer->only_window_ticks, 0);
    } else {
        /* Pairs with writers_start_epoch(): that comes after the stores, or its epoch is seen. */
        STORE(&writer->only_window_ticks, is_ready ? window : 0);
        if (LOAD(&etch_epoch_) != writer->epoch) {
            close_windows(writer);
        }
    }
    become_idle(writer, writer->role == WRITER_ASIDE ? WRITER_IDLE : state);
}

RARE void writer_announce_exit(struct writer *writer) {
    FETCH_ADD(&writers.leaving_count, 1);
    FETCH_OR(&writer->owner, OWNER_IS_LEAVING);
}

RARE void writers_start(void (*on_thread_exit)(void *unused)) {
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

RARE void writers_stop(void) {
    if (EXCHANGE(&writers.has_key, false)) {
        pthread_key_delete(writers.key);
    }
}

RARE void writers_reset_after_fork(void) {
    writers.leaving_count = 0;
    struct writer *own = writer_of_thread();
    for (struct writer *writer = writers.newest; writer; writer = writer->older) {
        writer->next_link = 0;
        if (writer == own) {
            writer->tid = thread_id();
            writer->owner = writer->tid;
        } else if (!own || writer != own->for_handler) {
            /* Its thread stayed behind, perhaps in the middle of growing its stack. */
            if (writer->state == WRITER_BUSY) {
                track_init(&writer->own, TRACK_OF_THREAD);
                writer->top = NULL;
            }
            writer->state = WRITER_IDLE;
            writer->owner = OWNER_IS_GONE;
            writers.leaving_count += writer->role == WRITER_OF_THREAD;
        }
    }
}

RARE void writers_start_epoch(enum epoch_cause cause) {
    epoch_advance(cause);
    for (struct writer *writer = writers_newest(); writer; writer = writer->older) {
        close_windows(writer);
    }
}

RARE uint64_t writers_oldest_epoch(void) {
    uint64_t oldest = UINT64_MAX;
    for (const struct writer *writer = writers_newest(); writer; writer = writer->older) {
        if (LOAD_ACQUIRE(&writer->state) == WRITER_BUSY) {
            oldest = lesser(oldest, LOAD_ACQUIRE(&writer->epoch));
        }
    }
    return oldest;
}

writers_hook *writers_exchange_hook(writers_hook *hook) {
    return EXCHANGE(&writers.hook, hook);
}
