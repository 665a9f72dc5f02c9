/* Reads the packets that come from the system and not from the program: ftrace's events, task
 * states and stack samples. States and samples are kept only if the sink wants them. */
#ifndef ETCH_READ_PERFETTO_SYSTEM_SYSTEM_H
#define ETCH_READ_PERFETTO_SYSTEM_SYSTEM_H

#include "read/perfetto/system/ftrace.h"
#include "read/perfetto/system/samples.h"

struct system {
    struct builder *builder;
    struct clocks *clocks;
    bool wants_samples;
    struct tasks tasks;
    struct scheduler scheduler;
    struct atrace atrace;
    struct ftrace ftrace;
    struct samples samples;
};

/* What to warn of. `kind` is NULL if all is well. */
struct system_warning {
    const char *kind;
    const char *message;
};

void system_start(struct system *system, struct builder *builder, struct tracks *tracks,
                  struct clocks *clocks);
bool system_reads(uint64_t content_tag);
struct system_warning system_read(struct system *system, struct sequence *sequence,
                                  uint64_t content_tag, struct wire content,
                                  struct clock_time time);
/* Packets of this sequence, or with NULL of any, were lost. */
void system_note_loss(struct system *system, const struct sequence *sequence);
void system_hand_on(struct system *system);
void system_free(struct system *system);

#endif
