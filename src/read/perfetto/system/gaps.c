#include "read/perfetto/system/gaps.h"

#include "base/bisect.h"
#include "base/sort.h"

static bool gap_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct gap *)a)->start.ns < ((const struct gap *)b)->start.ns;
}

void gaps_settle(struct gaps *gaps, struct clocks *clocks) {
    struct gap *items = gaps->list.items;
    for (size_t i = 0; i < gaps->list.count; i++) {
        items[i].start.ns = clocks_convert_or_keep(clocks, items[i].start);
        items[i].end.ns = clocks_convert_or_keep(clocks, items[i].end);
    }
    VECTOR_SORT(&gaps->list, gap_before, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < gaps->list.count; i++) {
        if (kept == 0 || items[i].start.ns > items[kept - 1].end.ns) {
            items[kept++] = items[i];
        } else if (items[i].end.ns > items[kept - 1].end.ns) {
            items[kept - 1].end = items[i].end;
        }
    }
    gaps->list.count = kept;
}

bool gaps_meet(const struct gaps *gaps, int64_t start_ns, int64_t end_ns) {
    size_t next = PARTITION_POINT(i, 0, gaps->list.count, gaps->list.items[i].end.ns <= start_ns);
    return next < gaps->list.count && gaps->list.items[next].start.ns < end_ns;
}
