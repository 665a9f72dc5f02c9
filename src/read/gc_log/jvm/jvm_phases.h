/* What the titles and remarks in the JVM's GC lines mean. */
#ifndef ETCH_READ_GC_LOG_JVM_JVM_PHASES_H
#define ETCH_READ_GC_LOG_JVM_JVM_PHASES_H

#include "format/gc_events.h"
#include "read/gc_log/jvm/jvm_line.h"

enum jvm_role {
    JVM_ROLE_NONE,
    JVM_ROLE_COLLECTING_PAUSE, /* a whole cycle in one pause, or the way one ends */
    JVM_ROLE_PAUSE,            /* one of a concurrent cycle's pauses */
    JVM_ROLE_PAUSE_PHASE,
    JVM_ROLE_CONCURRENT_PHASE,
    JVM_ROLE_MARK_CYCLE, /* the first and last lines of G1's concurrent cycle */
    JVM_ROLE_Z_CYCLE,    /* likewise of ZGC's */
};

struct jvm_title {
    const char *prefix;
    enum jvm_role role;
    enum gc_work work;
    const char *collector; /* the only one that uses it, or NULL */
};

enum jvm_remark {
    JVM_REMARK_THREAD, /* ZGC's debug level: the line is one thread's part of a step */
    JVM_REMARK_CAUSE,
    JVM_REMARK_KIND, /* as in "Young (Mixed)" */
    JVM_REMARK_DETAIL,
};

/* The number of a message's title. Any unknown message has one with JVM_ROLE_NONE. */
uint8_t jvm_title_find(const char *message);
const struct jvm_title *jvm_title_at(uint8_t number);
enum jvm_remark jvm_remark_classify(struct slice remark);
/* The collector that a line such as "Using G1" names, or NULL. */
const char *jvm_collector_announced(const char *message);
/* The cause in the text that says a program or a tool asked for the collection, or NULL. */
const char *jvm_forced_cause_in(const char *text);
/* Is a safepoint of this name a collector's? Others dump threads, or undo compiled code. */
bool jvm_is_collector_operation(const char *name);
/* Is it one of the frequent ones that never hold a collection, and so need not be kept? */
bool jvm_is_unrelated_operation(const char *name);

#endif
