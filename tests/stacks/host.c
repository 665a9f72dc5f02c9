/* Knows nothing of etch, and does what a sampler could disturb. It fails if it is disturbed.
 * usage: stacks_host_subject SCENARIO [PLUGIN] */
#include "subject.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static char **arguments;
static volatile sig_atomic_t signal_count;

NOT_INLINED void work(void) {
    burn_us(100000);
}

/* Long runs, to get a perf event, between waits that SA_RESTART would not restart. */
static void wait_between_work(void) {
    work();
    for (int i = 0; i < 150; i++) {
        errno = EDOM;
        burn_us(1500);
        REQUIRE(errno == EDOM);
        REQUIRE(nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL) == 0);
        REQUIRE(i % 8 != 0 || poll(NULL, 0, 1) == 0);
    }
}

static void count_signal(int number) {
    (void)number;
    signal_count++;
}

static void catch_every_signal(void) {
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++) {
        REQUIRE(signal(number, count_signal) == SIG_DFL);
    }
    work();
    REQUIRE(signal_count == 0);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++) {
        raise(number);
    }
    REQUIRE(signal_count == SIGRTMAX - SIGRTMIN + 1);
}

static void block_every_signal(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    work();
    REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1);
}

static void close_every_descriptor(void) {
    closefrom(STDERR_FILENO + 1);
    work();
    KEEP_FRAME();
}

static void work_in_child(void) {
    pid_t child = fork();
    if (child == 0) {
        work();
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void replace_program(void) {
    burn_us(100000);
    execl(arguments[0], arguments[0], "blocked", NULL);
    REQUIRE(!"exec failed");
}

static void *work_on_thread(void *unused) {
    work();
    return unused;
}

static void *do_nothing(void *unused) {
    return unused;
}

static void end_main_thread_first(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, work_on_thread, NULL) == 0);
    pthread_detach(thread);
    pthread_exit(NULL);
}

static void start_many_threads(void) {
    for (int i = 0; i < 300; i++) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, do_nothing, NULL) == 0);
        pthread_join(thread, NULL);
    }
    work();
    KEEP_FRAME();
}

/* It calls nothing, since a sanitizer's versions of libc's functions need much stack. */
NOT_INLINED void spin(void) {
    for (long i = 0; i < 300000000; i++) {
        __asm__ volatile("");
    }
}

/* The stack has no room for a signal's frame, and a guard page on each side. */
static void work_in_coroutine(void) {
    const size_t stack_bytes = 512;
    size_t page_bytes = (size_t)getpagesize();
    char *pages = mmap(NULL, 3 * page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    REQUIRE(mprotect(pages + page_bytes, page_bytes, PROT_READ | PROT_WRITE) == 0);
    static ucontext_t caller;
    static ucontext_t coroutine;
    getcontext(&coroutine);
    coroutine.uc_link = &caller;
    coroutine.uc_stack = (stack_t){.ss_sp = pages + page_bytes, .ss_size = stack_bytes};
    makecontext(&coroutine, spin, 0);
    REQUIRE(swapcontext(&caller, &coroutine) == 0);
}

/* Many systems refuse it, but only a second thread makes it invalid. */
static void enter_user_namespace(void) {
    REQUIRE(unshare(CLONE_NEWUSER) == 0 || errno != EINVAL);
    work();
    KEEP_FRAME();
}

static void use_plugin(void) {
    void *plugin = dlopen(arguments[2], RTLD_NOW);
    REQUIRE(plugin);
    void (*plugin_work)(void) = (void (*)(void))dlsym(plugin, "plugin_work");
    plugin_work();
    REQUIRE(dlclose(plugin) == 0);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"waits", wait_between_work},
        {"caught", catch_every_signal},
        {"blocked", block_every_signal},
        {"closed", close_every_descriptor},
        {"fork", work_in_child},
        {"exec", replace_program},
        {"main_ends", end_main_thread_first},
        {"threads", start_many_threads},
        {"coroutine", work_in_coroutine},
        {"namespace", enter_user_namespace},
        {"plugin", use_plugin},
        {NULL, NULL},
    };
    arguments = argv;
    return run_scenario(scenarios, argv[argc > 0]);
}
