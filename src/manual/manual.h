/* The man pages and shell completions, made at build time from the subcommands' own descriptions,
 * so that they cannot differ from what the command does. Each prints to stdout. */
#ifndef ETCH_MANUAL_MANUAL_H
#define ETCH_MANUAL_MANUAL_H

#include "cli/command.h"

void man_print_overview(void);
void man_print_command(const struct command *command);

void completion_print_bash(void);
void completion_print_zsh(void);

#endif
