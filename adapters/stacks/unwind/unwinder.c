/* libunwind is used as on another process, so that all that it reads passes through this file and
 * cannot fault. It is loaded privately: linked, its _Unwind_* functions and backtrace() could take
 * the place of the host's. */
#include "unwind/unwinder.h"

#include "unwind/frame_pointer.h"
#include "unwind/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <libunwind.h>

#define TEXT_OF(name) #name
#define SYMBOL_NAME(name) TEXT_OF(name)
#define LOAD_FUNCTION(library, member, name) \
    (*(void **)&libunwind.member = dlsym(library, SYMBOL_NAME(name)))

enum {
    CACHED_RULE_COUNT = 4096
};

static struct {
    __typeof__(&unw_create_addr_space) create_addr_space;
    __typeof__(&unw_set_caching_policy) set_caching_policy;
    __typeof__(&unw_set_cache_size) set_cache_size;
    __typeof__(&unw_flush_cache) flush_cache;
    __typeof__(&unw_init_remote) init_remote;
    __typeof__(&unw_step) step;
    __typeof__(&unw_get_reg) get_reg;
    int (*search_unwind_table)(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table,
                               unw_proc_info_t *function, int needs_rules, void *walk);
    unw_addr_space_t space;
} libunwind;

struct walk {
    const struct stack_copy *copy;
    struct registers registers; /* those that the cursor began with */
    unw_cursor_t cursor;
};

/* The start of .eh_frame_hdr, as all linkers write it. A sorted table of functions follows. */
struct eh_frame_header {
    unsigned char version_and_encodings[4];
    int32_t eh_frame;
    uint32_t function_count;
};

/* Never returns -UNW_ENOINFO, on which libunwind would guess, and lose the stack pointer. */
static int find_function(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *function,
                         int needs_rules, void *walk) {
    const struct module *module = modules_find(address);
    struct eh_frame_header header;
    if (!module || !modules_read(module->eh_frame_hdr, &header, sizeof header) ||
        memcmp(header.version_and_encodings, "\x01\x1b\x03\x3b", 4) != 0) {
        return -UNW_EINVAL;
    }
    unw_dyn_info_t table = {
        .start_ip = module->start,
        .end_ip = module->end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = module->eh_frame_hdr,
                  .table_data = module->eh_frame_hdr + sizeof header,
                  .table_len = header.function_count},
    };
    int result = libunwind.search_unwind_table(space, address, &table, function, needs_rules, walk);
    return result < 0 ? -UNW_EINVAL : 0;
}

static void release_function(unw_addr_space_t space, unw_proc_info_t *function, void *walk) {
    (void)space, (void)function, (void)walk;
}

static int find_registered_code(unw_addr_space_t space, unw_word_t *list, void *walk) {
    (void)space, (void)list, (void)walk;
    return -UNW_ENOINFO;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int writes,
                       void *context) {
    (void)space;
    const struct walk *walk = context;
    bool is_read = !writes && (stack_copy_read(walk->copy, address, word) ||
                               modules_read(address, word, sizeof *word));
    return is_read ? 0 : -UNW_EINVAL;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int writes,
                         void *context) {
    (void)space;
    const struct registers *registers = &((const struct walk *)context)->registers;
    if (writes || (unsigned)number >= REGISTER_COUNT || !(registers->known >> number & 1)) {
        return -UNW_EBADREG;
    }
    *value = registers->values[number];
    return 0;
}

int unwinder_load(void) {
    void *library = dlopen(LIBUNWIND_SONAME, RTLD_NOW | RTLD_LOCAL);
    if (!library || !LOAD_FUNCTION(library, create_addr_space, unw_create_addr_space) ||
        !LOAD_FUNCTION(library, set_caching_policy, unw_set_caching_policy) ||
        !LOAD_FUNCTION(library, set_cache_size, unw_set_cache_size) ||
        !LOAD_FUNCTION(library, flush_cache, unw_flush_cache) ||
        !LOAD_FUNCTION(library, init_remote, unw_init_remote) ||
        !LOAD_FUNCTION(library, step, unw_step) || !LOAD_FUNCTION(library, get_reg, unw_get_reg) ||
        !LOAD_FUNCTION(library, search_unwind_table, UNW_OBJ(dwarf_search_unwind_table))) {
        return -ENOENT;
    }
    unw_accessors_t accessors = {
        .find_proc_info = find_function,
        .put_unwind_info = release_function,
        .get_dyn_info_list_addr = find_registered_code,
        .access_mem = read_memory,
        .access_reg = read_register,
    };
    libunwind.space = libunwind.create_addr_space(&accessors, 0);
    if (!libunwind.space) {
        return -ENOMEM;
    }
    libunwind.set_caching_policy(libunwind.space, UNW_CACHE_GLOBAL);
    return 0;
}

