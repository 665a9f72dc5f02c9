/* The public control calls. */
#include "record/control.h"

#include "record/attach.h"
#include "record/category.h"
#include "record/housekeeper.h"
#include "record/lifecycle.h"
#include "record/names.h"
#include "record/session.h"
#include "record/snapshot.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <time.h>

enum {
    EXIT_PATIENCE_S = 5,
    TURN_NS = 100000
};

static pthread_mutex_t control_mutex = PTHREAD_MUTEX_INITIALIZER;

static int control_waiters;

void control_lock(void) {
    FETCH_ADD(&control_waiters, 1);
    pthread_mutex_lock(&control_mutex);
    FETCH_ADD(&control_waiters, -1);
}

void control_lock_last(void) {
    if (LOAD(&control_waiters) > 0) {
        nanosleep(&(struct timespec){0, TURN_NS}, NULL);
    }
    pthread_mutex_lock(&control_mutex);
}

void control_reset_after_fork(void) {
    control_waiters = 0;
    control_unlock();
}

bool control_try_lock(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_PATIENCE_S;
    FETCH_ADD(&control_waiters, 1);
    bool is_locked = pthread_mutex_timedlock(&control_mutex, &deadline) == 0;
    FETCH_ADD(&control_waiters, -1);
    return is_locked;
}

void control_unlock(void) {
    pthread_mutex_unlock(&control_mutex);
}

struct control_call control_begin(void) {
    struct control_call call = {.saved_errno = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call.cancel_state);
    lifecycle_start();
    lifecycle_notice_fork(); /* or a host's fork handler would wait for the lock for ever */
    control_lock();
    attach_resume();
    return call;
}

int control_end(struct control_call call, int result) {
    grace_collect();
    housekeeper_adjust_and_unlock();
    pthread_setcancelstate(call.cancel_state, NULL);
    errno = call.saved_errno;
    return result;
}

int helper_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return -error;
}

bool helper_is_orphaned(void) {
    prctl(PR_SET_NAME, HELPER_THREAD_NAME);
    return system_has_only_threads_named(HELPER_THREAD_NAME);
}

/* A handle is a session's number, so one that has stopped is refused and never followed. */
static struct session *session_of_handle(const etch_session *handle) {
    return session_find((uint64_t)(uintptr_t)handle);
}

/* A newer program's struct is fine if what this version does not know is left at zero. */
static int read_options(const etch_options *given, etch_options *options) {
    if (!given || given->size < sizeof *options) {
        return -EINVAL;
    }
    for (size_t i = sizeof *options; i < given->size; i++) {
        if (((const char *)given)[i] != 0) {
            return -E2BIG;
        }
    }
    *options = *given;
    return 0;
}

RARE int etch_start(const etch_options *options, etch_session **session) {
    struct control_call call = control_begin();
    etch_options known;
    uint64_t number = 0;
    int result = read_options(options, &known);
    if (result == 0) {
        result = lifecycle_has_ended() ? -ESHUTDOWN : session_start(&known, -1, &number);
    }
    if (session && result == 0) {
        *session = (etch_session *)(uintptr_t)number;
    }
    return control_end(call, result);
}

RARE int etch_set_categories(etch_session *session, const char *categories) {
    struct control_call call = control_begin();
    struct session *found = session_of_handle(session);
    return control_end(call, found ? session_set_categories(found, categories ? categories : "")
                                   : -EINVAL);
}

static int snapshot_session(struct session *session, const char *pattern) {
    struct trace_path path;
    int result = trace_path_expand(&path, pattern, 0);
    if (result != 0) {
        return result;
    }
    struct store *store = session_store(session);
    return store ? snapshot_write(store, path.text) : -EIO;
}

RARE int etch_snapshot(etch_session *session, const char *path) {
    struct control_call call = control_begin();
    struct session *found = session_of_handle(session);
    return control_end(call, found && path && *path ? snapshot_session(found, path) : -EINVAL);
}

RARE int etch_stop(etch_session *session) {
    struct control_call call = control_begin();
    struct session *found = session_of_handle(session);
    if (found) {
        session_stop(found);
    }
    return control_end(call, found ? 0 : -EINVAL);
}

RARE int etch_control_start(void) {
    struct control_call call = control_begin();
    return control_end(call, attach_listen());
}

static int define_category(const char *name, const char *description, const char *tags) {
    struct category *category = category_get(name);
    /* The tags are also kept apart, where a long description cannot cut them short. */
    const struct etch_name *kept =
        names_intern(ENTRY_PRIVATE_TAGS, &(struct naming){.name = tags}, NULL);
    struct naming naming = {.category = name, .name = description, .file = tags};
    if (category_number(category) == 0 || !kept ||
        !names_publish(ENTRY_CATEGORY, &naming, category)) {
        return -ENOMEM;
    }
    const char *text = name_naming(kept).name;
    const char *before = EXCHANGE(&category->tags, text);
    if (sessions_are_running() && (before ? before != text : *text != '\0')) {
        categories_update();
    }
    return 0;
}

RARE int etch_category_define(const char *name, const char *description, const char *tags) {
    struct control_call call = control_begin();
    bool is_valid = name && *name && !strchr(name, ',');
    return control_end(call, is_valid ? define_category(name, description, tags) : -EINVAL);
}

RARE int etch_counter_define(const char *name, const char *unit) {
    if (!name || !unit) {
        return -EINVAL;
    }
    int saved_errno = errno;
    bool defined = names_publish(ENTRY_COUNTER, &(struct naming){.name = name, .file = unit}, NULL);
    errno = saved_errno;
    return defined ? 0 : -ENOMEM;
}
