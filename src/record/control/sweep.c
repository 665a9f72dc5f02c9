#include "record/control/sweep.h"

#include "format/files/claim.h"
#include "record/control/session_file.h"
#include "record/os/clock.h"
#include "record/store/snapshot.h"

enum {
    MOST_ENDED_CHILDREN = 1 << 14, /* that one sweep weighs */
    STEP_NS = MILLISECOND_NS,      /* and the pause after a step is as long */
    /* Pauses between sweeps. */
    AFTER_FORK_NS = 100 * MILLISECOND_NS,
    CHILDREN_SWEEP_NS = 250 * MILLISECOND_NS,
    SPAWNED_SWEEP_S = 5, /* for children that were started without a fork */
    /* A file takes some 20 us, so with many of them the pauses are longer: this much for each. */
    AFTER_FORK_NS_A_FILE = MILLISECOND_NS,
    IDLE_NS_A_FILE = 4 * MILLISECOND_NS,
};

struct ended_child {
    uint64_t rank; /* the lowest goes first */
    uint64_t bytes;
    char name_end[48]; /* what follows the prefix */
};

struct sweep {
    struct session *session;
    struct trace_path base;
    struct trace_folder folder;
    uint64_t least_pid; /* files that are named after a lower one are passed over */
    int64_t start_ns;
    bool has_walked;
    bool has_live_children;
    uint64_t file_count;
    uint64_t ended_bytes;
    size_t ended_count;
    struct ended_child ended[MOST_ENDED_CHILDREN];
};

static bool is_of_family(const struct session *session, const struct file_header *header) {
    return header->family_id == session->family.id ||
           (header->parent_pid == (uint32_t)getpid() && !(header->flags & FILE_IS_FORKED));
}

/* Of this run or an earlier one. */
static bool is_child_of(const struct session *session, const struct file_header *header) {
    return header->path_hash == session_path_hash(session) && header->state != FILE_SNAPSHOT &&
           header->pid != (uint32_t)getpid() &&
           ((header->flags & FILE_IS_FORKED) || header->parent_pid == (uint32_t)getpid());
}

static void serve_snapshot_request(const struct sweep *sweep, int descriptor) {
    static const uint64_t none[2];
    snapshot_write_triggered(NULL, descriptor, sweep->base.text);
    file_write_at(descriptor, none, sizeof none, offsetof(struct file_header, fired_ns));
}

/* The traces of clean runs go before those of crashes, and an earlier run's crashes never do. */
static void weigh_ended(struct sweep *sweep, const struct file_header *header,
                        const char *name_end) {
    bool has_crashed = stream_has_crashed(header, header->ending);
    if (header->mode != FILE_RING || sweep->ended_count == MOST_ENDED_CHILDREN ||
        strlen(name_end) >= sizeof sweep->ended->name_end ||
        (has_crashed && !is_of_family(sweep->session, header))) {
        return;
    }
    struct ended_child *child = &sweep->ended[sweep->ended_count++];
    uint64_t alive_ns = (uint64_t)header->alive_ns + (uint64_t)header->latest_wall_offset_ns;
    child->rank = (uint64_t)has_crashed << 63 | alive_ns >> 1;
    child->bytes = header->length_bytes;
    memcpy(child->name_end, name_end, strlen(name_end) + 1);
    sweep->ended_bytes += child->bytes;
}

static void settle_ended(struct sweep *sweep, const char *name_end) {
    const char *path = sweep->folder.path.text;
    struct file_header header;
    struct stat status;
    int descriptor = trace_open_ended(path, &header);
    if (descriptor < 0) {
        sweep->has_live_children = true;
        return;
    }
    if (header.state == FILE_UNUSED) {
        sweep->file_count -= unlink(path) == 0;
    } else if (fstat(descriptor, &status) == 0 && status.st_ino == header.inode) {
        trace_note_ending(descriptor, &header);
        if ((uint64_t)status.st_size > header.length_bytes && header.length_bytes >= BLOCK_BYTES) {
            (void)!ftruncate(descriptor, (off_t)header.length_bytes);
        }
        weigh_ended(sweep, &header, name_end);
    }
    close(descriptor);
}

