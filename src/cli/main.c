/* Chooses the subcommand and runs it. The only file that ends the process. */
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/memory_limit.h"
#include "cli/suggest.h"
#include "cli/terminal.h"
#include "read/load.h"

#include <etch/detail/version.h>

#include <signal.h>
#include <string.h>
#include <unistd.h>

static void stop_for_memory(const struct memory_shortage *shortage) {
    const char *name = load_current_name();
    struct error error;
    memory_limit_describe(shortage, &error);
    output_remove_temporaries();
    print_last_message(name, error.message);
    _exit(EXIT_TROUBLE);
}

static void stop_for_signal(int number) {
    output_remove_temporaries();
    raise(number);
}

static void clean_up_on_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGPIPE};
    struct sigaction action = {.sa_handler = stop_for_signal, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction inherited;
        sigaction(numbers[i], NULL, &inherited);
        /* A closed pipe ends etch quietly, even under a parent that ignores the signal. */
        if (inherited.sa_handler != SIG_IGN || numbers[i] == SIGPIPE) {
            sigaction(numbers[i], &action, NULL);
        }
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a write past the limit fails with a message */
}

static int run(const struct command *command, int argc, char **argv) {
    struct invocation invocation = {.command = command};
    int status = EXIT_DONE;
    if (!command->runs_program) {
        clean_up_on_signals(); /* a program that etch runs inherits its signals untouched */
    }
    if (!arguments_parse(&invocation, argc, argv) ||
        !memory_limit_apply(&invocation, stop_for_memory)) {
        status = command->runs_program ? EXIT_RUNNER_FAILED : EXIT_TROUBLE;
    } else if (invocation_has(&invocation, "help")) {
        help_print_command(command);
    } else {
        status = command->run(&invocation);
    }
    return invocation_finish(&invocation, status);
}

static const struct command *find_command(const char *name) {
    struct suggestion suggestion = {.typed = name};
    for (const struct command *const *command = commands_all(); *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            return *command;
        }
        suggestion_offer(&suggestion, (*command)->name);
    }
    suggestion_offer(&suggestion, "--help");
    suggestion_offer(&suggestion, "--version");
    if (suggestion.best) {
        print_message("there is no subcommand \"%s\"; did you mean \"%s\"?", name, suggestion.best);
    } else {
        print_message("there is no subcommand \"%s\"; see etch --help", name);
    }
    return NULL;
}

/* For what is printed with no subcommand at work. */
static int finish_printing(void) {
    struct error error;
    if (!terminal_flush(&error)) {
        print_message("%s", error.message);
        return EXIT_TROUBLE;
    }
    return EXIT_DONE;
}

int main(int argc, char **argv) {
    terminal_init();
    if (argc < 2) {
        help_print_overview(stderr);
        return EXIT_TROUBLE;
    }
    const char *word = argv[1];
    bool asks_version = strcmp(word, "--version") == 0;
    bool asks_help =
        strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
    if (!asks_version && !asks_help) {
        const struct command *command = find_command(word);
        return command ? run(command, argc - 1, argv + 1) : EXIT_TROUBLE;
    }

    clean_up_on_signals();
    if (asks_version) {
        puts("etch " ETCH_VERSION);
    } else if (argc == 2) {
        help_print_overview(stdout);
    } else {
        const struct command *command = find_command(argv[2]);
        if (!command) {
            return EXIT_TROUBLE;
        }
        help_print_command(command);
    }
    return finish_printing();
}
