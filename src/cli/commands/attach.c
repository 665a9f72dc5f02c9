/* etch attach: a session in a process that is running already. */
#include "base/codec.h"
#include "cli/session/client.h"
#include "cli/session/destination.h"
#include "cli/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct attachment {
    pid_t pid;
    int64_t duration_ns;
    struct session_settings settings;
};

static bool read_arguments(struct invocation *invocation, struct attachment *attachment) {
    const char *operand = invocation->operands[0];
    char *end;
    long pid = strtol(operand, &end, 10);
    if (invocation->operand_count > 1 || *end || pid <= 0 || pid > INT32_MAX) {
        error_set(&invocation->error, "attach takes one pid, such as 4100, and \"%s\" is none",
                  invocation->operands[invocation->operand_count - 1]);
        return false;
    }
    attachment->pid = (pid_t)pid;
    attachment->duration_ns = UNKNOWN;
    if (!invocation_duration(invocation, "duration", &attachment->duration_ns) ||
        !session_settings_read(invocation, &attachment->settings)) {
        return false;
    }
    return !codec_for_path(attachment->settings.path) ||
           error_set(&invocation->error,
                     "%s: the process writes the file in place, so it cannot be compressed; use "
                     "etch convert afterwards",
                     attachment->settings.path);
}

/* The file takes its name only once the session runs, so a refusal destroys no older trace. */
static bool start_session(const struct attachment *attachment, int socket, struct error *error) {
    struct trace_destination destination;
    if (!destination_reserve(&destination, attachment->settings.path, error)) {
        return false;
    }
    struct text path = {0};
    text_format(&path, "%.*s/.etch-XXXXXX",
                (int)(strrchr(destination.path, '/') - destination.path), destination.path);
    text_string(&path);
    int file = mkostemp(path.items, O_CLOEXEC);
    bool has_started = false;
    if (file < 0) {
        error_set(error, "%s: %s", destination.name, strerror(errno));
    } else if (client_start(socket, attachment->pid, file, &attachment->settings, error)) {
        has_started = destination_fill(&destination, path.items, error);
    } else {
        unlink(path.items);
    }
    if (file >= 0) {
        close(file);
    }
    destination_release(&destination);
    text_free(&path);
    return has_started;
}

static void report(struct invocation *invocation, const struct attachment *attachment,
                   enum client_outcome outcome) {
    const char *path = attachment->settings.path;
    if (outcome == CLIENT_PROCESS_GONE && attachment->duration_ns != UNKNOWN) {
        warnings_note(&invocation->warnings, "ended_early",
                      "pid %d ended the session before the time was up; %s has its events so far",
                      attachment->pid, path);
    } else if (outcome == CLIENT_NO_ANSWER) {
        warnings_note(&invocation->warnings, "still_running",
                      "pid %d does not answer; it will close %s when it runs again",
                      attachment->pid, path);
    }
    struct stat file = {0};
    stat(path, &file);
    if (invocation->wants_json) {
        struct json_writer *json = invocation_json(invocation);
        json_string(json, "output", path);
        json_int(json, "bytes", file.st_size);
        json_int(json, "pid", attachment->pid);
    } else {
        print_message("wrote %s (%s)", path, format_bytes(file.st_size).text);
    }
}

static int run(struct invocation *invocation) {
    struct attachment attachment = {0};
    if (!read_arguments(invocation, &attachment)) {
        return EXIT_TROUBLE;
    }
    int socket = client_connect(attachment.pid, &invocation->error);
    if (socket < 0) {
        return EXIT_TROUBLE;
    }
    bool has_started = start_session(&attachment, socket, &invocation->error);
    if (has_started) {
        if (attachment.duration_ns == UNKNOWN && !invocation->wants_json) {
            print_message("recording pid %d; Ctrl-C stops", attachment.pid);
        }
        report(invocation, &attachment, client_finish(socket, attachment.duration_ns));
    }
    close(socket);
    return has_started ? EXIT_DONE : EXIT_TROUBLE;
}

static const struct command_option options[] = {
    SESSION_OPTIONS,
    {"duration", 0, "TIME", "stop after this long, such as 10s (default: at Ctrl-C)"},
    {0},
};

const struct command attach_command = {
    .name = "attach",
    .summary = "record a process that is running",
    .usage = "PID [-o FILE] [--categories FILTER] [--duration TIME]",
    .description =
        "Starts a session in a process that was started with ETCH_CONTROL=1, or that has\n"
        "called etch_control_start(). Only its own user and root are admitted. The session\n"
        "ends when this command does, however that happens, and the process runs on.\n",
    .examples = "etch attach 4100 -o now.etch --duration 10s\n"
                "etch attach \"$(pidof server)\" -o gc.etch --categories gc\n",
    .options = options,
    .min_operands = 1,
    .run = run,
};
