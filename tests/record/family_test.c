/* A server's life: workers, exec, daemons, limits and sandboxes. */
#include "scenario.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOBODY = 65534
};

static void need_root(void) {
    if (geteuid() != 0) {
        skip("only root can give up its privileges");
    }
}

static void give_up_everything(void) {
    CHECK(chroot("jail") == 0 && chdir("/") == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    close_all_descriptors();
}

static void jailed_workers(void) {
    need_root();
    CHECK(mkdir("jail", 0755) == 0);
    for (int i = 0; i < 2; i++) {
        pid_t child = fork();
        if (child == 0) {
            give_up_everything();
            tick(number_argument(0));
            _exit(0);
        }
        wait_for_child(child);
    }
}

static void slow_request(void) {
    ETCH_SCOPE("app", "request");
    sleep_ms(30);
}

static void jailed_slow_worker(void) {
    need_root();
    CHECK(mkdir("jail", 0755) == 0);
    pid_t child = fork();
    if (child == 0) {
        give_up_everything();
        slow_request();
        etch_stop_all();
        _exit(0);
    }
    wait_for_child(child);
}

static void recycled_workers(void) {
    for (int i = 0; i < 8; i++) {
        pid_t child = fork();
        if (child == 0) {
            tick(WRAPPING_TICKS);
            etch_stop_all();
            _exit(0);
        }
        wait_for_child(child);
    }
}

static void one_worker_a_request(void) {
    for (long i = 0; i < number_argument(0); i++) {
        pid_t child = fork();
        if (child == 0) {
            tick(1);
            etch_stop_all();
            _exit(0);
        }
        wait_for_child(child);
    }
    wait_for_script();
}

static void runs_untraced_programs(void) {
    tick(1);
    for (int i = 0; i < 3; i++) {
        pid_t child = fork();
        if (child == 0) {
            execlp("true", "true", NULL);
            _exit(1);
        }
        wait_for_child(child);
    }
}

static void executes_itself(void) {
    tick(1);
    if (number_argument(0) > 0) {
        char left[24];
        snprintf(left, sizeof left, "%ld", number_argument(0) - 1);
        execl("/proc/self/exe", "self", "executes_itself", left, NULL);
        CHECK(false);
    }
}

static void leave_to_child(void) {
    if (fork() != 0) {
        _exit(0);
    }
}

/* It keeps its output, so that the script waits for it. */
static void daemonises(void) {
    tick(1);
    leave_to_child();
    CHECK(setsid() > 0);
    if (number_argument(0) > 1) {
        leave_to_child();
    }
    slow_request();
    sleep_ms(100);
    etch_stop_all();
    _exit(0);
}

static void ends_by(void) {
    tick(1);
    if (number_argument(0) < 0) {
        raise((int)-number_argument(0));
    }
    _exit((int)number_argument(0));
}

static void outlived_by_killed_child(void) {
    int ready[2];
    CHECK(pipe(ready) == 0);
    pid_t child = fork();
    if (child == 0) {
        ETCH_SCOPE("app", "doomed");
        CHECK(write(ready[1], "", 1) == 1);
        pause();
    }
    char byte;
    CHECK(read(ready[0], &byte, 1) == 1);
    kill(child, SIGKILL);
    _exit(0);
}

static long mappable_mib(void) {
    enum {
        STEP_MIB = 16
    };
    void *steps[1024];
    long count = 0;
    while (count < 1024 &&
           (steps[count] = mmap(NULL, STEP_MIB << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                                0)) != MAP_FAILED) {
        count++;
    }
    for (long i = 0; i < count; i++) {
        munmap(steps[i], STEP_MIB << 20);
    }
    return count * STEP_MIB;
}

static void under_address_limit(void) {
    if (IS_SANITIZED) {
        skip("a sanitizer needs more address space than that");
    }
    struct rlimit limit = {2000 << 20, 2000 << 20};
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
    report("before_mib", mappable_mib());
    start_stream("t.etch", NULL);
    tick(1000);
    report("after_mib", mappable_mib());
}

#if __has_include(<linux/seccomp.h>)
#include <linux/filter.h>
#include <linux/seccomp.h>

static bool refuse_flock(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_flock, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOLCK),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0;
}
#else
static bool refuse_flock(void) {
    return false;
}
#endif

/* Runs a command in which flock() fails, as it does on some network file systems. */
static void without_locks(void) {
    if (!refuse_flock()) {
        skip("there is no seccomp here");
    }
    char *command[32] = {0};
    for (int i = 0; i < 31 && argument(i); i++) {
        command[i] = (char *)argument(i);
    }
    CHECK(command[0] != NULL);
    execvp(command[0], command);
    CHECK(false);
}

static void stays_live(void) {
    tick(5);
    wait_for_script();
}

static void *go_round_the_ring(void *unused) {
    tick(WRAPPING_TICKS);
    return unused;
}

/* The child writes rubbish over all of its parent's file that it has mapped. */
static void child_spoils_header(void) {
    tick(1);
    pid_t child = fork();
    if (child == 0) {
        FILE *maps = fopen("/proc/self/maps", "r");
        char line[4400];
        while (maps && fgets(line, sizeof line, maps)) {
            char *end;
            char *start = (char *)strtoul(line, &end, 16);
            if (strstr(line, "/t.etch")) {
                memset(start, 0xee, (size_t)((char *)strtoul(end + 1, NULL, 16) - start));
            }
        }
        _exit(0);
    }
    wait_for_child(child);
    run_thread(go_round_the_ring, NULL);
    slow_request();
}

SCENARIOS(SCENARIO(jailed_workers), SCENARIO(jailed_slow_worker), SCENARIO(recycled_workers),
          SCENARIO(runs_untraced_programs), SCENARIO(executes_itself), SCENARIO(daemonises),
          SCENARIO(ends_by), SCENARIO(outlived_by_killed_child), SCENARIO(under_address_limit),
          SCENARIO(without_locks), SCENARIO(stays_live), SCENARIO(child_spoils_header),
          SCENARIO(one_worker_a_request));
