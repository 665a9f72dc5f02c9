/* Which spans are the longest is known only at the end, so more are kept than the page has room
 * for: all that were among the longest when they came. */
#include "report/thinning/criteria.h"

#include "gc/gc_model.h"

enum {
    KEPT_LONG_COUNT = 50000,
    KEPT_SLOW_COUNT = 125000,
    WHOLE_SLOW_COUNT = 5000,
    BORDER_UPDATE_INTERVAL = 1024,
};

enum name_owner {
    NAME_UNSEEN,
    NAME_OF_PROGRAM,
    NAME_OF_COLLECTOR,
};

struct criteria criteria_create(const struct totals *totals, struct time_ranges whole_ranges) {
    return (struct criteria){
        .totals = totals,
        .whole_ranges = whole_ranges,
        .longest.count = KEPT_LONG_COUNT,
        .slow.count = KEPT_SLOW_COUNT,
        .slowest.count = WHOLE_SLOW_COUNT,
    };
}

void criteria_free(struct criteria *criteria) {
    VECTOR_FREE(&criteria->name_owners);
}

static bool filter_admits(struct longest_filter *filter, int64_t duration_ns) {
    if (duration_ns <= filter->border_ns) {
        return false;
    }
    duration_scale_add(&filter->scale, duration_ns);
    if (++filter->admitted_count % BORDER_UPDATE_INTERVAL == 0) {
        filter->border_ns = duration_scale_border_ns(&filter->scale, filter->count);
    }
    return true;
}

static bool is_collectors(struct criteria *criteria, string_id name) {
    VECTOR_EXTEND(&criteria->name_owners, (size_t)name + 1);
    uint8_t *owner = &criteria->name_owners.items[name];
    if (*owner == NAME_UNSEEN) {
        bool is_used = gc_model_uses_name(catalog_text(criteria->totals->catalog, name));
        *owner = is_used ? NAME_OF_COLLECTOR : NAME_OF_PROGRAM;
    }
    return *owner == NAME_OF_COLLECTOR;
}

static bool overlaps_whole_range(struct criteria *criteria, const struct span *span) {
    return time_cursor_seek(&criteria->cursor, criteria->whole_ranges,
                            span->start_ns + span->duration_ns) ||
           span->start_ns < criteria->cursor.around.from_ns;
}

enum worth criteria_judge(struct criteria *criteria, const struct span *span) {
    if (span->duration_ns == UNKNOWN) {
        return WORTH_KEEPING_WHOLE; /* after a crash, it is the evidence */
    }
    bool is_long = filter_admits(&criteria->longest, span->duration_ns);
    bool is_slow = totals_is_slow(criteria->totals, span->name, span->duration_ns) &&
                   filter_admits(&criteria->slow, span->duration_ns);
    if (is_slow && filter_admits(&criteria->slowest, span->duration_ns)) {
        return WORTH_KEEPING_WHOLE;
    }
    bool is_kept = is_long || is_slow || overlaps_whole_range(criteria, span) ||
                   is_collectors(criteria, span->name) ||
                   catalog_before_window(criteria->totals->catalog, span->start_ns);
    return is_kept ? WORTH_KEEPING : WORTH_MERGING;
}
