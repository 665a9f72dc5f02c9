/* A bundle has one CPU's events. The compact form has a column for each field, with times as
 * differences, and does not name the task that a switch takes off the CPU: it is the last one that
 * was put on. */
#include "read/perfetto/system/ftrace.h"

#include "format/perfetto_system.h"

enum column {
    SWITCH_TIMES,
    SWITCH_STATES,
    SWITCH_TIDS,
    SWITCH_NAMES,
    WAKING_TIMES,
    WAKING_TIDS,
};

static const uint64_t column_tags[] = {
    COMPACT_SWITCH_TIME,       COMPACT_SWITCH_STATE, COMPACT_SWITCH_TID,
    COMPACT_SWITCH_NAME_INDEX, COMPACT_WAKING_TIME,  COMPACT_WAKING_TID,
};

/* The bits of a task's state that mean the same in every version of Linux. */
enum {
    KERNEL_UNINTERRUPTIBLE = 0x02,
    KERNEL_DEAD = 0x10 | 0x20 | 0x40, /* the last is parked, since Linux 4.14 */
    KERNEL_NOT_RUNNABLE = 0xff,       /* a higher bit alone says that it was preempted */
    KERNEL_NO_LOAD = 0x400,           /* an idle kernel thread, before Linux 4.14 */
};

enum {
    /* ftrace's "local" or "global" clock, for which Perfetto has no id. */
    CLOCK_ID_OF_KERNEL = INT32_MAX
};

struct reading {
    struct ftrace *ftrace;
    struct ftrace_cpu *cpu;
    uint32_t clock_id;
    struct extent times; /* of the bundle's events */
};

static struct clock_time time_of(const struct reading *reading, uint64_t timestamp) {
    return (struct clock_time){reading->clock_id, (int64_t)(timestamp & INT64_MAX)};
}

static struct clock_time take_time(struct reading *reading, uint64_t timestamp) {
    struct clock_time time = time_of(reading, timestamp);
    extent_include(&reading->times, time.ns);
    return time;
}

static enum sched_change change_of_state(uint64_t state) {
    if (!(state & KERNEL_NOT_RUNNABLE)) {
        return SCHED_IS_RUNNABLE;
    }
    if (state & KERNEL_DEAD) {
        return SCHED_IS_GONE;
    }
    return state & KERNEL_UNINTERRUPTIBLE && !(state & KERNEL_NO_LOAD)
               ? SCHED_SLEEPS_UNINTERRUPTIBLY
               : SCHED_SLEEPS;
}

static void add_switch(struct reading *reading, struct clock_time time, uint64_t old_state,
                       int64_t new_tid) {
    struct scheduler *scheduler = reading->ftrace->scheduler;
    scheduler_add(scheduler, reading->cpu->tid, time, change_of_state(old_state), true);
    scheduler_add(scheduler, new_tid, time, SCHED_RUNS, false);
    reading->cpu->tid = new_tid;
}

static void read_switch(struct reading *reading, struct clock_time time, struct wire event) {
    int64_t new_tid = (int32_t)wire_number(event, SWITCH_NEW_TID);
    reading->cpu->tid = (int32_t)wire_number(event, SWITCH_OLD_TID);
    tasks_name(reading->ftrace->tasks, reading->cpu->tid, wire_bytes(event, SWITCH_OLD_NAME));
    tasks_name(reading->ftrace->tasks, new_tid, wire_bytes(event, SWITCH_NEW_NAME));
    add_switch(reading, time, wire_number(event, SWITCH_OLD_STATE), new_tid);
}

/* The field that says what kind of event it is. Its tag is 0 if there is none. */
static struct field content_of(struct wire event) {
    struct field field;
    while (wire_next(&event, &field)) {
        if (WIRE_TYPE(field.tag) == WIRE_BYTES) {
            return field;
        }
    }
    return (struct field){0};
}

