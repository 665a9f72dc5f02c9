#include "cli/top/screen.h"

#include "base/progress.h"

#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ESCAPE = 27,
    ESCAPE_DELAY_MS = 50,
};

static const struct {
    int code;
    enum key key;
} keys[] = {
    {KEY_UP, PRESSED_UP},         {'k', PRESSED_UP},
    {KEY_DOWN, PRESSED_DOWN},     {'j', PRESSED_DOWN},
    {KEY_PPAGE, PRESSED_PAGE_UP}, {KEY_NPAGE, PRESSED_PAGE_DOWN},
    {KEY_LEFT, PRESSED_LEFT},     {'<', PRESSED_LEFT},
    {KEY_RIGHT, PRESSED_RIGHT},   {'>', PRESSED_RIGHT},
    {'s', PRESSED_RIGHT},         {'e', PRESSED_EXPLAIN},
    {'\n', PRESSED_EXPLAIN},      {KEY_ENTER, PRESSED_EXPLAIN},
    {' ', PRESSED_PAUSE},         {'p', PRESSED_PAUSE},
    {ESCAPE, PRESSED_BACK},       {'q', PRESSED_QUIT},
};

static SCREEN *screen;
static volatile sig_atomic_t is_ending;

static void note_signal(int number) {
    (void)number;
    is_ending = true;
}

bool screen_open(struct error *error) {
    /* They interrupt the wait for a key, so that the terminal is put back before the exit. */
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
    screen = newterm(NULL, stdout, stdin);
    if (!screen) {
        const char *kind = getenv("TERM");
        return error_set(error, "cannot drive a terminal of type \"%s\"; set TERM, or give --once",
                         kind ? kind : "");
    }
    progress_listen(NULL);
    cbreak();
    noecho();
    keypad(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    return true;
}

void screen_close(void) {
    endwin();
    delscreen(screen);
}

size_t screen_width(void) {
    return (size_t)COLS;
}

size_t screen_height(void) {
    return LINES > 1 ? (size_t)LINES - 1 : 1;
}

static void draw_line(int row, const char *printable, attr_t attributes) {
    struct text shown = {0};
    text_add_fitting(&shown, printable, screen_width());
    mvaddstr(row, 0, text_string(&shown));
    mvchgat(row, 0, -1, attributes, 0, NULL);
    text_free(&shown);
}

void screen_draw(struct page *page, size_t first_line, const char *key_list) {
    static const attr_t attributes[] = {
        [LINE_PLAIN] = A_NORMAL,
        [LINE_HEADING] = A_BOLD,
        [LINE_SELECTED] = A_REVERSE,
    };
    erase();
    for (size_t row = 0; row < screen_height() && first_line + row < page->lines.count; row++) {
        struct line *line = &page->lines.items[first_line + row];
        draw_line((int)row, text_string(&line->text), attributes[line->style]);
    }
    draw_line((int)screen_height(), key_list, A_DIM);
    refresh();
}

enum key screen_read_key(int timeout_ms) {
    timeout(timeout_ms);
    int code = is_ending ? ERR : getch();
    struct pollfd input = {.fd = STDIN_FILENO};
    if (code == ERR &&
        poll(&input, 1, 0) > 0) { /* with no events asked for: a hang-up or an error */
        is_ending = true;
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i].code == code) {
            return keys[i].key;
        }
    }
    return PRESSED_NOTHING;
}

size_t screen_move(size_t position, size_t last, enum key key) {
    size_t step = key == PRESSED_PAGE_UP || key == PRESSED_PAGE_DOWN ? screen_height() / 2 : 1;
    if (key == PRESSED_UP || key == PRESSED_PAGE_UP) {
        position -= position < step ? position : step;
    } else if (key == PRESSED_DOWN || key == PRESSED_PAGE_DOWN) {
        position += step;
    }
    return position < last ? position : last;
}

bool screen_is_ending(void) {
    return is_ending;
}
