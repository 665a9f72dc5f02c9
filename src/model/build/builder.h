/* What every reader feeds. Pairing, nesting, ordering, selection and repair live behind it.
 *
 * Events may come in any order: they wait until their source ends, and are sorted then. A reader
 * whose events are in order already can use model/build/ordered.h, where nothing waits. One thread
 * at a time may call in. */
#ifndef ETCH_MODEL_BUILDER_H
#define ETCH_MODEL_BUILDER_H

#include "base/warnings.h"
#include "model/select/first_pass.h"
#include "model/types/catalog.h"
#include "model/types/sink.h"

struct builder;

/* What the .etch reader keeps from one pass over the inputs to the next. */
struct reader_cache {
    int64_t last_ns; /* no pass wants more than this of the trace's end; or UNKNOWN */
    void *state;
    void (*free)(void *state);
};

/* For readers. */

struct catalog *builder_catalog(struct builder *builder);
struct warnings *builder_warnings(struct builder *builder);
/* The input being read, for the reader to fill in its state and losses. */
struct source *builder_source(struct builder *builder);
/* If not, a reader may skip the values of spans, instants and snapshots. */
bool builder_wants_args(const struct builder *builder);
/* The same for the next event to be added, which has all but its values set. */
bool builder_wants_args_of(struct builder *builder, const struct event *event);
/* As sink.takes_sums, and only if the whole time is selected. */
bool builder_takes_sums(const struct builder *builder);
bool builder_wants_thread_states(const struct builder *builder);
bool builder_wants_stack_samples(const struct builder *builder);
/* A place for what the .etch reader keeps from one input to the next. It starts as NULL. */
void **builder_reader_state(struct builder *builder);
/* NULL if there is no other pass. */
struct reader_cache *builder_reader_cache(struct builder *builder);

/* Copies the event, with its values and links. One whose times are out of range is counted in a
 * warning and left out. */
void builder_add(struct builder *builder, const struct event *event);
/* `thread` is where it was recorded, or NONE. */
void builder_add_sample(struct builder *builder, const struct sample *sample, track_id thread);
void builder_add_fiber_run(struct builder *builder, const struct fiber_run *run);
void builder_add_thread_state(struct builder *builder, const struct thread_state *state);
void builder_add_stack_sample(struct builder *builder, const struct stack_sample *sample);
void builder_add_symbol(struct builder *builder, const void *definition, size_t length);
void builder_add_metadata(struct builder *builder, const struct metadata *metadata);

/* For whoever drives the readers. All four arguments must outlive the builder. */

struct builder *builder_create(struct catalog *catalog, const struct selection *selection,
                               struct sink *sink, struct warnings *warnings);
/* The builder of a first pass fills this in, and that of the second pass uses it. */
void builder_fill_first_pass(struct builder *builder, struct first_pass *pass);
void builder_use_first_pass(struct builder *builder, const struct first_pass *pass);
void builder_use_reader_cache(struct builder *builder, struct reader_cache *cache);
void builder_begin_source(struct builder *builder, const char *name, const char *format);
/* Hands on the source's spans. Links and objects wait, since they may cross sources. */
void builder_end_source(struct builder *builder);
/* In place of builder_end_source(), for a source that was refused: forgets what still waits. */
void builder_drop_source(struct builder *builder);
/* Hands on the rest, finishes the sink, and frees the builder. */
void builder_finish(struct builder *builder);

#endif
