/* The words of G1, Parallel, Serial, ZGC and Shenandoah. The first row that fits is used. */
#include "read/gc_log/jvm/jvm_phases.h"

#include "base/memory.h"
#include "read/gc_log/log_text.h"

static const struct jvm_title titles[] = {
    {"Pause Young", JVM_ROLE_COLLECTING_PAUSE, GC_WORK_OTHER, NULL},
    {"Pause Full", JVM_ROLE_COLLECTING_PAUSE, GC_WORK_OTHER, NULL},
    {"Pause Mixed", JVM_ROLE_COLLECTING_PAUSE, GC_WORK_OTHER, "G1"},
    {"Pause Degenerated", JVM_ROLE_COLLECTING_PAUSE, GC_WORK_OTHER, "Shenandoah"},
    {"Pause Init Mark", JVM_ROLE_PAUSE, GC_WORK_OTHER, "Shenandoah"},
    {"Pause Mark Start", JVM_ROLE_PAUSE, GC_WORK_OTHER, "ZGC"},
    {"Pause ", JVM_ROLE_PAUSE, GC_WORK_OTHER, NULL},

    {"Concurrent Mark Cycle", JVM_ROLE_MARK_CYCLE, GC_WORK_MARK, "G1"},
    {"Concurrent Cycle", JVM_ROLE_MARK_CYCLE, GC_WORK_MARK, "G1"},
    {"Concurrent Undo Cycle", JVM_ROLE_MARK_CYCLE, GC_WORK_OTHER, "G1"},
    {"Garbage Collection", JVM_ROLE_Z_CYCLE, GC_WORK_OTHER, "ZGC"},
    {"Major Collection", JVM_ROLE_Z_CYCLE, GC_WORK_OTHER, "ZGC"},
    {"Minor Collection", JVM_ROLE_Z_CYCLE, GC_WORK_OTHER, "ZGC"},

    {"Concurrent Mark Free", JVM_ROLE_CONCURRENT_PHASE, GC_WORK_OTHER, NULL},
    {"Concurrent Mark", JVM_ROLE_CONCURRENT_PHASE, GC_WORK_MARK, NULL},
    {"Concurrent mark", JVM_ROLE_CONCURRENT_PHASE, GC_WORK_MARK, NULL},
    {"Concurrent Scan Root", JVM_ROLE_CONCURRENT_PHASE, GC_WORK_MARK, NULL},
    {"Concurrent Preclean", JVM_ROLE_CONCURRENT_PHASE, GC_WORK_MARK, NULL},
    {"Concurrent Relocate", JVM_ROLE_CONCURRENT_PHASE, GC_WORK_COMPACT, NULL},
    {"Concurrent Remap", JVM_ROLE_CONCURRENT_PHASE, GC_WORK_COMPACT, NULL},
    {"Concurrent evacuation", JVM_ROLE_CONCURRENT_PHASE, GC_WORK_COMPACT, NULL},
    {"Concurrent update", JVM_ROLE_CONCURRENT_PHASE, GC_WORK_COMPACT, NULL},
    {"Concurrent ", JVM_ROLE_CONCURRENT_PHASE, GC_WORK_OTHER, NULL},

    {"Pre Evacuate Collection Set:", JVM_ROLE_PAUSE_PHASE, GC_WORK_OTHER, "G1"},
    {"Merge Heap Roots:", JVM_ROLE_PAUSE_PHASE, GC_WORK_OTHER, "G1"},
    {"Merge Optional Heap Roots:", JVM_ROLE_PAUSE_PHASE, GC_WORK_OTHER, "G1"},
    {"Evacuate Collection Set:", JVM_ROLE_PAUSE_PHASE, GC_WORK_COMPACT, "G1"},
    {"Evacuate Optional Collection Set:", JVM_ROLE_PAUSE_PHASE, GC_WORK_COMPACT, "G1"},
    {"Post Evacuate Collection Set:", JVM_ROLE_PAUSE_PHASE, GC_WORK_OTHER, "G1"},
    {"Other:", JVM_ROLE_PAUSE_PHASE, GC_WORK_OTHER, NULL},
    {"Phase 1:", JVM_ROLE_PAUSE_PHASE, GC_WORK_MARK, NULL},
    {"Phase ", JVM_ROLE_PAUSE_PHASE, GC_WORK_COMPACT, NULL},
    {"Marking Phase", JVM_ROLE_PAUSE_PHASE, GC_WORK_MARK, "Parallel"},
    {"Summary Phase", JVM_ROLE_PAUSE_PHASE, GC_WORK_COMPACT, "Parallel"},
    {"Adjust Roots", JVM_ROLE_PAUSE_PHASE, GC_WORK_COMPACT, NULL},
    {"Compaction Phase", JVM_ROLE_PAUSE_PHASE, GC_WORK_COMPACT, "Parallel"},
    {"Post Compact", JVM_ROLE_PAUSE_PHASE, GC_WORK_OTHER, "Parallel"},

    {"", JVM_ROLE_NONE, GC_WORK_OTHER, NULL},
};

