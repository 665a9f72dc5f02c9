/* Segments are taken earliest first. Each joins the first run that it can be part of.
 *
 * Where a runtime numbers its cycles, the numbers decide: they must meet or overlap, and where they
 * overlap the lines must be the same. Where it does not, a segment must be of the same log and
 * source as the run, and repeat its lines, fill a hole in it, or follow it closely. */
#include "read/gc_log/saved/runs.h"

#include "base/bisect.h"
#include "base/sort.h"
#include "read/gc_log/log_text.h"
#include "read/gc_log/saved/segments.h"

#include <inttypes.h>

enum {
    LINES_COMPARED = 8,
    /* These two keep the work linear where a log has thousands of runs, or of lines at one time. */
    RUNS_TRIED = 256,
    LINES_SEARCHED_FOR_REPEAT = 256,
    /* A cycle that has only begun has a number, but perhaps no line yet. */
    NUMBERS_IN_FLIGHT = 3,
    /* How many times longer than any other the gap at a seam may be. */
    GAP_FACTOR = 10,
};

struct run {
    struct segment whole; /* the first segment, with the extents of all */
    VECTOR(const struct segment *) segments;
};

struct joining {
    VECTOR(struct run) runs;
    struct map once_index; /* into once_lines, by run and number */
    VECTOR(const struct log_line *) once_lines;
};

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static bool starts_earlier(const void *first, const void *second, const void *context) {
    (void)context;
    const struct segment *a = first;
    const struct segment *b = second;
    return a->first_ns != b->first_ns ? a->first_ns < b->first_ns
                                      : a->least_number < b->least_number;
}

static bool contradicts(const struct joining *self, size_t run, const struct segment *segment) {
    bool is_same_source = self->runs.items[run].whole.stream->source == segment->stream->source;
    size_t compared = 0;
    for (size_t i = 0; i < segment->count && compared < LINES_COMPARED; i++) {
        const struct log_line *line = &segment->lines[i];
        if (!(line->traits & LINE_ONCE)) {
            continue;
        }
        compared++;
        uint32_t index = map_get(&self->once_index, run, (uint64_t)line->number);
        if (index != MAP_ABSENT &&
            (!is_same_source || !log_lines_say_the_same(self->once_lines.items[index], line))) {
            return true;
        }
    }
    return false;
}

static bool numbers_meet(const struct segment *run, const struct segment *segment) {
    int64_t first =
        segment->first_once_number == UNKNOWN ? segment->least_number : segment->first_once_number;
    return segment->least_number - 1 <= run->greatest_number && first >= run->least_number - 1 &&
           first - NUMBERS_IN_FLIGHT <= run->greatest_number;
}

/* The first of a segment's lines that is not before a time. */
static size_t first_line_from(const struct segment *segment, int64_t time_ns) {
    return PARTITION_POINT(i, 0, segment->count, segment->lines[i].time_ns < time_ns);
}

static bool has_line(const struct segment *segment, const struct log_line *line) {
    for (size_t i = first_line_from(segment, line->time_ns);
         i < segment->count && segment->lines[i].time_ns == line->time_ns; i++) {
        if (log_lines_say_the_same(&segment->lines[i], line)) {
            return true;
        }
    }
    return false;
}

static bool repeats_or_fills_hole(const struct run *run, const struct segment *segment) {
    const struct log_line *telling = segment->lines;
    while (telling + 1 < segment->lines + segment->count && !(telling->traits & LINE_TELLS)) {
        telling++;
    }
    bool is_in_hole = segment->first_ns > run->whole.first_ns;
    size_t count = run->segments.count;
    for (size_t i = count > RUNS_TRIED ? count - RUNS_TRIED : 0; i < count; i++) {
        const struct segment *other = run->segments.items[i];
        if (has_line(other, telling)) {
            return true;
        }
        size_t next = first_line_from(other, segment->first_ns + 1);
        is_in_hole &= next == other->count || other->lines[next].time_ns >= segment->last_ns;
    }
    return is_in_hole;
}

