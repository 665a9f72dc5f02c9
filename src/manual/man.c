#include "cli/arguments.h"
#include "cli/help.h"
#include "manual/manual.h"

#include <etch/detail/version.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct entry {
    const char *term;
    const char *meaning;
};

static const struct entry statuses[] = {
    {"0", "Done."},
    {"1", "A gate failed: --fail-above or --strict."},
    {"2", "Bad usage, or input that cannot be read."},
};

static const struct entry variables[] = {
    {"NO_COLOR", "If it is set and not empty, etch prints no colour."},
    {"ETCH_OUTPUT", "A program that uses libetch records to this file; %p is its pid. This and the "
                    "variables below are read by the program, and etch record sets them."},
    {"ETCH_CATEGORIES", "The categories to record, such as gc*,-gc.verbose."},
    {"ETCH_MODE", "stream keeps every event, and ring the newest."},
    {"ETCH_MAX_BYTES", "The size of the ring, or the most that a stream may take."},
    {"ETCH_CPU_TIME", "The categories whose spans also get thread CPU time."},
    {"ETCH_TRIGGER", "Such as request:50ms: save a snapshot when such a span lasts longer."},
    {"ETCH_CONTROL", "1 lets etch attach in."},
};

static void print_escaped(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        switch (text[i]) {
        case '-':
            fputs("\\-", stdout);
            break;
        case '\\':
            fputs("\\e", stdout);
            break;
        case '\'':
            fputs("\\(aq", stdout);
            break;
        case '.':
            fputs(i == 0 ? "\\&." : ".", stdout); /* or the line would be a request */
            break;
        default:
            putchar(text[i]);
        }
    }
}

static void print_text(const char *text) {
    print_escaped(text, strlen(text));
}

/* Prose is filled to the reader's width. Indented lines are tables, and keep their shape. */
static void print_lines(const char *lines, bool is_literal) {
    bool is_filling = true;
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        if (is_filling == (is_literal || lines[0] == ' ')) {
            is_filling = !is_filling;
            puts(is_filling ? ".fi" : ".nf");
        }
        print_escaped(lines, length);
        puts(length > 0 ? "" : ".PP");
        lines += length + (lines[length] == '\n');
    }
    if (!is_filling) {
        puts(".fi");
    }
}

static void print_entries(const char *heading, const struct entry *entries, size_t count) {
    printf(".SH %s\n", heading);
    for (size_t i = 0; i < count; i++) {
        printf(".TP\n.B %s\n", entries[i].term);
        print_lines(entries[i].meaning, false);
    }
}

static void print_title(const char *suffix, const char *summary) {
    fputs(".\\\" -*- coding: UTF-8 -*-\n.TH ETCH", stdout);
    for (const char *letter = suffix; *letter; letter++) {
        putchar(toupper((unsigned char)*letter));
    }
    puts(" 1 \"\" \"etch " ETCH_VERSION "\" \"etch manual\"\n.nh\n.ad l");
    printf(".SH NAME\netch%s \\- ", suffix);
    print_lines(summary, false);
}

void man_print_overview(void) {
    print_title("", "record traces, and answer questions about them");
    puts(".SH SYNOPSIS\n.B etch\nSUBCOMMAND [OPTIONS] ...\n.br\n.B etch \\-\\-version");
    puts(".SH DESCRIPTION");
    print_lines("etch records programs that use libetch. It reads their traces, Chrome JSON,\n"
                "Perfetto protobuf and GC logs, each plain, gzip or zstd, from files, folders or\n"
                "standard input. Results go to standard output, and warnings to standard error.\n",
                false);
    puts(".SH SUBCOMMANDS");
    for (const struct command *const *command = commands_all(); *command; command++) {
        printf(".TP\n.BR etch\\-%s (1)\n", (*command)->name);
        print_lines((*command)->summary, false);
    }
    print_entries("EXIT STATUS", statuses, COUNT_OF(statuses));
    puts(".PP\n.B etch record\npasses on the status of its program instead.");
    print_entries("ENVIRONMENT", variables, COUNT_OF(variables));
    puts(".SH EXAMPLES");
    print_lines(help_overview_examples, true);
}

static void print_option(const struct command_option *option) {
    fputs(".TP\n\\fB", stdout);
    if (option->letter) {
        printf("\\-%c\\fR, \\fB", option->letter);
    }
    fputs("\\-\\-", stdout);
    print_text(option->name);
    if (option->value) {
        fputs(" \\fI", stdout);
        print_text(option->value);
    }
    puts("\\fR");
    print_lines(option->help, false);
}

void man_print_command(const struct command *command) {
    char suffix[64];
    snprintf(suffix, sizeof suffix, "-%s", command->name);
    print_title(suffix, command->summary);
    printf(".SH SYNOPSIS\n.B etch %s\n", command->name);
    print_lines(command->usage, false);
    puts(".SH DESCRIPTION");
    print_lines(command->description, false);

    puts(".SH OPTIONS");
    option_vector options = {0};
    arguments_list_options(command, &options);
    for (size_t i = 0; i < options.count; i++) {
        print_option(options.items[i]);
    }
    VECTOR_FREE(&options);

    puts(".SH EXAMPLES");
    print_lines(command->examples, true);
    puts(".SH SEE ALSO\n.BR etch (1)");
}
