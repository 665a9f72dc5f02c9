#include "cli/top/page.h"

#include "analyze/rounding.h"
#include "cli/info/facts.h"
#include "cli/terminal.h"

#include <stdio.h>
#include <string.h>

enum {
    FIGURE_WIDTH = 9,
    OPEN_COUNT_WIDTH = 6,
    ALL_FIGURES_WIDTH = (ORDER_COUNT - 2) * FIGURE_WIDTH + OPEN_COUNT_WIDTH,
    NARROWEST_NAME = 12,
    WIDEST_NAME = 60,
    THREAD_WIDTH = 24,
    MOST_COLLECTORS = 3,
    MOST_DEADLOCKS = 2,
};

static const char *const column_titles[ORDER_COUNT] = {
    [ORDER_BY_NAME] = "name", [ORDER_BY_RATE] = "per s", [ORDER_BY_P50] = "p50",
    [ORDER_BY_P90] = "p90",   [ORDER_BY_P99] = "p99",    [ORDER_BY_MAX] = "max",
    [ORDER_BY_BUSY] = "busy", [ORDER_BY_OPEN] = "open",
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static struct text *add_line(struct page *page, enum line_style style) {
    VECTOR_PUSH(&page->lines, (struct line){.style = style});
    return &VECTOR_LAST(&page->lines)->text;
}

static void add_printable(struct text *line, const char *text) {
    text_add_printable(line, text, strlen(text));
}

size_t text_add_fitting(struct text *text, const char *printable, size_t width) {
    size_t used = terminal_text_width(printable);
    if (used <= width) {
        text_add(text, printable);
        return used;
    }
    used = 0;
    for (size_t left = strlen(printable); width > 0;) {
        uint32_t code_point;
        char character[5] = {0};
        size_t length = utf8_decode(printable, left, &code_point);
        memcpy(character, printable, length);
        if (!length || used + terminal_text_width(character) >= width) {
            text_add(text, "…");
            return used + 1;
        }
        text_add(text, character);
        used += terminal_text_width(character);
        printable += length;
        left -= length;
    }
    return 0;
}

static void add_left(struct text *line, const char *text, size_t width) {
    struct text printable = {0};
    add_printable(&printable, text);
    size_t used = text_add_fitting(line, text_string(&printable), width);
    text_format(line, "%*s", (int)(width - used), "");
    text_free(&printable);
}

static void add_right(struct text *line, const char *figure, size_t width) {
    size_t used = smaller(terminal_text_width(figure), width - 1);
    text_format(line, "%*s%s", (int)(width - used), "", figure);
}

static struct label format_rate(double rate) {
    struct label label = format_count(whole_ns(rate));
    if (rate >= 1e6) {
        snprintf(label.text, sizeof label.text, "%.2f M", rate / 1e6);
    } else if (rate > 0 && rate < 100) {
        snprintf(label.text, sizeof label.text, "%.1f", rate);
    }
    return label;
}

static void add_title(struct page *page, const struct frame *frame, const struct page_view *view) {
    static const char *const phrases[] = {
        [SOURCE_CLEAN] = "ended",
        [SOURCE_CUT] = "cut short",
        [SOURCE_CRASHED] = "crashed or was killed",
        [SOURCE_LIVE] = "live",
    };
    struct text *line = add_line(page, LINE_HEADING);
    add_printable(line, view->title);
    text_format(line, ": %s, the last %s",
                frame->source.stopped_early ? "recording stopped early"
                                            : phrases[frame->source.state],
                format_duration(frame->window_ns).text);
    if (frame->trace->catalog.processes.count > 1) {
        text_format(line, " of %zu processes", frame->trace->catalog.processes.count);
    }
    if (view->note) {
        text_add(line, " ");
        add_printable(line, view->note);
    }
    if (frame->source.dropped) {
        text_format(line, "; %s events dropped", format_count((int64_t)frame->source.dropped).text);
    }
}

static void add_collectors(struct page *page, const struct gc_model *gc, size_t most) {
    for (size_t i = 0; i < gc->collectors.count && i < most; i++) {
        const struct gc_collector *collector = &gc->collectors.items[i];
        struct text *line = add_line(page, LINE_PLAIN);
        text_add(line, "gc (");
        add_printable(line, collector->name);
        text_format(
            line, "): cost %s, %s cycles, %s pauses", format_share(collector->cost_share).text,
            format_count(collector->cycle_count).text, format_count(collector->pause_count).text);
        if (collector->pause_count > 0) {
            text_format(line, ", longest %s",
                        format_duration(collector->pause_distribution.max_ns).text);
        }
        if (collector->heap_after.last_bytes != UNKNOWN) {
            text_format(line, ", heap %s", format_bytes(collector->heap_after.last_bytes).text);
        }
    }
}

static void add_deadlocks(struct page *page, const struct frame *frame) {
    const struct open_spans *open = &frame->activity.open;
    for (size_t i = 0; i < open->deadlocks.count && i < MOST_DEADLOCKS; i++) {
        struct text text = {0};
        describe_deadlock(&frame->trace->catalog, open, open->deadlocks.items[i], &text);
        add_printable(add_line(page, LINE_HEADING), text_string(&text));
        text_free(&text);
    }
}

static size_t name_width(const struct activity *activity, size_t page_width) {
    size_t width = NARROWEST_NAME;
    struct text printable = {0};
    for (size_t i = 0; i < activity->names.count; i++) {
        const struct name_activity *name = &activity->names.items[i];
        printable.count = 0;
        add_printable(&printable, name->name);
        text_add(&printable, name->is_async ? " (async)" : "");
        size_t needed = terminal_text_width(text_string(&printable));
        width = needed > width ? needed : width;
    }
    text_free(&printable);
    bool has_room = page_width > ALL_FIGURES_WIDTH + NARROWEST_NAME;
    return smaller(smaller(width, WIDEST_NAME),
                   has_room ? page_width - ALL_FIGURES_WIDTH : NARROWEST_NAME);
}

static void add_column_titles(struct page *page, enum activity_order sorted, size_t width) {
    struct text *line = add_line(page, LINE_HEADING);
    for (enum activity_order column = 0; column < ORDER_COUNT; column++) {
        char title[16];
        snprintf(title, sizeof title, "%s%s", column == sorted ? "▼" : "", column_titles[column]);
        if (column == ORDER_BY_NAME) {
            add_left(line, title, width);
        } else {
            add_right(line, title, column == ORDER_BY_OPEN ? OPEN_COUNT_WIDTH : FIGURE_WIDTH);
        }
    }
}

static void add_name(struct text *line, const struct name_activity *name, size_t width) {
    struct text label = {0};
    text_format(&label, "%s%s", name->name, name->is_async ? " (async)" : "");
    add_left(line, text_string(&label), width);
    text_free(&label);
    add_right(line, format_rate(name->rate_per_s).text, FIGURE_WIDTH);
    add_right(line, format_duration(name->distribution.p50_ns).text, FIGURE_WIDTH);
    add_right(line, format_duration(name->distribution.p90_ns).text, FIGURE_WIDTH);
    add_right(line, format_duration(name->distribution.p99_ns).text, FIGURE_WIDTH);
    add_right(line, format_duration(name->distribution.max_ns).text, FIGURE_WIDTH);
    add_right(line, format_share(name->busy).text, FIGURE_WIDTH);
    add_right(line, format_count((int64_t)name->open_count).text, OPEN_COUNT_WIDTH);
}

/* Returns the width of the names' column. */
static size_t add_names(struct page *page, const struct activity *activity,
                        const struct page_view *view, size_t most) {
    size_t width = name_width(activity, view->width);
    add_line(page, LINE_PLAIN);
    add_column_titles(page, view->order, width);
    size_t first =
        view->selected != SIZE_MAX && view->selected >= most ? view->selected + 1 - most : 0;
    for (size_t i = first; i < activity->names.count && i - first < most; i++) {
        add_name(add_line(page, i == view->selected ? LINE_SELECTED : LINE_PLAIN),
                 &activity->names.items[i], width);
    }
    if (!activity->names.count) {
        text_add(add_line(page, LINE_PLAIN), "No span ended in this time.");
    }
    return width;
}

/* `span` is NULL for a thread that waits outside any span. */
static void add_open_row(struct page *page, const struct frame *frame, track_id track,
                         const struct open_span *span, size_t width) {
    const struct catalog *catalog = &frame->trace->catalog;
    struct text *line = add_line(page, LINE_PLAIN);
    struct text text = {0};
    describe_open_span(catalog, span, &text);
    add_left(line, text_string(&text), width);
    text.count = 0;
    add_right(line, format_duration(span ? span->age_ns : UNKNOWN).text, FIGURE_WIDTH);
    text_add(line, "  ");
    describe_thread(catalog, span ? span->thread : track, &text);
    add_left(line, text_string(&text), THREAD_WIDTH);
    text.count = 0;
    describe_wait(catalog, open_spans_wait(&frame->activity.open, track), &text);
    if (span && span->args.count) {
        text_add(&text, text.count ? "  " : "");
        describe_values(catalog, span->args, &text);
    }
    text_add(line, " ");
    add_printable(line, text_string(&text));
    while (line->count && line->items[line->count - 1] == ' ') {
        line->count--;
    }
    text_free(&text);
}

/* A session that began during a hang knows no span of it, only the thread's wait. So waiting
 * threads are listed when no span is open. */
static size_t count_open_rows(const struct open_spans *open) {
    size_t count = open->spans.count;
    for (track_id thread = 0; !open->spans.count && thread < open->waits.count; thread++) {
        count += open_spans_wait(open, thread) != NULL;
    }
    return count;
}

static void add_open_rows(struct page *page, const struct frame *frame, size_t most, size_t width) {
    const struct open_spans *open = &frame->activity.open;
    add_line(page, LINE_PLAIN);
    struct text *heading = add_line(page, LINE_HEADING);
    add_left(heading, "oldest open", width);
    add_right(heading, "age", FIGURE_WIDTH);
    text_add(heading, "  thread");
    for (size_t i = 0; i < open->spans.count && i < most; i++) {
        add_open_row(page, frame, open->spans.items[i].track, &open->spans.items[i], width);
    }
    for (track_id thread = 0; !open->spans.count && thread < open->waits.count && most; thread++) {
        if (open_spans_wait(open, thread)) {
            add_open_row(page, frame, thread, NULL, width);
            most--;
        }
    }
}

/* The open spans get a third of the rows, and any that the names do not need. */
void page_add_frame(struct page *page, const struct frame *frame, const struct page_view *view) {
    add_title(page, frame, view);
    add_collectors(page, frame->gc, view->height == SIZE_MAX ? SIZE_MAX : MOST_COLLECTORS);
    add_deadlocks(page, frame);
    size_t open_count = count_open_rows(&frame->activity.open);
    size_t other_lines = page->lines.count + (open_count ? 4 : 2);
    size_t rows = view->height > other_lines ? view->height - other_lines : 1;
    size_t name_rows =
        smaller(frame->activity.names.count, rows - smaller(open_count, (rows + 1) / 3));
    size_t width = add_names(page, &frame->activity, view, name_rows);
    if (open_count) {
        add_open_rows(page, frame, rows - name_rows, width);
    }
}

/* The length of the longest start of `printable` that ends before a space and fits; or all of it.
 */
static size_t length_to_wrap(const char *printable, size_t width) {
    size_t length = strlen(printable);
    if (terminal_text_width(printable) <= width) {
        return length;
    }
    struct text start = {0};
    for (size_t end = 0; printable[end];) {
        end += strspn(printable + end, " ");
        end += strcspn(printable + end, " ");
        text_append(&start, printable + start.count, end - start.count);
        if (terminal_text_width(text_string(&start)) > width) {
            break;
        }
        length = end;
    }
    text_free(&start);
    return length;
}

void page_add_text(struct page *page, const char *text, size_t width) {
    struct text line = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        line.count = 0;
        text_add_printable(&line, text, length);
        text += length + (text[length] != '\0');
        const char *rest = text_string(&line);
        do {
            size_t taken = length_to_wrap(rest, width);
            text_append(add_line(page, LINE_PLAIN), rest, taken);
            rest += taken + strspn(rest + taken, " ");
        } while (*rest);
    }
    text_free(&line);
}

void page_free(struct page *page) {
    for (size_t i = 0; i < page->lines.count; i++) {
        text_free(&page->lines.items[i].text);
    }
    VECTOR_FREE(&page->lines);
}
