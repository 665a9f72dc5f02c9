/* The public control calls. */
#include "record/control/calls.h"

#include "record/api/thread.h"
#include "record/control/attach.h"
#include "record/control/fork.h"
#include "record/control/housekeeper.h"
#include "record/control/lock.h"
#include "record/control/observer.h"
#include "record/control/sessions.h"
#include "record/state/writer.h"
#include "record/store/snapshot.h"

#include <etch/extension.h>

#include <pthread.h>

static RARE void set_up(void) {
    writers_start(thread_on_exit);
    fork_install_handlers();
}

RARE struct control_call control_begin(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct control_call call = {.saved_errno = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call.cancel_state);
    pthread_once(&once, set_up);
    fork_notice_child(); /* or a host's fork handler would wait for the lock for ever */
    control_lock();
    attach_resume();
    return call;
}

RARE int control_end(struct control_call call, int result) {
    epoch_collect(writers_oldest_epoch);
    housekeeper_adjust_and_unlock();
    pthread_setcancelstate(call.cancel_state, NULL);
    errno = call.saved_errno;
    return result;
}

/* A handle is a session's number, so one that has stopped is refused and never followed. */
static struct session *session_of_handle(const etch_session *handle) {
    return session_find((uint64_t)(uintptr_t)handle);
}

/* A caller's struct may lack the later options, or have some that this version does not know if it
 * leaves them at zero. */
static int read_options(const etch_options *given, etch_options *options) {
    if (!given || given->size < offsetof(etch_options, min_duration_ns)) {
        return -EINVAL;
    }
    for (size_t i = sizeof *options; i < given->size; i++) {
        if (((const char *)given)[i] != 0) {
            return -E2BIG;
        }
    }
    memcpy(options, given, lesser(given->size, sizeof *options));
    return 0;
}

RARE int etch_start(const etch_options *options, etch_session **session) {
    struct control_call call = control_begin();
    struct session_request request = {.descriptor = -1};
    uint64_t number = 0;
    int result = read_options(options, &request.options);
    result = result == 0 ? session_start(&request, &number) : result;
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
    int result = session->store ? trace_path_expand(&path, pattern, 0) : -EIO;
    if (result != 0) {
        return result;
    }
    if (!LOAD(&session->is_dormant)) {
        observer_look_at_stalled(1U << session->number % SESSION_SLOTS);
        session_copy_definitions(session, SIZE_MAX);
    }
    return snapshot_write(session->store, path.text);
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

RARE int etch_stop_all(void) {
    struct control_call call = control_begin();
    if (fork_knows_this_process()) {
        sessions_stop_all();
    }
    return control_end(call, 0);
}

RARE void etch_pause_helper(bool is_paused) {
    struct control_call call = control_begin();
    housekeeper_set_paused(is_paused);
    control_end(call, 0);
}

RARE int etch_control_start(void) {
    struct control_call call = control_begin();
    return control_end(call, attach_listen());
}

static int define_category(const char *name, const char *description, const char *tags) {
    struct category *category = category_get(name);
    /* The tags are also kept apart, where a long description cannot cut them short. */
    const struct etch_name *kept =
        names_intern(ENTRY_KEY_OF_TAGS, &(struct naming){.name = tags}, NULL);
    struct naming naming = {.category = name, .name = description, .file = tags};
    const struct definition *added;
    if (category_is_stand_in(category) || !kept ||
        !definitions_add_named(ENTRY_CATEGORY, &(struct naming){.category = name}, &naming,
                               &added)) {
        return -ENOMEM;
    }
    sessions_define(added);
    const char *text = name_naming(kept).name;
    const char *before = EXCHANGE(&category->tags, text);
    if (sessions_running() && (before ? before != text : *text != '\0')) {
        sessions_apply_filters();
    }
    return 0;
}

RARE int etch_category_define(const char *name, const char *description, const char *tags) {
    struct control_call call = control_begin();
    bool is_valid = name && *name && !strchr(name, ',');
    return control_end(call, is_valid ? define_category(name, description, tags) : -EINVAL);
}
