/* Work of several shapes, for the cost of --stacks. It prints the CPU time of all the process's
 * threads, the sampler's included, from when the work begins.
 * usage: bench_sampled compute | deep | switching | idle */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    COMPUTE_STEPS = 1000000000,
    DEEP_FRAMES = 200,
    FRAME_BYTES = 256,
    EXCHANGES = 300000,
    IDLE_THREADS = 1000,
    IDLE_SECONDS = 5,
};

static int requests[2];
static int replies[2];

static double seconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Each step waits for the one before, so a neighbour on the same core changes its speed little. */
static void compute(long steps) {
    uint64_t state = 1;
    for (long i = 0; i < steps; i++) {
        state = state * state + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

__attribute__((noinline)) static void compute_below(int frames) {
    char locals[FRAME_BYTES];
    if (frames > 0) {
        compute_below(frames - 1);
    } else {
        compute(COMPUTE_STEPS);
    }
    __asm__ volatile("" : : "r"(locals) : "memory");
}

static void *serve(void *unused) {
    char byte;
    while (read(requests[0], &byte, 1) == 1 && write(replies[1], &byte, 1) == 1) {
        compute(COMPUTE_STEPS / EXCHANGES / 2);
    }
    return unused;
}

static void start_servers(int count) {
    if (pipe(requests) != 0 || pipe(replies) != 0) {
        exit(1);
    }
    for (int i = 0; i < count; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, serve, NULL) != 0) {
            exit(1);
        }
    }
}

static void exchange(void) {
    char byte = 0;
    for (int i = 0; i < EXCHANGES; i++) {
        if (write(requests[1], &byte, 1) != 1 || read(replies[0], &byte, 1) != 1) {
            exit(1);
        }
    }
}

int main(int argc, char **argv) {
    const char *shape = argc == 2 ? argv[1] : "";
    bool is_idle = strcmp(shape, "idle") == 0;
    if (is_idle || strcmp(shape, "switching") == 0) {
        start_servers(is_idle ? IDLE_THREADS : 1);
    }
    /* The first samples pay for reading the unwind tables. */
    compute(COMPUTE_STEPS / 40);
    sleep(is_idle ? 2 : 0);

    double start_cpu_s = seconds(CLOCK_PROCESS_CPUTIME_ID);
    double start_s = seconds(CLOCK_MONOTONIC);
    if (is_idle) {
        sleep(IDLE_SECONDS);
    } else if (strcmp(shape, "switching") == 0) {
        exchange();
    } else {
        compute_below(strcmp(shape, "deep") == 0 ? DEEP_FRAMES : 10);
    }
    printf("cpu_seconds %f\n", seconds(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_s);
    printf("seconds %f\n", seconds(CLOCK_MONOTONIC) - start_s);
    return 0;
}
