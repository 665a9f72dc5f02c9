/* The text of --help. */
#ifndef ETCH_CLI_HELP_H
#define ETCH_CLI_HELP_H

#include "cli/command.h"

#include <stdio.h>

/* A command a line. */
extern const char help_overview_examples[];

void help_print_overview(FILE *stream);
void help_print_command(const struct command *command);

#endif
