/* What every reader feeds. Pairing, nesting, ordering, selection and repair live behind it.
 *
 * Events may come in any order: they wait until their source ends, and are sorted then. A reader
 * whose events are in order already can use model/ordered.h, where nothing waits. One thread at a
 * time may call in. */
#ifndef ETCH_MODEL_BUILDER_H
#define ETCH_MODEL_BUILDER_H

#include "base/warnings.h"
#include "model/catalog.h"
#include "model/selection.h"
#include "model/sink.h"
#include "model/survey.h"

struct builder;

/* For readers. */

struct catalog *builder_catalog(struct builder *builder);
struct warnings *builder_warnings(struct builder *builder);
/* The input being read, for the reader to fill in its state and losses. */
struct source *builder_source(struct builder *builder);
/* If not, a reader may skip the values of spans, instants and snapshots. */
bool builder_wants_args(const struct builder *builder);
/* The same for the next event to be added, which has all but its values set. */
bool builder_wants_args_of(struct builder *builder, const struct event *event);

/* Copies the event, with its values and links. One whose times are out of range is counted in a
 * warning and left out. */
void builder_add(struct builder *builder, const struct event *event);
/* `thread` is where it was recorded, or NONE. */
void builder_add_sample(struct builder *builder, const struct sample *sample, track_id thread);
void builder_add_fiber_run(struct builder *builder, const struct fiber_run *run);
void builder_add_metadata(struct builder *builder, const struct metadata *metadata);

/* For whoever drives the readers. All four arguments must outlive the builder. */

struct builder *builder_create(struct catalog *catalog, const struct selection *selection,
                               struct sink *sink, struct warnings *warnings);
/* The builder of a first pass fills a survey, and that of the second pass uses it. */
void builder_fill_survey(struct builder *builder, struct survey *survey);
void builder_use_survey(struct builder *builder, const struct survey *survey);
void builder_begin_source(struct builder *builder, const char *name, const char *format);
/* Hands on the source's spans. Links and objects wait, since they may cross sources. */
void builder_end_source(struct builder *builder);
/* In place of builder_end_source(), for a source that was refused: forgets what still waits. */
void builder_drop_source(struct builder *builder);
/* Hands on the rest, finishes the sink, and frees the builder. */
void builder_finish(struct builder *builder);

#endif
