/* explain runs as a process of its own, so that the memory it takes is given back, and a failure in
 * it leaves the screen standing. */
#include "cli/top/explanation.h"

#include "cli/top/screen.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Appends what the command prints on both of its streams. Returns 0, or why it could not run. */
static int capture_output(const char *const *arguments, struct text *output) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return errno;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child;
    int problem =
        posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char buffer[4096];
    for (ssize_t length; !screen_is_ending() && (length = read(ends[0], buffer, sizeof buffer));) {
        if (length > 0) {
            text_append(output, buffer, (size_t)length);
        } else if (errno != EINTR) {
            break;
        }
    }
    close(ends[0]);
    if (!problem) {
        kill(child, SIGTERM); /* in case the wait was cut short */
        waitpid(child, NULL, 0);
    }
    return problem;
}

/* The path of a process's trace is one under /proc, which would mean nothing to the reader. */
static void add_output(struct page *page, const char *output, struct target *target) {
    const char *path = text_string(&target->path);
    struct text shown = {0};
    for (const char *found; *path && (found = strstr(output, path));
         output = found + strlen(path)) {
        text_append(&shown, output, (size_t)(found - output));
        text_add(&shown, text_string(&target->title));
    }
    text_add(&shown, output);
    page_add_text(page, text_string(&shown), screen_width());
    text_free(&shown);
}

static void run_explain(const struct invocation *invocation, struct target *target,
                        const char *name, int64_t window_ns, struct page *page) {
    struct label window = format_exact_time(window_ns);
    const char *first[] = {"etch", "explain", "--last", window.text};
    VECTOR(const char *) arguments = {0};
    VECTOR_APPEND(&arguments, first, COUNT_OF(first));
    for (size_t i = 0; i < invocation->selection.threads.count; i++) {
        VECTOR_PUSH(&arguments, "--thread");
        VECTOR_PUSH(&arguments, invocation->selection.threads.items[i]);
    }
    VECTOR_PUSH(&arguments, "--");
    struct path_list files = target_list_files(target);
    for (size_t i = 0; i < files.paths.count; i++) {
        VECTOR_PUSH(&arguments, files.paths.items[i]);
    }
    VECTOR_PUSH(&arguments, name);
    VECTOR_PUSH(&arguments, NULL);
    struct text output = {0};
    int problem = capture_output(arguments.items, &output);
    if (problem) {
        text_format(&output, "cannot run etch explain: %s", strerror(problem));
    }
    add_output(page, text_string(&output), target);
    text_free(&output);
    VECTOR_FREE(&arguments);
    path_list_free(&files);
}

void explanation_show(const struct invocation *invocation, struct target *target, const char *name,
                      int64_t window_ns) {
    struct page page = {0};
    screen_draw(&page, 0, "explaining…");
    run_explain(invocation, target, name, window_ns, &page);
    size_t first_line = 0;
    enum key key = PRESSED_NOTHING;
    while (key != PRESSED_BACK && key != PRESSED_QUIT && key != PRESSED_EXPLAIN &&
           !screen_is_ending()) {
        size_t hidden = page.lines.count > screen_height() ? page.lines.count - screen_height() : 0;
        first_line = screen_move(first_line, hidden, key);
        screen_draw(&page, first_line, hidden ? "↑↓ scroll   q back" : "q back");
        key = screen_read_key(-1);
    }
    page_free(&page);
}
