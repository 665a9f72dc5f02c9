/* The logs lie directly in the folder for temporary files. A JVM refuses to start if it cannot
 * create its log, which a folder of our own would cause for one that another user runs, or that
 * starts after the recording has ended. */
#include "cli/gc_capture/capture.h"

#include "cli/gc_capture/go_relay.h"
#include "cli/gc_capture/import.h"
#include "cli/gc_capture/runtimes.h"
#include "cli/session/append.h"
#include "format/gc_capture.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The path goes into glob patterns and into the JVM's options, which have no escapes. */
static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder == '/' && !strpbrk(folder, " \t\n\"'\\:,=%*?[") ? folder : "/tmp";
}

bool gc_capture_start(struct gc_capture *capture, const char *program, struct error *error) {
    snprintf(capture->marker, sizeof capture->marker, "%s/etch-gc-XXXXXX", temporary_folder());
    int marker = mkstemp(capture->marker);
    if (marker < 0) {
        capture->marker[0] = '\0';
        return error_set(error, "--gc: no log can be made in %s: %s; set TMPDIR",
                         temporary_folder(), strerror(errno));
    }
    close(marker);
    capture->start_ns = gc_capture_stamp_ns();
    runtimes_switch_logs_on(program, capture->marker);
    if (!runtimes_switch_gctrace_on(program)) {
        return true;
    }
    capture->relay = go_relay_start(capture->marker, error);
    return capture->relay != NULL;
}

void gc_capture_stop(struct gc_capture *capture) {
    capture->end_ns = gc_capture_stamp_ns();
    if (capture->relay) {
        go_relay_stop(capture->relay);
        capture->relay = NULL;
    }
}

static glob_t find_logs(const struct gc_capture *capture) {
    struct text pattern = {0};
    text_format(&pattern, "%s-*", capture->marker);
    glob_t found = {0};
    if (capture->marker[0]) {
        glob(text_string(&pattern), 0, NULL, &found);
    }
    text_free(&pattern);
    return found;
}

/* Anyone may put a file beside the logs. Only root's programs can have become another user's. */
static bool is_programs_own(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (status.st_uid == geteuid() || geteuid() == 0);
}

struct found_logs {
    glob_t paths;
    struct log_import *import;
};

static void import_logs(struct output *output, void *context) {
    const struct found_logs *logs = context;
    logs->import->output = output;
    for (size_t i = 0; i < logs->paths.gl_pathc; i++) {
        if (is_programs_own(logs->paths.gl_pathv[i])) {
            log_import_add(logs->import, logs->paths.gl_pathv[i]);
        }
    }
}

size_t gc_capture_append(const struct gc_capture *capture, pid_t program, const char *trace_path,
                         struct warnings *warnings) {
    struct log_import import = {capture->marker, program, capture->start_ns, capture->end_ns,
                                .warnings = warnings};
    struct found_logs logs = {find_logs(capture), &import};
    struct error error;
    bool has_failed =
        logs.paths.gl_pathc > 0 && !trace_append(trace_path, import_logs, &logs, &error);
    if (has_failed) {
        warnings_note(warnings, "gc_logs_lost", "the runtimes' collections are left out: %s",
                      error.message);
    }
    size_t process_count = has_failed ? 0 : import.pids.count;
    map_free(&import.pids);
    globfree(&logs.paths);
    return process_count;
}

void gc_capture_free(struct gc_capture *capture) {
    gc_capture_stop(capture);
    if (capture->marker[0]) {
        unlink(capture->marker);
    }
    glob_t logs = find_logs(capture);
    for (size_t i = 0; i < logs.gl_pathc; i++) {
        unlink(logs.gl_pathv[i]);
    }
    globfree(&logs);
}