static bool times_meet(const struct run *run, const struct segment *segment) {
    if (segment->first_ns == UNKNOWN || run->whole.first_ns == UNKNOWN) {
        return segment->first_ns == run->whole.first_ns;
    }
    if (segment->first_ns <= run->whole.last_ns) {
        return repeats_or_fills_hole(run, segment);
    }
    int64_t usual_ns = larger(run->whole.longest_gap_ns, segment->longest_gap_ns);
    return (segment->first_ns - run->whole.last_ns) / GAP_FACTOR <= larger(usual_ns, SECOND_NS);
}

/* A program that does the same thing each time may log the same each time, from start to end. */
static bool is_rerun(const struct segment *run, const struct segment *segment) {
    return run->stream == segment->stream && run->first_ns == segment->first_ns &&
           run->last_ns == segment->last_ns && run->least_number == segment->least_number &&
           run->greatest_number == segment->greatest_number && segment->least_number <= 1;
}

static bool can_join(const struct joining *self, size_t index, const struct segment *segment) {
    const struct run *run = &self->runs.items[index];
    const struct log_stream *ours = run->whole.stream;
    const struct log_stream *theirs = segment->stream;
    if (ours->dialect != theirs->dialect || ours->writer != theirs->writer) {
        return false;
    }
    bool is_same_log = ours->log == theirs->log && ours->source == theirs->source;
    if (ours->dialect->is_shared) {
        return is_same_log;
    }
    if (is_rerun(&run->whole, segment)) {
        return false;
    }
    if (segment->least_number != UNKNOWN && run->whole.least_number != UNKNOWN) {
        return numbers_meet(&run->whole, segment) && !contradicts(self, index, segment);
    }
    return is_same_log && segment->least_number != -1 && times_meet(run, segment);
}

static void index_once_lines(struct joining *self, size_t run, const struct segment *segment) {
    for (size_t i = 0; i < segment->count; i++) {
        const struct log_line *line = &segment->lines[i];
        if (line->traits & LINE_ONCE) {
            *map_place(&self->once_index, run, (uint64_t)line->number) =
                (uint32_t)self->once_lines.count;
            VECTOR_PUSH(&self->once_lines, line);
        }
    }
}

static void join(struct joining *self, const struct segment *segment, bool is_last) {
    size_t count = self->runs.count;
    size_t index = count > RUNS_TRIED ? count - RUNS_TRIED : 0;
    while (index < count && !can_join(self, index, segment)) {
        index++;
    }
    if (index == count) {
        VECTOR_PUSH(&self->runs, (struct run){.whole = *segment});
    }
    struct run *run = &self->runs.items[index];
    VECTOR_PUSH(&run->segments, segment);
    struct segment *whole = &run->whole;
    whole->last_ns = larger(whole->last_ns, segment->last_ns);
    whole->longest_gap_ns = larger(whole->longest_gap_ns, segment->longest_gap_ns);
    whole->greatest_number = larger(whole->greatest_number, segment->greatest_number);
    whole->least_number =
        whole->least_number == UNKNOWN ? segment->least_number : whole->least_number;
    if (!is_last) {
        index_once_lines(self, index, segment);
    }
}

/* Without a clock the numbers give the order. A line with neither keeps its place at the front. */
static int64_t order_of(const struct log_line *line) {
    return line->time_ns == UNKNOWN ? line->number : line->time_ns;
}

static bool is_line_earlier(const void *first, const void *second, const void *context) {
    (void)context;
    return order_of(first) < order_of(second);
}

static bool repeats_earlier_line(const struct log_line *lines, size_t count,
                                 const struct log_line *line) {
    for (size_t back = 1; back <= count && back <= LINES_SEARCHED_FOR_REPEAT; back++) {
        const struct log_line *earlier = &lines[count - back];
        if (order_of(line) == UNKNOWN || order_of(earlier) != order_of(line)) {
            return false;
        }
        if (earlier->number == line->number && log_lines_say_the_same(earlier, line)) {
            return true;
        }
    }
    return false;
}

static void merge_segments(const struct run *run, log_line_vector *lines) {
    for (size_t i = 0; i < run->segments.count; i++) {
        VECTOR_APPEND(lines, run->segments.items[i]->lines, run->segments.items[i]->count);
    }
    VECTOR_SORT(lines, is_line_earlier, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        if (!repeats_earlier_line(lines->items, kept, &lines->items[i])) {
            lines->items[kept++] = lines->items[i];
        }
    }
    lines->count = kept;
}

