/* Writes the man pages and completions into the current folder. It is not installed. */
#include "manual/manual.h"

#include <err.h>
#include <stdio.h>

static void flush(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        err(1, "cannot write the manual");
    }
}

static void switch_to_file(const char *name) {
    flush();
    if (!freopen(name, "w", stdout)) {
        err(1, "%s", name);
    }
}

int main(void) {
    switch_to_file("etch.bash");
    completion_print_bash();
    switch_to_file("_etch");
    completion_print_zsh();
    for (const struct command *const *command = commands_all(); *command; command++) {
        char name[64];
        snprintf(name, sizeof name, "etch-%s.1", (*command)->name);
        switch_to_file(name);
        man_print_command(*command);
    }
    switch_to_file("etch.1"); /* last, since the build takes it as the sign of success */
    man_print_overview();
    flush();
    return 0;
}
