#include "record/control/sessions.h"

#include "record/control/family.h"
#include "record/control/observer.h"
#include "record/control/session_file.h"
#include "record/control/sweep.h"
#include "record/control/trigger_snapshot.h"
#include "record/os/clock.h"
#include "record/os/thread.h"
#include "record/state/writer.h"

#define DEFAULT_RING_BYTES ((uint64_t)32 << 20)
#define DEFAULT_STREAM_BYTES ((uint64_t)4 << 30)
#define MOST_SESSION_BYTES ((uint64_t)1 << 44)

enum {
    DEFINITIONS_AT_WAKING = 64 /* the housekeeper copies the rest */
};

static struct {
    uint64_t last_number;
    uint64_t family_id; /* or 0, and each session has its own */
    bool is_shut_down;
} session_control;

void sessions_join_family(uint64_t id) {
    session_control.family_id = id;
}

static unsigned slot_of(const struct session *session) {
    return session->number % SESSION_SLOTS;
}

struct session *session_find(uint64_t number) {
    struct session *session = session_in_slot(number % SESSION_SLOTS);
    return session && session->number == number ? session : NULL;
}

RARE void sessions_apply_filters(void) {
    categories_switch_off();
    writers_start_epoch(EPOCH_OF_CHANGE);
    categories_switch_on();
}

/* NULL for none. */
static RARE void set_filters(struct session *session, struct filters *filters) {
    struct filters *old = categories_exchange_filters(slot_of(session), filters);
    session->filters = filters;
    sessions_apply_filters();
    epoch_defer_free(old ? &old->deferred : NULL);
}

static RARE void release_session(struct deferred_free *deferred) {
    struct session *session = (struct session *)deferred;
    pages_free_deferred(session->store ? &session->store->deferred : NULL);
    pages_free_deferred(session->filters ? &session->filters->deferred : NULL);
    watch_table_free(&session->triggers.open_spans);
    family_release(&session->family);
}

static int configure(struct session *session, const etch_options *options) {
    const char *categories = options->categories ? options->categories : "";
    const char *cpu_time = options->cpu_time ? options->cpu_time : "";
    session->is_ring = options->mode == ETCH_RING;
    session->wants_cpu_time = *cpu_time;
    session->max_bytes = session->is_ring ? DEFAULT_RING_BYTES : DEFAULT_STREAM_BYTES;
    if (options->max_bytes) {
        session->max_bytes = lesser(options->max_bytes, MOST_SESSION_BYTES);
    }
    if (options->mode > ETCH_RING || !filter_is_valid(categories) || !filter_is_valid(cpu_time) ||
        session->max_bytes < (session->is_ring ? LEAST_RING_BYTES : LEAST_STREAM_BYTES) ||
        !triggers_parse(options->trigger, session->triggers.list, &session->triggers.count)) {
        return -EINVAL;
    }
    bool needs_path = (!session->is_ring && !session->is_attached) || session->triggers.count > 0;
    if (options->path ? !*options->path : needs_path) {
        return -EINVAL;
    }
    clock_prepare();
    triggers_arm(&session->triggers);
    session->min_ns = options->min_duration_ns;
    session->filters = filters_create(categories, cpu_time);
    if (!session->filters) {
        return -ENOMEM;
    }
    return options->path ? session_set_pattern(session, options->path) : 0;
}

static void publish(struct session *session, unsigned slot) {
    session->number = ++session_control.last_number * SESSION_SLOTS + slot;
    session->epoch = epoch_next();
    session_put_in_slot(slot, session);
    STORE(&session->uncopied, definitions_newest());
    session_copy_definitions(session, SIZE_MAX);
    /* A category's first user may switch it on as soon as there are filters. By then no writer may
     * still think that another session is the only one, and give that the event. */
    writers_start_epoch(EPOCH_OF_CHANGE);
    set_filters(session, session->filters);
    if (session->is_attached) {
        observer_look_at_all(1U << slot);
    }
}

