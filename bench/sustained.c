/* The CPU time of the whole process for each of many spans, from the start of a session to its
 * stop.
 *
 *     bench_sustained ring|stream SPANS
 *
 * It writes sustained.etch in the working directory. */
#include "measure.h"

#include <etch/etch.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

BURST_OF(span, ETCH_SCOPE("bench", "span"))

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: bench_sustained ring|stream SPANS\n", stderr);
        return 2;
    }
    long bursts = strtol(argv[2], NULL, 10) / BURST;
    uint32_t mode = strcmp(argv[1], "ring") == 0 ? ETCH_RING : ETCH_STREAM;
    remove("sustained.etch");
    double read_ns = measure_read_ns();

    double start_ns = process_cpu_ns();
    etch_session *session;
    int result = etch_start(&ETCH_OPTIONS(.path = "sustained.etch", .mode = mode), &session);
    if (result != 0) {
        fprintf(stderr, "sustained.etch: %s\n", strerror(-result));
        return 1;
    }
    for (long i = 0; i < bursts; i++) {
        span();
    }
    etch_stop(session);
    double span_ns = (process_cpu_ns() - start_ns) / (double)(bursts * BURST);
    printf("span %.4f\nevents %ld\n", span_ns / read_ns, bursts * BURST);
    return 0;
}
