/* Says what the slow spans of a name did that typical ones did not. The parts include one way:
 *
 *   explain/result/       what is found, as structs and as JSON
 *   explain/track_lookup  what a track was doing at a given time
 *   explain/choose/       which spans are slow, and which parts of a large trace to read
 *   explain/charge/       each instant of those spans, to one cause
 *   explain/compare/      the values, waits and other threads' spans that go with being slow */
#ifndef ETCH_ANALYZE_EXPLAIN_H
#define ETCH_ANALYZE_EXPLAIN_H

#include "analyze/explain/choose/choice.h"
#include "analyze/explain/result/explanation.h"
#include "model/select/selection.h"

struct explainer;
struct excerpt;

/* `subjects` picks the spans to explain by thread, category and name; NULL picks them all. Causes
 * are sought in the whole trace. The arguments must outlive the explainer. */
struct explainer *explainer_create(const struct trace *trace, const struct gc_model *gc,
                                   const struct selection *subjects);
/* Replaces the default choice. */
void explainer_choose(struct explainer *explainer, const struct slow_choice *choice);
/* Says that the trace holds only the excerpt's ranges of a larger one. */
void explainer_use_excerpt(struct explainer *explainer, const struct excerpt *excerpt);
void explainer_free(struct explainer *explainer);

struct explanation explain_name(struct explainer *explainer, const char *name);
/* The names that lose the most time to their slow spans, the worst first. */
struct explanations explain_worst_tails(struct explainer *explainer, size_t max_count);

/* Where the spans of a name spent their time, with nothing subtracted: each cause's extra_ns is its
 * mean time in a span, over all finished spans or over the slow ones. */
struct causes explain_breakdown(struct explainer *explainer, const char *name, bool slow_only);
/* The same for one finished span. The list is valid until the next call. */
const struct causes *explain_span(struct explainer *explainer, uint32_t row);

#endif
