/* The names that V8 and Oilpan have given their spans since 2014. The first row that fits is used.
 */
#include "gc/v8_names.h"

#include "format/glob.h"
#include "gc/draft.h"

enum {
    OLD_OILPAN = V8_OILPAN | V8_STANDALONE,
    OILPAN = V8_OILPAN | V8_DETAILED,
    ATOMIC = OILPAN | V8_NAMES_EPOCH,
    COLLECTION = V8_DETAILED | V8_NAMES_EPOCH,
};

static const struct v8_name names[] = {
    {"MinorGC", V8_ROLE_PAUSE, GC_WORK_OTHER, 0},
    {"MajorGC", V8_ROLE_PAUSE, GC_WORK_OTHER, 0},

    {"Parallel scavenge started", V8_ROLE_JOB_START, GC_WORK_OTHER, V8_NAMES_EPOCH},
    {"PageEvacuationJob started", V8_ROLE_JOB_START, GC_WORK_OTHER, V8_NAMES_EPOCH},
    {"PointersUpdatingJob started", V8_ROLE_JOB_START, GC_WORK_OTHER, V8_NAMES_EPOCH},
    {"Clear* started", V8_ROLE_JOB_START, GC_WORK_OTHER, 0},
    {"M??or concurrent marking started", V8_ROLE_JOB_START, GC_WORK_OTHER, 0},

    {"V8.GC_MC_SWEEP_START_JOBS", V8_ROLE_ANY_THREAD, GC_WORK_LAZY_SWEEP, COLLECTION},
    {"V8.GC_MARK_COMPACTOR", V8_ROLE_MUTATOR, GC_WORK_OTHER, COLLECTION},
    {"V8.GC_SCAVENGER", V8_ROLE_MUTATOR, GC_WORK_OTHER, COLLECTION},
    {"V8.GC_MINOR_MARK_*", V8_ROLE_MUTATOR, GC_WORK_OTHER, COLLECTION},
    {"V8.GC_MC_BACKGROUND_MARKING", V8_ROLE_ANY_THREAD, GC_WORK_MARK, V8_DETAILED},
    {"V8.GC_MC_BACKGROUND_SWEEPING", V8_ROLE_ANY_THREAD, GC_WORK_LAZY_SWEEP, V8_DETAILED},
    {"V8.GC_MC_BACKGROUND_EVACUATE*", V8_ROLE_ANY_THREAD, GC_WORK_COMPACT, V8_DETAILED},
    {"V8.GC_MC_MARK*", V8_ROLE_ANY_THREAD, GC_WORK_MARK, V8_DETAILED},
    {"V8.GC_MC_INCREMENTAL_SWEEP*", V8_ROLE_MUTATOR, GC_WORK_LAZY_SWEEP, V8_DETAILED},
    {"V8.GC_MC_INCREMENTAL*", V8_ROLE_MUTATOR, GC_WORK_MARK, V8_DETAILED},
    {"V8.GC_MC_COMPLETE_SWEEP*", V8_ROLE_MUTATOR, GC_WORK_COMPLETE_SWEEP, V8_DETAILED},
    {"V8.GC_MC_SWEEP*", V8_ROLE_ANY_THREAD, GC_WORK_LAZY_SWEEP, V8_DETAILED},
    {"V8.GC_MC_EVACUATE*", V8_ROLE_ANY_THREAD, GC_WORK_COMPACT, V8_DETAILED},
    {"V8.GC_TIME_TO_SAFEPOINT", V8_ROLE_ANY_THREAD, GC_WORK_SAFEPOINT, V8_DETAILED},
    {"V8.GC_*", V8_ROLE_ANY_THREAD, GC_WORK_OTHER, V8_DETAILED},
    {"V8.GCIncrementalMarking*", V8_ROLE_MUTATOR, GC_WORK_MARK, 0},

    {"CppGC.AtomicMark", V8_ROLE_OILPAN_PAUSE, GC_WORK_MARK, ATOMIC},
    {"CppGC.AtomicWeak", V8_ROLE_OILPAN_PAUSE, GC_WORK_MARK, ATOMIC},
    {"CppGC.AtomicSweep", V8_ROLE_OILPAN_PAUSE, GC_WORK_COMPLETE_SWEEP, ATOMIC},
    {"CppGC.AtomicCompact", V8_ROLE_OILPAN_PAUSE, GC_WORK_COMPACT, ATOMIC},
    {"CppGC.IncrementalSweep", V8_ROLE_MUTATOR, GC_WORK_LAZY_SWEEP, OILPAN},
    {"CppGC.Incremental*", V8_ROLE_MUTATOR, GC_WORK_MARK, OILPAN},
    {"CppGC.ConcurrentSweep*", V8_ROLE_ANY_THREAD, GC_WORK_LAZY_SWEEP, OILPAN},
    {"CppGC.Concurrent*", V8_ROLE_ANY_THREAD, GC_WORK_MARK, OILPAN},
    {"CppGC.SweepFinish", V8_ROLE_MUTATOR, GC_WORK_COMPLETE_SWEEP, OILPAN},
    {"CppGC.Sweep*", V8_ROLE_ANY_THREAD, GC_WORK_LAZY_SWEEP, OILPAN},
    {"CppGC.Mark*", V8_ROLE_ANY_THREAD, GC_WORK_MARK, OILPAN},
    {"CppGC.*", V8_ROLE_ANY_THREAD, GC_WORK_OTHER, OILPAN},

    {"BlinkGC.AtomicPauseMark*", V8_ROLE_OILPAN_PAUSE, GC_WORK_MARK, ATOMIC},
    {"BlinkGC.AtomicPauseSweep*", V8_ROLE_OILPAN_PAUSE, GC_WORK_COMPLETE_SWEEP, ATOMIC},
    {"BlinkGC.AtomicPauseCompact*", V8_ROLE_OILPAN_PAUSE, GC_WORK_COMPACT, ATOMIC},
    {"BlinkGC.CompleteSweep", V8_ROLE_MUTATOR, GC_WORK_COMPLETE_SWEEP, OILPAN},
    {"BlinkGC.LazySweep*", V8_ROLE_MUTATOR, GC_WORK_LAZY_SWEEP, OILPAN},
    {"BlinkGC.IncrementalMarking*", V8_ROLE_MUTATOR, GC_WORK_MARK, OILPAN},
    {"BlinkGC.UnifiedMarking*", V8_ROLE_MUTATOR, GC_WORK_MARK, OILPAN},
    {"BlinkGC.ConcurrentSweep*", V8_ROLE_ANY_THREAD, GC_WORK_LAZY_SWEEP, OILPAN},
    {"BlinkGC.ConcurrentMark*", V8_ROLE_ANY_THREAD, GC_WORK_MARK, OILPAN},
    {"BlinkGC.Mark*", V8_ROLE_ANY_THREAD, GC_WORK_MARK, OILPAN},
    {"BlinkGC.Visit*", V8_ROLE_ANY_THREAD, GC_WORK_MARK, OILPAN},
    {"BlinkGC.*", V8_ROLE_ANY_THREAD, GC_WORK_OTHER, OILPAN},

    {"Heap::collectGarbage", V8_ROLE_OILPAN_CYCLE, GC_WORK_MARK, OLD_OILPAN},
    {"BlinkGCMarking", V8_ROLE_OILPAN_CYCLE, GC_WORK_MARK, OLD_OILPAN},
    {"ThreadHeap::lazySweepPages", V8_ROLE_MUTATOR, GC_WORK_LAZY_SWEEP, OLD_OILPAN},
    {"ThreadState::performIdleLazySweep", V8_ROLE_MUTATOR, GC_WORK_LAZY_SWEEP, OLD_OILPAN},
    {"ThreadState::completeSweep", V8_ROLE_MUTATOR, GC_WORK_COMPLETE_SWEEP, OLD_OILPAN},
    {"ThreadHeap::coalesce", V8_ROLE_MUTATOR, GC_WORK_COALESCE, OLD_OILPAN},
};

const struct v8_name *v8_name_find(const char *name) {
    static const struct v8_name unknown = {.role = V8_ROLE_NONE};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (glob_matches(slice_of(names[i].pattern), slice_of(name))) {
            return &names[i];
        }
    }
    return &unknown;
}

unsigned oilpan_cycle_flags(const struct trace *trace, uint32_t span) {
    const struct string_pool *strings = &trace->catalog.strings;
    const char *reason =
        string_text(strings, gc_span_string(trace, span, string_find(strings, "gcReason")));
    bool is_forced = gc_span_integer(trace, span, string_find(strings, "forced")) > 0 ||
                     glob_matches(slice_of("Forced*"), slice_of(reason));
    bool is_conservative = strcmp(reason, "ConservativeGC") == 0;
    if (strcmp(string_text(strings, trace->spans.name[span]), "Heap::collectGarbage") == 0) {
        is_conservative = gc_span_integer(trace, span, string_find(strings, "precise")) <= 0;
    }
    return (is_forced ? GC_FORCED : 0) | (is_conservative ? GC_CONSERVATIVE : 0);
}
