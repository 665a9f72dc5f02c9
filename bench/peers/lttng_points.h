/* LTTng-UST has no spans, so one is a begin and an end. It reads this header several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "peers/lttng_points.h"

#if !defined(ETCH_BENCH_LTTNG_POINTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define ETCH_BENCH_LTTNG_POINTS_H

#include <lttng/tracepoint.h>

/* NOLINTBEGIN: the code is LTTng's. */
LTTNG_UST_TRACEPOINT_EVENT(bench, begin, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
LTTNG_UST_TRACEPOINT_EVENT(bench, end, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
LTTNG_UST_TRACEPOINT_EVENT(bench, off, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
LTTNG_UST_TRACEPOINT_EVENT(bench, integers, LTTNG_UST_TP_ARGS(int, i, int, j),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, i, i)
                                                   lttng_ust_field_integer(int, j, j)))
LTTNG_UST_TRACEPOINT_EVENT(bench, string, LTTNG_UST_TP_ARGS(const char *, text),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_string(s, text)))
/* NOLINTEND */

#endif

#include <lttng/tracepoint-event.h>
