/* The subcommands, in the order that help lists them. */
#include "cli/command.h"

extern const struct command record_command;
extern const struct command attach_command;
extern const struct command top_command;
extern const struct command info_command;
extern const struct command summary_command;
extern const struct command explain_command;
extern const struct command gc_command;
extern const struct command diff_command;
extern const struct command sql_command;
extern const struct command convert_command;
extern const struct command report_command;

static const struct command *const commands[] = {
    &record_command,  &attach_command,  &top_command,    &info_command,
    &summary_command, &explain_command, &gc_command,     &diff_command,
    &sql_command,     &convert_command, &report_command, NULL,
};

const struct command *const *commands_all(void) {
    return commands;
}
