#include "cli/info/facts.h"

#include "model/types/args.h"

#include <string.h>
#include <time.h>

enum {
    LONGEST_VALUES = 100
};

static const struct {
    const char *reason; /* as explain calls it */
    const char *phrase;
} activities[] = {
    [THREAD_CPU_WAIT] = {"cpu_wait", "waiting for a CPU"},
    [THREAD_LOCK] = {"lock", "waiting for a lock"},
    [THREAD_IO] = {"io", "blocked"},
    [THREAD_SLEEP] = {"sleep", "sleeping"},
    [THREAD_BLOCKED] = {"blocked", "blocked"},
    [THREAD_OFF_CPU] = {NULL, "off the CPU"},
};

const char *source_state_name(enum source_state state) {
    static const char *const names[] = {
        [SOURCE_CLEAN] = "clean",
        [SOURCE_CUT] = "cut",
        [SOURCE_CRASHED] = "crashed",
        [SOURCE_LIVE] = "live",
    };
    return names[state];
}

struct label format_date(int64_t unix_ns) {
    time_t seconds = unix_ns / 1000000000;
    struct tm calendar;
    struct label date;
    bool is_known = unix_ns != UNKNOWN && gmtime_r(&seconds, &calendar) &&
                    strftime(date.text, sizeof date.text, "%Y-%m-%d %H:%M:%S UTC", &calendar);
    return is_known ? date : (struct label){"-"};
}

void describe_process(const struct catalog *catalog, process_id id, struct text *text) {
    if (id != NONE) {
        const struct process *process = &catalog->processes.items[id];
        text_format(text, process->name ? "%s (" : "%s", catalog_text(catalog, process->name));
        catalog_describe_identity(catalog, process->pid, text);
        text_add(text, process->name ? ")" : "");
    }
}

void describe_ending(const struct process *process, struct text *text) {
    switch (process->ending) {
    case ENDING_UNKNOWN:
        text_add(text, process->crashed ? "crashed, was killed or called _exit" : "");
        break;
    case ENDING_EXITED:
        text_format(text, "exited with status %d", process->exit_status);
        break;
    case ENDING_SIGNALED:
        text_format(text, "killed by signal %d (%s)", process->exit_status,
                    strsignal(process->exit_status));
        break;
    case ENDING_EXECUTED:
        text_add(text, "ran another program with exec");
        break;
    case ENDING_DAEMONISED:
        text_add(text, "left a daemon in its place");
        break;
    }
}

static int64_t wait_duration_ns(const struct catalog *catalog, const struct thread_state *wait) {
    int64_t alive_ns = track_last_alive_ns(catalog, wait->thread);
    return (alive_ns > wait->end_ns ? alive_ns : wait->end_ns) - wait->start_ns;
}

void describe_wait(const struct catalog *catalog, const struct thread_state *wait,
                   struct text *text) {
    if (!wait) {
        return;
    }
    text_add(text, activities[wait->activity].phrase);
    if (wait->holder != NONE) {
        text_add(text, " held by ");
        catalog_describe_track(catalog, wait->holder, text);
    } else if (wait->call) {
        text_format(text, " in %s", catalog_text(catalog, wait->call));
    }
    if (wait->target) {
        text_format(text, " (%s)", catalog_text(catalog, wait->target));
    }
    text_format(text, "%s for %s", wait->flags & STATE_THROTTLED ? " (throttled)" : "",
                format_duration(wait_duration_ns(catalog, wait)).text);
}

void describe_thread(const struct catalog *catalog, track_id thread, struct text *text) {
    if (thread == NONE) {
        text_add(text, "-");
    } else {
        catalog_describe_track(catalog, thread, text);
    }
}

void describe_open_span(const struct catalog *catalog, const struct open_span *span,
                        struct text *text) {
    text_add(text, span ? catalog_text(catalog, span->name) : "-");
    if (span && catalog_track(catalog, span->track)->kind == TRACK_ASYNC) {
        text_add(text, " (async)");
    }
}

void describe_deadlock(const struct catalog *catalog, const struct open_spans *open, track_id first,
                       struct text *text) {
    text_add(text, "Deadlock: ");
    catalog_describe_track(catalog, first, text);
    track_id thread = first;
    do {
        text_add(text, thread == first ? " waits for a lock held by " : ", which waits for ");
        thread = open_spans_wait(open, thread)->holder;
        catalog_describe_track(catalog, thread, text);
    } while (thread != first);
}

void describe_place(const struct catalog *catalog, string_id file, uint32_t line,
                    struct text *text) {
    if (file) {
        const char *path = catalog_text(catalog, file);
        const char *slash = strrchr(path, '/');
        text_format(text, "%s:%u", slash ? slash + 1 : path, line);
    }
}

