#include "base/progress.h"

#include <stddef.h>

static progress_listener *current_listener;

void progress_listen(progress_listener *listener) {
    current_listener = listener;
}

void progress_report(const char *task, uint64_t done, uint64_t total) {
    if (current_listener) {
        current_listener(task, done, total);
    }
}

void progress_finish(void) {
    progress_report(NULL, 0, 0);
}
