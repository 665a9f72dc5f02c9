/* Writes a cycle or the totals as text, with no stdio: a stopped thread may hold its locks. */
#include "record/gc/collector.h"

#include <errno.h>
#include <unistd.h>

struct dump {
    int descriptor;
    int status; /* of the first write that failed */
    size_t used;
    char buffer[512];
};

static void dump_flush(struct dump *dump) {
    for (size_t done = 0; done < dump->used && dump->status == 0;) {
        ssize_t written = write(dump->descriptor, dump->buffer + done, dump->used - done);
        if (written > 0) {
            done += (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            dump->status = written == 0 ? -EIO : -errno;
        }
    }
    dump->used = 0;
}

static void dump_text(struct dump *dump, const char *text) {
    for (; *text; text++) {
        if (dump->used == sizeof dump->buffer) {
            dump_flush(dump);
        }
        dump->buffer[dump->used++] = *text;
    }
}

static void dump_digits(struct dump *dump, uint64_t number, size_t least_count) {
    char digits[24] = {0};
    size_t first = sizeof digits - 1;
    while (number || sizeof digits - 1 - first < least_count) {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    }
    dump_text(dump, digits + first);
}

static void dump_number(struct dump *dump, const char *before, int64_t number) {
    dump_text(dump, before);
    dump_text(dump, number < 0 ? "-" : "");
    dump_digits(dump, number < 0 ? -(uint64_t)number : (uint64_t)number, 1);
}

static void dump_duration(struct dump *dump, const char *before, int64_t ns) {
    dump_number(dump, before, ns / 1000000);
    dump_text(dump, ".");
    dump_digits(dump, (uint64_t)(ns / 1000 % 1000), 3);
    dump_text(dump, " ms");
}

static void dump_cycle_heading(struct dump *dump, const etch_gc_stats *stats) {
    char flags[GC_FLAGS_TEXT_BYTES];
    const char *const words[] = {stats->kind, stats->cause, gc_flags_text(stats->flags, flags)};
    dump_number(dump, " cycle ", (int64_t)stats->id);
    dump_text(dump, ":");
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        dump_text(dump, *words[i] ? " " : "");
        dump_text(dump, words[i]);
        dump_text(dump, *words[i] ? "," : "");
    }
    if (stats->cycles) {
        dump_duration(dump, " ", stats->duration_ns);
    } else {
        dump_text(dump, " still running");
    }
}

static void dump_totals_heading(struct dump *dump, const etch_gc_stats *stats) {
    dump_number(dump, " totals: ", (int64_t)stats->cycles);
    dump_number(dump, stats->cycles == 1 ? " cycle, " : " cycles, ", (int64_t)stats->forced_cycles);
    dump_duration(dump, " forced, ", stats->duration_ns);
}

static void dump_pauses(struct dump *dump, const etch_gc_stats *stats, bool lists_each) {
    dump_number(dump, "\n  pauses: ", (int64_t)stats->pause_count);
    dump_duration(dump, ", total ", stats->pause_total_ns);
    dump_duration(dump, ", max ", stats->pause_max_ns);
    if (lists_each && stats->pause_count > 1) {
        for (size_t i = 0; i < stats->pause_count && i < ETCH_GC_LIST_LENGTH; i++) {
            dump_duration(dump, i ? ", " : "\n    ", stats->pauses_ns[i]);
        }
        dump_text(dump, stats->pause_count > ETCH_GC_LIST_LENGTH ? ", ..." : "");
    }
}

static void dump_amounts(struct dump *dump, const etch_gc_stats *stats) {
    dump_number(dump, "\n  freed: ", stats->freed_bytes);
    dump_number(dump, " bytes in ", stats->freed_objects);
    dump_number(dump, " objects, and ", stats->freed_large_bytes);
    dump_number(dump, " bytes in ", stats->freed_large_objects);
    dump_number(dump, " large objects\n  bytes revoked: ", stats->revoked_bytes);
    dump_number(dump, ", scanned: ", stats->scanned_bytes);
    dump_number(dump, ", promoted: ", stats->promoted_bytes);
    dump_number(dump, "\n  throughput: ", stats->throughput_bytes_per_s);
    dump_text(dump, " bytes/s");
    if (stats->heap_before_bytes || stats->heap_after_bytes) {
        dump_number(dump, "\n  heap: ", (int64_t)stats->heap_before_bytes);
        dump_number(dump, " -> ", (int64_t)stats->heap_after_bytes);
        dump_text(dump, " bytes");
    }
}

static void dump_phases(struct dump *dump, const etch_gc_stats *stats) {
    uint64_t listed_count = 0;
    for (size_t i = 0; i < stats->phases_listed; i++) {
        const etch_gc_phase_stats *phase = &stats->phases[i];
        dump_text(dump, "\n  phase ");
        dump_text(dump, phase->label);
        dump_text(dump, phase->kind & ETCH_GC_CONCURRENT ? " (concurrent " : " (");
        dump_text(dump, gc_work_name(gc_kind_work(phase->kind)));
        dump_number(dump, "): ", (int64_t)phase->count);
        dump_duration(dump, ", total ", phase->total_ns);
        dump_duration(dump, ", self ", phase->self_ns);
        listed_count += phase->count;
    }
    if (listed_count < stats->phase_count) {
        dump_number(dump, "\n  other phases: ", (int64_t)(stats->phase_count - listed_count));
    }
}

static int dump_stats(etch_gc_cycle cycle, bool is_totals, int descriptor) {
    etch_gc_stats stats;
    stats.size = sizeof stats;
    int status =
        is_totals ? etch_gc_read_totals(cycle.gc, &stats) : etch_gc_read_cycle(cycle, &stats);
    if (status != 0) {
        return status;
    }
    int saved_errno = errno;
    struct dump dump = {.descriptor = descriptor};
    dump_text(&dump, cycle.gc->name);
    if (is_totals) {
        dump_totals_heading(&dump, &stats);
    } else {
        dump_cycle_heading(&dump, &stats);
    }
    dump_pauses(&dump, &stats, !is_totals);
    dump_amounts(&dump, &stats);
    dump_phases(&dump, &stats);
    dump_text(&dump, "\n");
    dump_flush(&dump);
    errno = saved_errno;
    return dump.status;
}

RARE int etch_gc_dump_cycle(etch_gc_cycle cycle, int descriptor) {
    return dump_stats(cycle, false, descriptor);
}

RARE int etch_gc_dump_totals(etch_gc *gc, int descriptor) {
    return dump_stats(etch_gc_latest(gc), true, descriptor);
}
