/* etch record: runs a program with tracing on, and leaves one trace of it and its children. */
#include "cli/session/child.h"
#include "cli/session/parts.h"
#include "cli/session/settings.h"
#include "cli/terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BOEHM_ADAPTER "libetch-boehm.so"

static void set_variable(const char *name, const char *value) {
    if (value) {
        setenv(name, value, 1);
    }
}

static void prepend_to_variable(const char *name, const char *item) {
    const char *old = getenv(name);
    struct text list = {0};
    text_format(&list, "%s%s%s", item, old && *old ? ":" : "", old ? old : "");
    set_variable(name, text_string(&list));
    text_free(&list);
}

/* The adapter is found from the command's own place, so an installation can be moved. */
static bool preload_adapter(struct error *error) {
    char folder[PATH_MAX] = "";
    if (readlink("/proc/self/exe", folder, sizeof folder - 1) <= 0) {
        return error_set(error, "--gc: /proc/self/exe: %s", strerror(errno));
    }
    struct text wanted = {0};
    text_format(&wanted, "%.*s/" LIBDIR_FROM_BINDIR "/" BOEHM_ADAPTER,
                (int)(strrchr(folder, '/') - folder), folder);
    char path[PATH_MAX];
    bool is_found = realpath(text_string(&wanted), path) != NULL;
    if (!is_found) {
        error_set(error, "--gc: %s: %s; etch builds it only where libgc's headers are installed",
                  text_string(&wanted), strerror(errno));
    } else if (strchr(path, ' ')) {
        /* LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not. */
        *strrchr(path, '/') = '\0';
        prepend_to_variable("LD_LIBRARY_PATH", path);
        prepend_to_variable("LD_PRELOAD", BOEHM_ADAPTER);
    } else {
        prepend_to_variable("LD_PRELOAD", path);
    }
    text_free(&wanted);
    return is_found;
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
    if (settings->ring_bytes) {
        char bytes[24];
        snprintf(bytes, sizeof bytes, "%" PRIu64, settings->ring_bytes);
        set_variable("ETCH_MODE", "ring");
        set_variable("ETCH_MAX_BYTES", bytes);
    }
    return !invocation_has(invocation, "gc") || preload_adapter(&invocation->error);
}

static void warn_if_empty(struct invocation *invocation, const struct parts *parts) {
    const char *reason = "is it linked with libetch? For a program that uses libgc, add --gc";
    if (parts->found_count > 0 && invocation_has(invocation, "gc")) {
        reason = "it has no trace point that is on, and no collection by a shared libgc";
    } else if (parts->found_count > 0) {
        reason = "it reached no trace point whose category is on";
    }
    if (parts->joined_count == 0) {
        warnings_note(&invocation->warnings, "no_events", "%s recorded no events: %s",
                      invocation->operands[0], reason);
    }
}

static void report(struct invocation *invocation, const struct trace_destination *destination,
                   const struct parts *parts, int status) {
    struct stat file = {0};
    stat(destination->path, &file);
    warn_if_empty(invocation, parts);
    if (invocation->wants_json) {
        struct json_writer *json = invocation_json(invocation);
        json_string(json, "output", destination->name);
        json_int(json, "bytes", file.st_size);
        json_uint(json, "processes", parts->joined_count);
        json_int(json, "status", status);
    } else if (parts->joined_count > 1) {
        print_message("wrote %s (%s, %zu processes)", destination->name,
                      format_bytes(file.st_size).text, parts->joined_count);
    } else {
        print_message("wrote %s (%s)", destination->name, format_bytes(file.st_size).text);
    }
}

static int run(struct invocation *invocation) {
    struct session_settings settings;
    struct trace_destination destination;
    if (!session_settings_read(invocation, &settings) ||
        !destination_reserve(&destination, settings.path, &invocation->error)) {
        return EXIT_RUNNER_FAILED;
    }
    struct parts parts = {0};
    parts_note_older(&parts, &destination);
    int status = EXIT_RUNNER_FAILED;
    if (set_environment(invocation, &settings, &destination) &&
        child_run(invocation->operands, &status, &invocation->error)) {
        if (parts_join(&parts, &destination, &invocation->warnings, &invocation->error)) {
            report(invocation, &destination, &parts, status);
        } else {
            warnings_note(&invocation->warnings, "not_joined",
                          "each process's own trace was left beside %s", destination.name);
            status = EXIT_RUNNER_FAILED;
        }
    }
    destination_release(&destination);
    parts_free(&parts);
    return status;
}

static const struct command_option options[] = {
    SESSION_OPTIONS,
    {"trigger", 0, "SPAN:TIME", "save a snapshot when such a span lasts longer: request:50ms"},
    {"gc", 0, NULL, "also record the Boehm collector, in a program that was not rebuilt"},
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
                "etch record --gc -o guile.etch -- guile script.scm\n",
    .options = options,
    .runs_program = true,
    .min_operands = 1,
    .run = run,
};
