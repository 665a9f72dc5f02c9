#include "cli/help.h"

#include "cli/arguments.h"
#include "cli/table.h"

#include <string.h>

const char help_overview_examples[] = "etch record -o app.etch -- ./app\n"
                                      "etch summary app.etch\n"
                                      "etch explain app.etch request\n";

static void print_examples(FILE *stream, const char *lines) {
    fputs("\nexamples:\n", stream);
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        fprintf(stream, "  %.*s\n", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void help_print_overview(FILE *stream) {
    fputs("etch records traces, and answers questions about them.\n\n"
          "usage: etch SUBCOMMAND [OPTIONS] ...\n\n",
          stream);
    for (const struct command *const *command = commands_all(); *command; command++) {
        fprintf(stream, "  %-8s %s\n", (*command)->name, (*command)->summary);
    }
    print_examples(stream, help_overview_examples);
    fputs("\netch SUBCOMMAND --help tells more, and etch --version the version.\n", stream);
}

static void print_options(const struct command *command) {
    option_vector options = {0};
    arguments_list_options(command, &options);
    struct table *table = table_create(2);
    table_column(table, "", ALIGN_LEFT);
    table_column(table, "", ALIGN_LEFT);
    for (size_t i = 0; i < options.count; i++) {
        const struct command_option *option = options.items[i];
        char letter[] = {'-', option->letter, ',', ' ', '\0'};
        table_format(table, "%s--%s%s%s", option->letter ? letter : "", option->name,
                     option->value ? " " : "", option->value ? option->value : "");
        table_text(table, option->help);
    }
    table_print(table);
    VECTOR_FREE(&options);
}

void help_print_command(const struct command *command) {
    printf("usage: etch %s %s\n\n%s\noptions:\n", command->name, command->usage,
           command->description);
    print_options(command);
    print_examples(stdout, command->examples);
}
