#include "record/control/family.h"

#include "format/files/status.h"
#include "record/control/session_file.h"
#include "record/control/sweep.h"
#include "record/os/clock.h"
#include "record/state/epoch.h"

/* In a double fork it is the parent that leads the new session, and that ends at once. */
RARE void family_report_detachment(struct session *session) {
    struct family *family = &session->family;
    if (!family->parent_header || family->is_detached) {
        return;
    }
    pid_t leader = getsid(0);
    if (leader == getpid() || (family->parent_was_newborn && leader == family->parent_pid)) {
        family->is_detached = true;
        STORE(&family->parent_header->detached_pid, (uint32_t)getpid());
        sweep_plan(family); /* nobody else is left to */
    }
}

RARE void family_before_fork(struct session *session) {
    family_report_detachment(session);
    session->family.forked_ns = clock_monotonic_ns();
    if (session->store) {
        STORE(&store_header(session->store)->fork_ns, session->family.forked_ns);
    }
    sweep_plan(&session->family);
}

RARE void family_release(struct family *family) {
    pages_free(family->parent_header, BLOCK_BYTES);
    family->parent_header = NULL;
}

/* By a descriptor of its own if it can: the parent's has the lock that says that it is alive. */
static struct file_header *map_parent_header(struct store *store) {
    struct descriptor inherited = store->file;
    struct descriptor own = {file_open(store->path.text, O_RDWR | O_NONBLOCK), inherited.device,
                             inherited.inode};
    const struct descriptor *chosen = descriptor_is_ours(&own) ? &own : &inherited;
    void *header = descriptor_is_ours(chosen) ? pages_map(chosen->number, BLOCK_BYTES) : NULL;
    if (own.number >= 0) {
        file_close(own.number);
    }
    return header;
}

static void leave_parent(struct session *session) {
    struct family *family = &session->family;
    struct store *store = session->store;
    if (!store) {
        return; /* what is dropped is counted in the nearest file that there is */
    }
    family_release(family);
    if (store->has_file && !store->is_halted && !session->is_attached) {
        family->parent_header = map_parent_header(store);
    }
    if (family->parent_header) {
        STORE(&family->parent_header->child_pid, (uint32_t)getpid());
    }
    store_abandon(store);
    epoch_defer_free(&store->deferred);
    session->store = NULL;
}

RARE void family_continue_in_child(struct session *session) {
    struct family *family = &session->family;
    int64_t now_ns = clock_monotonic_ns();
    leave_parent(session);
    family->parent_was_newborn = family->born_ns && now_ns - family->born_ns < DAEMON_EXIT_NS;
    family->born_ns = now_ns;
    family->started_ns = now_ns;
    family->parent_pid = family->pid;
    family->pid = getpid();
    family->is_detached = false;
    family->forked_ns = 0;
    family->sweep_ns = 0;
    family->file_count = 0;
    sweep_abandon(family);
    if (!session->is_attached) {
        session_open_store(session, -1, true);
    }
}
