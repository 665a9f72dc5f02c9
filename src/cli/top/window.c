#include "cli/top/window.h"

#include "base/machine.h"
#include "base/sort.h"
#include "format/files/status.h"
#include "read/etch/file/stream_clock.h"
#include "read/etch/file/stream_index.h"

#include <fcntl.h>

enum {
    LEAST_WINDOW_NS = 1000000
};

struct chunk_age {
    int64_t age_ns; /* of its last event */
    uint64_t events;
};

typedef VECTOR(struct chunk_age) chunk_ages;

/* A chunk that a thread still writes has no last time. It is left out, as it is read in any case.
 * So are those of format 1, which tell no times. */
static void add_chunks(chunk_ages *chunks, int descriptor, const struct file_header *header,
                       int64_t wanted_ns) {
    const struct calibration *calibration = header_calibration(header);
    if (header->version == 1 || !calibration) {
        return;
    }
    struct stream_clock clock = {.calibration = *calibration};
    int64_t now_ns = machine_monotonic_ns();
    struct block_header block;
    for (uint64_t offset = BLOCK_BYTES;
         offset < header->length_bytes &&
         pread(descriptor, &block, sizeof block, (off_t)offset) == sizeof block;
         offset += BLOCK_BYTES) {
        int64_t age_ns = now_ns - stream_clock_ns(&clock, block.last_ticks);
        if (claim_holds_records(block.claim) && block.last_ticks != 0 && age_ns < wanted_ns) {
            uint16_t events = (uint16_t)(commit_events(block.commit) - block.count_before);
            VECTOR_PUSH(chunks, (struct chunk_age){age_ns, events});
        }
    }
}

static bool is_newer(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct chunk_age *)a)->age_ns < ((const struct chunk_age *)b)->age_ns;
}

int64_t window_fit(const struct path_list *files, int64_t wanted_ns, uint64_t most_events) {
    chunk_ages chunks = {0};
    bool is_live = false;
    for (size_t i = 0; i < files->paths.count; i++) {
        struct stat status;
        const char *path = files->paths.items[i];
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
            continue;
        }
        int descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (descriptor >= 0) {
            struct file_header header;
            is_live |= trace_is_live(descriptor, &header);
            add_chunks(&chunks, descriptor, &header, wanted_ns);
            close(descriptor);
        }
    }
    VECTOR_SORT(&chunks, is_newer, NULL);
    int64_t window_ns = wanted_ns;
    uint64_t events = 0;
    for (size_t i = 0; is_live && i < chunks.count && events <= most_events; i++) {
        events += chunks.items[i].events;
        window_ns = events > most_events ? chunks.items[i].age_ns : window_ns;
    }
    VECTOR_FREE(&chunks);
    return window_ns > LEAST_WINDOW_NS || window_ns == wanted_ns ? window_ns : LEAST_WINDOW_NS;
}
