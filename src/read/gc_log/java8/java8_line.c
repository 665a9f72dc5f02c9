/* One event may take several lines, since other output lands in the middle of it. Only the first
 * has a stamp, and shows where the JVM's own text starts. */
#include "read/gc_log/java8/java8_line.h"

#include "read/gc_log/jvm/jvm_run.h"
#include "read/gc_log/log_text.h"

enum {
    DATE_BYTES = sizeof "2026-03-14T09:26:00.589+0100" - 1
};

/* What a line that goes on from another one may open, though it closes nothing. */
static const char *const inner_titles[] = {
    "ParNew",    "DefNew",           "PSYoungGen",  "CMS",
    "1 CMS",     "Tenured",          "Rescan",      "YG occupancy",
    "weak refs", "Finalize Marking", "GC ref-proc", "Unloading",
    "Eden: ",    "Parallel Time: ",  "Other: ",     "ASParNew",
    "ASCMS",
};

/* Moves `*end` back over one stamp and its colon. */
static bool take_stamp_backward(const char *line, const char **end, struct java8_stamp *stamp) {
    const char *colon = *end;
    colon -= colon > line && colon[-1] == ' ';
    if (colon == line || *--colon != ':') {
        return false;
    }
    const char *at = colon - line >= DATE_BYTES ? colon - DATE_BYTES : colon;
    const char *start = at;
    int64_t ns;
    if (at < colon && at[4] == '-' && take_date_and_time(&at, &ns) && at == colon) {
        stamp->date_ns = stamp->date_ns == UNKNOWN ? ns : stamp->date_ns;
        *end = start;
        return true;
    }
    for (start = colon; start > line && is_digit(start[-1]);) {
        start--;
    }
    if (start > line && start < colon && start[-1] == '#') {
        *end = start - 1;
        return true;
    }
    if (colon - start != 3 || start == line || (start[-1] != '.' && start[-1] != ',')) {
        return false;
    }
    for (start--; start > line && is_digit(start[-1]);) {
        start--;
    }
    at = start;
    bool is_time_of_day = colon - start == sizeof "00.589" - 1 && start - line > 4 &&
                          start[-1] == ':' && start[-4] == ':' && is_digit(start[-5]);
    if (is_time_of_day || !take_scaled(&at, 9, &ns) || ns >= GREATEST_LOG_TIME_NS) {
        return false;
    }
    stamp->uptime_ns = stamp->uptime_ns == UNKNOWN ? ns : stamp->uptime_ns;
    *end = start;
    return true;
}

const char *java8_stamp_before(const char *line, const char *end, struct java8_stamp *stamp) {
    *stamp = (struct java8_stamp){UNKNOWN, UNKNOWN};
    for (;;) {
        /* Of two threads' stamps, one's colon may come after the other's. */
        bool is_doubled = end - line > 4 && starts_with(end - 4, ": : ");
        const char *at = is_doubled ? end - 2 : end;
        if (!take_stamp_backward(line, &at, stamp)) {
            return end;
        }
        end = at;
    }
}

/* Many flags print right after "[GC", so with a stamp anything may follow. */
enum java8_bracket java8_bracket_classify(const char *line, const char *bracket) {
    const char *title = bracket + 1;
    if (starts_with(title, "CMS-concurrent-") || starts_with(title, "GC concurrent-") ||
        starts_with(title, "ASCMS-concurrent-")) {
        return JAVA8_CONCURRENT;
    }
    if (take_text(&title, "Full GC")) {
        return JAVA8_PAUSE;
    }
    if (!take_text(&title, "GC")) {
        return JAVA8_DETAIL;
    }
    title = skip_spaces(title);
    bool is_pause = !*title || is_digit(*title) || *title == '(' || *title == '[' ||
                    starts_with(title, "--") || starts_with(title, "pause") ||
                    starts_with(title, "remark") || starts_with(title, "cleanup") ||
                    starts_with(title, "Before GC") || starts_with(title, "Adaptive") ||
                    starts_with(title, "TLAB") || *title == '{' || *title == '#';
    if (!is_pause && !starts_with(title, "ref-proc") && !starts_with(title, "Worker")) {
        struct java8_stamp stamp;
        is_pause = java8_stamp_before(line, bracket, &stamp) != bracket;
    }
    return is_pause ? JAVA8_PAUSE : JAVA8_DETAIL;
}

static bool is_inner_title(const char *title) {
    return starts_with_any(title, inner_titles, COUNT_OF(inner_titles)) &&
           !starts_with(title, "Unloading class");
}

static bool has_figures_before(const char *line, const char *end) {
    size_t length = (size_t)(end - line);
    return memmem(line, length, " secs]", strlen(" secs]")) ||
           memmem(line, length, "K->", strlen("K->"));
}

static void mark_stamped(const char *line, const char *message, bool opens_pause,
                         struct line_mark *mark) {
    struct java8_stamp stamp;
    const char *start = java8_stamp_before(line, message, &stamp);
    if (has_figures_before(line, start)) {
        return;
    }
    mark->start = start;
    /* Concurrent steps are stamped out of order, even inside a pause, so they move with it. */
    if (opens_pause) {
        mark->time_ns = stamp.uptime_ns == UNKNOWN ? stamp.date_ns : stamp.uptime_ns;
    }
}

enum line_claim java8_line_recognise(const char *line, struct line_mark *mark) {
    for (const char *at = line; (at = strchr(at, '[')); at++) {
        enum java8_bracket bracket = java8_bracket_classify(line, at);
        if (bracket != JAVA8_DETAIL) {
            mark_stamped(line, at, bracket == JAVA8_PAUSE, mark);
            /* A program may well write "[GC (" of its own, but not with a stamp or a time. */
            bool is_sure = mark->start != at || find_text(at, " secs]");
            mark->traits = is_sure ? LINE_TELLS : 0;
            return is_sure ? LINE_OWN : LINE_PERHAPS_OWN;
        }
        if (is_inner_title(at + 1)) {
            return LINE_PERHAPS_OWN;
        }
    }
    const char *closing = find_text(line, " sec");
    if (!closing) {
        const char *flags = find_text(line, JAVA8_FLAGS_LINE);
        mark->start = flags;
        return flags ? LINE_PERHAPS_OWN : LINE_FOREIGN;
    }
    const char *stopped = find_text(line, JVM_STOPPED_MESSAGE);
    if (stopped) {
        mark_stamped(line, stopped, true, mark);
        return LINE_PERHAPS_OWN;
    }
    return find_text(closing, " secs]") ? LINE_PERHAPS_OWN : LINE_FOREIGN;
}
