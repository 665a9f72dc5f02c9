/* Keeps the figures that a collector reads back. */
#include "record/gc/ledger.h"

#include "format/encoding.h"

_Static_assert((int)ETCH_GC_KIND_COUNT == GC_WORK_COUNT && (int)ETCH_GC_STALL == GC_WORK_STALL &&
                   (int)ETCH_GC_OTHER == GC_WORK_OTHER &&
                   (int)ETCH_GC_PROMOTED_BYTES == GC_PROMOTED_BYTES &&
                   (int)ETCH_GC_THREAD_LOCAL == GC_THREAD_LOCAL,
               "<etch/gc.h> and the vocabulary number things alike");

void gc_text_copy(char copy[ETCH_GC_TEXT_BYTES], const char *text) {
    size_t length = 0;
    if (text) {
        length = cut_at_character(text, strnlen(text, ETCH_GC_TEXT_BYTES - 1));
        memcpy(copy, text, length);
    }
    copy[length] = '\0';
}

void gc_label_set(struct gc_label *label, unsigned kind, const char *text) {
    /* FNV-1a */
    uint64_t hash = (UINT64_C(0xcbf29ce484222325) ^ kind) * UINT64_C(0x100000001b3);
    for (const char *at = text; *at; at++) {
        hash = (hash ^ (unsigned char)*at) * UINT64_C(0x100000001b3);
    }
    label->hash = hash ? hash : 1;
    label->kind = kind;
    gc_text_copy(label->text, text);
}

void gc_ledger_clear(struct gc_ledger *ledger) {
    size_t used_rows = 0;
    while (used_rows < ETCH_GC_LIST_LENGTH && ledger->phases[used_rows].hash) {
        used_rows++;
    }
    /* The rows that were never used stay untouched, and so take no memory. */
    memset(ledger, 0, offsetof(struct gc_ledger, phases) + used_rows * sizeof *ledger->phases);
}

void gc_ledger_add_cycle(struct gc_ledger *ledger, int64_t duration_ns, bool is_forced) {
    FETCH_ADD(&ledger->duration_ns, duration_ns);
    FETCH_ADD(&ledger->forced_cycles, is_forced);
    FETCH_ADD(&ledger->cycles, 1);
}

void gc_ledger_add_amount(struct gc_ledger *ledger, enum gc_amount amount, int64_t value) {
    FETCH_ADD(&ledger->amounts[amount], value);
}

void gc_ledger_add_pause(struct gc_ledger *ledger, int64_t duration_ns) {
    int64_t index = FETCH_ADD(&ledger->pause_count, 1);
    if (index < ETCH_GC_LIST_LENGTH) {
        FETCH_ADD(&ledger->pauses_ns[index], duration_ns);
    }
    FETCH_ADD(&ledger->pause_total_ns, duration_ns);
    raise_to(&ledger->pause_max_ns, (uint64_t)duration_ns);
}

/* Finds or takes the label's row; NULL if the list is full. Rows are taken in order. */
static struct gc_phase_row *ledger_row_of(struct gc_ledger *ledger, const struct gc_label *label) {
    for (size_t i = 0; i < ETCH_GC_LIST_LENGTH; i++) {
        struct gc_phase_row *row = &ledger->phases[i];
        uint64_t hash = LOAD_RELAXED(&row->hash);
        if (hash == 0 && COMPARE_SWAP(&row->hash, &hash, label->hash)) {
            row->label = *label;
            /* Release: pairs with the acquire in ledger_read_phases(), which then copies the label.
             */
            STORE_RELEASE(&row->has_label, true);
            return row;
        }
        if (hash == label->hash) {
            return row;
        }
    }
    return NULL;
}

void gc_ledger_add_phase(struct gc_ledger *ledger, const struct gc_label *label, int64_t total_ns,
                         int64_t self_ns) {
    FETCH_ADD(&ledger->phase_count, 1);
    FETCH_ADD(&ledger->work_ns[gc_kind_work(label->kind)], self_ns);
    struct gc_phase_row *row = ledger_row_of(ledger, label);
    if (row) {
        FETCH_ADD(&row->count, 1);
        FETCH_ADD(&row->total_ns, total_ns);
        FETCH_ADD(&row->self_ns, self_ns);
    }
}

static void ledger_read_phases(const struct gc_ledger *ledger, etch_gc_stats *stats) {
    stats->phase_count = (uint64_t)LOAD_RELAXED(&ledger->phase_count);
    for (size_t work = 0; work < GC_WORK_COUNT; work++) {
        stats->work_ns[work] = LOAD_RELAXED(&ledger->work_ns[work]);
    }
    for (size_t i = 0; i < ETCH_GC_LIST_LENGTH; i++) {
        const struct gc_phase_row *row = &ledger->phases[i];
        /* Acquire: pairs with the release in ledger_row_of(). */
        if (LOAD_ACQUIRE(&row->has_label)) {
            etch_gc_phase_stats *phase = &stats->phases[stats->phases_listed++];
            gc_text_copy(phase->label, row->label.text);
            phase->kind = row->label.kind;
            phase->count = (uint64_t)LOAD_RELAXED(&row->count);
            phase->total_ns = LOAD_RELAXED(&row->total_ns);
            phase->self_ns = LOAD_RELAXED(&row->self_ns);
        }
    }
}

void gc_ledger_read(const struct gc_ledger *ledger, etch_gc_stats *stats) {
    stats->cycles = (uint64_t)LOAD_RELAXED(&ledger->cycles);
    stats->forced_cycles = (uint64_t)LOAD_RELAXED(&ledger->forced_cycles);
    stats->duration_ns = LOAD_RELAXED(&ledger->duration_ns);
    stats->freed_bytes = LOAD_RELAXED(&ledger->amounts[GC_FREED_BYTES]);
    stats->freed_objects = LOAD_RELAXED(&ledger->amounts[GC_FREED_OBJECTS]);
    stats->freed_large_bytes = LOAD_RELAXED(&ledger->amounts[GC_FREED_LARGE_BYTES]);
    stats->freed_large_objects = LOAD_RELAXED(&ledger->amounts[GC_FREED_LARGE_OBJECTS]);
    stats->revoked_bytes = LOAD_RELAXED(&ledger->amounts[GC_REVOKED_BYTES]);
    stats->scanned_bytes = LOAD_RELAXED(&ledger->amounts[GC_SCANNED_BYTES]);
    stats->promoted_bytes = LOAD_RELAXED(&ledger->amounts[GC_PROMOTED_BYTES]);
    if (stats->cycles) {
        stats->throughput_bytes_per_s =
            gc_throughput_bytes_per_s(stats->freed_bytes, stats->duration_ns);
    }
    stats->pause_count = (uint64_t)LOAD_RELAXED(&ledger->pause_count);
    stats->pause_total_ns = LOAD_RELAXED(&ledger->pause_total_ns);
    stats->pause_max_ns = (int64_t)LOAD_RELAXED(&ledger->pause_max_ns);
    for (size_t i = 0; i < ETCH_GC_LIST_LENGTH; i++) {
        stats->pauses_ns[i] = LOAD_RELAXED(&ledger->pauses_ns[i]);
    }
    ledger_read_phases(ledger, stats);
}
