/* The terminal, through ncurses: pages out, keys in. */
#ifndef ETCH_CLI_TOP_SCREEN_H
#define ETCH_CLI_TOP_SCREEN_H

#include "cli/top/page.h"

enum key {
    PRESSED_NOTHING, /* the time is up, the terminal changed its size, or the key means nothing */
    PRESSED_UP,
    PRESSED_DOWN,
    PRESSED_PAGE_UP,
    PRESSED_PAGE_DOWN,
    PRESSED_LEFT,
    PRESSED_RIGHT,
    PRESSED_EXPLAIN,
    PRESSED_PAUSE,
    PRESSED_BACK,
    PRESSED_QUIT,
};

bool screen_open(struct error *error);
void screen_close(void);

size_t screen_width(void);
/* Without the last line, which lists the keys. */
size_t screen_height(void);
void screen_draw(struct page *page, size_t first_line, const char *keys);

/* Waits for a key, for ever if the time is negative. */
enum key screen_read_key(int timeout_ms);
/* Where a key moves a position that lies between 0 and `last`. */
size_t screen_move(size_t position, size_t last, enum key key);
/* Has the terminal gone, or a signal asked the command to end? */
bool screen_is_ending(void);

#endif
