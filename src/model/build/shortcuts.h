/* Lets a reader of ordered spans leave out what the sink does not need, and share the rest among
 * the cores. Call these from the thread that feeds the builder. */
#ifndef ETCH_MODEL_BUILD_SHORTCUTS_H
#define ETCH_MODEL_BUILD_SHORTCUTS_H

#include "model/build/builder.h"

enum time_verdict {
    TIME_LEFT_OUT,
    TIME_SELECTED,
    TIME_MIXED,
};

/* For the times from first_ns to last_ns, both included. */
enum time_verdict builder_judge_times(const struct builder *builder, int64_t first_ns,
                                      int64_t last_ns);
/* From the first selected time to the last. */
struct time_range builder_selected_times(const struct builder *builder);
bool builder_selects_track(struct builder *builder, track_id track);
bool builder_selects_name(struct builder *builder, string_id category, string_id name);

/* What the sink and the selection ask of a reader. */
struct reading_needs {
    bool is_first_pass; /* it needs only the trace's first and last events */
    bool thread_names;  /* and the last name of each thread and fiber */
    bool every_chunk;   /* no time can be left out */
    bool every_record;  /* no span can be either, or go to a fork */
    bool spans;
    bool overlap; /* the spans that began before the selected times, and last into them */
    bool insides; /* of a selected span: its children for its self time, or its late values */
    bool links;
    bool thread_states;
};

struct reading_needs builder_needs(const struct builder *builder, process_id process);
/* Says that a first pass is not shown all the events of this source. */
void builder_skim(struct builder *builder);

/* The sink's fork for a worker, or NULL if it has none. The builder joins it in the end. */
struct sink *builder_fork(struct builder *builder, size_t worker);

#endif
