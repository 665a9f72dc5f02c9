/* What a subcommand must provide. The list of subcommands is in commands.c.
 * --help, the man pages and the shell completions are all made from this description. */
#ifndef ETCH_CLI_COMMAND_H
#define ETCH_CLI_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

enum exit_status {
    EXIT_DONE = 0,
    EXIT_GATE_FAILED = 1,
    EXIT_TROUBLE = 2,         /* bad usage, or unreadable input */
    EXIT_RUNNER_FAILED = 125, /* in place of EXIT_TROUBLE, where a program's status is passed on */
};

struct command_option {
    const char *name;  /* without its dashes; NULL ends a list */
    char letter;       /* or 0 */
    const char *value; /* "FILE", or NULL for a flag */
    const char *help;
};

struct invocation;

struct command {
    const char *name;
    const char *summary;     /* one line, in lower case, with no full stop */
    const char *usage;       /* what follows the name: "TRACE... [--tree]" */
    const char *description; /* lines of at most 80 columns, each ending in a newline */
    const char *examples;    /* likewise; a command a line */
    const struct command_option *options;
    bool reads_traces; /* takes the reading options too: --thread, --from and the rest */
    bool runs_program; /* options end at the first operand; bad usage exits as env does */
    size_t min_operands;
    /* Returns the exit status. With EXIT_TROUBLE, main prints the invocation's error. */
    int (*run)(struct invocation *invocation);
};

/* Ends with NULL. */
const struct command *const *commands_all(void);

#endif
