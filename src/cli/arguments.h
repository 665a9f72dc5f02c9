/* Turns a subcommand's words into an invocation. */
#ifndef ETCH_CLI_ARGUMENTS_H
#define ETCH_CLI_ARGUMENTS_H

#include "cli/invocation.h"

typedef VECTOR(const struct command_option *) option_vector;

/* The command's own options, then those that it shares with others. */
void arguments_list_options(const struct command *command, option_vector *options);

/* argv[0] is the subcommand. May reorder argv. Sets the invocation's error on failure. */
bool arguments_parse(struct invocation *invocation, int argc, char **argv);

#endif
