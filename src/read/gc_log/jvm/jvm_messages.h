/* What the messages of the JVM's unified log tell. */
#ifndef ETCH_READ_GC_LOG_JVM_JVM_MESSAGES_H
#define ETCH_READ_GC_LOG_JVM_JVM_MESSAGES_H

#include "read/gc_log/jvm/jvm_line.h"
#include "read/gc_log/jvm/jvm_run.h"

enum jvm_message {
    JVM_MESSAGE_OTHER,
    JVM_MESSAGE_COLLECTOR, /* "Using G1" */
    JVM_MESSAGE_STEP,
    JVM_MESSAGE_DETAIL, /* a figure of a step that has a line of its own */
    JVM_MESSAGE_STALL,
    JVM_MESSAGE_PACING,
    JVM_MESSAGE_TRIGGER,
    JVM_MESSAGE_SAFEPOINT,
    JVM_MESSAGE_STOPPED, /* a safepoint, in the words of Java 9 to 12 */
    JVM_MESSAGE_DROPPED, /* -Xlog:async lost lines */
};

enum jvm_message jvm_message_classify(struct jvm_line *line);
/* Returns false for a line that should have given figures, and cannot be taken apart. */
bool jvm_message_read(struct jvm_run *run, const struct jvm_line *line, enum jvm_message kind);

#endif
