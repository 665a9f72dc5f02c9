/* Reads the GC lines that ART and Dalvik write to logcat:
 *
 *     Explicit concurrent copying GC freed 707218(7042KB) AllocSpace objects, 25(4376B) LOS
 *     objects, 39% free, 109MB/180MB, paused 25.184ms,86us total 158.793ms
 *
 *     GC_CONCURRENT freed 612K, 4% free 14020K/14600K, paused 3ms+6ms, total 48ms
 *
 *     WaitForGcToComplete blocked Alloc on HeapTrim for 12.407ms
 *
 * A line is written when its collection ends. It gives the pauses' lengths but not their places. */
#include "read/gc_log/log_events.h"
#include "read/gc_log/log_text.h"
#include "read/gc_log/logcat_prefix.h"

#define ART_MARKER " GC freed "

enum {
    MAX_PAUSES = 16
};

struct collection {
    const char *runtime;
    struct log_cycle cycle;
    int64_t pauses_ns[MAX_PAUSES];
    size_t pause_count;
};

struct art_log {
    struct builder *builder;
    struct log_writer *writer;
    struct string_pool *strings;
    int64_t instance;
    int64_t latest_ns;
    int64_t years_ns;        /* added to dates, which have no year, after each New Year */
    struct map cycle_counts; /* by process */
};

static const struct logcat_prefix no_prefix = {UNKNOWN, UNKNOWN, UNKNOWN};

/* ART's count of freed bytes can be negative, after a collection that copied. */
static bool take_signed_size(const char **at, int64_t *bytes) {
    bool is_negative = take_text(at, "-");
    if (!take_size(at, bytes)) {
        return false;
    }
    *bytes = is_negative ? -*bytes : *bytes;
    return true;
}

/* "25(4376B)" */
static bool take_objects(const char **at, int64_t *objects, int64_t *bytes) {
    const char *next = *at;
    int64_t count;
    if (!take_count(&next, &count) || !take_text(&next, "(") || !take_signed_size(&next, bytes) ||
        !take_text(&next, ")")) {
        return false;
    }
    *objects = count;
    *at = next;
    return true;
}

/* "39% free, 109MB/180MB, ", or Dalvik's "4% free 14020K/14600K, " */
static bool take_heap(const char **at, struct log_cycle *cycle) {
    int64_t ignored;
    return take_count(at, &ignored) && (take_text(at, "% free, ") || take_text(at, "% free ")) &&
           take_size(at, &cycle->heap_after_bytes) && take_text(at, "/") &&
           take_size(at, &ignored) && take_text(at, ", ");
}

static bool take_pauses(const char **at, const char *separator, struct collection *collection) {
    if (!take_text(at, "paused ")) {
        return false;
    }
    do {
        if (collection->pause_count == MAX_PAUSES ||
            !take_duration(at, &collection->pauses_ns[collection->pause_count++])) {
            return false;
        }
    } while (take_text(at, separator));
    return true;
}

/* The cause is the last word before the marker that starts with a capital; the kind follows it. */
static const char *art_message_start(const char *line, const char *marker) {
    for (const char *at = marker; at > line;) {
        at--;
        if (*at == ':') {
            return NULL;
        }
        if (*at >= 'A' && *at <= 'Z' && (at == line || at[-1] == ' ' || at[-1] == ':')) {
            return at[1] == ' ' ? NULL : at;
        }
    }
    return NULL;
}

