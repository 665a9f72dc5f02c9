#include "record/control/sweep.h"

#include "format/files/claim.h"
#include "record/control/session_file.h"
#include "record/os/clock.h"
#include "record/store/snapshot.h"

enum {
    MOST_ENDED_CHILDREN = 1 << 14, /* that one sweep weighs */
    SWEEP_SHARE = 200,             /* sweeps take at most this share of the time */
    CHILDREN_SWEEP_NS = 250 * MILLISECOND_NS,
    SPAWNED_SWEEP_S = 5, /* for children that were started without a fork */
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
    bool has_live_children;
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
        unlink(path);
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

/* The last is always kept, though a full ring and its names are a little more than the budget. */
static void keep_budget(struct sweep *sweep) {
    while (sweep->ended_count > 1 && sweep->ended_bytes > sweep->session->max_bytes) {
        struct ended_child *first = sweep->ended;
        for (size_t i = 1; i < sweep->ended_count; i++) {
            first = sweep->ended[i].rank < first->rank ? &sweep->ended[i] : first;
        }
        remove_ended(sweep, first);
        sweep->ended_bytes -= first->bytes;
        *first = sweep->ended[--sweep->ended_count];
    }
}

/* Children's names start with the stem, or with what comes before %p. */
static void walk_folder(struct sweep *sweep) {
    const struct session *session = sweep->session;
    const char *pattern = session->pattern.text;
    const char *pid_place = strstr(pattern + session->literal_bytes, "%p");
    trace_folder_open(&sweep->folder, pattern,
                      pid_place ? (size_t)(pid_place - pattern) : trace_path_stem_length(pattern));
    for (const char *name_end; (name_end = trace_folder_next(&sweep->folder));) {
        const char *number = name_end + (!pid_place && *name_end == '.');
        if (*number >= '1' && *number <= '9' && strtoull(number, NULL, 10) >= sweep->least_pid) {
            visit_file(sweep, name_end);
        }
    }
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

RARE void sweep_children(struct session *session) {
    bool is_brief = is_brief_so_far(session);
    if (is_brief && !session->family.forked_ns) {
        session->family.sweep_ns = session->family.started_ns + SECOND_NS;
        return;
    }
    session->family.sweep_ns = 0;
    struct sweep *sweep = session->pattern.text[0] ? pages_allocate(sizeof *sweep) : NULL;
    if (!sweep) {
        return;
    }
    int64_t start_ns = clock_thread_cpu_ns();
    sweep->session = session;
    sweep->least_pid = is_brief ? least_child_pid(session) : 0;
    if (session_base_path(session, &sweep->base) == 0) {
        walk_folder(sweep);
    }
    if (session->is_ring && session->store) {
        keep_budget(sweep);
    }
    session->family.sweep_cpu_ns = clock_thread_cpu_ns() - start_ns;
    /* The latest child may not have made its file yet. */
    int64_t forked_ns = session->family.forked_ns;
    sweep->has_live_children |= forked_ns && clock_monotonic_ns() - forked_ns < SECOND_NS;
    bool is_root_of_ring = session->is_ring && !session->family.born_ns;
    if (sweep->has_live_children || is_root_of_ring) {
        uint64_t pause_ns =
            sweep->has_live_children ? CHILDREN_SWEEP_NS : (uint64_t)SPAWNED_SWEEP_S * SECOND_NS;
        pause_ns = greater(pause_ns, (uint64_t)session->family.sweep_cpu_ns * SWEEP_SHARE);
        session->family.sweep_ns = clock_monotonic_ns() + (int64_t)pause_ns;
    }
    pages_free(sweep, sizeof *sweep);
}
