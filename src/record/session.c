#include "record/session.h"

#include "record/category.h"
#include "record/clock.h"
#include "record/filter.h"
#include "record/names.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_RING_BYTES ((uint64_t)32 << 20)
#define DEFAULT_STREAM_BYTES ((uint64_t)4 << 30)
#define MOST_SESSION_BYTES ((uint64_t)1 << 44)

static struct {
    struct session *slots[SESSION_SLOTS];
    uint64_t last_number;
} session_table;

struct session *session_in_slot(unsigned slot) {
    return LOAD(&session_table.slots[slot]);
}

struct session *session_find(uint64_t number) {
    struct session *session = session_table.slots[number % SESSION_SLOTS];
    return session && session->number == number ? session : NULL;
}

bool sessions_are_running(void) {
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        if (session_table.slots[slot]) {
            return true;
        }
    }
    return false;
}

/* Called both after counting and after publishing the store, so one of the two sees both. */
static void hand_drops_to_store(struct session *session) {
    struct store *store = LOAD(&session->store);
    if (store) {
        FETCH_ADD(&store->header->dropped, EXCHANGE(&session->dropped_without_store, 0));
    }
}

void session_count_loss(struct session *session, enum record_kind kind) {
    struct store *store = LOAD(&session->store);
    if (kind == RECORD_ASYNC_END) {
        FETCH_ADD(&session->lost_async_ends, 1);
    }
    if (kind_is_counted(kind) && store) {
        FETCH_ADD(&store->header->dropped, 1);
    } else if (kind_is_counted(kind)) {
        FETCH_ADD(&session->dropped_without_store, 1);
        hand_drops_to_store(session);
    } else if (store && kind != RECORD_ABANDON) {
        FETCH_ADD(&store->header->dropped_parts, 1);
    }
}

/* A symbolic link is followed, so that it is the old trace that is replaced and not the link. */
static int claim_own_file(struct trace_path *path) {
    struct trace_path target;
    struct stat status;
    if (lstat(path->text, &status) == 0 && S_ISLNK(status.st_mode) &&
        realpath(path->text, target.text)) {
        *path = target;
    }
    return trace_path_claim(path);
}

static int claim_file_of_child(const struct session *session, struct trace_path *path) {
    bool has_own_name = strstr(session->pattern.text + session->literal_bytes, "%p");
    int result = has_own_name ? trace_path_create(path) : -EEXIST;
    return result == -EEXIST ? trace_path_claim_beside(path) : result;
}

/* Returns NULL and sets `*error` on failure. */
static RARE struct store *open_store(const struct session *session, int descriptor, bool is_child,
                                     int *error) {
    struct store *store = store_create();
    *error = store ? 0 : -ENOMEM;
    if (store && session->pattern.text[0]) {
        *error = trace_path_expand(&store->path, session->pattern.text, session->literal_bytes);
        if (*error == 0) {
            descriptor = is_child ? claim_file_of_child(session, &store->path)
                                  : claim_own_file(&store->path);
            *error = descriptor < 0 ? descriptor : 0;
        }
    }
    if (*error == 0) {
        *error = store_open(store, descriptor, session->is_ring, session->max_bytes);
    } else if (descriptor >= 0) {
        file_close(descriptor);
    }
    if (store && *error != 0) {
        store_destroy(store);
    }
    return *error == 0 ? store : NULL;
}

/* Threads may race here. None waits: each opens a file, and those that lose remove theirs. */
struct store *session_store(struct session *session) {
    struct store *store = LOAD(&session->store);
    if (store || LOAD(&session->is_stopped)) {
        return store;
    }
    int error;
    struct store *opened = open_store(session, -1, true, &error);
    if (!opened) {
        return LOAD(&session->store);
    }
    /* Before it is published, for the other threads' events; and after, for their new names. */
    uint64_t count = names_copy_all(opened);
    if (!COMPARE_SWAP(&session->store, &store, opened)) {
        store_destroy(opened);
        return store;
    }
    if (names_count() != count) {
        names_copy_all(opened);
    }
    hand_drops_to_store(session);
    if (LOAD(&session->is_stopped)) {
        store_close(opened); /* session_stop() may have found no store */
    }
    return opened;
}

static struct filter_text *copy_filter(const char *text) {
    size_t bytes = sizeof(struct filter_text) + strlen(text) + 1;
    struct filter_text *filter = pages_allocate(bytes);
    if (filter) {
        filter->retiree.bytes = bytes;
        memcpy(filter->text, text, strlen(text));
    }
    return filter;
}

