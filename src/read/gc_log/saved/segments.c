/* A cut may be a restart, a repeat, or the seam between files that were joined in the wrong order.
 * Telling those apart is left to runs.c, so a cut too many does no harm. */
#include "read/gc_log/saved/segments.h"

#include "base/sort.h"
#include "read/gc_log/log_text.h"

/* A thread may be held up this long between stamping its line and writing it. */
#define LATENESS_NS SECOND_NS

enum {
    /* One step back is a change of clocks. With one step in this many, the lines are unsorted. */
    UNSORTED_STEPS = 10
};

typedef int64_t line_key(const struct log_line *line);

struct steps {
    size_t forward;
    size_t back;
    size_t unknown;
};

static int64_t saved_time(const struct log_line *line) {
    return line->saved_ns;
}

static int64_t own_order(const struct log_line *line) {
    return line->time_ns;
}

static int64_t own_number(const struct log_line *line) {
    return line->traits & LINE_ONCE ? line->number : UNKNOWN;
}

static inline struct steps count_steps(const log_line_vector *lines, line_key *key_of) {
    struct steps steps = {0};
    int64_t before = UNKNOWN;
    for (size_t i = 0; i < lines->count; i++) {
        int64_t key = key_of(&lines->items[i]);
        if (key == UNKNOWN) {
            steps.unknown++;
            continue;
        }
        steps.forward += before != UNKNOWN && key > before;
        steps.back += key < before;
        before = key;
    }
    return steps;
}

static void reverse(log_line_vector *lines) {
    for (size_t i = 0; i < lines->count / 2; i++) {
        struct log_line line = lines->items[i];
        lines->items[i] = lines->items[lines->count - 1 - i];
        lines->items[lines->count - 1 - i] = line;
    }
}

static bool was_saved_earlier(const void *first, const void *second, const void *context) {
    (void)context;
    return saved_time(first) < saved_time(second);
}

/* Log stores give the newest line first, or the lines in no order. */
static void put_in_order(log_line_vector *lines) {
    struct steps saved = count_steps(lines, saved_time);
    if (saved.unknown == 0 && saved.back * UNSORTED_STEPS > saved.forward) {
        if (saved.back > saved.forward) {
            reverse(lines);
        }
        VECTOR_SORT(lines, was_saved_earlier, NULL);
    }
    struct steps own = count_steps(lines, own_order);
    if (own.unknown == lines->count) {
        own = count_steps(lines, own_number);
    }
    /* One step back may be a New Year, or a collection that ran inside another. */
    if (own.back > own.forward + 1) {
        reverse(lines);
    }
}

/* Also drops a stamped or numbered line that is the same as the one before it. */
static void fill_in_times(log_line_vector *lines) {
    int64_t time_ns = UNKNOWN;
    for (size_t i = 0; i < lines->count && time_ns == UNKNOWN; i++) {
        time_ns = lines->items[i].time_ns;
    }
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        struct log_line line = lines->items[i];
        time_ns = line.time_ns == UNKNOWN ? time_ns : line.time_ns;
        line.time_ns = time_ns;
        const struct log_line *before = kept ? &lines->items[kept - 1] : NULL;
        bool is_repeat = before && (time_ns != UNKNOWN || line.number != UNKNOWN) &&
                         before->time_ns == time_ns && before->number == line.number &&
                         log_lines_say_the_same(before, &line);
        if (!is_repeat) {
            lines->items[kept++] = line;
        }
    }
    lines->count = kept;
}

static bool goes_on(const struct segment *segment, const struct log_line *line) {
    int64_t back_ns = line->time_ns == UNKNOWN ? 0 : segment->last_ns - line->time_ns;
    if (back_ns > LATENESS_NS || (back_ns > 0 && back_ns >= line->time_ns - segment->first_ns)) {
        return false;
    }
    int64_t last_once = segment->last_once_number;
    if (line->number == UNKNOWN || last_once == UNKNOWN) {
        return true;
    }
    if (!(line->traits & LINE_ONCE)) {
        return line->number != 0 || last_once <= 0 || segment->first_once_number > 0 ||
               segment->greatest_number == 1;
    }
    /* A collection that ran inside another one ends first, just before it. */
    const struct log_line *before = &segment->lines[segment->count - 1];
    bool holds_last =
        line->number == last_once - 1 && line->number >= 0 &&
        (line->time_ns == UNKNOWN || line->time_ns - before->time_ns <= MILLISECOND_NS) &&
        back_ns <= 0;
    return line->number > last_once || holds_last;
}

static void segment_include(struct segment *segment, const struct log_line *line) {
    segment->count++;
    if (line->time_ns > segment->last_ns) {
        int64_t gap_ns = line->time_ns - segment->last_ns;
        segment->longest_gap_ns =
            gap_ns > segment->longest_gap_ns ? gap_ns : segment->longest_gap_ns;
        segment->last_ns = line->time_ns;
    }
    segment->has_late_line |= line->time_ns < segment->last_ns;
    if (line->number == UNKNOWN) {
        return;
    }
    if (segment->least_number == UNKNOWN || line->number < segment->least_number) {
        segment->least_number = line->number;
    }
    if (line->number > segment->greatest_number) {
        segment->greatest_number = line->number;
    }
    if (line->traits & LINE_ONCE && line->number > segment->last_once_number) {
        bool is_first = segment->first_once_number == UNKNOWN;
        segment->first_once_number = is_first ? line->number : segment->first_once_number;
        segment->last_once_number = line->number;
    }
}

void segments_cut(struct log_stream *stream, segment_vector *segments) {
    put_in_order(&stream->lines);
    fill_in_times(&stream->lines);
    for (size_t i = 0; i < stream->lines.count; i++) {
        struct log_line *line = &stream->lines.items[i];
        if (i == 0 || !goes_on(VECTOR_LAST(segments), line)) {
            struct segment segment = {
                .stream = stream,
                .lines = line,
                .first_ns = line->time_ns,
                .last_ns = line->time_ns,
                .least_number = UNKNOWN,
                .greatest_number = UNKNOWN,
                .first_once_number = UNKNOWN,
                .last_once_number = UNKNOWN,
            };
            VECTOR_PUSH(segments, segment);
        }
        segment_include(VECTOR_LAST(segments), line);
    }
}
