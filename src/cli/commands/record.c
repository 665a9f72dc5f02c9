/* etch record: runs a program with tracing on, and leaves one trace of it and its children. */
#include "cli/gc_capture/capture.h"
#include "cli/profile/sampling.h"
#include "cli/session/adapters.h"
#include "cli/session/destination.h"
#include "cli/session/join.h"
#include "cli/session/settings.h"
#include "cli/terminal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void set_variable(const char *name, const char *value) {
    if (value) {
        setenv(name, value, 1);
    }
}

/* What no option sets is inherited, so ETCH_MAX_BYTES can still cap a stream. */
static bool set_environment(struct invocation *invocation, const struct session_settings *settings,
                            const struct trace_destination *destination) {
    if (strstr(destination->path, "%p")) {
        return error_set(&invocation->error,
                         "%s: record leaves one file, so its path cannot hold %%p",
                         destination->path);
    }
    set_variable("ETCH_OUTPUT", destination->path);
    set_variable("ETCH_CATEGORIES", settings->categories);
    set_variable("ETCH_CPU_TIME", settings->cpu_time);
    set_variable("ETCH_TRIGGER", settings->trigger);
    set_variable("ETCH_MIN_DURATION", settings->min_duration);
    if (settings->ring_bytes) {
        char bytes[24];
        snprintf(bytes, sizeof bytes, "%" PRIu64, settings->ring_bytes);
        set_variable("ETCH_MODE", "ring");
        set_variable("ETCH_MAX_BYTES", bytes);
    }
    if (invocation_has(invocation, "gc")) {
        /* It is built only where libgc is, and other runtimes do not need it. */
        adapter_preload("libetch-boehm.so");
    }
    return sampling_switch_on(invocation);
}

struct recording {
    struct invocation *invocation;
    struct trace_destination destination;
    struct child child;
    struct parts parts;
    struct gc_capture gc;
    size_t process_count; /* that had events */
    bool keeps_old_file;
};

static void warn_if_empty(const struct recording *recording) {
    struct invocation *invocation = recording->invocation;
    const char *reason = "is it linked with libetch? If not, add --auto, or --gc for its collector";
    if (sampling_is_wanted(invocation)) {
        reason = recording->parts.list.count > 0
                     ? "it ended before its first sample"
                     : "no library can be preloaded into a static or set-uid program";
    } else if (recording->parts.list.count > 0 && invocation_has(invocation, "gc")) {
        reason = "it has no trace point that is on, and no collection by a runtime that etch knows";
    } else if (recording->parts.list.count > 0) {
        reason = "it reached no trace point whose category is on";
    }
    if (recording->process_count == 0) {
        warnings_note(&invocation->warnings, "no_events", "%s recorded no events: %s",
                      invocation->operands[0], reason);
    }
}

static void report(const struct recording *recording) {
    const char *name = recording->destination.name;
    struct stat file = {0};
    stat(recording->destination.path, &file);
    warn_if_empty(recording);
    if (recording->invocation->wants_json) {
        struct json_writer *json = invocation_json(recording->invocation);
        json_string(json, "output", recording->keeps_old_file ? NULL : name);
        json_int(json, "bytes", recording->keeps_old_file ? 0 : file.st_size);
        json_uint(json, "processes", recording->process_count);
        json_int(json, "status", recording->child.status);
    } else if (recording->keeps_old_file) {
        print_message("left %s as it was", name);
    } else if (recording->process_count > 1) {
        print_message("wrote %s (%s, %zu processes)", name, format_bytes(file.st_size).text,
                      recording->process_count);
    } else {
        print_message("wrote %s (%s)", name, format_bytes(file.st_size).text);
    }
}

/* A run that recorded nothing replaces nothing. On failure the parts stay where they are. */
static bool leave_trace(struct recording *recording) {
    struct warnings *warnings = &recording->invocation->warnings;
    struct error *error = &recording->invocation->error;
    struct trace_destination *destination = &recording->destination;
    struct text joined = {0};
    bool succeeded =
        parts_find(&recording->parts, destination->path, &recording->child, warnings, error) &&
        parts_join(&recording->parts, destination->path, &joined, warnings, error);
    if (succeeded) {
        const char *path = text_string(&joined);
        size_t logged = gc_capture_append(&recording->gc, recording->child.pid, path, warnings);
        size_t traced = parts_count_processes(&recording->parts);
        recording->process_count = logged > traced ? logged : traced;
        recording->keeps_old_file = recording->process_count == 0 && destination->has_content;
        if (recording->keeps_old_file) {
            unlink(path);
        } else {
            sampling_add_symbols(recording->invocation, path);
            succeeded = destination_fill(destination, path, error);
        }
    }
    for (size_t i = 0; i < recording->parts.snapshots.count; i++) {
        sampling_add_symbols(recording->invocation, recording->parts.snapshots.items[i]);
    }
    if (succeeded) {
        parts_remove(&recording->parts, destination->name, warnings);
    } else {
        warnings_note(warnings, "not_joined", "each process's own trace was left beside %s",
                      destination->name);
    }
    text_free(&joined);
    return succeeded;
}

static int run(struct invocation *invocation) {
    struct session_settings settings;
    struct recording recording = {invocation, .child.status = EXIT_RUNNER_FAILED};
    if (!session_settings_read(invocation, &settings) ||
        !destination_reserve(&recording.destination, settings.path, &invocation->error)) {
        return EXIT_RUNNER_FAILED;
    }
    parts_begin(&recording.parts, recording.destination.path);
    if (set_environment(invocation, &settings, &recording.destination) &&
        (!invocation_has(invocation, "gc") ||
         gc_capture_start(&recording.gc, invocation->operands[0], &invocation->error)) &&
        child_run(&recording.child, invocation->operands, &invocation->error)) {
        gc_capture_stop(&recording.gc);
        if (leave_trace(&recording)) {
            report(&recording);
        } else {
            recording.child.status = EXIT_RUNNER_FAILED;
        }
    }
    destination_release(&recording.destination);
    parts_free(&recording.parts);
    child_free(&recording.child);
    gc_capture_free(&recording.gc);
    return recording.child.status;
}

static const struct command_option options[] = {
    SESSION_OPTIONS,
    {"trigger", 0, "SPAN:TIME", "save a snapshot when such a span lasts longer: request:50ms"},
    {"min-duration", 0, "TIME", "leave out, and count, shorter spans that hold nothing kept"},
    {"gc", 0, NULL, "also record the collector of Java, Node, Python, Go or Boehm's libgc"},
    SAMPLING_OPTIONS,
    {0},
};

const struct command record_command = {
    .name = "record",
    .summary = "run a program, and record it and its children",
    .usage = "[-o FILE] [OPTION]... -- PROGRAM [ARGUMENT]...",
    .description =
        "Runs PROGRAM with a session in each of its processes that uses libetch, and joins\n"
        "their traces into FILE when it ends, even by a crash. A FILE that ends in .gz or\n"
        ".zst is compressed. The exit status is PROGRAM's, or 128 and the signal that\n"
        "ended it; 125 if etch failed, 126 if PROGRAM could not be run, and 127 if it was\n"
        "not found.\n",
    .examples = "etch record -o app.etch -- ./app --port 8080\n"
                "etch record --ring 64M --trigger request:50ms -o app.etch -- ./app\n"
                "etch record --auto -o redis.etch -- redis-server\n"
                "etch record --gc -o guile.etch -- guile script.scm\n",
    .options = options,
    .runs_program = true,
    .min_operands = 1,
    .run = run,
};
