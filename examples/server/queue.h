/* The bounded queue between the thread that submits jobs and the workers. */
#ifndef SERVER_QUEUE_H
#define SERVER_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

enum job_kind {
    JOB_ARTICLE, /* an article with its latest comments */
    JOB_PROFILE, /* the comments of one user */
};

struct job {
    enum job_kind kind;
    int id;        /* of the article or the user */
    uint64_t link; /* from the span that submitted the job */
};

/* For one submitting thread. Waits until the queue is at most half full, and returns the room. */
int queue_wait_for_room(void);
void queue_push(struct job job);
void queue_close(void);

/* Waits for a job. Returns false once the queue is closed and empty. */
bool queue_pop(struct job *job);

#endif