static RARE void release_session(struct retiree *retiree) {
    struct session *session = (struct session *)retiree;
    if (session->store) {
        store_free(session->store);
    }
    struct filter_text *filters[] = {session->categories, session->cpu_time};
    for (size_t i = 0; i < 2; i++) {
        if (filters[i]) {
            pages_free(filters[i], filters[i]->retiree.bytes);
        }
    }
}

/* Absolute, so that the file can be found again after a chdir. */
static int set_pattern(struct session *session, const char *path) {
    char *text = session->pattern.text;
    if (path[0] != '/') {
        if (!getcwd(text, sizeof session->pattern.text - 1)) {
            return -errno;
        }
        session->literal_bytes = strlen(text) + 1;
        text[session->literal_bytes - 1] = '/';
    }
    if (session->literal_bytes + strlen(path) >= sizeof session->pattern.text) {
        return -ENAMETOOLONG;
    }
    memcpy(text + session->literal_bytes, path, strlen(path) + 1);
    return 0;
}

static int configure(struct session *session, const etch_options *options) {
    const char *categories = options->categories ? options->categories : "";
    const char *cpu_time = options->cpu_time ? options->cpu_time : "";
    session->is_ring = options->mode == ETCH_RING;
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
    session->categories = copy_filter(categories);
    session->cpu_time = *cpu_time ? copy_filter(cpu_time) : NULL;
    if (!session->categories || (*cpu_time && !session->cpu_time)) {
        return -ENOMEM;
    }
    return options->path ? set_pattern(session, options->path) : 0;
}

static int open_session(struct session *session, const etch_options *options, int descriptor) {
    session->retiree = (struct retiree){.bytes = sizeof *session, .release = release_session};
    session->is_attached = descriptor >= 0;
    int result = configure(session, options);
    if (result == 0) {
        clock_prepare();
        triggers_arm(&session->triggers);
        session->store = open_store(session, descriptor, false, &result);
    } else if (descriptor >= 0) {
        file_close(descriptor);
    }
    if (result != 0) {
        release_session(&session->retiree);
        pages_free(session, sizeof *session);
    }
    return result;
}

int session_start(const etch_options *options, int descriptor, uint64_t *number) {
    unsigned slot = 0;
    while (slot < SESSION_SLOTS && session_table.slots[slot]) {
        slot++;
    }
    struct session *session = slot < SESSION_SLOTS ? pages_allocate(sizeof *session) : NULL;
    if (!session) {
        if (descriptor >= 0) {
            file_close(descriptor);
        }
        return slot < SESSION_SLOTS ? -ENOMEM : -EBUSY;
    }
    int result = open_session(session, options, descriptor);
    if (result != 0) {
        return result;
    }
    session->number = ++session_table.last_number * SESSION_SLOTS + slot;
    session->epoch = epoch_next();
    STORE(&session_table.slots[slot], session);
    names_copy_all(session->store);
    /* A category's first user may switch it on at any time from here. By then no writer may still
     * be on the fast path, which would give the event to a session that does not want it. */
    epoch_advance();
    STORE(&session->is_listening, true);
    categories_update();
    *number = session->number;
    return 0;
}

int session_set_categories(struct session *session, const char *categories) {
    if (!filter_is_valid(categories)) {
        return -EINVAL;
    }
    struct filter_text *filter = copy_filter(categories);
    if (!filter) {
        return -ENOMEM;
    }
    struct filter_text *old = EXCHANGE(&session->categories, filter);
    categories_update();
    grace_retire(&old->retiree);
    return 0;
}

/* Its bits go first. A writer that finds only one session left takes any bit for that one's. */
static void unpublish(struct session *session) {
    STORE(&session->is_listening, false);
    categories_update();
    STORE(&session_table.slots[session->number % SESSION_SLOTS], NULL);
    epoch_advance();
    grace_retire(&session->retiree);
}

void session_stop(struct session *session) {
    unpublish(session);
    STORE(&session->is_stopped, true);
    struct store *store = LOAD(&session->store);
    if (store) {
        triggers_serve(session, store, true);
        store_close(store);
    }
}

void sessions_continue_after_fork(void) {
    uint64_t epoch = epoch_next();
    epoch_advance();
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        struct session *session = session_table.slots[slot];
        if (!session) {
            continue;
        }
        if (session->store) {
            store_abandon(session->store);
            grace_retire(&session->store->retiree);
        }
        session->store = NULL;
        session->epoch = epoch;
        session->dropped_without_store = 0;
        triggers_reset_after_fork(&session->triggers);
        if (session->is_attached) {
            unpublish(session);
        }
    }
}
