/* The trace points of trace_points.c in LTTng-UST, timed the same way. It needs a session. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "peers/lttng_points.h"

#include "measure.h"

#include <stdio.h>

#define END lttng_ust_tracepoint(bench, end)

BURST_OF(off, lttng_ust_tracepoint(bench, off))
BURST_OF(span, lttng_ust_tracepoint(bench, begin); END)
BURST_OF(integers, lttng_ust_tracepoint(bench, integers, i, i + 1); END)
BURST_OF(string, lttng_ust_tracepoint(bench, string, "01234567890123456789012345678901"); END)
BURST_OF(instant, lttng_ust_tracepoint(bench, begin))

int main(void) {
    if (!lttng_ust_tracepoint_enabled(bench, begin)) {
        fputs("bench_lttng: no session has turned its trace points on\n", stderr);
        return 1;
    }
    print_cost("off", measure_bursts(off));
    print_cost("span", measure_bursts(span));
    print_cost("integers", measure_bursts(integers));
    print_cost("string", measure_bursts(string));
    print_cost("instant", measure_bursts(instant));
    return 0;
}
