/* Whether a trace is being written, and if not, what became of its writer.
 *
 * A writer holds an exclusive flock for as long as it has the file mapped. Where the file system
 * refuses locks, the process itself is looked for, or from another machine its last sign of life.
 */
#ifndef ETCH_FORMAT_FILES_STATUS_H
#define ETCH_FORMAT_FILES_STATUS_H

#include "format/files/process.h"

#include <sys/file.h>
#include <time.h>

#define SILENCE_OF_THE_DEAD_NS 10000000000 /* a live writer renews its header twice a second */

enum {
    DAEMON_EXIT_NS = 1000000000 /* a daemon's parent ends within this of the fork */
};

FILES_FUNCTION bool trace_read_header(int descriptor, uint64_t offset, struct file_header *header) {
    return pread(descriptor, header, sizeof *header, (off_t)offset) == sizeof *header &&
           has_file_magic(header);
}

FILES_FUNCTION int trace_write_header(int descriptor, const struct file_header *header) {
    ssize_t written = pwrite(descriptor, header, sizeof *header, 0);
    return written == sizeof *header ? 0 : written < 0 ? -errno : -EIO;
}

static inline bool header_is_open(const struct file_header *header) {
    return header->state == FILE_OPEN || header->state == FILE_UNUSED;
}

/* Is it the very file that was recorded in, and no copy, and is that process running? */
FILES_FUNCTION bool trace_process_runs(int descriptor, const struct file_header *header) {
    struct stat status;
    struct file_header found = {.pid = header->pid};
    return fstat(descriptor, &status) == 0 && status.st_ino == header->inode &&
           process_describe(&found) && found.process_instance == header->process_instance;
}

/* Did this very process record it, before it called exec? */
FILES_FUNCTION bool trace_is_of_earlier_image(int descriptor, const struct file_header *header) {
    return header->pid == (uint32_t)getpid() && header->image_id != process_image_id() &&
           trace_process_runs(descriptor, header);
}

FILES_FUNCTION bool trace_shows_life(int descriptor, const struct file_header *header) {
    if (!header_is_open(header) || header->ending != FILE_ENDING_UNKNOWN) {
        return false;
    }
    struct file_header here = {0};
    process_describe(&here);
    if (here.process_instance >> 32 == header->process_instance >> 32) {
        return trace_process_runs(descriptor, header) &&
               !trace_is_of_earlier_image(descriptor, header);
    }
    uint64_t alive_ns = (uint64_t)header->alive_ns + (uint64_t)header->latest_wall_offset_ns;
    return (int64_t)((uint64_t)time(NULL) * 1000000000 - alive_ns) < SILENCE_OF_THE_DEAD_NS;
}

/* Takes the lock, as LOCK_SH or LOCK_EX, unless the trace is live. A reader holds a shared lock for
 * a moment, which is -EAGAIN. Returns 0 or -EBUSY besides. `header` may be blank. */
FILES_FUNCTION int trace_lock_unless_live(int descriptor, int lock,
                                          const struct file_header *header) {
    bool is_locked = flock(descriptor, lock | LOCK_NB) == 0;
    if (!is_locked && errno == EWOULDBLOCK) {
        return lock == LOCK_EX && flock(descriptor, LOCK_SH | LOCK_NB) == 0 ? -EAGAIN : -EBUSY;
    }
    bool lock_tells = is_locked && !(header->flags & FILE_IS_UNLOCKED);
    return !lock_tells && has_file_magic(header) && trace_shows_life(descriptor, header) ? -EBUSY
                                                                                         : 0;
}

/* Sets `*header` to the file's first, or to zeroes if it is no trace. */
FILES_FUNCTION bool trace_is_live(int descriptor, struct file_header *header) {
    if (!trace_read_header(descriptor, 0, header)) {
        memset(header, 0, sizeof *header);
        return false;
    }
    /* A lock on a closed trace is someone else's business. */
    bool is_live =
        header_is_open(header) && trace_lock_unless_live(descriptor, LOCK_SH, header) != 0;
    flock(descriptor, LOCK_UN);
    return is_live;
}

/* For a stream that is not live. */
FILES_FUNCTION enum file_ending trace_ending(int descriptor, const struct file_header *header) {
    if (header->ending != FILE_ENDING_UNKNOWN || header->state != FILE_OPEN) {
        return (enum file_ending)header->ending;
    }
    if (trace_process_runs(descriptor, header)) {
        return FILE_ENDING_EXECUTED; /* nothing else takes a mapping from a running process */
    }
    pid_t child = (pid_t)header->child_pid;
    bool ended_at_fork = child > 0 && (int64_t)((uint64_t)header->alive_ns -
                                                (uint64_t)header->fork_ns) < DAEMON_EXIT_NS;
    return ended_at_fork && (header->detached_pid == header->child_pid || getsid(child) == child)
               ? FILE_ENDING_DAEMONISED
               : FILE_ENDING_UNKNOWN;
}

/* A process that was never seen to end, or that a signal or a failure ended, and that did not close
 * its trace. `ending` is the stream's trace_ending(). */
static inline bool stream_has_crashed(const struct file_header *header, enum file_ending ending) {
    return header->state == FILE_OPEN &&
           (ending == FILE_ENDING_UNKNOWN || ending == FILE_ENDING_SIGNALED ||
            (ending == FILE_ENDING_EXITED && header->exit_status != 0));
}

#endif