/* Fails for an event of another kind. */
static bool read_event(struct reading *reading, struct wire event) {
    struct ftrace *ftrace = reading->ftrace;
    struct clock_time time = take_time(reading, wire_number(event, FTRACE_TIME));
    struct field content = content_of(event);
    struct wire fields = content.tag ? field_bytes(&content) : (struct wire){0};
    switch (content.tag) {
    case FTRACE_SWITCH:
        read_switch(reading, time, fields);
        return true;
    case FTRACE_WAKING:
    case FTRACE_WAKEUP:
    case FTRACE_WAKEUP_NEW:
        scheduler_add(ftrace->scheduler, (int32_t)wire_number(fields, WAKING_TID), time,
                      SCHED_WAKES, false);
        return true;
    case FTRACE_BLOCKED_REASON:
        scheduler_add(ftrace->scheduler, (int32_t)wire_number(fields, BLOCKED_TID), time,
                      wire_number(fields, BLOCKED_IS_IO) ? SCHED_WAITED_FOR_IO
                                                         : SCHED_WAITED_FOR_OTHER,
                      false);
        return true;
    case FTRACE_PRINT:
        return atrace_read_line(ftrace->atrace, ftrace->tasks,
                                (int32_t)wire_number(event, FTRACE_TID), time,
                                wire_bytes(fields, PRINT_TEXT));
    default:
        return false;
    }
}

static bool take_columns(struct ftrace *ftrace, struct wire compact) {
    struct numbers *columns = ftrace->columns;
    ftrace->names.count = 0;
    for (size_t i = 0; i < COUNT_OF(column_tags); i++) {
        columns[i].count = 0;
    }
    bool is_whole = true;
    struct field field;
    while (wire_next(&compact, &field)) {
        if (field.tag == COMPACT_NAME) {
            VECTOR_PUSH(&ftrace->names, field_bytes(&field));
        }
        for (size_t i = 0; i < COUNT_OF(column_tags); i++) {
            if (field.tag == column_tags[i] || field.tag == WIRE_PACKED(column_tags[i])) {
                is_whole &= numbers_add(&columns[i], column_tags[i], &field);
            }
        }
    }
    return is_whole && wire_is_finished(compact) &&
           columns[SWITCH_STATES].count == columns[SWITCH_TIMES].count &&
           columns[SWITCH_TIDS].count == columns[SWITCH_TIMES].count &&
           columns[WAKING_TIDS].count == columns[WAKING_TIMES].count;
}

static bool read_compact(struct reading *reading, struct wire compact) {
    struct ftrace *ftrace = reading->ftrace;
    const struct numbers *columns = ftrace->columns;
    if (!take_columns(ftrace, compact)) {
        return false;
    }
    uint64_t timestamp = 0;
    for (size_t i = 0; i < columns[SWITCH_TIMES].count; i++) {
        timestamp += columns[SWITCH_TIMES].items[i];
        int64_t tid = (int32_t)columns[SWITCH_TIDS].items[i];
        if (i < columns[SWITCH_NAMES].count &&
            columns[SWITCH_NAMES].items[i] < ftrace->names.count) {
            tasks_name(ftrace->tasks, tid, ftrace->names.items[columns[SWITCH_NAMES].items[i]]);
        }
        add_switch(reading, take_time(reading, timestamp), columns[SWITCH_STATES].items[i], tid);
    }
    timestamp = 0;
    for (size_t i = 0; i < columns[WAKING_TIMES].count; i++) {
        timestamp += columns[WAKING_TIMES].items[i];
        scheduler_add(ftrace->scheduler, (int32_t)columns[WAKING_TIDS].items[i],
                      take_time(reading, timestamp), SCHED_WAKES, false);
    }
    return true;
}