void describe_values(const struct catalog *catalog, struct arg_list args, struct text *text) {
    size_t limit = text->count + LONGEST_VALUES;
    for (size_t i = 0; i < args.count; i += arg_extent(&args.items[i])) {
        text_format(text, "%s%s=", i ? " " : "", catalog_text(catalog, args.items[i].key));
        arg_describe(&args.items[i], &catalog->strings, text);
    }
    if (text->count > limit) {
        for (text->count = limit; (text->items[text->count] & 0xc0) == 0x80;) {
            text->count--;
        }
        text_add(text, "…");
    }
}

void write_optional_text(struct json_writer *json, const char *key, const struct catalog *catalog,
                         string_id text) {
    json_string(json, key, text ? catalog_text(catalog, text) : NULL);
}

/* As explain gives a thread: its name, or where it has none, "thread 4107". */
static void write_track_name(struct json_writer *json, const char *key,
                             const struct catalog *catalog, track_id id) {
    if (id == NONE || catalog_track(catalog, id)->name) {
        write_optional_text(json, key, catalog, id == NONE ? 0 : catalog_track(catalog, id)->name);
        return;
    }
    struct text name = {0};
    catalog_describe_track(catalog, id, &name);
    json_string(json, key, text_string(&name));
    text_free(&name);
}

void write_thread(struct json_writer *json, const struct catalog *catalog, track_id id) {
    const struct track *track = id == NONE ? NULL : catalog_track(catalog, id);
    bool has_tid = track && track->kind == TRACK_THREAD && !track->tid.text;
    write_track_name(json, "thread", catalog, id);
    json_int(json, "tid", has_tid ? track->tid.number : UNKNOWN);
}

static void write_wait(struct json_writer *json, const struct catalog *catalog,
                       const struct thread_state *wait) {
    json_string(json, "reason", wait ? activities[wait->activity].reason : NULL);
    write_optional_text(json, "call", catalog, wait ? wait->call : 0);
    write_optional_text(json, "target", catalog, wait ? wait->target : 0);
    write_track_name(json, "holder", catalog, wait ? wait->holder : NONE);
    json_int(json, "wait_ns", wait ? wait_duration_ns(catalog, wait) : UNKNOWN);
}

static void write_open_span(struct json_writer *json, const struct catalog *catalog,
                            const struct open_spans *open, const struct open_span *span) {
    json_break_line(json);
    json_begin_object(json, NULL);
    json_string(json, "name", catalog_text(catalog, span->name));
    json_string(json, "category", catalog_text(catalog, span->category));
    json_bool(json, "async", catalog_track(catalog, span->track)->kind == TRACK_ASYNC);
    write_thread(json, catalog, span->thread);
    json_int(json, "age_ns", span->age_ns);
    write_wait(json, catalog, open_spans_wait(open, span->track));
    write_optional_text(json, "file", catalog, span->file);
    json_int(json, "line", span->file ? span->line : UNKNOWN);
    json_begin_object(json, "args");
    args_write_json(span->args, &catalog->strings, json);
    json_end_object(json);
    json_end_object(json);
}

static void write_deadlocks(struct json_writer *json, const struct catalog *catalog,
                            const struct open_spans *open) {
    json_begin_array(json, "deadlocks");
    for (size_t i = 0; i < open->deadlocks.count; i++) {
        json_begin_array(json, NULL);
        track_id thread = open->deadlocks.items[i];
        do {
            json_begin_object(json, NULL);
            write_thread(json, catalog, thread);
            json_end_object(json);
            thread = open_spans_wait(open, thread)->holder;
        } while (thread != open->deadlocks.items[i]);
        json_end_array(json);
    }
    json_end_array(json);
}

void write_open_spans(struct json_writer *json, const struct catalog *catalog,
                      const struct open_spans *open) {
    json_begin_array(json, "open");
    for (size_t i = 0; i < open->spans.count; i++) {
        write_open_span(json, catalog, open, &open->spans.items[i]);
    }
    json_end_array(json);
    json_begin_array(json, "waiting");
    for (track_id thread = 0; thread < open->waits.count; thread++) {
        const struct thread_state *wait = open_spans_wait(open, thread);
        if (wait) {
            json_break_line(json);
            json_begin_object(json, NULL);
            write_thread(json, catalog, thread);
            write_wait(json, catalog, wait);
            json_end_object(json);
        }
    }
    json_end_array(json);
    write_deadlocks(json, catalog, open);
}
