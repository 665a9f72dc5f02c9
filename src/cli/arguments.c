#include "cli/arguments.h"

#include "cli/suggest.h"

#include <getopt.h>
#include <string.h>

/* getopt_long returns this plus the option's place in the list. */
enum {
    FIRST_LONG_OPTION = 256
};

static const struct command_option reading_options[] = {
    {"thread", 0, "THREAD", "only these threads: tids, names or globs, with commas"},
    {"category", 0, "LIST", "only these categories: names or globs; -NAME excludes"},
    {"name", 0, "NAME", "only events of this name or glob; may be repeated"},
    {"from", 0, "TIME", "only what starts this long after the first event, or later"},
    {"to", 0, "TIME", "only what starts before this time, such as 1.5s"},
    {"last", 0, "TIME", "only this much of the trace's end, such as 10s"},
    {"max-memory", 0, "SIZE", "use no more, besides scratch files (default: 80% of all)"},
    {0},
};

static const struct command_option general_options[] = {
    {"strict", 0, NULL, "exit with status 1 if there is a warning"},
    {"json", 0, NULL, "print the result as JSON"},
    {"help", 'h', NULL, "show this help"},
    {0},
};

static void add_options(option_vector *options, const struct command_option *list) {
    for (; list && list->name; list++) {
        VECTOR_PUSH(options, list);
    }
}

void arguments_list_options(const struct command *command, option_vector *options) {
    add_options(options, command->options);
    add_options(options, command->reads_traces ? reading_options : NULL);
    add_options(options, general_options);
}

static const struct command_option *option_of(const option_vector *options, int code) {
    for (size_t i = 0; i < options->count; i++) {
        if (code == FIRST_LONG_OPTION + (int)i || (code && code == options->items[i]->letter)) {
            return options->items[i];
        }
    }
    return NULL;
}

static bool refuse_option(struct invocation *invocation, const option_vector *options,
                          const char *word) {
    const struct command_option *known = option_of(options, optopt);
    if (known) {
        return error_set(&invocation->error,
                         known->value ? "--%s needs a value" : "--%s takes no value", known->name);
    }
    struct suggestion suggestion = {.typed = word + strspn(word, "-")};
    for (size_t i = 0; !optopt && i < options->count; i++) {
        suggestion_offer(&suggestion, options->items[i]->name);
    }
    if (suggestion.best) {
        return error_set(&invocation->error, "there is no option %s; did you mean --%s?", word,
                         suggestion.best);
    }
    char letter[] = {'-', (char)optopt, '\0'};
    return error_set(&invocation->error, "there is no option %s; see etch %s --help",
                     optopt ? letter : word, invocation->command->name);
}

static bool read_options(struct invocation *invocation, const option_vector *options, int argc,
                         char **argv) {
    struct option *longs = memory_allocate(options->count + 1, sizeof *longs);
    struct text letters = {0};
    text_add(&letters, invocation->command->runs_program ? "+:" : ":");
    for (size_t i = 0; i < options->count; i++) {
        const struct command_option *option = options->items[i];
        longs[i] = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, FIRST_LONG_OPTION + (int)i};
        if (option->letter) {
            text_format(&letters, "%c%s", option->letter, option->value ? ":" : "");
        }
    }
    bool succeeded = true;
    int code;
    while (succeeded && (code = getopt_long(argc, argv, text_string(&letters), longs, NULL)) >= 0) {
        const struct command_option *option = option_of(options, code);
        if (option) {
            VECTOR_PUSH(&invocation->given, (struct given_option){option, optarg});
        } else {
            succeeded = refuse_option(invocation, options, argv[optind - 1]);
        }
    }
    text_free(&letters);
    memory_free(longs);
    return succeeded;
}

static struct patterns patterns_of(struct invocation *invocation, const char *option) {
    const char **items =
        arena_allocate(&invocation->pattern_lists, invocation->given.count * sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < invocation->given.count; i++) {
        if (strcmp(invocation->given.items[i].option->name, option) == 0) {
            items[count++] = invocation->given.items[i].value;
        }
    }
    return (struct patterns){items, count};
}

static bool read_selection(struct invocation *invocation) {
    struct selection *selection = &invocation->selection;
    selection->threads = patterns_of(invocation, "thread");
    selection->categories = patterns_of(invocation, "category");
    selection->names = patterns_of(invocation, "name");
    selection->has_from = invocation_has(invocation, "from");
    selection->has_to = invocation_has(invocation, "to");
    selection->has_last = invocation_has(invocation, "last");
    if (!invocation_duration(invocation, "last", &selection->last_ns) ||
        !invocation_duration(invocation, "from", &selection->from_ns) ||
        !invocation_duration(invocation, "to", &selection->to_ns)) {
        return false;
    }
    if (selection->has_last && (selection->has_from || selection->has_to)) {
        return error_set(&invocation->error,
                         "--last is a window of its own; give it without --from and --to");
    }
    if (selection->has_last && selection->last_ns <= 0) {
        return error_set(&invocation->error, "--last %s: give a time above 0, such as 10s",
                         invocation_value(invocation, "last"));
    }
    if (selection->has_to && selection->to_ns <= selection->from_ns) {
        return error_set(&invocation->error, "--to %s is not after --from, so nothing is selected",
                         invocation_value(invocation, "to"));
    }
    return true;
}

bool arguments_parse(struct invocation *invocation, int argc, char **argv) {
    const struct command *command = invocation->command;
    option_vector options = {0};
    arguments_list_options(command, &options);
    bool succeeded = read_options(invocation, &options, argc, argv);
    VECTOR_FREE(&options);
    if (!succeeded || invocation_has(invocation, "help")) {
        return succeeded;
    }
    invocation->operands = (const char *const *)argv + optind;
    invocation->operand_count = (size_t)(argc - optind);
    invocation->wants_json = invocation_has(invocation, "json");
    if (invocation->operand_count < command->min_operands) {
        return error_set(&invocation->error, "too few arguments; usage: etch %s %s", command->name,
                         command->usage);
    }
    return !command->reads_traces || read_selection(invocation);
}
