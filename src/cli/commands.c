/* The subcommands, in the order that help lists them. */
#include "cli/command.h"

extern const struct command record_command __attribute__((weak));
extern const struct command attach_command __attribute__((weak));
extern const struct command info_command __attribute__((weak));
extern const struct command summary_command __attribute__((weak));
extern const struct command explain_command __attribute__((weak));
extern const struct command gc_command __attribute__((weak));
extern const struct command diff_command __attribute__((weak));
extern const struct command sql_command __attribute__((weak));
extern const struct command convert_command __attribute__((weak));
extern const struct command report_command __attribute__((weak));

const struct command *const *commands_all(void) {
    const struct command *const rows[] = {
        &record_command, &attach_command, &info_command, &summary_command, &explain_command,
        &gc_command,     &diff_command,   &sql_command,  &convert_command, &report_command,
    };
    static const struct command *commands[11];
    size_t count = 0;
    for (size_t i = 0; i < 10; i++) {
        if (rows[i]) {
            commands[count++] = rows[i];
        }
    }
    return commands;
}
