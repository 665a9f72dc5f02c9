/* What the stack sampler puts in a trace, through <etch/extension.h>, and the symbols that `etch
 * record` adds afterwards. All numbers are little-endian, and nothing is aligned.
 *
 * A sample names each frame by a module and an offset. A module's id is made from its content, so
 * definitions hold for every process of a trace, wherever and whenever it loaded the module. */
#ifndef ETCH_FORMAT_STACKS_H
#define ETCH_FORMAT_STACKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum stacks_kind {
    STACKS_SAMPLE = 1, /* a record */
    STACKS_MODULE = 2, /* a definition */
    STACKS_SYMBOL = 3, /* a definition */
};

enum {
    STACKS_SAMPLE_MOST_BYTES = 2048,
    STACKS_DEFINITION_MOST_BYTES = 4096,
    STACKS_SAMPLE_MOST_MODULES = 32,
    STACKS_FRAME_MOST_BYTES = 10,
    STACKS_ID_MOST_BYTES = 40,
    STACKS_THREAD_NAME_BYTES = 16,
    STACKS_MOST_DEPTH = 64, /* of functions at one address */
};

enum stacks_sample_flags {
    STACKS_OFF_CPU = 1 << 0,
    STACKS_TRUNCATED = 1 << 1, /* the outermost callers are missing */
};

/* Followed by `module_count` 64-bit module ids, and then by the frames, innermost first. With no
 * frames, it stands for time whose stack is unknown. */
struct stacks_sample {
    int64_t time_ns; /* CLOCK_MONOTONIC */
    int64_t weight_ns;
    uint32_t tid;
    uint16_t frame_count;
    uint8_t module_count;
    uint8_t flags;
    char thread_name[STACKS_THREAD_NAME_BYTES];
};

/* Stored as one LEB128 number: offset * STACKS_SAMPLE_MOST_MODULES + module. */
struct stacks_frame {
    unsigned module; /* an index into the sample's ids */
    /* The address as the module's ELF file has it. A caller's lies inside its call instruction. */
    uint64_t offset;
};

enum stacks_module_kind {
    STACKS_ELF_FILE = 0,
    /* All of a process's code that is in no file. Its offsets are addresses, and its path is that
     * of the perf map file in which a JIT compiler may have named them. */
    STACKS_GENERATED_CODE = 1,
};

/* Followed by the path and a NUL. */
struct stacks_module {
    uint64_t id;
    int64_t file_bytes; /* of an ELF file with no build id */
    int64_t time_s;     /* Unix time: when such a file was last changed, or the process began */
    uint32_t user;      /* of the process that generated code */
    uint16_t kind;
    uint16_t identity_bytes;
    uint8_t identity[STACKS_ID_MOST_BYTES]; /* the build id; for generated code, the boot id */
};

enum stacks_symbol_flags {
    /* Nothing named the function, so its name is its module's and its first address. */
    STACKS_UNNAMED = 1 << 0,
};

/* One function at an address. Followed by its name and its source file, each with a NUL. */
struct stacks_symbol {
    uint64_t module;
    uint64_t offset;
    uint16_t depth; /* 0 for the function that holds the address, 1 for one inlined in it, ... */
    uint16_t flags;
    uint32_t line; /* or 0 */
};

/* Returns the end of what it wrote. */
static inline uint8_t *stacks_frame_write(uint8_t *out, struct stacks_frame frame) {
    uint64_t number = frame.offset * STACKS_SAMPLE_MOST_MODULES + frame.module;
    for (; number >= 0x80; number >>= 7) {
        *out++ = (uint8_t)(number | 0x80);
    }
    *out++ = (uint8_t)number;
    return out;
}

/* Moves `*next` past the frame. False if none lies before `end`. */
static inline bool stacks_frame_read(const uint8_t **next, const uint8_t *end,
                                     struct stacks_frame *frame) {
    uint64_t number = 0;
    for (unsigned shift = 0; *next < end && shift < 64; shift += 7) {
        uint8_t byte = *(*next)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            frame->module = number % STACKS_SAMPLE_MOST_MODULES;
            frame->offset = number / STACKS_SAMPLE_MOST_MODULES;
            return true;
        }
    }
    return false;
}

#endif
