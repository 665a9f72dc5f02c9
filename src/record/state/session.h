/* The sessions that are running, one in each of eight slots, as writers see them. They are started
 * and stopped in control/sessions.c. */
#ifndef ETCH_RECORD_STATE_SESSION_H
#define ETCH_RECORD_STATE_SESSION_H

#include "record/state/category.h"
#include "record/state/definitions.h"
#include "record/state/trigger.h"
#include "record/store/store.h"

/* What a session knows of the processes that it has been forked into: see control/family.c. */
struct family {
    uint64_t id;
    struct file_header *parent_header; /* in a child, the start of its parent's file; or NULL */
    int64_t born_ns;                   /* when this process was forked, or 0 */
    int64_t started_ns;                /* when the session began in this process */
    pid_t pid;
    pid_t parent_pid;
    bool parent_was_newborn;
    bool is_detached;    /* it is a daemon, and has said so */
    int64_t forked_ns;   /* when it last forked, or 0 */
    int64_t sweep_ns;    /* when the children's files are next to be looked at; 0 for never */
    struct sweep *sweep; /* the look that is under way, or NULL */
    uint64_t file_count; /* of the children's files that the last look left */
};

/* Fields without a note are set before the session is published, or in a child as it forks. */
struct session {
    struct deferred_free deferred;
    struct store *store;      /* NULL in a child that could make no file */
    uint64_t lost_async_ends; /* counted by writers */
    uint64_t number;          /* what its handle holds: never used twice */
    uint64_t epoch;           /* in which it started, or was forked */
    bool is_ring;
    bool is_attached;
    bool wants_cpu_time;
    bool is_dormant; /* a forked child's, which touches its file only from its first event */
    uint64_t max_bytes;
    uint64_t min_ns;                   /* shorter spans are left out */
    const struct definition *uncopied; /* it and those before it; whoever takes it copies them */
    struct filters *filters;           /* these two are under the control lock */
    struct family family;
    struct triggers triggers;
    size_t literal_bytes;      /* of the pattern, in which %p means nothing */
    struct trace_path pattern; /* absolute, or empty */
};

/* For a busy writer, an epoch's reader, or under the control lock. */
INTERNAL struct session *session_in_slot(unsigned slot);
/* A bit for each slot that is in use. */
INTERNAL unsigned sessions_running(void);
/* Under the control lock. NULL frees the slot. */
INTERNAL void session_put_in_slot(unsigned slot, struct session *session);

INTERNAL void session_count_loss(struct session *session, enum record_kind kind);
/* Copies up to `most` of the definitions that its file lacks, the newest first. */
INTERNAL void session_copy_definitions(struct session *session, size_t most);
/* Gives a new definition to every session. Does nothing for NULL. */
INTERNAL void sessions_define(const struct definition *definition);

#endif
