/* Reads the GC lines that ART and Dalvik write to logcat:
 *
 *     Explicit concurrent copying GC freed 707218(7042KB) AllocSpace objects, 25(4376B) LOS
 * objects, 39% free, 109MB/180MB, paused 25.184ms,86us total 158.793ms GC_CONCURRENT freed 612K, 4%
 * free 14020K/14600K, paused 3ms+6ms, total 48ms WaitForGcToComplete blocked Alloc on HeapTrim
 * for 12.407ms
 *
 * A line is written when its collection ends. It gives the pauses' lengths but not their places. */
#include "read/gc_log/log_dialect.h"
#include "read/gc_log/log_events.h"
#include "read/gc_log/log_text.h"
#include "read/gc_log/logcat_prefix.h"

#define ART_MARKER " GC freed "
#define DAY_NS (86400 * SECOND_NS)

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
    struct string_pool *strings;
    struct logcat_prefix header; /* of the "long" format, for the line after it */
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
    for (const char *at = line; (at = strstr(at, "GC_")); at++) {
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
    if (starts_with(at, "external ") && strstr(at, "paused ")) {
        at = strstr(at, "paused ");
    }
    return take_pauses(&at, "+", collection) &&
           (!*at || (take_text(&at, ", total ") && take_duration(&at, &cycle->time.duration_ns)));
}

/* Only an allocation that waits is a stall: a collector's own thread may wait too. */
static const char *stall_message_start(const char *line, const char **runtime) {
    const char *message = strstr(line, "WaitForGcToComplete blocked ");
    if (message) {
        *runtime = "art";
        return strstr(message, "blocked Alloc on ") || strstr(message, "cause Alloc") ? message
                                                                                      : NULL;
    }
    *runtime = "dalvik";
    return strstr(line, "WAIT_FOR_CONCURRENT_GC blocked ");
}

/* Where and when a line was written. */
struct origin {
    struct log_collector collector;
    track_id thread;
    int64_t time_ns;
    bool is_timed;
};

static struct origin origin_of(struct art_log *log, struct logcat_prefix prefix,
                               const char *runtime) {
    struct catalog *catalog = builder_catalog(log->builder);
    bool is_timed = prefix.time_ns != UNKNOWN;
    if (is_timed && prefix.time_ns + log->years_ns < log->latest_ns - 300 * DAY_NS &&
        prefix.time_ns + log->years_ns > log->latest_ns - 366 * DAY_NS) {
        log->years_ns += 366 * DAY_NS;
    }
    log->latest_ns = is_timed ? prefix.time_ns + log->years_ns : log->latest_ns + 1;

    struct identity pid = {.number = prefix.pid};
    if (prefix.pid == UNKNOWN) {
        pid = (struct identity){.text = string_intern_text(log->strings, runtime)};
    }
    struct log_collector collector = {
        .builder = log->builder,
        .process = catalog_process(catalog, pid, 0),
        .name = runtime,
        .instance = (int64_t)catalog->sources.count,
        .flags = GC_SAMPLED | GC_PARTIAL | (is_timed ? 0 : GC_UNTIMED) | (pid.text ? GC_NO_PID : 0),
    };
    track_id thread =
        prefix.tid == UNKNOWN
            ? log_thread(&collector, "gc")
            : catalog_thread(catalog, collector.process, (struct identity){.number = prefix.tid});
    return (struct origin){collector, thread, log->latest_ns, is_timed};
}

static void add_collection(struct art_log *log, struct logcat_prefix prefix,
                           struct collection *collection) {
    struct origin origin = origin_of(log, prefix, collection->runtime);
    struct log_cycle *cycle = &collection->cycle;
    uint32_t *count = map_place(&log->cycle_counts, origin.collector.process, 0);
    *count = *count == MAP_ABSENT ? 1 : *count + 1;
    cycle->id = *count;
    cycle->time.line_ns = origin.time_ns;
    if (origin.is_timed && cycle->time.duration_ns != UNKNOWN) {
        cycle->time.start_ns = origin.time_ns - cycle->time.duration_ns;
    }
    log_add_cycle(&origin.collector, origin.thread, cycle);
    for (size_t i = 0; i < collection->pause_count; i++) {
        struct log_work pause = {
            .is_pause = true,
            .time = {origin.time_ns, UNKNOWN, collection->pauses_ns[i]},
            .cpu_ns = UNKNOWN,
        };
        log_add_work(&origin.collector, origin.thread, cycle, &pause);
    }
}

static bool add_stall(struct art_log *log, struct logcat_prefix prefix, const char *message,
                      const char *runtime) {
    const char *at = strstr(message, " for ");
    at = at ? at + strlen(" for ") : strstr(message, " blocked ") + strlen(" blocked ");
    int64_t duration_ns;
    if (!take_duration(&at, &duration_ns)) {
        return false;
    }
    struct origin origin = origin_of(log, prefix, runtime);
    struct log_work stall = {
        .work = GC_WORK_STALL,
        .label = string_intern(log->strings, message, strcspn(message, " ")),
        .time = {origin.time_ns, UNKNOWN, duration_ns},
        .cpu_ns = UNKNOWN,
    };
    log_add_work(&origin.collector, origin.thread, NULL, &stall);
    return true;
}

static struct logcat_prefix prefix_of(const char *line, const char *message,
                                      struct logcat_prefix header) {
    return message == skip_spaces(line) ? header : logcat_prefix_read(line, message);
}

/* An app may log " GC freed " in words of its own. */
static const char *art_marker(const char *line) {
    const char *marker = strstr(line, ART_MARKER);
    return marker && (strstr(marker, " AllocSpace") || art_message_start(line, marker)) ? marker
                                                                                        : NULL;
}

static enum line_verdict read_line(void *state, const char *line) {
    struct art_log *log = state;
    struct logcat_prefix header = log->header;
    log->header =
        starts_with(line, "[ ") ? logcat_prefix_read(line, line + strlen(line)) : no_prefix;
    if (!strstr(line, "GC") && !strstr(line, "Gc")) {
        return LINE_OTHER;
    }

    struct collection collection = {.cycle = log_cycle_create(0, 0)};
    const char *marker = art_marker(line);
    const char *message = marker ? art_message_start(line, marker) : dalvik_message_start(line);
    if (marker || message) {
        bool is_parsed = marker ? message && parse_art(log, message, marker, &collection)
                                : parse_dalvik(log, message, &collection);
        if (is_parsed) {
            add_collection(log, prefix_of(line, message, header), &collection);
        }
        return is_parsed ? LINE_READ : LINE_UNREADABLE;
    }
    const char *runtime;
    message = stall_message_start(line, &runtime);
    if (!message) {
        return LINE_OTHER;
    }
    return add_stall(log, prefix_of(line, message, header), message, runtime) ? LINE_READ
                                                                              : LINE_UNREADABLE;
}

static bool claims(const char *line) {
    const char *runtime;
    return art_marker(line) || dalvik_message_start(line) || stall_message_start(line, &runtime) ||
           starts_with(line, "--------- beginning of ");
}

static void *begin(struct builder *builder) {
    struct art_log *log = memory_allocate(1, sizeof *log);
    log->builder = builder;
    log->strings = &builder_catalog(builder)->strings;
    log->header = no_prefix;
    return log;
}

static void end(void *state) {
    struct art_log *log = state;
    map_free(&log->cycle_counts);
    memory_free(log);
}

const struct log_dialect art_log_dialect = {"art-log", claims, begin, read_line, end};