static void visit_file(struct sweep *sweep, const char *name_end) {
    struct file_header header;
    int descriptor = trace_open(sweep->folder.path.text);
    if (descriptor < 0) {
        return;
    }
    sweep->file_count++;
    bool is_child =
        trace_read_header(descriptor, 0, &header) && is_child_of(sweep->session, &header);
    if (is_child && header.snapshot_requests && is_of_family(sweep->session, &header)) {
        serve_snapshot_request(sweep, descriptor);
    }
    close(descriptor);
    if (is_child) {
        settle_ended(sweep, name_end);
    }
}

/* Its events are counted in this process's own file, as overwritten. */
static void count_removed(struct file_header *own, int descriptor,
                          const struct file_header *header) {
    uint64_t events = header->left_out;
    uint64_t too_short = header->too_short;
    uint64_t end = lesser(header->length_bytes, (uint64_t)lseek(descriptor, 0, SEEK_END));
    for (uint64_t offset = BLOCK_BYTES; offset < end; offset += BLOCK_BYTES) {
        struct block_header block;
        file_read_at(descriptor, &block, sizeof block, offset);
        events += commit_events(block.commit);
        too_short += block.retractions;
    }
    COMPARE_SWAP(&own->state, &(uint64_t){FILE_UNUSED}, FILE_OPEN);
    FETCH_ADD(&own->left_out, events);
    FETCH_ADD(&own->too_short, too_short);
    FETCH_ADD(&own->dropped, header->dropped);
    FETCH_ADD(&own->dropped_parts, header->dropped_parts);
    FETCH_ADD(&own->missed_triggers, header->missed_triggers);
}

static void remove_ended(struct sweep *sweep, const struct ended_child *child) {
    char *path = sweep->folder.path.text;
    memcpy(path + sweep->folder.prefix_length, child->name_end, strlen(child->name_end) + 1);
    struct file_header header;
    int descriptor = trace_open_ended(path, &header);
    if (descriptor < 0) {
        return;
    }
    if (is_child_of(sweep->session, &header) && unlink(path) == 0 &&
        is_of_family(sweep->session, &header)) {
        count_removed(store_header(sweep->session->store), descriptor, &header);
    }
    close(descriptor);
}

/* The last is always kept, though a full ring and its names are a little more than the budget.
 * False if time ran out. */
static bool keep_budget(struct sweep *sweep, int64_t deadline_ns) {
    while (sweep->ended_count > 1 && sweep->ended_bytes > sweep->session->max_bytes) {
        struct ended_child *first = sweep->ended;
        for (size_t i = 1; i < sweep->ended_count; i++) {
            first = sweep->ended[i].rank < first->rank ? &sweep->ended[i] : first;
        }
        remove_ended(sweep, first);
        sweep->file_count--;
        sweep->ended_bytes -= first->bytes;
        *first = sweep->ended[--sweep->ended_count];
        if (clock_monotonic_ns() >= deadline_ns) {
            return false;
        }
    }
    return true;
}

/* Children's names start with the stem, or with what comes before %p. False if time ran out. The
 * folder is not kept open until the next step, since the host may close any descriptor. */
static bool walk_folder(struct sweep *sweep, int64_t deadline_ns) {
    const struct session *session = sweep->session;
    struct trace_folder *folder = &sweep->folder;
    const char *pattern = session->pattern.text;
    const char *pid_place = strstr(pattern + session->literal_bytes, "%p");
    trace_folder_open(folder, pattern,
                      pid_place ? (size_t)(pid_place - pattern) : trace_path_stem_length(pattern));
    lseek(folder->descriptor, folder->next_offset, SEEK_SET);
    for (const char *name_end; (name_end = trace_folder_next(folder));) {
        const char *number = name_end + (!pid_place && *name_end == '.');
        if (*number >= '1' && *number <= '9' && strtoull(number, NULL, 10) >= sweep->least_pid) {
            visit_file(sweep, name_end);
        }
        if (clock_monotonic_ns() >= deadline_ns) {
            close(folder->descriptor);
            return false;
        }
    }
    return true;
}