static bool parse_art(struct art_log *log, const char *message, const char *marker,
                      struct collection *collection) {
    struct log_cycle *cycle = &collection->cycle;
    int64_t *amounts = cycle->amounts;
    const char *kind = message + strcspn(message, " ");
    collection->runtime = "art";
    cycle->cause = string_intern(log->strings, message, (size_t)(kind - message));
    cycle->kind =
        kind < marker ? string_intern(log->strings, kind + 1, (size_t)(marker - kind - 1)) : 0;
    cycle->flags = starts_with(message, "Explicit ") ? GC_FORCED : 0;

    const char *at = marker + strlen(ART_MARKER);
    bool has_freed = take_objects(&at, &amounts[GC_FREED_OBJECTS], &amounts[GC_FREED_BYTES])
                         ? take_text(&at, " AllocSpace objects, ")
                         : take_signed_size(&at, &amounts[GC_FREED_BYTES]) &&
                               take_text(&at, " AllocSpace bytes, ");
    return has_freed &&
           take_objects(&at, &amounts[GC_FREED_LARGE_OBJECTS], &amounts[GC_FREED_LARGE_BYTES]) &&
           take_text(&at, " LOS objects, ") && take_heap(&at, cycle) &&
           take_pauses(&at, ",", collection) && take_text(&at, " total ") &&
           take_duration(&at, &cycle->time.duration_ns);
}

/* "GC_FOR_ALLOC freed " */
static const char *dalvik_message_start(const char *line) {
    for (const char *at = line; (at = find_text(at, "GC_")); at++) {
        if (starts_with(at + strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"), " freed ")) {
            return at;
        }
    }
    return NULL;
}

/* Before Android 2.3 the whole collection was one pause: "1234 objects / 5678 bytes in 60ms". */
static bool parse_early_dalvik(const char *at, struct collection *collection) {
    struct log_cycle *cycle = &collection->cycle;
    if (!take_count(&at, &cycle->amounts[GC_FREED_OBJECTS]) || !take_text(&at, " objects / ") ||
        !take_count(&at, &cycle->amounts[GC_FREED_BYTES]) || !take_text(&at, " bytes in ") ||
        !take_duration(&at, &cycle->time.duration_ns)) {
        return false;
    }
    collection->pauses_ns[collection->pause_count++] = cycle->time.duration_ns;
    return true;
}

static bool parse_dalvik(struct art_log *log, const char *message, struct collection *collection) {
    struct log_cycle *cycle = &collection->cycle;
    const char *at = message + strcspn(message, " ");
    collection->runtime = "dalvik";
    cycle->cause = string_intern(log->strings, message, (size_t)(at - message));
    cycle->flags = starts_with(message, "GC_EXPLICIT ") ? GC_FORCED : 0;

    take_text(&at, " freed ");
    if (take_text(&at, "<1K")) {
        cycle->amounts[GC_FREED_BYTES] = 0; /* rounded down, as all its sizes are */
    } else if (!take_size(&at, &cycle->amounts[GC_FREED_BYTES])) {
        return parse_early_dalvik(at, collection);
    }
    /* Some builds add a count of objects here, and Android 2.3 the external heap below. */
    at += *at == ' ' ? strcspn(at, ",") : 0;
    if (!take_text(&at, ", ") || !take_heap(&at, cycle)) {
        return false;
    }
    if (starts_with(at, "external ") && find_text(at, "paused ")) {
        at = find_text(at, "paused ");
    }
    return take_pauses(&at, "+", collection) &&
           (!*at || (take_text(&at, ", total ") && take_duration(&at, &cycle->time.duration_ns)));
}

/* Only an allocation that waits is a stall: a collector's own thread may wait too. */
static const char *stall_message_start(const char *line, const char **runtime) {
    const char *message = find_text(line, "WaitForGcToComplete blocked ");
    if (message) {
        *runtime = "art";
        return find_text(message, "blocked Alloc on ") || find_text(message, "cause Alloc")
                   ? message
                   : NULL;
    }
    *runtime = "dalvik";
    return find_text(line, "WAIT_FOR_CONCURRENT_GC blocked ");
}

static bool is_new_year(int64_t before_ns, int64_t after_ns) {
    return before_ns - after_ns > 300 * DAY_NS && before_ns - after_ns < 366 * DAY_NS;
}

/* Where and when a line was written. */
struct place {
    struct log_collector collector;
    track_id thread;
    int64_t time_ns;
    bool is_timed;
};

static struct place place_of(struct art_log *log, struct logcat_prefix prefix,
                             const char *runtime) {
    struct catalog *catalog = builder_catalog(log->builder);
    bool is_timed = prefix.time_ns != UNKNOWN;
    if (is_timed && is_new_year(log->latest_ns, prefix.time_ns + log->years_ns)) {
        log->years_ns += 366 * DAY_NS;
    }
    log->latest_ns = is_timed ? prefix.time_ns + log->years_ns : log->latest_ns + 1;

    struct identity pid = {.number = prefix.pid};
    if (prefix.pid == UNKNOWN) {
        pid = (struct identity){.text = string_intern_text(log->strings, runtime)};
    }
    struct log_collector collector = {
        .writer = log->writer,
        .process = catalog_process(catalog, pid, 0),
        .name = log_intern_text(log->writer, runtime),
        .instance = log->instance,
        .flags = GC_SAMPLED | GC_PARTIAL | (is_timed ? 0 : GC_UNTIMED) | (pid.text ? GC_NO_PID : 0),
    };
    track_id thread =
        prefix.tid == UNKNOWN
            ? log_thread(&collector, "gc")
            : catalog_thread(catalog, collector.process, (struct identity){.number = prefix.tid});
    return (struct place){collector, thread, log->latest_ns, is_timed};
}

/* These collections run on the thread whose allocation failed, which waits for all of it. */
static bool blocks_allocation(const char *cause) {
    static const char *const causes[] = {"Alloc", "NativeAllocBlocking", "GC_FOR_ALLOC",
                                         "GC_FOR_MALLOC", "GC_BEFORE_OOM"};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (strcmp(cause, causes[i]) == 0) {
            return true;
        }
    }
    return false;
}

