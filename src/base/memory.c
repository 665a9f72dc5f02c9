#include "base/memory.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_size_t used_bytes;
static size_t budget_bytes = SIZE_MAX;
static void (*exhausted_handler)(size_t max_bytes);

static _Noreturn void run_out(void) {
    if (exhausted_handler) {
        exhausted_handler(budget_bytes);
    }
    abort();
}

/* The size of a request, if the budget has room for it in place of `replaced_bytes`. */
static size_t admit(size_t count, size_t item_bytes, size_t replaced_bytes) {
    size_t others = atomic_load_explicit(&used_bytes, memory_order_relaxed) - replaced_bytes;
    size_t bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || others > budget_bytes ||
        bytes > budget_bytes - others) {
        run_out();
    }
    return bytes ? bytes : 1;
}

static void *account(void *block, size_t replaced_bytes) {
    if (!block) {
        run_out();
    }
    atomic_fetch_add_explicit(&used_bytes, malloc_usable_size(block) - replaced_bytes,
                              memory_order_relaxed);
    return block;
}

void *memory_allocate(size_t count, size_t item_bytes) {
    return account(calloc(1, admit(count, item_bytes, 0)), 0);
}

void *memory_resize(void *block, size_t count, size_t item_bytes) {
    size_t old_bytes = malloc_usable_size(block);
    return account(realloc(block, admit(count, item_bytes, old_bytes)), old_bytes);
}

char *memory_copy_text(const char *text) {
    size_t bytes = strlen(text) + 1;
    return memcpy(memory_allocate(bytes, 1), text, bytes);
}

void memory_free(void *block) {
    if (block) {
        atomic_fetch_sub_explicit(&used_bytes, malloc_usable_size(block), memory_order_relaxed);
        free(block);
    }
}

void memory_set_budget(size_t max_bytes, void (*on_exhausted)(size_t max_bytes)) {
    budget_bytes = max_bytes;
    exhausted_handler = on_exhausted;
}

/* Lowers `*bytes` to the number in the file, if it exists and holds one. */
static void lower_to_limit(size_t *bytes, const char *folder, const char *group, const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s%s/%s", folder, group, name);
    FILE *file = fopen(path, "re");
    if (!file) {
        return;
    }
    char line[32];
    size_t limit = fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0;
    if (limit > 0 && limit < *bytes) {
        *bytes = limit;
    }
    fclose(file);
}

/* A limit on any ancestor of this process's cgroup binds it too. */
static void lower_to_cgroup_limits(size_t *bytes) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file) {
        return;
    }
    char line[768];
    while (fgets(line, sizeof line, file)) {
        char *group = strchr(line, '/');
        if (!group || (strncmp(line, "0::", 3) != 0 && !strstr(line, "memory"))) {
            continue;
        }
        for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
            *end = '\0';
            lower_to_limit(bytes, "/sys/fs/cgroup", group, "memory.max");
            lower_to_limit(bytes, "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
        }
    }
    fclose(file);
}

size_t memory_default_budget(void) {
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    lower_to_cgroup_limits(&bytes);
    return bytes / 10 * 8;
}
