/* What a great many interned names cost: to intern, to other spans, and to a forked child.
 *
 *     bench_names NAMES
 *
 * The session comes from ETCH_OUTPUT. */
#include "measure.h"

#include <etch/etch.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

BURST_OF(span, ETCH_SCOPE("bench", "span"))

static void intern_and_use(long count) {
    double start_ns = process_cpu_ns();
    for (long i = 0; i < count; i++) {
        char text[64];
        snprintf(text, sizeof text, "package.module.Class.method_%ld", i);
        const etch_name *name = etch_intern("bench", text);
        etch_begin(name, NULL, NULL, 0);
        etch_end(name, NULL, 0);
    }
    printf("intern_ns %.0f\n", (process_cpu_ns() - start_ns) / (double)count);
}

static void time_first_span_of_child(void) {
    fflush(stdout);
    if (fork() == 0) {
        double start_ns = process_cpu_ns();
        { ETCH_SCOPE("bench", "first"); }
        printf("child_ns %.0f\n", process_cpu_ns() - start_ns);
        exit(0);
    }
    wait(NULL);
}

int main(int argc, char **argv) {
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (count <= 0) {
        fputs("usage: bench_names NAMES\n", stderr);
        return 2;
    }
    intern_and_use(count);
    print_cost("span", measure_bursts(span));
    time_first_span_of_child();
    return 0;
}
