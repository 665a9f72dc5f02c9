/* The decorators are told apart by their looks, since a log does not say which were asked for. */
#include "read/gc_log/jvm/jvm_line.h"

#include "base/memory.h"
#include "base/units.h"
#include "read/gc_log/log_text.h"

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
    const char *at = decorator.text;
    const char *number_end = skip_number(at);
    if (*number_end == '-') {
        return take_date_and_time(&at, time_ns) ? JVM_CLOCK_DATE : JVM_CLOCK_NONE;
    }
    struct slice unit = {number_end, decorator.length - (size_t)(number_end - at)};
    bool is_nanoseconds = slice_is(unit, "ns");
    if (!is_nanoseconds && !slice_is(unit, "s") && !slice_is(unit, "ms")) {
        return JVM_CLOCK_NONE;
    }
    int scale = unit.length == 1 ? 9 : 6;
    if (!take_scaled(&at, is_nanoseconds ? 0 : scale, time_ns) ||
        *time_ns >= GREATEST_LOG_TIME_NS) {
        return JVM_CLOCK_NONE;
    }
    if (is_nanoseconds) {
        return JVM_CLOCK_NANOSECONDS;
    }
    return *time_ns > LEAST_UNIX_TIME_NS ? JVM_CLOCK_UNIX_MS : JVM_CLOCK_UPTIME;
}

static void read_figure(struct slice decorator, const char *bracket, struct jvm_line *line) {
    int64_t value;
    const char *at = decorator.text;
    enum jvm_clock clock = read_clock(decorator, &value);
    if (clock != JVM_CLOCK_NONE) {
        /* The clocks come first, so any brackets before them are not the JVM's. */
        if (line->clock == JVM_CLOCK_NONE) {
            *line = (struct jvm_line){.start = bracket, .decorator_count = 1, .number = UNKNOWN};
        }
        line->time_ns = clock >= line->clock ? value : line->time_ns;
        line->clock = clock >= line->clock ? clock : line->clock;
    } else if (take_count(&at, &value) && at == decorator.text + decorator.length) {
        line->number_is_pid = line->number != UNKNOWN;
        line->number = line->number_is_pid ? line->number : value;
    }
}

/* The JVM pads a decorator with spaces. */
static inline bool is_word(const char *at, const char *word) {
    return take_text(&at, word) && (*at == ']' || *at == ' ');
}

/* Returns whether it is a level or tags that are known. */
static bool read_word(const char *at, struct jvm_line *line) {
    if (is_word(at, "info") || is_word(at, "warning")) {
        line->has_level = true;
    } else if (is_word(at, "gc")) {
        line->tags = JVM_TAGS_GC_ALONE;
    } else if (take_text(&at, "gc,") || is_word(at, "safepoint")) {
        bool has_timings = is_word(at, "start") || is_word(at, "phases") || is_word(at, "marking");
        line->tags = has_timings ? JVM_TAGS_TIMINGS : JVM_TAGS_OTHER_GC;
    } else if (is_word(at, "debug") || is_word(at, "trace")) {
        line->has_level = true;
        line->is_verbose = true;
    } else {
        return false;
    }
    return true;
}

/* Reads the brackets that follow each other from `at` on, and sets the message to what is next. */
static void read_decorators(const char *at, struct jvm_line *line) {
    *line = (struct jvm_line){.start = at, .time_ns = UNKNOWN, .number = UNKNOWN};
    while (*at == '[') {
        const char *close = strchr(at, ']');
        const char *text = skip_spaces(at + 1);
        if (!close || (!read_word(text, line) && memchr(text, '[', (size_t)(close - text)))) {
            break;
        }
        line->decorator_count++;
        if (is_digit(*text)) {
            read_figure(slice_trim(text, close), at, line);
        }
        at = close + 1;
    }
    line->id = UNKNOWN;
    line->message = skip_spaces(at);
}

/* "GC(7) ", and the generation that may follow it. */
static bool take_id(struct jvm_line *line) {
    const char *at = line->message;
    int64_t id;
    if (!take_text(&at, "GC(") || !take_count(&at, &id) || !take_text(&at, ")")) {
        return false;
    }
    at = skip_spaces(at);
    if ((at[0] == 'Y' || at[0] == 'y' || at[0] == 'O') && starts_with(at + 1, ": ")) {
        line->generation = at[0];
        at = skip_spaces(at + 2);
    }
    line->id = id;
    line->message = at;
    return true;
}

static void read_undecorated_id(const char *text, struct jvm_line *line) {
    for (const char *start = text; (start = find_text(start, "GC(")); start++) {
        struct jvm_line found = {start, .time_ns = UNKNOWN, .number = UNKNOWN, .message = start};
        if ((start == text || !is_letter(start[-1])) && take_id(&found)) {
            *line = found;
            return;
        }
    }
}

/* Whatever saved the log may have put brackets of its own before the JVM's. */
void jvm_line_read(const char *text, struct jvm_line *line) {
    struct jvm_line best = {.time_ns = UNKNOWN, .number = UNKNOWN, .id = UNKNOWN, .message = text};
    for (const char *at = *text == '[' ? text : strchr(text, '['); at; at = strchr(at, '[')) {
        read_decorators(at, line);
        at = line->decorator_count ? line->message : at + 1;
        if (line->decorator_count && (take_id(line) || line->tags)) {
            return;
        }
        if (line->clock ? line->has_level || !best.has_level || !best.clock
                        : line->has_level && !best.clock) {
            best = *line;
        }
    }
    *line = best;
    read_undecorated_id(text, line);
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

/* A title is words, which end at a remark, at a figure or at what does not belong to the line. */
static const char *title_end(const char *at) {
    for (;;) {
        const char *end = at;
        while (is_letter(*end) || *end == '-' || *end == ':') {
            end++;
        }
        if (*end != ' ') {
            return *end && strchr("=_./0123456789", *end) ? at : end;
        }
        at = end + 1;
    }
}

bool jvm_step_read(const char *message, struct jvm_step *step) {
    *step = (struct jvm_step){
        .heap_before_bytes = UNKNOWN, .heap_after_bytes = UNKNOWN, .duration_ns = UNKNOWN};
    const char *end = message + strlen(message);
    const char *at = message;
    if (starts_with(at, "Phase ") && is_digit(at[strlen("Phase ")])) {
        at += strlen("Phase 1");
    }
    at = title_end(at);
    step->title = slice_trim(message, at);
    if (step->title.length && step->title.text[step->title.length - 1] == ':') {
        step->title.length--;
    }
    step->remarks = slice_trim(at, skip_remarks(at, end));
    at = skip_remarks(at, end);

    if (is_digit(*at) && find_text(at, "->") &&
        !(take_heap_size(&at, end, &step->heap_before_bytes) && take_text(&at, "->") &&
          take_heap_size(&at, end, &step->heap_after_bytes))) {
        return false;
    }
    /* Java 9 and 10 put the step's start and end in parentheses here. */
    at = skip_remarks(skip_spaces(at), end);
    step->is_aborted = take_text(&at, "Aborted");
    return !is_digit(*at) || (take_duration(&at, &step->duration_ns) && !is_letter(*at));
}
