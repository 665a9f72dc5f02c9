/* A small server that renders pages from files and a database, and its load generator.
 *
 *     example_server [--index] [JOBS [WORKERS]]
 *
 * Most jobs take a fraction of a millisecond, and a few take far longer. Nothing here sleeps:
 * `etch explain TRACE job` tells why. --index cures one of the three causes, for `etch diff`. */
#include "access_log.h"
#include "queue.h"
#include "site.h"
#include "worker.h"

#include <etch/boehm.h>
#include <etch/etch.h>

#include <err.h>
#include <gc/gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_WORKERS = 64,
    JOBS_PER_PROFILE = 250,
};

static int parse_count(const char *text, int limit) {
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > limit) {
        errx(2, "%s is not a number from 1 to %d\nusage: example_server [--index] [JOBS [WORKERS]]",
             text, limit);
    }
    return (int)count;
}

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void submit_job(void) {
    ETCH_SCOPE("queue", "submit");
    struct job job = {.link = ETCH_LINK_OUT("queue")};
    if (site_random(JOBS_PER_PROFILE) == 0) {
        job.kind = JOB_PROFILE;
        job.id = site_random(SITE_USER_COUNT);
    } else {
        /* The first articles are the most popular. */
        job.kind = JOB_ARTICLE;
        job.id = site_random(1 + site_random(SITE_ARTICLE_COUNT));
    }
    queue_push(job);
}

/* Returns the size of all the responses. */
static uint64_t serve_jobs(int job_count, int worker_count) {
    struct worker workers[MAX_WORKERS];
    for (int i = 0; i < worker_count; i++) {
        workers[i] = (struct worker){.number = i + 1};
        if (pthread_create(&workers[i].thread, NULL, worker_run, &workers[i]) != 0) {
            errx(1, "cannot start a worker");
        }
    }
    while (job_count > 0) {
        for (int room = queue_wait_for_room(); room > 0 && job_count > 0; room--, job_count--) {
            submit_job();
        }
    }
    queue_close();

    uint64_t sent_bytes = 0;
    for (int i = 0; i < worker_count; i++) {
        pthread_join(workers[i].thread, NULL);
        sent_bytes += workers[i].sent_bytes;
    }
    return sent_bytes;
}

int main(int argc, char **argv) {
    bool index_authors = argc > 1 && strcmp(argv[1], "--index") == 0;
    argc -= index_authors;
    argv += index_authors;
    int job_count = argc > 1 ? parse_count(argv[1], INT_MAX) : 20000;
    int worker_count = argc > 2 ? parse_count(argv[2], MAX_WORKERS) : 2;

    GC_INIT();
    etch_boehm_start();
    etch_thread_name("main");
    etch_counter_define("queue length", "jobs");
    site_create(index_authors);
    access_log_open();

    double start_s = now_s();
    uint64_t sent_bytes = serve_jobs(job_count, worker_count);
    double elapsed_s = now_s() - start_s;
    access_log_close();
    printf("served %d jobs and %.1f MB in %.3f s: %.0f jobs/s\n", job_count,
           (double)sent_bytes / 1e6, elapsed_s, job_count / elapsed_s);
    return 0;
}
