#include "unwind/modules.h"

#include "format/stacks.h"
#include "os/system.h"

#include <etch/extension.h>

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_MODULES = 2048,
    MOST_DEFINITIONS = 8192,
    CACHE_LINE_BYTES = 1024, /* divides every page size */
    CACHE_LINE_COUNT = 256,
};

struct module_definition {
    struct stacks_module module;
    char path[STACKS_DEFINITION_MOST_BYTES - sizeof(struct stacks_module)];
};

static struct {
    struct module items[MOST_MODULES]; /* by address */
    size_t count;
    unsigned long long change_count; /* of the dynamic linker, when the items were listed */
    uint64_t defined_ids[MOST_DEFINITIONS];
    size_t defined_count;
    uint64_t generated_code_id; /* 0 until it is defined */
    int64_t process_start_ns;
} modules;

static struct {
    uintptr_t addresses[CACHE_LINE_COUNT];
    unsigned char lines[CACHE_LINE_COUNT][CACHE_LINE_BYTES];
} cache;

/* FNV-1a. */
static uint64_t hash_add(uint64_t hash, const void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    }
    return hash;
}

/* The id covers everything in the definition, so a copy of a file elsewhere is another module. */
static uint64_t define_once(struct module_definition *definition) {
    size_t length = sizeof definition->module + strlen(definition->path) + 1;
    uint64_t id = hash_add(0xcbf29ce484222325U, definition, length);
    for (size_t i = 0; i < modules.defined_count; i++) {
        if (modules.defined_ids[i] == id) {
            return id;
        }
    }
    if (modules.defined_count < MOST_DEFINITIONS) {
        modules.defined_ids[modules.defined_count++] = id;
        definition->module.id = id;
        etch_extension_define(STACKS_MODULE, definition, length);
    }
    return id;
}

static void find_build_id(const char *notes, const ElfW(Phdr) * segment,
                          struct stacks_module *module) {
    size_t padding = segment->p_align == 8 ? 7 : 3;
    for (size_t next = 0; next + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + next);
        size_t content = (next + sizeof *note + note->n_namesz + padding) & ~padding;
        next = (content + note->n_descsz + padding) & ~padding;
        if (next <= segment->p_memsz && note->n_type == NT_GNU_BUILD_ID &&
            note->n_descsz <= STACKS_ID_MOST_BYTES && note->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            memcpy(module->identity, notes + content, note->n_descsz);
            module->identity_bytes = (uint16_t)note->n_descsz;
        }
    }
}

static void find_path(const char *name, uintptr_t start, struct module_definition *definition) {
    char absolute[PATH_MAX];
    if (start == getauxval(AT_SYSINFO_EHDR)) {
        name = "[vdso]";
    } else if (!*name) { /* the program itself */
        bool is_found = realpath("/proc/thread-self/exe", absolute) != NULL;
        name = is_found ? absolute : (const char *)getauxval(AT_EXECFN);
    } else if (*name != '/' && realpath(name, absolute)) {
        name = absolute;
    }
    snprintf(definition->path, sizeof definition->path, "%.*s", (int)sizeof definition->path - 1,
             name);
}

static void insert(struct module module) {
    size_t place = modules.count++;
    for (; place > 0 && modules.items[place - 1].start > module.start; place--) {
        modules.items[place] = modules.items[place - 1];
    }
    modules.items[place] = module;
}

static int add_module(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size, (void)unused;
    struct module module = {.start = UINTPTR_MAX, .bias = info->dlpi_addr};
    struct module_definition definition = {.module.kind = STACKS_ELF_FILE};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t address = module.bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) { /* these are in order of address */
            module.start = address < module.start ? address : module.start;
            module.end = address + segment->p_memsz;
        } else if (segment->p_type == PT_GNU_EH_FRAME) {
            module.eh_frame_hdr = address;
        } else if (segment->p_type == PT_NOTE) {
            find_build_id((const char *)address, segment, &definition.module);
        }
    }
    find_path(info->dlpi_name, module.start, &definition);
    struct stat file;
    if (definition.module.identity_bytes == 0 && stat(definition.path, &file) == 0) {
        definition.module.file_bytes = file.st_size;
        definition.module.time_s = file.st_mtime;
    }
    module.id = define_once(&definition);
    module.is_interposer =
        strstr(info->dlpi_name, "libetch-stacks.so") || strstr(info->dlpi_name, "libetch-auto.so");
    insert(module);
    return modules.count == MOST_MODULES;
}

static int count_changes(struct dl_phdr_info *info, size_t size, void *count) {
    (void)size;
    *(unsigned long long *)count = info->dlpi_adds + info->dlpi_subs;
    return 1;
}

bool modules_refresh(void) {
    unsigned long long change_count = 0;
    dl_iterate_phdr(count_changes, &change_count);
    if (change_count == modules.change_count) {
        return false;
    }
    modules.change_count = change_count;
    modules.count = 0;
    dl_iterate_phdr(add_module, NULL);
    memset(cache.addresses, 0, sizeof cache.addresses);
    return true;
}

const struct module *modules_find(uintptr_t address) {
    size_t low = 0;
    size_t high = modules.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (address < modules.items[middle].start) {
            high = middle;
        } else if (address >= modules.items[middle].end) {
            low = middle + 1;
        } else {
            return &modules.items[middle];
        }
    }
    return NULL;
}

static const unsigned char *cached_line(uintptr_t start) {
    size_t slot = start / CACHE_LINE_BYTES % CACHE_LINE_COUNT;
    if (cache.addresses[slot] != start) {
        /* Any other memory may change, so it cannot be cached. */
        bool is_read = modules_find(start) &&
                       system_read_memory(start, cache.lines[slot], CACHE_LINE_BYTES) > 0;
        if (!is_read) {
            return NULL;
        }
        cache.addresses[slot] = start;
    }
    return cache.lines[slot];
}

bool modules_read(uintptr_t address, void *copy, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        size_t offset = (address + done) % CACHE_LINE_BYTES;
        uintptr_t start = address + done - offset;
        const unsigned char *line = start ? cached_line(start) : NULL;
        if (!line) {
            return false;
        }
        size_t length = CACHE_LINE_BYTES - offset;
        length = length < bytes - done ? length : bytes - done;
        memcpy((char *)copy + done, line + offset, length);
        done += length;
    }
    return true;
}

uint64_t modules_generated_code_id(void) {
    if (!modules.generated_code_id) {
        struct module_definition definition = {.module = {
                                                   .kind = STACKS_GENERATED_CODE,
                                                   .time_s = modules.process_start_ns / 1000000000,
                                                   .user = geteuid(),
                                               }};
        char *boot_id = (char *)definition.module.identity;
        system_read_line("/proc/sys/kernel/random/boot_id", boot_id, STACKS_ID_MOST_BYTES);
        definition.module.identity_bytes = (uint16_t)strlen(boot_id);
        snprintf(definition.path, sizeof definition.path, "/tmp/perf-%d.map", (int)getpid());
        modules.generated_code_id = define_once(&definition);
    }
    return modules.generated_code_id;
}

void modules_start_process(void) {
    modules.generated_code_id = 0;
    /* The coarse clock is the one that stamps files. */
    modules.process_start_ns = system_time_ns(CLOCK_REALTIME_COARSE);
}
