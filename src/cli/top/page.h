/* A frame as lines of text, for the screen and for --once alike. The text is safe for a terminal.
 */
#ifndef ETCH_CLI_TOP_PAGE_H
#define ETCH_CLI_TOP_PAGE_H

#include "cli/top/frame.h"

enum line_style {
    LINE_PLAIN,
    LINE_HEADING,
    LINE_SELECTED,
};

struct line {
    struct text text;
    enum line_style style;
};

/* A zeroed page is empty. */
struct page {
    VECTOR(struct line) lines;
};

struct page_view {
    const char *title;
    const char *note; /* follows the first line's facts; or NULL */
    size_t width;     /* both SIZE_MAX for no limit */
    size_t height;
    enum activity_order order; /* that the frame's names are in */
    size_t selected;           /* a name, which is kept in view; or SIZE_MAX */
};

void page_add_frame(struct page *page, const struct frame *frame, const struct page_view *view);
/* Adds each line of the text, wrapped at spaces to fit `width`. */
void page_add_text(struct page *page, const char *text, size_t width);
void page_free(struct page *page);

/* Appends as much of printable text as fits in `width` columns, and returns the columns used. */
size_t text_add_fitting(struct text *text, const char *printable, size_t width);

#endif
