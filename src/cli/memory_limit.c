#include "cli/memory_limit.h"

#include "base/machine.h"

#include <stdio.h>
#include <sys/resource.h>

enum {
    DEFAULT_SPILL_BYTES = 640 << 20,
    /* Under a limit below this, most of the memory is in blocks too small for a file each. */
    LEAST_LIMIT_FOR_SPILLING = 64 << 20,
};

static size_t max_bytes;
static bool is_given;

static size_t least_of(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Each scratch block holds a descriptor. */
static void allow_all_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

bool memory_limit_apply(struct invocation *invocation,
                        void (*stop)(const struct memory_shortage *shortage)) {
    uint64_t bytes = machine_memory_bytes() / 10 * 8;
    if (!invocation_bytes(invocation, "max-memory", &bytes)) {
        return false;
    }
    max_bytes = bytes;
    is_given = invocation_has(invocation, "max-memory");
    size_t limit = least_of(max_bytes, machine_process_limit().bytes);
    struct memory_budget budget = {max_bytes, SIZE_MAX, stop};
    if (invocation->command->reads_traces && limit >= LEAST_LIMIT_FOR_SPILLING) {
        budget.spill_bytes = is_given ? limit / 2 : least_of(limit / 2, DEFAULT_SPILL_BYTES);
        allow_all_descriptors();
    }
    memory_set_budget(budget);
    return true;
}

size_t memory_limit_bytes(void) {
    size_t limit = least_of(max_bytes, machine_process_limit().bytes);
    return is_given ? limit : least_of(limit, DEFAULT_SPILL_BYTES);
}

void memory_limit_describe(const struct memory_shortage *shortage, struct error *error) {
    struct process_limit process = machine_process_limit();
    char limit[128] = "as the system gives no more";
    const char *remedy = "";
    if (shortage->is_over_budget) {
        snprintf(limit, sizeof limit, "with a limit of %s%s", format_bytes((int64_t)max_bytes).text,
                 is_given ? "" : " (80% of what the machine or cgroup has)");
        remedy = ", or raise --max-memory";
    } else if (process.name) {
        snprintf(limit, sizeof limit, "with a limit of %s set by %s",
                 format_bytes((int64_t)process.bytes).text, process.name);
        remedy = ", or raise that limit";
    }
    error_set(error, "out of memory, %s; read less with --from, --to, --thread or --category%s%s%s",
              limit, remedy, shortage->scratch_failure ? "\n" : "",
              shortage->scratch_failure ? shortage->scratch_failure : "");
}