struct numbered_line {
    int64_t number;
    const struct log_line *line;
};

static bool has_lower_number(const void *first, const void *second, const void *context) {
    (void)context;
    return ((const struct numbered_line *)first)->number <
           ((const struct numbered_line *)second)->number;
}

/* Cycles that began before the log did may have lines in it, so the count starts at the first that
 * ended in it. */
static void warn_of_gaps(const struct log_run *run) {
    VECTOR(struct numbered_line) numbers = {0};
    int64_t first_once = INT64_MAX;
    for (const struct log_line *line = run->lines; line < run->lines + run->line_count; line++) {
        if (line->number >= 0 &&
            (!numbers.count || VECTOR_LAST(&numbers)->number != line->number)) {
            VECTOR_PUSH(&numbers, (struct numbered_line){line->number, line});
        }
        if (line->number >= 0 && line->traits & LINE_ONCE && first_once == INT64_MAX) {
            first_once = line->number;
        }
    }
    VECTOR_SORT(&numbers, has_lower_number, NULL);
    const struct log_line *after_first_gap = NULL;
    int64_t missing = 0;
    for (size_t i = 1; i < numbers.count; i++) {
        int64_t before = numbers.items[i - 1].number;
        if (before >= first_once && numbers.items[i].number - before > 1) {
            missing += numbers.items[i].number - before - 1;
            after_first_gap = after_first_gap ? after_first_gap : numbers.items[i].line;
        }
    }
    if (after_first_gap) {
        warnings_add(builder_warnings(run->builder), "gc_cycles_missing", (uint64_t)missing,
                     "%s: line %" PRIu32 ": the numbering has its first gap before cycle %" PRId64
                     "; %s in all are missing from the log, so its totals and shares are too low",
                     run->file_names[after_first_gap->file], after_first_gap->line_number,
                     after_first_gap->number, format_count(missing).text);
    }
    VECTOR_FREE(&numbers);
}

static void read_run(const struct run *joined, struct log_run run) {
    log_line_vector merged = {0};
    run.lines = joined->whole.lines;
    run.line_count = joined->whole.count;
    if (joined->segments.count > 1 || joined->whole.has_late_line) {
        merge_segments(joined, &merged);
        run.lines = merged.items;
        run.line_count = merged.count;
    }
    bool tells = false;
    for (size_t i = 0; i < run.line_count && !tells; i++) {
        tells = run.lines[i].traits & LINE_TELLS;
    }
    if (tells) {
        warn_of_gaps(&run);
        joined->whole.stream->dialect->read(&run);
    }
    VECTOR_FREE(&merged);
}

static bool comes_earlier_in_input(const void *first, const void *second, const void *context) {
    (void)context;
    const struct log_line *a = ((const struct run *)first)->whole.lines;
    const struct log_line *b = ((const struct run *)second)->whole.lines;
    return a->file != b->file ? a->file < b->file : a->line_number < b->line_number;
}

void runs_read(struct log_store *store, const char *const *file_names, struct builder *builder) {
    segment_vector segments = {0};
    bool has_several_files = false;
    for (size_t i = 0; i < store->streams.count; i++) {
        segments_cut(&store->streams.items[i], &segments);
        has_several_files |= VECTOR_LAST(&segments)->lines->file != segments.items[0].lines->file;
    }
    VECTOR_SORT(&segments, starts_earlier, NULL);
    struct joining self = {0};
    for (size_t i = 0; i < segments.count; i++) {
        join(&self, &segments.items[i], i + 1 == segments.count);
    }
    map_free(&self.once_index);
    VECTOR_FREE(&self.once_lines);

    VECTOR_SORT(&self.runs, comes_earlier_in_input, NULL);
    for (size_t i = 0; i < self.runs.count; i++) {
        struct run *run = &self.runs.items[i];
        const char *source = string_text(&store->names, run->whole.stream->source);
        if (!*source && has_several_files && self.runs.count > 1) {
            source = file_names[run->whole.lines->file];
        }
        read_run(run, (struct log_run){builder, .source = source, .file_names = file_names});
        VECTOR_FREE(&run->segments);
    }
    VECTOR_FREE(&self.runs);
    VECTOR_FREE(&segments);
}