RARE int session_start(const struct session_request *request, uint64_t *number) {
    unsigned slot = (unsigned)__builtin_ctz(~sessions_running());
    int result = session_control.is_shut_down ? -ESHUTDOWN : slot == SESSION_SLOTS ? -EBUSY : 0;
    struct session *session = result == 0 ? pages_allocate(sizeof *session) : NULL;
    if (session) {
        session->deferred = (struct deferred_free){sizeof *session, .release = release_session};
        session->is_attached = request->descriptor >= 0;
        session->family.id =
            session_control.family_id ? session_control.family_id : system_random();
        session->family.pid = getpid();
        session->family.started_ns = clock_monotonic_ns();
        session->family.sweep_ns = 1; /* for what earlier runs have left */
        result = configure(session, &request->options);
    } else if (result == 0) {
        result = -ENOMEM;
    }
    if (result == 0) {
        result = session_open_store(session, request->descriptor, false);
    } else if (request->descriptor >= 0) {
        file_close(request->descriptor);
    }
    if (result == 0) {
        publish(session, slot);
        *number = session->number;
    } else if (session) {
        pages_free_deferred(&session->deferred);
    }
    return result;
}

RARE int session_set_categories(struct session *session, const char *categories) {
    if (!filter_is_valid(categories)) {
        return -EINVAL;
    }
    const char *cpu_time = session->filters->cpu_time;
    struct filters *filters = filters_create(categories, cpu_time ? cpu_time : "");
    if (filters) {
        set_filters(session, filters);
    }
    return filters ? 0 : -ENOMEM;
}

/* Its bits go first. A writer that finds only one session left takes any bit for that one's. */
static RARE void unpublish(struct session *session) {
    set_filters(session, NULL);
    session_put_in_slot(slot_of(session), NULL);
    writers_start_epoch(EPOCH_OF_CHANGE);
    epoch_defer_free(&session->deferred);
}

struct chunk_search {
    const struct session *session;
    const struct writer *writer; /* the next to look at */
};

/* The number of the next block that a writer still has, or 0. */
static RARE RACES_BY_DESIGN uint64_t find_last_chunk(void *context) {
    struct chunk_search *search = context;
    while (search->writer) {
        const struct channel *channel = &search->writer->channels[slot_of(search->session)];
        const char *block = (const char *)channel->sequence.current.block;
        search->writer = search->writer->older;
        if (channel->session_epoch == search->session->epoch && block &&
            !channel->sequence.is_parked) {
            return (uint64_t)(block - search->session->store->blocks) / BLOCK_BYTES;
        }
    }
    return 0;
}

static RARE void wake_session(struct session *session, size_t most_definitions) {
    if (EXCHANGE(&session->is_dormant, false)) {
        STORE(&session->uncopied, definitions_newest());
    }
    session_copy_definitions(session, most_definitions);
}

RARE void session_stop(struct session *session) {
    struct store *store = session->store;
    if (session->is_attached) {
        observer_look_at_all(1U << slot_of(session));
    }
    trigger_snapshot_serve(session, true);
    unpublish(session);
    family_report_detachment(session);
    if (session->family.sweep_ns || session->family.forked_ns) {
        sweep_children(session);
    }
    if (store) {
        if (LOAD(&store_header(store)->state) != FILE_UNUSED) {
            wake_session(session, SIZE_MAX);
        }
        store_close(store, find_last_chunk, &(struct chunk_search){session, writers_newest()});
    }
}

RARE void sessions_stop_all(void) {
    FOR_EACH_SLOT(slot, sessions_running()) {
        session_stop(session_in_slot(slot));
    }
}

void sessions_shut_down(void) {
    session_control.is_shut_down = true;
    sessions_stop_all();
}

bool sessions_are_shut_down(void) {
    return session_control.is_shut_down;
}

RARE void sessions_continue_after_fork(void) {
    uint64_t epoch = epoch_next();
    writers_start_epoch(EPOCH_OF_CHANGE);
    FOR_EACH_SLOT(slot, sessions_running()) {
        struct session *session = session_in_slot(slot);
        session->epoch = epoch;
        session->is_dormant = true;
        session->uncopied = NULL;
        triggers_arm(&session->triggers);
        family_continue_in_child(session);
        if (session->is_attached) {
            unpublish(session);
        }
    }
}

RARE void sessions_wake(void) {
    FOR_EACH_SLOT(slot, sessions_running()) {
        struct session *session = session_in_slot(slot);
        wake_session(session, DEFINITIONS_AT_WAKING);
        family_report_detachment(session);
    }
}
