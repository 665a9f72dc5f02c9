#include "analyze/explain/result/explanation.h"

void explanation_free(struct explanation *explanation) {
    causes_free(&explanation->causes);
    VECTOR_FREE(&explanation->waits);
    VECTOR_FREE(&explanation->values);
    VECTOR_FREE(&explanation->meanwhile);
    arena_free(&explanation->texts);
}

void explanations_free(struct explanations *explanations) {
    for (size_t i = 0; i < explanations->count; i++) {
        explanation_free(&explanations->items[i]);
    }
    memory_free(explanations->items);
}

void worst_span_include(struct worst_span *worst, const struct trace *trace, uint32_t culprit) {
    int64_t from_ns = trace->spans.start_ns[culprit] - trace_start_ns(trace);
    int64_t earlier_ns = trace->spans.start_ns[worst->row] - trace->spans.start_ns[culprit];
    if (from_ns < worst->from_ns && earlier_ns <= worst->duration_ns) {
        worst->from_ns = from_ns;
    }
}

track_id explain_home_track(const struct trace *trace, uint32_t row) {
    track_id track = trace->spans.track[row];
    bool is_async = catalog_track(&trace->catalog, track)->kind == TRACK_ASYNC;
    const struct async_origin *origin = is_async ? trace_async_origin(trace, row) : NULL;
    return origin ? origin->begin_thread : track;
}

const char *relation_symbol(enum relation relation) {
    static const char *const symbols[] = {
        [RELATION_EQUAL] = "=", [RELATION_AT_LEAST] = ">=", [RELATION_AT_MOST] = "<="};
    return symbols[relation];
}

bool relation_holds(enum relation relation, double number, double bound) {
    return number == bound || (relation == RELATION_AT_LEAST && number > bound) ||
           (relation == RELATION_AT_MOST && number < bound);
}
