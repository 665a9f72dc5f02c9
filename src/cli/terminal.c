#include "cli/terminal.h"

#include "base/machine.h"
#include "base/progress.h"
#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

enum {
    QUIET_MS = 1000,
    REDRAW_MS = 100,
    LEAST_MS_FOR_ESTIMATE = 500,
    PROGRESS_BAR_WIDTH = 20,
    PROGRESS_TASK_BYTES = 36
};

static int64_t next_draw_ms;
static bool is_progress_shown;

/* Where the present task was first seen, which its pace is measured from. */
static struct {
    uint64_t total;
    uint64_t done;
    int64_t time_ms;
} origin;

static int64_t now_ms(void) {
    return machine_monotonic_ns() / 1000000;
}

static void clear_progress(void) {
    if (is_progress_shown) {
        fputs("\r\033[K", stderr);
        is_progress_shown = false;
    }
}

static void add_estimate(struct text *line, uint64_t done, uint64_t total) {
    int64_t spent_ms = now_ms() - origin.time_ms;
    if (spent_ms < LEAST_MS_FOR_ESTIMATE || done <= origin.done || done > total) {
        return;
    }
    double left_s = (double)(total - done) / (double)(done - origin.done) * (double)spent_ms / 1e3;
    if (left_s < 100) {
        text_format(line, " %.0f s left", left_s + 0.5);
    } else {
        text_format(line, " %.0f min left", left_s / 60);
    }
}

static void draw_progress(const char *task, uint64_t done, uint64_t total) {
    if (!task || total != origin.total || done < origin.done) {
        origin.total = total;
        origin.done = done;
        origin.time_ms = now_ms();
    }
    if (!task) {
        clear_progress();
        return;
    }
    if (now_ms() < next_draw_ms) {
        return;
    }
    next_draw_ms = now_ms() + REDRAW_MS;
    struct text line = {0};
    size_t length = strlen(task);
    size_t skipped = length > PROGRESS_TASK_BYTES ? length - PROGRESS_TASK_BYTES : 0;
    text_add_printable(&line, task + skipped, length - skipped);
    if (total > 0) {
        text_format(&line, " %3d%% ", (int)(100.0 * (double)done / (double)total));
        terminal_add_bar(&line, (double)done / (double)total, PROGRESS_BAR_WIDTH);
        add_estimate(&line, done, total);
    } else {
        text_format(&line, " %s", format_bytes((int64_t)done).text);
    }
    fprintf(stderr, "\r%s\033[K", text_string(&line));
    is_progress_shown = true;
    text_free(&line);
}

static bool is_capable_terminal(int descriptor) {
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

void terminal_init(void) {
    /* Output is UTF-8 whatever the user's locale, and numbers stay as C has them. */
    setlocale(LC_CTYPE, "C.UTF-8");
    if (is_capable_terminal(STDERR_FILENO)) {
        next_draw_ms = now_ms() + QUIET_MS;
        progress_listen(draw_progress);
    }
}

const char *terminal_style(const char *sequence) {
    const char *no_color = getenv("NO_COLOR");
    return !(no_color && *no_color) && is_capable_terminal(STDOUT_FILENO) ? sequence : "";
}

size_t terminal_columns(void) {
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

size_t terminal_text_width(const char *text) {
    size_t width = 0;
    for (size_t left = strlen(text); left > 0;) {
        uint32_t code_point = '?';
        size_t length = utf8_decode(text, left, &code_point);
        int columns = code_point < 0x300 ? 1 : wcwidth((wchar_t)code_point);
        width += columns < 0 ? 1 : (size_t)columns;
        length += length == 0;
        text += length;
        left -= length;
    }
    return width;
}

void terminal_add_bar(struct text *text, double share, size_t width) {
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    if (!(share > 0)) {
        return;
    }
    size_t eighths = (size_t)((share < 1 ? share : 1) * (double)width * 8 + 0.5);
    for (size_t i = 0; i < eighths / 8; i++) {
        text_add(text, "█");
    }
    text_add(text, parts[eighths ? eighths % 8 : 1]);
}

bool terminal_flush(struct error *error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_set(error, "standard output: %s", strerror(errno));
}

void print_message(const char *format, ...) {
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);

    struct text printable = {0};
    for (const char *line = text_string(&message); *line;) {
        size_t length = strcspn(line, "\n");
        text_add_printable(&printable, line, length);
        text_add(&printable, "\n");
        line += length + (line[length] == '\n');
    }
    clear_progress();
    fprintf(stderr, "etch: %s", text_string(&printable));
    text_free(&printable);
    text_free(&message);
}

static void print_without_controls(const char *text, const char *allowed) {
    for (; *text; text++) {
        fputc(iscntrl((unsigned char)*text) && !strchr(allowed, *text) ? '?' : *text, stderr);
    }
}

void print_last_message(const char *file_name, const char *message) {
    clear_progress();
    fputs("etch: ", stderr);
    if (file_name) {
        print_without_controls(file_name, "");
        fputs(": ", stderr);
    }
    print_without_controls(message, "\n");
    fputs("\n", stderr);
}
