/* What the library's test programs share.
 *
 * A program is a table of scenarios, and its first argument names the one to run. A scenario checks
 * what can be seen from inside the process. The script of the same name checks the trace. */
#ifndef ETCH_TESTS_SCENARIO_H
#define ETCH_TESTS_SCENARIO_H

#include <etch/etch.h>

#include <pthread.h>

#ifdef __cplusplus
extern "C" {
#endif

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(function) \
    { #function, function }
#define SCENARIOS(...)                                                         \
    int main(int argc, char **argv) {                                          \
        static const struct scenario table[] = {__VA_ARGS__};                  \
        return scenario_main(table, sizeof table / sizeof *table, argc, argv); \
    }                                                                          \
    struct scenario

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED 1
#elif defined(__has_feature)
#define IS_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define IS_SANITIZED 0
#endif

#define SMALLEST_RING_BYTES (256 << 10)

int scenario_main(const struct scenario *table, size_t count, int argc, char **argv);
__attribute__((noreturn)) void check_failed(const char *file, int line, const char *condition);
/* Tells the script that this machine cannot run the scenario. */
__attribute__((noreturn)) void skip(const char *reason);

/* The arguments after the scenario's name, from 0. NULL past the last. */
const char *argument(int index);
long number_argument(int index);
/* Gives the script a figure. */
void report(const char *name, long long value);
/* Tells the script that it may look, and goes on when it closes standard input. */
void wait_for_script(void);

etch_session *start_stream(const char *path, const char *categories);
/* Of the smallest size. */
etch_session *start_ring(const char *path);
void stop(etch_session *session);
/* Records spans called "tick", in the category "app". */
void tick(long count);
/* Ticks enough to go round the smallest ring several times. */
#define WRAPPING_TICKS 60000

pthread_t start_thread(void *(*run)(void *), void *context);
void join_thread(pthread_t thread);
void run_thread(void *(*run)(void *), void *context);
/* Checks that the child exits with 0. */
void wait_for_child(int pid);
__attribute__((noreturn)) void die(void);

long long monotonic_ns(void);
void sleep_ms(long ms);
/* Uses this much of the thread's CPU time. */
void spin_ms(long ms);
bool file_exists(const char *path);
int count_descriptors(void);
/* All but the standard three, as a daemon does. */
void close_all_descriptors(void);

#ifdef __cplusplus
}
#endif

#endif