static const struct {
    const char *prefix;
    enum jvm_remark meaning;
} remarks[] = {
    {"Normal", JVM_REMARK_KIND},           {"Mixed", JVM_REMARK_KIND},
    {"Prepare Mixed", JVM_REMARK_KIND},    {"Concurrent Start", JVM_REMARK_KIND},
    {"Concurrent End", JVM_REMARK_KIND},   {"Evacuation Failure", JVM_REMARK_DETAIL},
    {"unload classes", JVM_REMARK_DETAIL}, {"process weakrefs", JVM_REMARK_DETAIL},
    {"update refs", JVM_REMARK_DETAIL},    {"Major", JVM_REMARK_DETAIL},
    {"ZWorker", JVM_REMARK_THREAD},        {"ZDriver", JVM_REMARK_THREAD},
    {"XWorker", JVM_REMARK_THREAD},        {"XDriver", JVM_REMARK_THREAD},
    {"VM Thread", JVM_REMARK_THREAD},
};

static const struct {
    const char *message;
    const char *collector;
} announcements[] = {
    {"Using G1", "G1"},
    {"Using Parallel", "Parallel"},
    {"Using Serial", "Serial"},
    {"Using The Z Garbage Collector", "ZGC"},
    {"Using Shenandoah", "Shenandoah"},
    {"Using Concurrent Mark Sweep", "CMS"},
    {"Using Epsilon", "Epsilon"},
};

uint8_t jvm_title_find(const char *message) {
    uint8_t number = 0;
    while (number + 1U < COUNT_OF(titles) && (message[0] != titles[number].prefix[0] ||
                                              !starts_with(message, titles[number].prefix))) {
        number++;
    }
    return number;
}

const struct jvm_title *jvm_title_at(uint8_t number) {
    return &titles[number];
}

enum jvm_remark jvm_remark_classify(struct slice remark) {
    for (size_t i = 0; i < COUNT_OF(remarks); i++) {
        if (slice_starts_with(remark, remarks[i].prefix)) {
            return remarks[i].meaning;
        }
    }
    /* Some releases give times as remarks. */
    return remark.length && !is_digit(remark.text[0]) ? JVM_REMARK_CAUSE : JVM_REMARK_DETAIL;
}

const char *jvm_collector_announced(const char *message) {
    for (size_t i = 0; i < COUNT_OF(announcements); i++) {
        const char *at = message;
        if (take_text(&at, announcements[i].message) && !is_letter(*at)) {
            return announcements[i].collector;
        }
    }
    return NULL;
}

const char *jvm_forced_cause_in(const char *text) {
    static const char *const causes[] = {
        "System.gc()",
        "Diagnostic Command",
        "Heap Inspection Initiated GC",
        "Heap Dump Initiated GC",
        "JvmtiEnv ForceGarbageCollection",
    };
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (strstr(text, causes[i])) {
            return causes[i];
        }
    }
    return NULL;
}

bool jvm_is_collector_operation(const char *name) {
    static const char *const prefixes[] = {
        "G1",   "ParallelGC", "ParallelCollect", "GenCollect", "Serial", "Shenandoah", "CMS_",
        "CGC_", "CollectFor", "ZMark",           "ZRelocate",  "XMark",  "XRelocate",
    };
    return starts_with_any(name, prefixes, COUNT_OF(prefixes));
}

bool jvm_is_unrelated_operation(const char *name) {
    static const char *const prefixes[] = {
        "Cleanup",    "ICBufferFull",  "RevokeBias",        "BulkRevokeBias", "Deoptimize",
        "ThreadDump", "FindDeadlocks", "GetAllStackTraces", "Handshake",      "RedefineClasses",
    };
    return starts_with_any(name, prefixes, COUNT_OF(prefixes));
}
