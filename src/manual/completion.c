/* Both shells complete subcommands and options. Operands, and values called FILE, are files; what
 * follows the options of a subcommand that runs a program is a command line. */
#include "cli/arguments.h"
#include "manual/manual.h"

#include <stdio.h>
#include <string.h>

static bool takes_file(const struct command_option *option) {
    return option->value && strcmp(option->value, "FILE") == 0;
}

static void print_bash_case(const struct command *command) {
    option_vector options = {0};
    arguments_list_options(command, &options);
    printf("    %s)\n        words='", command->name);
    for (size_t i = 0; i < options.count; i++) {
        printf(" --%s", options.items[i]->name);
    }
    fputs("'\n        take_text='", stdout);
    for (size_t i = 0; i < options.count; i++) {
        if (options.items[i]->value && !takes_file(options.items[i])) {
            printf(" --%s", options.items[i]->name);
        }
    }
    printf("'\n%s        ;;\n", command->runs_program ? "        runs_program=1\n" : "");
    VECTOR_FREE(&options);
}

void completion_print_bash(void) {
    fputs("# bash completion for etch. With no match, bash goes on to complete file names.\n"
          "_etch() {\n"
          "    local word=$2 previous=$3 words take_text runs_program subcommands='",
          stdout);
    for (const struct command *const *command = commands_all(); *command; command++) {
        printf(" %s", (*command)->name);
    }
    puts("'\n    case ${COMP_WORDS[1]} in");
    for (const struct command *const *command = commands_all(); *command; command++) {
        print_bash_case(*command);
    }
    puts("    esac\n"
         "    COMPREPLY=()\n"
         "    if ((COMP_CWORD == 1)) || [[ $previous == help && $COMP_CWORD == 2 ]]; then\n"
         "        compopt +o default 2>/dev/null\n"
         "        mapfile -t COMPREPLY < <(compgen -W \"$subcommands --help --version\" -- "
         "\"$word\")\n"
         "    elif [[ $runs_program && $previous == -- && $word != */* ]]; then\n"
         "        mapfile -t COMPREPLY < <(compgen -c -- \"$word\")\n"
         "    elif [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]]; then\n"
         "        return\n"
         "    elif [[ \"$take_text \" == *\" $previous \"* ]]; then\n"
         "        compopt +o default 2>/dev/null\n"
         "    elif [[ $word == -* ]]; then\n"
         "        mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "    fi\n"
         "}\n"
         "complete -o default -F _etch etch");
}

/* For use inside single quotes, within a specification of _arguments or _describe. */
static void print_zsh_text(const char *text) {
    for (; *text; text++) {
        if (*text == '\'') {
            fputs("'\\''", stdout);
        } else {
            printf(strchr("[]:\\", *text) ? "\\%c" : "%c", *text);
        }
    }
}

/* `joiner` tells _arguments how a value may follow. */
static void print_zsh_option(const struct command_option *option, const char *dashes,
                             const char *name, const char *joiner) {
    printf("            '*%s%s%s[", dashes, name, option->value ? joiner : "");
    print_zsh_text(option->help);
    putchar(']');
    if (option->value) {
        putchar(':');
        print_zsh_text(option->value);
        fputs(takes_file(option) ? ":_files" : ": ", stdout);
    }
    puts("' \\");
}

static void print_zsh_case(const struct command *command) {
    option_vector options = {0};
    arguments_list_options(command, &options);
    printf("    %s)\n        _arguments -S \\\n", command->name);
    for (size_t i = 0; i < options.count; i++) {
        const struct command_option *option = options.items[i];
        print_zsh_option(option, "--", option->name, "=");
        if (option->letter) {
            print_zsh_option(option, "-", (char[]){option->letter, '\0'}, "+");
        }
    }
    printf("            %s\n        ;;\n",
           command->runs_program ? "'(-)1:program:_command_names -e' '*::arguments:_normal'"
                                 : "'*:file:_files'");
    VECTOR_FREE(&options);
}

void completion_print_zsh(void) {
    puts("#compdef etch\n\nlocal -a subcommands=(");
    for (const struct command *const *command = commands_all(); *command; command++) {
        printf("    '%s:", (*command)->name);
        print_zsh_text((*command)->summary);
        puts("'");
    }
    puts(")\n"
         "if (( CURRENT == 2 )) || [[ $words[2] == help ]]; then\n"
         "    _describe subcommand subcommands\n"
         "    return\n"
         "fi\n"
         "shift words\n"
         "(( CURRENT-- ))\n"
         "case $words[1] in");
    for (const struct command *const *command = commands_all(); *command; command++) {
        print_zsh_case(*command);
    }
    puts("esac");
}
