/* The decorators are told apart by their looks, since a log does not say which were asked for. */
#include "read/gc_log/jvm_line.h"

#include "base/memory.h"
#include "base/units.h"
#include "read/gc_log/log_text.h"

/* A count of milliseconds above this is since 1970, not since the JVM's start. */
#define LEAST_UNIX_TIME_NS (INT64_C(1000000000) * SECOND_NS)
#define GREATEST_TIME_NS (INT64_C(4000000000) * SECOND_NS)

bool slice_starts_with(struct slice slice, const char *text) {
    return slice.length >= strlen(text) && starts_with(slice.text, text);
}

bool slice_is(struct slice slice, const char *text) {
    return slice.length == strlen(text) && starts_with(slice.text, text);
}

static struct slice slice_trim(const char *start, const char *end) {
    while (start < end && *start == ' ') {
        start++;
    }
    while (end > start && end[-1] == ' ') {
        end--;
    }
    return (struct slice){start, (size_t)(end - start)};
}

static enum jvm_clock read_clock(struct slice decorator, int64_t *time_ns) {
    static const struct {
        const char *unit;
        int scale;
        enum jvm_clock clock;
    } counts[] = {
        {"s", 9, JVM_CLOCK_UPTIME},
        {"ms", 6, JVM_CLOCK_UPTIME},
        {"ns", 0, JVM_CLOCK_NANOSECONDS},
    };
    const char *at = decorator.text;
    if (take_date_and_time(&at, time_ns)) {
        return JVM_CLOCK_DATE;
    }
    const char *unit = at + strspn(at, "0123456789.,");
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (slice_is(slice_trim(unit, decorator.text + decorator.length), counts[i].unit) &&
            take_scaled(&at, counts[i].scale, time_ns) && *time_ns < GREATEST_TIME_NS) {
            bool is_unix = counts[i].clock == JVM_CLOCK_UPTIME && *time_ns > LEAST_UNIX_TIME_NS;
            return is_unix ? JVM_CLOCK_UNIX_MS : counts[i].clock;
        }
    }
    return JVM_CLOCK_NONE;
}

static void read_decorator(struct slice decorator, struct jvm_line *line) {
    int64_t value;
    const char *at = decorator.text;
    enum jvm_clock clock = read_clock(decorator, &value);
    line->decorator_count++;
    if (clock != JVM_CLOCK_NONE) {
        line->time_ns = clock >= line->clock ? value : line->time_ns;
        line->clock = clock >= line->clock ? clock : line->clock;
    } else if (take_count(&at, &value) && at == decorator.text + decorator.length) {
        line->number_is_pid = line->number != UNKNOWN;
        line->number = line->number_is_pid ? line->number : value;
    } else if (slice_is(decorator, "debug") || slice_is(decorator, "trace")) {
        line->has_level = true;
        line->is_verbose = true;
    } else if (slice_is(decorator, "info") || slice_is(decorator, "warning")) {
        line->has_level = true;
    } else if (slice_is(decorator, "gc")) {
        line->tags = JVM_TAGS_GC_ALONE;
    } else if (slice_starts_with(decorator, "gc,")) {
        bool has_timings = slice_is(decorator, "gc,start") || slice_is(decorator, "gc,phases") ||
                           slice_is(decorator, "gc,marking");
        line->tags = has_timings ? JVM_TAGS_TIMINGS : JVM_TAGS_OTHER_GC;
    }
}

/* Returns where "GC(n) " starts, or NULL, and sets the id and the message. */
static const char *find_id(const char *text, struct jvm_line *line) {
    for (const char *start = text; (start = strstr(start, "GC(")); start++) {
        const char *at = start + strlen("GC(");
        int64_t id;
        if ((start == text || start[-1] == ' ' || start[-1] == ']') && take_count(&at, &id) &&
            take_text(&at, ")")) {
            line->id = id;
            line->message = at;
            return start;
        }
    }
    return NULL;
}

struct jvm_line jvm_line_read(const char *text) {
    struct jvm_line line = {.time_ns = UNKNOWN, .number = UNKNOWN, .id = UNKNOWN, .message = text};
    const char *id = find_id(text, &line);

    /* Whatever gathered the log may have put words and brackets of its own before the decorators,
     * which are then the last run of brackets before the id. */
    struct jvm_line undecorated = line;
    for (const char *at = strchr(text, '['); at && (!id || at < id); at = strchr(at, '[')) {
        line = undecorated;
        for (const char *close; *at == '[' && (close = strchr(at, ']')); at = close + 1) {
            read_decorator(slice_trim(at + 1, close), &line);
        }
        line.message = id ? line.message : at;
        if (*at == '[' || line.tags || line.has_level || (!id && line.clock)) {
            break;
        }
    }

    line.message = skip_spaces(line.message);
    if (line.message[0] && strchr("YyO", line.message[0]) && starts_with(line.message + 1, ": ")) {
        line.generation = line.message[0];
        line.message = skip_spaces(line.message + 2);
    }
    return line;
}

/* The end of the parentheses that open at `at`, or NULL if they do not close before `end`. */
static const char *parentheses_end(const char *at, const char *end) {
    for (size_t depth = 0; at < end; at++) {
        depth += *at == '(';
        if (*at == ')' && --depth == 0) {
            return at + 1;
        }
    }
    return NULL;
}

bool jvm_remark_take(struct slice *remarks, struct slice *remark) {
    const char *end = remarks->text + remarks->length;
    const char *close = remarks->length ? parentheses_end(remarks->text, end) : NULL;
    if (!close) {
        return false;
    }
    *remark = slice_trim(remarks->text + 1, close - 1);
    *remarks = slice_trim(close, end);
    return true;
}

/* A size, and the capacity or share that may follow it: "35M(64M)". */
static bool take_heap_size(const char **at, const char *end, int64_t *bytes) {
    if (!take_size(at, bytes)) {
        return false;
    }
    const char *close = **at == '(' ? parentheses_end(*at, end) : *at;
    *at = close ? close : *at;
    return close != NULL;
}

static const char *skip_remarks(const char *at, const char *end) {
    for (const char *close; *at == '(' && (close = parentheses_end(at, end));) {
        at = skip_spaces(close);
    }
    return at;
}

bool jvm_step_read(const char *message, struct jvm_step *step) {
    *step = (struct jvm_step){
        .heap_before_bytes = UNKNOWN, .heap_after_bytes = UNKNOWN, .duration_ns = UNKNOWN};
    const char *end = message + strlen(message);
    const char *at = message;
    if (starts_with(at, "Phase ") && is_digit(at[strlen("Phase ")])) {
        at += strlen("Phase 1");
    }
    at += strcspn(at, "(0123456789");
    step->title = slice_trim(message, at);
    if (step->title.length && step->title.text[step->title.length - 1] == ':') {
        step->title.length--;
    }
    step->remarks = slice_trim(at, skip_remarks(at, end));
    at = skip_remarks(at, end);

    if (strstr(at, "->") &&
        !(take_heap_size(&at, end, &step->heap_before_bytes) && take_text(&at, "->") &&
          take_heap_size(&at, end, &step->heap_after_bytes))) {
        return false;
    }
    /* Java 9 and 10 put the step's start and end in parentheses here. */
    at = skip_remarks(skip_spaces(at), end);
    step->is_aborted = take_text(&at, "Aborted");
    return at == end || (take_duration(&at, &step->duration_ns) && at == end);
}