/* A kernel without a boot clock for ftrace uses another, which the bundle may tie to it. */
static uint32_t take_clock(struct ftrace *ftrace, struct wire bundle) {
    uint64_t kind = wire_number(bundle, BUNDLE_CLOCK);
    if (kind == 0) {
        return CLOCK_ID_BOOTTIME;
    }
    struct clock_time own = {
        kind == BUNDLE_CLOCK_MONOTONIC_RAW ? CLOCK_ID_MONOTONIC_RAW : CLOCK_ID_OF_KERNEL,
        (int64_t)wire_number(bundle, BUNDLE_FTRACE_TIME),
    };
    if (own.ns > ftrace->latest_tie_ns) {
        ftrace->latest_tie_ns = own.ns;
        struct clock_time boot = {CLOCK_ID_BOOTTIME,
                                  (int64_t)wire_number(bundle, BUNDLE_BOOT_TIME)};
        clocks_relate(ftrace->clocks, own, boot);
    }
    return own.clock_id;
}

static struct reading start_reading(struct ftrace *ftrace, struct wire bundle) {
    uint32_t *index = map_place(&ftrace->cpu_index, wire_number(bundle, BUNDLE_CPU), 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)ftrace->cpus.count;
        VECTOR_PUSH(&ftrace->cpus, (struct ftrace_cpu){0});
    }
    return (struct reading){ftrace, &ftrace->cpus.items[*index],
                            .clock_id = take_clock(ftrace, bundle)};
}

static void note_loss(struct ftrace_cpu *cpu) {
    cpu->follows_loss = true;
    cpu->tid = 0;
}

/* In a ring buffer, each CPU's oldest bundles were overwritten up to a time of its own. */
static void note_overwritten_start(const struct reading *reading, struct wire bundle) {
    uint64_t end = wire_number(bundle, BUNDLE_PREVIOUS_END);
    end = end ? end : wire_number(bundle, BUNDLE_OLD_PREVIOUS_END);
    if (end) {
        struct gap gap = {{reading->clock_id, 0}, time_of(reading, end)};
        VECTOR_PUSH(&reading->ftrace->gaps.list, gap);
    }
}

static void finish_reading(const struct reading *reading) {
    struct ftrace_cpu *cpu = reading->cpu;
    if (!reading->times.known) {
        return;
    }
    if (cpu->follows_loss) {
        struct clock_time start =
            cpu->has_events ? cpu->latest : (struct clock_time){reading->clock_id, 0};
        struct gap gap = {start, {reading->clock_id, reading->times.first_ns}};
        VECTOR_PUSH(&reading->ftrace->gaps.list, gap);
    }
    cpu->follows_loss = false;
    cpu->has_events = true;
    cpu->latest = (struct clock_time){reading->clock_id, reading->times.last_ns};
}

struct bundle_findings ftrace_read_bundle(struct ftrace *ftrace, struct wire bundle) {
    struct reading reading = start_reading(ftrace, bundle);
    struct bundle_findings findings = {.follows_loss = wire_number(bundle, BUNDLE_LOST_EVENTS)};
    if (findings.follows_loss) {
        note_loss(reading.cpu);
    }
    if (!reading.cpu->has_events) {
        note_overwritten_start(&reading, bundle);
    }
    struct field field;
    while (wire_next(&bundle, &field)) {
        if (field.tag == BUNDLE_COMPACT) {
            findings.is_damaged |= !read_compact(&reading, field_bytes(&field));
        } else if (field.tag == BUNDLE_EVENT) {
            findings.has_other_events |= !read_event(&reading, field_bytes(&field));
        }
    }
    finish_reading(&reading);
    findings.is_damaged |= !wire_is_finished(bundle);
    if (findings.is_damaged) {
        note_loss(reading.cpu);
    }
    return findings;
}

void ftrace_note_lost_packets(struct ftrace *ftrace) {
    for (size_t i = 0; i < ftrace->cpus.count; i++) {
        note_loss(&ftrace->cpus.items[i]);
    }
}

void ftrace_free(struct ftrace *ftrace) {
    VECTOR_FREE(&ftrace->gaps.list);
    VECTOR_FREE(&ftrace->cpus);
    map_free(&ftrace->cpu_index);
    for (size_t i = 0; i < COUNT_OF(ftrace->columns); i++) {
        VECTOR_FREE(&ftrace->columns[i]);
    }
    VECTOR_FREE(&ftrace->names);
}
