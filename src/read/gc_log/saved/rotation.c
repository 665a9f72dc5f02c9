#include "read/gc_log/saved/rotation.h"

#include "base/memory.h"
#include "read/gc_log/log_text.h"

static size_t without_ending(const char *path, size_t length, const char *ending) {
    size_t ending_length = strlen(ending);
    bool has_it =
        length > ending_length && memcmp(path + length - ending_length, ending, ending_length) == 0;
    return has_it ? length - ending_length : length;
}

size_t rotation_stem_length(const char *path) {
    static const char *const endings[] = {".gz", ".zst", ".xz", ".bz2", ".lz4", ".zip", ".current"};
    size_t length = strlen(path);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        length = without_ending(path, length, endings[i]);
    }
    size_t stem = length;
    while (stem && (is_digit(path[stem - 1]) || strchr(".-_", path[stem - 1]))) {
        stem--;
    }
    bool is_numbered = stem && stem < length && path[stem - 1] != '/' && !is_digit(path[stem]);
    /* "gc.1" and "gc.log-1" are rotated, but "run-1" is a name of its own. */
    const char *slash = memrchr(path, '/', stem);
    const char *name = slash ? slash : path;
    return is_numbered && memchr(name, '.', (size_t)(path + stem - name) + 1) ? stem : length;
}
