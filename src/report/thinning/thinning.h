/* The sink for a trace that is too large to hold. It adds every span to the page's totals, keeps
 * those that the page may need one by one, and merges the others into blocks as they pass.
 *
 * What overlaps an excerpt, drawn as `etch explain` draws one, is kept whole for the
 * explanations. So is everything that is no span: counters, thread states, samples and fiber runs.
 */
#ifndef ETCH_REPORT_THINNING_THINNING_H
#define ETCH_REPORT_THINNING_THINNING_H

#include "analyze/explain/choose/excerpt.h"
#include "report/thinning/blocks.h"
#include "report/totals/totals.h"

struct thinning {
    struct sink sink;
    struct trace *trace;
    const struct excerpt *excerpt;
    struct totals totals;
    struct blocks blocks;
    size_t omitted_link_count;
    struct thinning_pass *pass; /* until the sink is finished */
};

/* The trace has no events yet, and its catalog is the one that the summary and the excerpt were
 * made with. The summary covers the same selection, and is taken over. */
struct thinning *thinning_create(struct trace *trace, const struct selection *selection,
                                 struct summary *summary, const struct excerpt *excerpt);
/* Once the sink is finished. The caller frees them. */
struct totals thinning_take_totals(struct thinning *thinning);
void thinning_free(struct thinning *thinning);

static inline struct time_ranges thinning_whole_ranges(const struct thinning *thinning) {
    return (struct time_ranges){thinning->excerpt->ranges.items, thinning->excerpt->ranges.count};
}

#endif
