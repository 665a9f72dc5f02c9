#include "analyze/profile/frames.h"

#include <string.h>

static bool starts_with_any(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++) {
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_stub(const struct catalog *catalog, const struct stack_frame *frame) {
    static const char *const names[] = {"[vdso]", "[plt]", NULL};
    return starts_with_any(catalog_text(catalog, frame->function), names);
}

/* Is it in the standard library of C, C++ or Rust? */
static bool is_system_frame(const struct catalog *catalog, const struct stack_frame *frame) {
    static const char *const modules[] = {"libc.so", "libc-",     "libpthread", "ld-musl",
                                          "libetch", "libstdc++", "libc++",     NULL};
    static const char *const namespaces[] = {"std::", "<std::", NULL};
    return starts_with_any(path_last_part(catalog_text(catalog, frame->module)), modules) ||
           starts_with_any(catalog_text(catalog, frame->function), namespaces) ||
           is_stub(catalog, frame);
}

uint32_t frame_that_ran(const struct catalog *catalog, uint32_t innermost) {
    const struct stack_frame *frames = catalog->frames.items;
    for (uint32_t frame = innermost; frame != NONE; frame = frames[frame].caller) {
        if (!frames[frame].is_inlined && !is_stub(catalog, &frames[frame])) {
            return frame;
        }
    }
    return innermost;
}

uint32_t frame_that_waited(const struct catalog *catalog, uint32_t innermost) {
    const struct stack_frame *frames = catalog->frames.items;
    for (uint32_t frame = innermost; frame != NONE; frame = frames[frame].caller) {
        if (!frames[frame].is_inlined && !is_system_frame(catalog, &frames[frame])) {
            return frame;
        }
    }
    return frame_that_ran(catalog, innermost);
}