void unwinder_refresh(void) {
    if (modules_refresh()) {
        /* The cache is made here, so that a process that is never sampled does not pay for it. */
        libunwind.set_cache_size(libunwind.space, CACHED_RULE_COUNT, 0);
        libunwind.flush_cache(libunwind.space, 0, 0);
    }
}

/* Where a frame is. `fp` is 0 if it is unknown. */
struct frame {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
};

enum step {
    STEP_TO_CALLER,
    STEP_AT_END,
    STEP_FAILED,
};

static void walk_restart(struct walk *walk, struct frame frame) {
    walk->registers.known = 0;
    registers_set(&walk->registers, REGISTER_PC, frame.pc);
    registers_set(&walk->registers, REGISTER_SP, frame.sp);
    registers_set(&walk->registers, REGISTER_FP, frame.fp);
    libunwind.init_remote(&walk->cursor, libunwind.space, walk);
}

static enum step step_by_table(struct walk *walk, struct frame *caller) {
    int result = libunwind.step(&walk->cursor);
    if (result <= 0) {
        return result == 0 ? STEP_AT_END : STEP_FAILED;
    }
    libunwind.get_reg(&walk->cursor, UNW_REG_IP, &caller->pc);
    libunwind.get_reg(&walk->cursor, REGISTER_SP, &caller->sp);
    if (libunwind.get_reg(&walk->cursor, REGISTER_FP, &caller->fp) < 0) {
        caller->fp = 0;
    }
    caller->pc--;
    return STEP_TO_CALLER;
}

static enum step step_by_frame_pointer(struct walk *walk, struct frame frame,
                                       struct frame *caller) {
    if (frame.fp < frame.sp || !stack_copy_read(walk->copy, frame.fp, &caller->fp) ||
        !stack_copy_read(walk->copy, frame.fp + sizeof frame.fp, &caller->pc)) {
        return STEP_FAILED;
    }
    if (caller->pc == 0) {
        return STEP_AT_END;
    }
    caller->pc--;
    caller->sp = frame.fp + 2 * sizeof frame.fp;
    walk_restart(walk, *caller);
    return STEP_TO_CALLER;
}

static enum step step_to_caller(struct walk *walk, struct frame frame, struct frame *caller) {
    enum step step = modules_find(frame.pc) ? step_by_table(walk, caller) : STEP_FAILED;
    if (step != STEP_FAILED) {
        return step;
    }
    unw_proc_info_t function;
    if (find_function(libunwind.space, frame.pc, &function, false, walk) != 0) {
        return step_by_frame_pointer(walk, frame, caller);
    }
    if (frame.fp != 0) {
        return STEP_FAILED;
    }
    frame.fp = frame_pointer_find(walk->copy, function.start_ip, frame.sp);
    walk_restart(walk, frame);
    return frame.fp ? step_by_table(walk, caller) : STEP_FAILED;
}

void unwinder_unwind(const struct stack_copy *copy, struct backtrace *backtrace) {
    static struct walk walk; /* too large for a stack on some processors */
    walk.copy = copy;
    walk.registers = copy->registers;
    libunwind.init_remote(&walk.cursor, libunwind.space, &walk);

    const uintptr_t *values = copy->registers.values;
    bool has_fp = copy->registers.known >> REGISTER_FP & 1;
    struct frame frame = {values[REGISTER_PC], values[REGISTER_SP],
                          has_fp ? values[REGISTER_FP] : 0};
    enum step step = STEP_TO_CALLER;
    backtrace->count = 0;
    while (step == STEP_TO_CALLER && backtrace->count < BACKTRACE_MOST_FRAMES) {
        backtrace->addresses[backtrace->count++] = frame.pc;
        step = step_to_caller(&walk, frame, &frame);
    }
    backtrace->is_truncated = step != STEP_AT_END;
}
