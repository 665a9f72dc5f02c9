/* The sizes, offsets, constants and prototypes that compiled programs depend on, on 64-bit Linux.
 * Rows may be added, and a struct that starts with its size may grow. Nothing else may change. */
#include <etch/etch.h>
#include <etch/gc.h>

#include <stdio.h>

struct row {
    const char *what;
    size_t actual;
    size_t frozen;
};

/* clang-format off */
#define VALUE(expression, frozen) {#expression, expression, frozen}
#define FIELD(type, field, offset, bytes) \
    VALUE(offsetof(type, field), offset), VALUE(sizeof(((type *)NULL)->field), bytes)
#define PROTOTYPE(result, function, parameters) \
    VALUE(__builtin_types_compatible_p(__typeof__(function), result parameters), true)

static const struct row rows[] = {
    VALUE(sizeof(etch_value), 16),
    FIELD(etch_value, first, 0, 8),
    FIELD(etch_value, second, 8, 8),

    VALUE(sizeof(struct etch_site), 48),
    FIELD(struct etch_site, sessions, 0, 8),
    FIELD(struct etch_site, word, 8, 8),
    FIELD(struct etch_site, name, 16, 8),
    FIELD(struct etch_site, texts, 24, 8),
    FIELD(struct etch_site, types, 32, 4),
    FIELD(struct etch_site, line, 36, 4),
    FIELD(struct etch_site, unregistered, 40, 4),
    FIELD(struct etch_site, kind, 44, 4),

    FIELD(etch_options, size, 0, 4),
    FIELD(etch_options, mode, 4, 4),
    FIELD(etch_options, path, 8, 8),
    FIELD(etch_options, categories, 16, 8),
    FIELD(etch_options, max_bytes, 24, 8),
    FIELD(etch_options, cpu_time, 32, 8),
    FIELD(etch_options, trigger, 40, 8),

    VALUE(sizeof(etch_arg), 32),
    FIELD(etch_arg, key, 0, 8),
    FIELD(etch_arg, type, 8, 8),
    FIELD(etch_arg, value, 16, 16),

    VALUE(sizeof(etch_gc_cycle), 16),
    FIELD(etch_gc_cycle, gc, 0, 8),
    FIELD(etch_gc_cycle, token, 8, 8),

    VALUE(sizeof(etch_gc_phase_stats), 80),
    FIELD(etch_gc_phase_stats, label, 0, 48),
    FIELD(etch_gc_phase_stats, kind, 48, 8),
    FIELD(etch_gc_phase_stats, count, 56, 8),
    FIELD(etch_gc_phase_stats, total_ns, 64, 8),
    FIELD(etch_gc_phase_stats, self_ns, 72, 8),

    FIELD(etch_gc_stats, size, 0, 4),
    FIELD(etch_gc_stats, flags, 4, 4),
    FIELD(etch_gc_stats, id, 8, 8),
    FIELD(etch_gc_stats, kind, 16, 48),
    FIELD(etch_gc_stats, cause, 64, 48),
    FIELD(etch_gc_stats, start_ns, 112, 8),
    FIELD(etch_gc_stats, heap_before_bytes, 120, 8),
    FIELD(etch_gc_stats, heap_after_bytes, 128, 8),
    FIELD(etch_gc_stats, cycles, 136, 8),
    FIELD(etch_gc_stats, forced_cycles, 144, 8),
    FIELD(etch_gc_stats, duration_ns, 152, 8),
    FIELD(etch_gc_stats, freed_bytes, 160, 8),
    FIELD(etch_gc_stats, freed_objects, 168, 8),
    FIELD(etch_gc_stats, freed_large_bytes, 176, 8),
    FIELD(etch_gc_stats, freed_large_objects, 184, 8),
    FIELD(etch_gc_stats, revoked_bytes, 192, 8),
    FIELD(etch_gc_stats, scanned_bytes, 200, 8),
    FIELD(etch_gc_stats, promoted_bytes, 208, 8),
    FIELD(etch_gc_stats, throughput_bytes_per_s, 216, 8),
    FIELD(etch_gc_stats, pause_count, 224, 8),
    FIELD(etch_gc_stats, pause_total_ns, 232, 8),
    FIELD(etch_gc_stats, pause_max_ns, 240, 8),
    FIELD(etch_gc_stats, pauses_ns, 248, 512),
    FIELD(etch_gc_stats, phase_count, 760, 8),
    FIELD(etch_gc_stats, work_ns, 768, 64),
    FIELD(etch_gc_stats, phases_listed, 832, 8),
    FIELD(etch_gc_stats, phases, 840, 5120),

    VALUE(ETCH_KIND_BEGIN_, 1),
    VALUE(ETCH_KIND_END_, 2),
    VALUE(ETCH_KIND_NEXT_, 3),
    VALUE(ETCH_KIND_ARGS_, 4),
    VALUE(ETCH_KIND_INSTANT_, 5),
    VALUE(ETCH_KIND_COUNTER_, 6),
    VALUE(ETCH_KIND_ASYNC_BEGIN_, 7),
    VALUE(ETCH_KIND_ASYNC_END_, 8),
    VALUE(ETCH_KIND_LINK_OUT_, 9),
    VALUE(ETCH_KIND_LINK_IN_, 10),
    VALUE(ETCH_KIND_OBJECT_CREATED_, 11),
    VALUE(ETCH_KIND_OBJECT_SNAPSHOT_, 12),
    VALUE(ETCH_KIND_OBJECT_DELETED_, 13),
    VALUE(ETCH_TYPE_BOOL, 1),
    VALUE(ETCH_TYPE_INT, 2),
    VALUE(ETCH_TYPE_UINT, 3),
    VALUE(ETCH_TYPE_DOUBLE, 4),
    VALUE(ETCH_TYPE_POINTER, 5),
    VALUE(ETCH_TYPE_U128, 7),
    VALUE(ETCH_STREAM, 0),
    VALUE(ETCH_RING, 1),
    VALUE(ETCH_GC_FORCED, 1),
    VALUE(ETCH_GC_CONSERVATIVE, 2),
    VALUE(ETCH_GC_CLEAR_SOFT_REFS, 4),
    VALUE(ETCH_GC_THREAD_LOCAL, 8),
    VALUE(ETCH_GC_MARK, 0),
    VALUE(ETCH_GC_LAZY_SWEEP, 1),
    VALUE(ETCH_GC_COMPLETE_SWEEP, 2),
    VALUE(ETCH_GC_COMPACT, 3),
    VALUE(ETCH_GC_COALESCE, 4),
    VALUE(ETCH_GC_OTHER, 5),
    VALUE(ETCH_GC_SAFEPOINT, 6),
    VALUE(ETCH_GC_STALL, 7),
    VALUE(ETCH_GC_CONCURRENT, 256),
    VALUE(ETCH_GC_FREED_BYTES, 0),
    VALUE(ETCH_GC_FREED_OBJECTS, 1),
    VALUE(ETCH_GC_FREED_LARGE_BYTES, 2),
    VALUE(ETCH_GC_FREED_LARGE_OBJECTS, 3),
    VALUE(ETCH_GC_REVOKED_BYTES, 4),
    VALUE(ETCH_GC_SCANNED_BYTES, 5),
    VALUE(ETCH_GC_PROMOTED_BYTES, 6),
    VALUE(ETCH_GC_LIST_LENGTH, 64),
    VALUE(ETCH_GC_TEXT_BYTES, 48),
    VALUE(ETCH_GC_KIND_COUNT, 8),

    PROTOTYPE(int32_t, etch_site_register, (struct etch_site *)),
    PROTOTYPE(uint64_t, etch_site_plain_scope, (struct etch_site *)),
    PROTOTYPE(void, etch_site_plain_begin, (struct etch_site *)),
    PROTOTYPE(void, etch_site_plain_end, (struct etch_site *)),
    PROTOTYPE(void, etch_site_plain_next, (struct etch_site *)),
    PROTOTYPE(void, etch_site_plain_instant, (struct etch_site *)),
    PROTOTYPE(uint64_t, etch_site_word_scope, (struct etch_site *, uint64_t)),
    PROTOTYPE(uint64_t, etch_site_pair_scope, (struct etch_site *, uint64_t, uint64_t)),
    PROTOTYPE(uint64_t, etch_site_string_scope, (struct etch_site *, uint64_t, uint64_t)),
    PROTOTYPE(void, etch_site_word_event, (struct etch_site *, uint64_t)),
    PROTOTYPE(uint64_t, etch_site_scope, (struct etch_site *, const uint64_t *)),
    PROTOTYPE(void, etch_site_event, (struct etch_site *, const uint64_t *)),
    PROTOTYPE(uint64_t, etch_site_identified, (struct etch_site *, const uint64_t *, uint64_t)),
    PROTOTYPE(void, etch_scope_end, (uint64_t)),
    PROTOTYPE(int, etch_start, (const etch_options *, etch_session **)),
    PROTOTYPE(int, etch_set_categories, (etch_session *, const char *)),
    PROTOTYPE(int, etch_snapshot, (etch_session *, const char *)),
    PROTOTYPE(int, etch_stop, (etch_session *)),
    PROTOTYPE(int, etch_control_start, (void)),
    PROTOTYPE(int, etch_category_define, (const char *, const char *, const char *)),
    PROTOTYPE(int, etch_counter_define, (const char *, const char *)),
    PROTOTYPE(void, etch_thread_name, (const char *)),
    PROTOTYPE(int, etch_depth, (void)),
    PROTOTYPE(void, etch_unwind, (int)),
    PROTOTYPE(etch_fiber *, etch_fiber_create, (const char *)),
    PROTOTYPE(void, etch_fiber_switch, (etch_fiber *)),
    PROTOTYPE(void, etch_fiber_destroy, (etch_fiber *)),
    PROTOTYPE(const etch_name *, etch_intern, (const char *, const char *)),
    PROTOTYPE(bool, etch_enabled, (const etch_name *)),
    PROTOTYPE(uint64_t, etch_scope_begin,
              (const etch_name *, const char *, const etch_arg *, size_t)),
    PROTOTYPE(void, etch_begin, (const etch_name *, const char *, const etch_arg *, size_t)),
    PROTOTYPE(void, etch_next, (const etch_name *, const char *, const etch_arg *, size_t)),
    PROTOTYPE(void, etch_instant, (const etch_name *, const char *, const etch_arg *, size_t)),
    PROTOTYPE(void, etch_end, (const etch_name *, const etch_arg *, size_t)),
    PROTOTYPE(void, etch_args, (const etch_name *, const etch_arg *, size_t)),
    PROTOTYPE(uint64_t, etch_link_out, (const etch_name *)),
    PROTOTYPE(void, etch_link_in, (const etch_name *, uint64_t)),
    PROTOTYPE(void, etch_counter_int, (const etch_name *, const char *, int64_t)),
    PROTOTYPE(void, etch_counter_double, (const etch_name *, const char *, double)),
    PROTOTYPE(void, etch_async_begin,
              (const etch_name *, const char *, uint64_t, const etch_arg *, size_t)),
    PROTOTYPE(void, etch_async_end,
              (const etch_name *, const char *, uint64_t, const etch_arg *, size_t)),
    PROTOTYPE(void, etch_object_created, (const etch_name *, const char *, uint64_t)),
    PROTOTYPE(void, etch_object_snapshot,
              (const etch_name *, const char *, uint64_t, const etch_arg *, size_t)),
    PROTOTYPE(void, etch_object_deleted, (const etch_name *, const char *, uint64_t)),
    PROTOTYPE(etch_gc *, etch_gc_create, (const char *, unsigned)),
    PROTOTYPE(void, etch_gc_destroy, (etch_gc *)),
    PROTOTYPE(etch_gc_cycle, etch_gc_cycle_begin,
              (etch_gc *, const char *, const char *, unsigned)),
    PROTOTYPE(void, etch_gc_cycle_end, (etch_gc_cycle)),
    PROTOTYPE(etch_gc_cycle, etch_gc_latest, (etch_gc *)),
    PROTOTYPE(void, etch_gc_pause_begin, (etch_gc_cycle)),
    PROTOTYPE(void, etch_gc_pause_end, (etch_gc_cycle)),
    PROTOTYPE(void, etch_gc_phase_begin, (etch_gc_cycle, unsigned, const char *)),
    PROTOTYPE(void, etch_gc_phase_end, (etch_gc_cycle)),
    PROTOTYPE(void, etch_gc_add, (etch_gc_cycle, unsigned, int64_t)),
    PROTOTYPE(void, etch_gc_heap, (etch_gc_cycle, uint64_t, uint64_t)),
    PROTOTYPE(int, etch_gc_read_cycle, (etch_gc_cycle, etch_gc_stats *)),
    PROTOTYPE(int, etch_gc_read_totals, (etch_gc *, etch_gc_stats *)),
    PROTOTYPE(int, etch_gc_dump_cycle, (etch_gc_cycle, int)),
    PROTOTYPE(int, etch_gc_dump_totals, (etch_gc *, int)),
};
/* clang-format on */

int main(void) {
    int status = 0;
    for (const struct row *row = rows; row < rows + sizeof rows / sizeof *rows; row++) {
        if (row->actual != row->frozen) {
            printf("%s is %zu, and must stay %zu\n", row->what, row->actual, row->frozen);
            status = 1;
        }
    }
    return status;
}
