/* The janitor keeps the lock while it compresses, so every worker stops until it has finished. No
 * span is around that wait: etch finds it, and its holder, without one. */
#include "access_log.h"

#include "site.h"

#include <etch/etch.h>

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <zlib.h>

enum {
    BUFFER_BYTES = 256 * 1024,
    LINE_MAX_BYTES = 128,
};

static pthread_t janitor;

/* The lock guards all that follows it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t needs_flush = PTHREAD_COND_INITIALIZER;
static gzFile file;
static char buffer[BUFFER_BYTES];
static size_t length;
static bool is_closed;

static void flush(void) {
    ETCH_SCOPE("log", "flush log", "bytes", length);
    if (gzfwrite(buffer, 1, length, file) != length || gzflush(file, Z_SYNC_FLUSH) != Z_OK) {
        err(1, "%s", site_log_path().text);
    }
    length = 0;
}

static void *run_janitor(void *unused) {
    etch_thread_name("janitor");
    pthread_mutex_lock(&lock);
    while (!is_closed) {
        if (length < BUFFER_BYTES / 2) {
            pthread_cond_wait(&needs_flush, &lock);
        } else {
            flush();
        }
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

void access_log_open(void) {
    file = gzopen(site_log_path().text, "wb9");
    if (!file) {
        err(1, "%s", site_log_path().text);
    }
    if (pthread_create(&janitor, NULL, run_janitor, NULL) != 0) {
        errx(1, "cannot start the janitor");
    }
}

void access_log_add(const struct job *job, size_t sent_bytes) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *kind = job->kind == JOB_ARTICLE ? "article" : "profile";

    pthread_mutex_lock(&lock);
    if (length + LINE_MAX_BYTES > BUFFER_BYTES) {
        flush();
    }
    length += (size_t)snprintf(buffer + length, LINE_MAX_BYTES, "%lld.%09ld GET /%s/%d 200 %zu\n",
                               (long long)now.tv_sec, now.tv_nsec, kind, job->id, sent_bytes);
    if (length >= BUFFER_BYTES / 2) {
        pthread_cond_signal(&needs_flush);
    }
    pthread_mutex_unlock(&lock);
}

void access_log_close(void) {
    pthread_mutex_lock(&lock);
    is_closed = true;
    pthread_cond_signal(&needs_flush);
    pthread_mutex_unlock(&lock);
    pthread_join(janitor, NULL);
    flush();
    if (gzclose(file) != Z_OK) {
        err(1, "%s", site_log_path().text);
    }
}
