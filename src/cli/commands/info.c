/* etch info: what a trace holds, what was lost, and what each thread was doing when it ended. */
#include "cli/info/print.h"
#include "cli/info/runs.h"

#include <sys/stat.h>

enum {
    SMALL_BYTES = 64 << 20 /* twice the default ring */
};

static bool is_small(const struct invocation *invocation) {
    off_t bytes = 0;
    for (size_t i = 0; i < invocation->operand_count; i++) {
        struct stat file;
        if (stat(invocation->operands[i], &file) != 0 || !S_ISREG(file.st_mode)) {
            return false;
        }
        bytes += file.st_size;
    }
    return bytes <= SMALL_BYTES;
}

static bool show_trace(struct invocation *invocation) {
    struct census *census = census_create();
    /* An open span may have begun anywhere, but reading all values is too slow for a large trace.
     */
    census->sink.wants_args = is_small(invocation);
    bool loaded = invocation_load(invocation, invocation->operands, invocation->operand_count,
                                  &census->catalog, &census->sink);
    if (loaded && invocation->wants_json) {
        info_write_json(census, &invocation->selection, invocation_json(invocation));
    } else if (loaded) {
        info_print_contents(census, &invocation->selection);
        info_print_ending(census);
    }
    census_free(census);
    return loaded;
}

/* The JSON also has the totals of all the runs as one trace, and that reading's warnings. */
static bool show_runs(struct invocation *invocation, const struct path_list *files) {
    struct run_list list = {0};
    bool succeeded = run_list_read(&list, files, invocation);
    if (succeeded && invocation->wants_json) {
        warnings_free(&invocation->warnings);
        succeeded = show_trace(invocation);
        if (succeeded) {
            run_list_write_json(&list, invocation_json(invocation));
        }
    } else if (succeeded) {
        run_list_print(&list);
    }
    run_list_free(&list);
    return succeeded;
}

static int run(struct invocation *invocation) {
    struct path_list files = {0};
    bool succeeded = path_list_add(&files, invocation->operands[0], &invocation->error);
    if (succeeded) {
        bool lists_runs = files.has_directory && invocation->operand_count == 1;
        succeeded = lists_runs ? show_runs(invocation, &files) : show_trace(invocation);
    }
    path_list_free(&files);
    return succeeded ? EXIT_DONE : EXIT_TROUBLE;
}

const struct command info_command = {
    .name = "info",
    .summary = "show what a trace holds, what was lost, and where a crash or a hang happened",
    .usage = "TRACE... | DIRECTORY",
    .description =
        "Counts the events of each kind, and those that were dropped or overwritten. It\n"
        "lists the threads, says how each process ended, and what fired a snapshot.\n"
        "\n"
        "It shows the spans that were open when the trace ended, with their ages and the\n"
        "call that each thread was blocked in. If the process is alive, ages are counted\n"
        "to the present. After a crash it also shows each thread's last events.\n"
        "\n"
        "For a directory it lists the runs, newest first.\n",
    .examples = "etch info app.etch\n"
                "etch info app.crash-1.etch --thread 'worker*'\n"
                "etch info /var/log/app/traces\n",
    .reads_traces = true,
    .min_operands = 1,
    .run = run,
};
