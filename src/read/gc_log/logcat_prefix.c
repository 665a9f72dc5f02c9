/* Finds the time, pid and tid in any of logcat's formats:
 *
 *     I/tag( 4100): ...                           brief; "time" puts a date before it
 *     I( 4100: 4107) ...                          thread; "process" has no tid
 *     03-14 09:26:00.589  4100  4107 I tag: ...   threadtime, with or without year, zone or uid
 *     1773480360.589  4100  4107 I tag: ...       epoch, monotonic
 *     [ 03-14 09:26:00.589  4100: 4107 I/tag ]    long, whose message is on the next line
 *     2026-03-14 09:26:00.589  4100-4107  tag  package  I  ...     Android Studio */
#include "read/gc_log/logcat_prefix.h"

#include "base/units.h"
#include "read/gc_log/log_text.h"

static bool take_clock_seconds(const char **at, int64_t *ns) {
    const char *next = *at;
    if (next[strspn(next, "0123456789")] != '.' || !take_scaled(&next, 9, ns) ||
        *ns > GREATEST_LOG_TIME_NS) {
        return false;
    }
    *at = next;
    return true;
}

static bool is_priority(const char *word) {
    return word[0] && strchr("VDIWEFA", word[0]) && word[1] && strchr(" /(", word[1]);
}

/* The last two numbers before the priority: a zone or a uid may come before them. */
static void read_leading_ids(const char *at, const char *end, struct logcat_prefix *prefix) {
    int64_t earlier = UNKNOWN;
    int64_t later = UNKNOWN;
    for (at = skip_spaces(at); at < end && !is_priority(at); at = skip_spaces(at)) {
        int64_t first;
        int64_t second;
        if (take_count(&at, &first)) {
            if ((take_text(&at, "-") || take_text(&at, ":")) && take_count(&at, &second)) {
                earlier = first;
                later = second;
                break;
            }
            earlier = later;
            later = first;
        }
        at += strcspn(at, " ");
    }
    if (earlier != UNKNOWN) {
        prefix->pid = earlier;
        prefix->tid = later;
    }
}

static void read_bracketed_ids(const char *at, const char *end, struct logcat_prefix *prefix) {
    for (; at < end; at++) {
        if (*at != '(') {
            continue;
        }
        const char *next = skip_spaces(at + 1);
        int64_t pid;
        int64_t tid = UNKNOWN;
        if (!take_count(&next, &pid)) {
            continue;
        }
        if (take_text(&next, ":")) {
            next = skip_spaces(next);
            take_count(&next, &tid);
        }
        if (*next == ')') {
            prefix->pid = pid;
            prefix->tid = tid;
        }
    }
}

struct logcat_prefix logcat_prefix_read(const char *line, const char *message) {
    struct logcat_prefix prefix = {UNKNOWN, UNKNOWN, UNKNOWN};
    const char *at = line + strspn(line, "[ ");
    int64_t time_ns;
    if (take_date_and_time(&at, &time_ns) || take_clock_seconds(&at, &time_ns)) {
        prefix.time_ns = time_ns;
    }
    read_leading_ids(at, message, &prefix);
    if (prefix.pid == UNKNOWN) {
        read_bracketed_ids(at, message, &prefix);
    }
    return prefix;
}