static void add_collection(struct art_log *log, struct logcat_prefix prefix,
                           struct collection *collection) {
    struct place place = place_of(log, prefix, collection->runtime);
    struct log_cycle *cycle = &collection->cycle;
    uint32_t *count = map_place(&log->cycle_counts, place.collector.process, 0);
    *count = *count == MAP_ABSENT ? 1 : *count + 1;
    cycle->id = *count;
    cycle->time.line_ns = place.time_ns;
    if (place.is_timed && cycle->time.duration_ns != UNKNOWN) {
        cycle->time.start_ns = place.time_ns - cycle->time.duration_ns;
    }
    log_add_cycle(&place.collector, place.thread, cycle);
    int64_t unpaused_ns = cycle->time.duration_ns == UNKNOWN ? 0 : cycle->time.duration_ns;
    for (size_t i = 0; i < collection->pause_count; i++) {
        unpaused_ns -= collection->pauses_ns[i];
        struct log_work pause = {
            .is_pause = true,
            .time = {place.time_ns, UNKNOWN, collection->pauses_ns[i]},
        };
        log_add_work(&place.collector, place.thread, cycle, &pause);
    }
    if (unpaused_ns > 0 && blocks_allocation(string_text(log->strings, cycle->cause))) {
        struct log_work stall = {
            .work = GC_WORK_STALL,
            .label = log_intern_text(log->writer, "blocking collection"),
            .time = {place.time_ns, UNKNOWN, unpaused_ns},
        };
        log_add_work(&place.collector, place.thread, cycle, &stall);
    }
}

static bool add_stall(struct art_log *log, struct logcat_prefix prefix, const char *message,
                      const char *runtime) {
    const char *at = find_text(message, " for ");
    at = at ? at + strlen(" for ") : find_text(message, " blocked ") + strlen(" blocked ");
    int64_t duration_ns;
    if (!take_duration(&at, &duration_ns)) {
        return false;
    }
    struct place place = place_of(log, prefix, runtime);
    struct log_work stall = {
        .work = GC_WORK_STALL,
        .label = string_intern(log->strings, message, strcspn(message, " ")),
        .time = {place.time_ns, UNKNOWN, duration_ns},
    };
    log_add_work(&place.collector, place.thread, NULL, &stall);
    return true;
}