/* A build or a script runs thousands of brief processes, with a file each in one folder. If each of
 * them opened the others' files, the time would grow with the square of their number. So in its
 * first second a process looks only after its own children, unless it holds the session's path. */
static bool is_brief_so_far(const struct session *session) {
    bool holds_path =
        session->store && strcmp(session->store->path.text, session->pattern.text) == 0;
    return !holds_path && !session->family.is_detached &&
           clock_monotonic_ns() - session->family.started_ns < SECOND_NS;
}

/* A young process's children have higher pids than its own, unless the pids have wrapped. */
static uint64_t least_child_pid(const struct session *session) {
    uint32_t pid = (uint32_t)getpid();
    return session->store && LOAD(&store_header(session->store)->child_pid) > pid ? pid : 0;
}

/* NULL if there is nothing to do yet. */
static struct sweep *begin_sweep(struct session *session) {
    struct family *family = &session->family;
    bool is_brief = is_brief_so_far(session);
    if (is_brief && !family->forked_ns) {
        family->sweep_ns = family->started_ns + SECOND_NS;
        return NULL;
    }
    family->sweep_ns = 0;
    struct sweep *sweep = session->pattern.text[0] ? pages_allocate(sizeof *sweep) : NULL;
    if (sweep) {
        sweep->session = session;
        sweep->least_pid = is_brief ? least_child_pid(session) : 0;
        sweep->start_ns = clock_monotonic_ns();
        sweep->has_walked = session_base_path(session, &sweep->base) != 0;
    }
    return sweep;
}

static void end_sweep(struct sweep *sweep) {
    const struct session *session = sweep->session;
    struct family *family = &sweep->session->family;
    /* The latest child may not have made its file in time. */
    bool has_children = sweep->has_live_children ||
                        (family->forked_ns && sweep->start_ns - family->forked_ns < SECOND_NS);
    bool is_root_of_ring = session->is_ring && !family->born_ns;
    uint64_t pause_ns = has_children ? CHILDREN_SWEEP_NS : (uint64_t)SPAWNED_SWEEP_S * SECOND_NS;
    pause_ns = greater(pause_ns, sweep->file_count * IDLE_NS_A_FILE);
    family->sweep_ns =
        has_children || is_root_of_ring ? clock_monotonic_ns() + (int64_t)pause_ns : 0;
    family->file_count = sweep->file_count;
    sweep_abandon(family);
}

static RARE void sweep_until(struct session *session, int64_t deadline_ns) {
    struct family *family = &session->family;
    if (!family->sweep && !(family->sweep = begin_sweep(session))) {
        return;
    }
    struct sweep *sweep = family->sweep;
    sweep->has_walked = sweep->has_walked || walk_folder(sweep, deadline_ns);
    bool has_budget = session->is_ring && session->store;
    if (sweep->has_walked && (!has_budget || keep_budget(sweep, deadline_ns))) {
        end_sweep(sweep);
    } else {
        family->sweep_ns = clock_monotonic_ns() + STEP_NS;
    }
}

RARE void sweep_plan(struct family *family) {
    uint64_t pause_ns = greater(AFTER_FORK_NS, family->file_count * AFTER_FORK_NS_A_FILE);
    int64_t sweep_ns = clock_monotonic_ns() + (int64_t)pause_ns;
    if (!family->sweep_ns || sweep_ns < family->sweep_ns) {
        family->sweep_ns = sweep_ns;
    }
}

RARE void sweep_step(struct session *session) {
    sweep_until(session, clock_monotonic_ns() + STEP_NS);
}

RARE void sweep_children(struct session *session) {
    sweep_abandon(&session->family);
    sweep_until(session, INT64_MAX);
}

RARE void sweep_abandon(struct family *family) {
    pages_free(family->sweep, sizeof *family->sweep);
    family->sweep = NULL;
}
