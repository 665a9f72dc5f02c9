#include "cli/session/child.h"

#include "base/memory.h"
#include "cli/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128
};

static sigset_t awaited_signals(void) {
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        sigaddset(&set, numbers[i]);
    }
    return set;
}

static int await_exit(pid_t child, const sigset_t *awaited) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t received;
        /* What the terminal sends, the program has had already. */
        if (sigwaitinfo(awaited, &received) > 0 && received.si_signo != SIGCHLD &&
            received.si_code != SI_KERNEL) {
            kill(child, received.si_signo);
        }
    }
    return WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

bool child_run(const char *const *arguments, int *status, struct error *error) {
    sigset_t awaited = awaited_signals();
    sigset_t inherited_mask;
    sigprocmask(SIG_BLOCK, &awaited, &inherited_mask);
    sighandler_t inherited_action = signal(SIGCHLD, SIG_DFL);

    int report[2]; /* closed by a successful exec; else it carries errno */
    pid_t child = pipe2(report, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) {
        *status = EXIT_RUNNER_FAILED;
        return error_set(error, "cannot start %s: %s", arguments[0], strerror(errno));
    }
    int failure = 0;
    if (child == 0) {
        signal(SIGCHLD, inherited_action);
        sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
        execvp(arguments[0], (char *const *)arguments);
        failure = errno;
        (void)!write(report[1], &failure, sizeof failure);
        _exit(failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
    }
    close(report[1]);
    bool has_started = read(report[0], &failure, sizeof failure) != sizeof failure;
    close(report[0]);
    *status = await_exit(child, &awaited);
    signal(SIGXFSZ, SIG_IGN);
    return has_started || error_set(error, "%s: %s", arguments[0], strerror(failure));
}
