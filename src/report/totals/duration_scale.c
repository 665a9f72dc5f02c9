#include "report/totals/duration_scale.h"

#include "base/memory.h"

enum {
    SCALE_STEP_BITS = 4,
    SCALE_STEPS = 1 << SCALE_STEP_BITS,
};

void duration_scale_add(struct duration_scale *scale, int64_t duration_ns) {
    int shift = 63 - __builtin_clzll((uint64_t)duration_ns | SCALE_STEPS) - SCALE_STEP_BITS;
    scale->counts[shift * SCALE_STEPS + (duration_ns >> shift)]++;
}

int64_t duration_scale_border_ns(const struct duration_scale *scale, size_t count) {
    for (int step = COUNT_OF(scale->counts) - 1; step >= 0; step--) {
        if (scale->counts[step] > count) {
            int shift = step < SCALE_STEPS ? 0 : step / SCALE_STEPS - 1;
            return (int64_t)(((uint64_t)(step - shift * SCALE_STEPS + 1) << shift) - 1);
        }
        count -= scale->counts[step];
    }
    return -1;
}