static struct logcat_prefix prefix_of(const char *line, const char *message,
                                      struct logcat_prefix header) {
    return message == skip_spaces(line) ? header : logcat_prefix_read(line, message);
}

/* An app may log " GC freed " in words of its own. */
static const char *art_marker(const char *line) {
    const char *marker = find_text(line, ART_MARKER);
    return marker && (find_text(marker, " AllocSpace") || art_message_start(line, marker)) ? marker
                                                                                           : NULL;
}

/* Returns where the message starts, or the line if that is not clear; NULL if it has none. */
static const char *message_start(const char *line) {
    if (!find_text(line, "GC") && !find_text(line, "Gc")) {
        return NULL;
    }
    const char *marker = art_marker(line);
    const char *message = marker ? art_message_start(line, marker) : dalvik_message_start(line);
    const char *runtime;
    if (marker || message) {
        return message ? message : line;
    }
    return stall_message_start(line, &runtime);
}

/* The "long" format has a line of its own before each message. */
static bool is_header(const char *line) {
    return starts_with(line, "[ ") && is_digit(line[2]);
}

static enum line_claim recognise(const char *line, struct line_mark *mark) {
    const char *message = message_start(line);
    if (!message && !is_header(line)) {
        return LINE_FOREIGN;
    }
    mark->start = line;
    mark->time_ns = logcat_prefix_read(line, message ? message : line + strlen(line)).time_ns;
    mark->traits = message ? LINE_TELLS : LINE_TRANSIENT;
    return message ? LINE_OWN : LINE_PERHAPS_OWN;
}

static bool read_line(struct art_log *log, const char *line, struct logcat_prefix header) {
    struct collection collection = {.cycle = log_cycle_create(0, 0)};
    const char *marker = art_marker(line);
    const char *message = marker ? art_message_start(line, marker) : dalvik_message_start(line);
    if (marker || message) {
        bool is_parsed = marker ? message && parse_art(log, message, marker, &collection)
                                : parse_dalvik(log, message, &collection);
        if (is_parsed) {
            add_collection(log, prefix_of(line, message, header), &collection);
        }
        return is_parsed;
    }
    const char *runtime;
    message = stall_message_start(line, &runtime);
    return message && add_stall(log, prefix_of(line, message, header), message, runtime);
}

/* Dates with no year are sorted January first. After a New Year, the log begins in the middle. */
static size_t oldest_line(const struct log_run *run) {
    for (size_t i = 1; i < run->line_count && run->lines[0].time_ns != UNKNOWN; i++) {
        if (is_new_year(run->lines[i].time_ns, run->lines[i - 1].time_ns)) {
            return i;
        }
    }
    return 0;
}

static void read_run(const struct log_run *run) {
    struct catalog *catalog = builder_catalog(run->builder);
    struct art_log log = {
        .builder = run->builder,
        .writer = log_writer_create(run->builder),
        .strings = &catalog->strings,
        .instance = run->lines->file + INT64_C(1),
    };
    struct logcat_prefix header = no_prefix;
    size_t first = oldest_line(run);
    for (size_t i = 0; i < run->line_count; i++) {
        const struct log_line *line = &run->lines[(first + i) % run->line_count];
        if (line->traits & LINE_TRANSIENT) {
            header = logcat_prefix_read(line->text, line->text + strlen(line->text));
        } else if (!read_line(&log, line->text, header)) {
            log_warn_unreadable(run, line);
        }
    }
    log_writer_finish(log.writer);
    map_free(&log.cycle_counts);
}

const struct log_dialect art_log_dialect = {
    .format = "art-log",
    .how_to_log = "Android (adb logcat)",
    .is_shared = true,
    .recognise = recognise,
    .read = read_run,
};
