/* Spends known time in known functions. usage: stacks_subject SCENARIO */
#include "subject.h"

#include <etch/etch.h>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static volatile int buffer_bytes = 300;

NOT_INLINED void rehash(void) {
    burn_us(300000); /* the line of rehash */
}

NOT_INLINED void insert(void) {
    rehash();
    KEEP_FRAME();
}

NOT_INLINED void render(void) {
    burn_us(100000);
}

static void compute(void) {
    {
        ETCH_SCOPE("app", "store");
        insert();
    }
    ETCH_SCOPE("app", "page");
    render();
}

static void compute_without_perf_events(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter) == 0);
    compute();
}

/* The array makes its unwind rules need the frame pointer, which /proc does not tell. */
NOT_INLINED void await_reply(void) {
    char buffer[buffer_bytes];
    __asm__ volatile("" : : "r"(buffer) : "memory");
    REQUIRE(usleep(600000) == 0);
    KEEP_FRAME();
}

NOT_INLINED void query(void) {
    ETCH_SCOPE("app", "call");
    await_reply();
}

static void *work_silently(void *unused) {
    pthread_setname_np(pthread_self(), "indexer");
    insert();
    return unused;
}

static void compute_on_thread(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, work_silently, NULL) == 0);
    pthread_join(thread, NULL);
}

NOT_INLINED void descend(int depth) {
    if (depth > 0) {
        descend(depth - 1);
    } else {
        render();
    }
    KEEP_FRAME();
}

static void recurse(void) {
    descend(20);
}

static void recurse_too_deeply(void) {
    descend(3000);
}

static void crash(void) {
    insert();
    raise(SIGKILL);
}

/* Counts its argument down to zero, with a frame pointer as a JIT compiler's code has. */
#if defined(__x86_64__)
static const uint8_t countdown[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
                                    0xcf, 0x75, 0xfb, 0x5d, 0xc3};
#else
static const uint32_t countdown[] = {0xa9bf7bfd, 0x910003fd, 0xf1000400,
                                     0x54ffffe1, 0xa8c17bfd, 0xd65f03c0};
#endif

/* Prints the path of its perf map file. */
__attribute__((no_sanitize("undefined"))) NOT_INLINED void run_generated_code(void) {
    char *code = mmap(NULL, sizeof countdown, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(code != MAP_FAILED);
    memcpy(code, countdown, sizeof countdown);
    __builtin___clear_cache(code, code + sizeof countdown);
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    FILE *map = fopen(path, "w");
    REQUIRE(map);
    fprintf(map, "%zx 1000 collected long ago\n", (size_t)code);
    fprintf(map, "0x%zx 0x%zx JS:*count down.js:3\r\n", (size_t)code, sizeof countdown);
    fclose(map);
    puts(path);
    for (long end = cpu_us() + 200000; cpu_us() < end;) {
        ((void (*)(long))code)(1000000);
    }
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"compute", compute}, {"no_perf_events", compute_without_perf_events},
        {"wait", query},      {"thread", compute_on_thread},
        {"recurse", recurse}, {"too_deep", recurse_too_deeply},
        {"crash", crash},     {"generated", run_generated_code},
        {NULL, NULL},
    };
    return run_scenario(scenarios, argv[argc > 0]);
}
