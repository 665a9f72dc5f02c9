/* It often runs beside a busy server, so its cost has two bounds. A frame reads a limited number of
 * events, from a shorter window if need be. If that still takes too long, frames come less often.
 */
#include "cli/top/watch.h"

#include "cli/top/explanation.h"
#include "cli/top/screen.h"

#include <string.h>
#include <time.h>

enum {
    REFRESH_MS = 1000,
    FRAME_EVENTS = 75000,
    /* The time between frames is at least this many times the CPU time that the last one took. */
    IDLE_FACTOR = 25,
};

struct watch {
    struct invocation *invocation;
    struct target *target;
    int64_t wanted_window_ns;
    int64_t next_read_ms;

    struct frame frame;
    bool is_stale; /* the latest reading failed, and the invocation has the error */
    bool is_paused;
    enum activity_order order;
    size_t selected;
    bool follows_selection; /* once the user has chosen a name, it stays chosen as rows move */
};

static int64_t clock_ms(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Sorts `activity`, and finds in it the name that was selected in the frame on show. */
static void sort_names(struct watch *watch, struct activity *activity) {
    const struct activity *shown = &watch->frame.activity;
    bool follows = watch->follows_selection && watch->selected < shown->names.count;
    struct name_activity chosen =
        follows ? shown->names.items[watch->selected] : (struct name_activity){0};
    activity_sort(activity, watch->order);
    for (size_t i = 0; follows && i < activity->names.count; i++) {
        const struct name_activity *name = &activity->names.items[i];
        if (strcmp(name->name, chosen.name) == 0 && strcmp(name->category, chosen.category) == 0 &&
            name->is_async == chosen.is_async) {
            watch->selected = i;
        }
    }
}

static bool read_frame(struct watch *watch) {
    int64_t cpu_before_ms = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
    struct frame frame;
    watch->is_stale = !frame_read(&frame, watch->invocation, watch->target, watch->wanted_window_ns,
                                  FRAME_EVENTS);
    if (!watch->is_stale) {
        sort_names(watch, &frame.activity);
        frame_free(&watch->frame);
        watch->frame = frame;
    }
    int64_t idle_ms = IDLE_FACTOR * (clock_ms(CLOCK_PROCESS_CPUTIME_ID) - cpu_before_ms);
    watch->next_read_ms = clock_ms(CLOCK_MONOTONIC) + (idle_ms > REFRESH_MS ? idle_ms : REFRESH_MS);
    return !watch->is_stale;
}

static void draw(struct watch *watch) {
    struct text note = {0};
    if (watch->is_stale) {
        text_format(&note, "(not updated: %s)", watch->invocation->error.message);
    } else if (watch->is_paused) {
        text_add(&note, "(paused)");
    } else if (watch->frame.is_shortened) {
        text_add(&note, "(shortened, to keep this view cheap)");
    }
    struct page_view view = {
        .title = text_string(&watch->target->title),
        .note = note.count ? text_string(&note) : NULL,
        .width = screen_width(),
        .height = screen_height(),
        .order = watch->order,
        .selected = watch->selected,
    };
    struct page page = {0};
    page_add_frame(&page, &watch->frame, &view);
    screen_draw(&page, 0, "↑↓ select   ←→ sort   enter explain   space pause   q quit");
    page_free(&page);
    text_free(&note);
}

static void obey(struct watch *watch, enum key key) {
    struct activity *activity = &watch->frame.activity;
    size_t count = activity->names.count;
    watch->selected = screen_move(watch->selected, count ? count - 1 : 0, key);
    watch->follows_selection |= key >= PRESSED_UP && key <= PRESSED_PAGE_DOWN;
    if (key == PRESSED_LEFT || key == PRESSED_RIGHT) {
        watch->order = (watch->order + (key == PRESSED_RIGHT ? 1 : ORDER_COUNT - 1)) % ORDER_COUNT;
        sort_names(watch, activity);
    } else if (key == PRESSED_PAUSE) {
        watch->is_paused = !watch->is_paused;
    } else if (key == PRESSED_EXPLAIN && count) {
        explanation_show(watch->invocation, watch->target,
                         activity->names.items[watch->selected].name, watch->wanted_window_ns);
    }
}

/* How long until the next frame is due, or -1 if none is. */
static int time_to_next_frame_ms(const struct watch *watch) {
    if (watch->is_paused || watch->frame.source.state != SOURCE_LIVE) {
        return -1;
    }
    int64_t left_ms = watch->next_read_ms - clock_ms(CLOCK_MONOTONIC);
    return left_ms > 0 ? (int)left_ms : 0;
}

bool watch_target(struct invocation *invocation, struct target *target, int64_t window_ns) {
    struct watch watch = {
        .invocation = invocation,
        .target = target,
        .wanted_window_ns = window_ns,
        .order = ORDER_BY_BUSY,
    };
    bool succeeded = read_frame(&watch) && screen_open(&invocation->error);
    if (succeeded) {
        for (enum key key = PRESSED_NOTHING; key != PRESSED_QUIT && !screen_is_ending();) {
            obey(&watch, key);
            if (time_to_next_frame_ms(&watch) == 0) {
                read_frame(&watch);
                obey(&watch, PRESSED_NOTHING); /* the selected row may be gone */
            }
            draw(&watch);
            key = screen_read_key(time_to_next_frame_ms(&watch));
        }
        screen_close();
    }
    frame_free(&watch.frame);
    return succeeded;
}
