#include "read/run_list.h"

#include "base/sort.h"
#include "read/gc_log/saved/rotation.h"
#include "read/reader.h"

#include <fcntl.h>

struct listed_file {
    char *path;
    string_id stem;
    uint32_t run; /* the place of its run's first file */
};

/* A short text with no GC line is left alone, so that it fails alone. */
static bool is_log(const char *path) {
    struct error ignored; /* reading the file will meet it again */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct input *input = descriptor < 0 ? NULL : input_open(descriptor, path, &ignored);
    if (!input) {
        return false;
    }
    size_t length;
    const uint8_t *head = input_head(input, &length);
    const struct reader *reader = reader_for(head, length);
    bool is_one =
        reader && reader->gather && (length == INPUT_HEAD_BYTES || reader->sniff(head, length));
    input_close(input);
    return is_one;
}

static bool is_of_earlier_run(const void *first, const void *second, const void *context) {
    (void)context;
    return ((const struct listed_file *)first)->run < ((const struct listed_file *)second)->run;
}

run_sizes run_list_group(char **paths, size_t count) {
    struct listed_file *files = memory_allocate(count, sizeof *files);
    uint32_t *count_of_stem = memory_allocate(count + 1, sizeof *count_of_stem);
    struct string_pool stems = {0};
    for (uint32_t i = 0; i < count; i++) {
        string_id stem = string_intern(&stems, paths[i], rotation_stem_length(paths[i]));
        files[i] = (struct listed_file){paths[i], stem, i};
        count_of_stem[stem]++;
    }
    struct map run_of_stem = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (count_of_stem[files[i].stem] > 1 && is_log(paths[i])) {
            uint32_t *run = map_place(&run_of_stem, files[i].stem, 0);
            *run = *run == MAP_ABSENT ? i : *run;
            files[i].run = *run;
        }
    }
    sort_stable(files, count, sizeof *files, is_of_earlier_run, NULL);
    run_sizes sizes = {0};
    for (size_t i = 0; i < count; i++) {
        paths[i] = files[i].path;
        if (i == 0 || files[i].run != files[i - 1].run) {
            VECTOR_PUSH(&sizes, 0);
        }
        ++*VECTOR_LAST(&sizes);
    }
    map_free(&run_of_stem);
    string_pool_free(&stems);
    memory_free(count_of_stem);
    memory_free(files);
    return sizes;
}
