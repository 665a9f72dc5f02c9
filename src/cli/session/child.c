#include "cli/session/child.h"

#include "base/memory.h"
#include "cli/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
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

int child_find_end(struct child *child, pid_t pid) {
    struct process_end end;
    while ((end.pid = waitpid(-1, &end.wait_status, WNOHANG)) > 0) {
        VECTOR_PUSH(&child->ends, end);
    }
    for (size_t i = child->ends.count; i-- > 0;) {
        if (child->ends.items[i].pid == pid) {
            return child->ends.items[i].wait_status;
        }
    }
    return -1;
}

static int await_exit(struct child *child, const sigset_t *awaited) {
    int status;
    while ((status = child_find_end(child, child->pid)) < 0) {
        siginfo_t received;
        /* What the terminal sends, the program has had already. */
        if (sigwaitinfo(awaited, &received) > 0 && received.si_signo != SIGCHLD &&
            received.si_code != SI_KERNEL) {
            kill(child->pid, received.si_signo);
        }
    }
    return WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

bool child_run(struct child *child, const char *const *arguments, struct error *error) {
    sigset_t awaited = awaited_signals();
    sigset_t inherited_mask;
    sigprocmask(SIG_BLOCK, &awaited, &inherited_mask);
    sighandler_t inherited_action = signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1L); /* where it is refused, fewer ends are seen */

    int report[2]; /* closed by a successful exec; else it carries errno */
    child->pid = pipe2(report, O_CLOEXEC) == 0 ? fork() : -1;
    if (child->pid < 0) {
        child->status = EXIT_RUNNER_FAILED;
        return error_set(error, "cannot start %s: %s", arguments[0], strerror(errno));
    }
    int failure = 0;
    if (child->pid == 0) {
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
    child->status = await_exit(child, &awaited);
    signal(SIGXFSZ, SIG_IGN);
    return has_started || error_set(error, "%s: %s", arguments[0], strerror(failure));
}

void child_free(struct child *child) {
    VECTOR_FREE(&child->ends);
}
