#include "symbol_index.h"

#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_MODULES = 1024
};

typedef ElfW(Ehdr) elf_header;
typedef ElfW(Shdr) elf_section;
typedef ElfW(Sym) elf_symbol;

struct mapped_file {
    const char *bytes; /* or NULL */
    size_t length;
};

/* A hash table of a file's functions, in a mapping of its own. */
struct symbol_index {
    struct mapped_file file;
    const char *names;
    size_t slot_count;
    const elf_symbol *slots[];
};

static struct {
    const void *_Atomic start; /* NULL if the place is free */
    struct symbol_index *_Atomic index;
} modules[MOST_MODULES];

struct search {
    uintptr_t address;
    struct module_address found;
};

static int search_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    uintptr_t offset = search->address - module->dlpi_addr;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz) {
            search->found = (struct module_address){module->dlpi_name, module->dlpi_phdr, offset,
                                                    offset - segment->p_vaddr, segment->p_memsz};
            return true;
        }
    }
    return false;
}

struct module_address module_address_of(const void *address) {
    struct search search = {(uintptr_t)address, {.path = "", .offset = (uintptr_t)address}};
    dl_iterate_phdr(search_module, &search);
    return search.found;
}

/* libc's open() and close() are among those that this library records. */
static struct mapped_file map_file(const char *path) {
    long descriptor = syscall(SYS_openat, (long)AT_FDCWD, path, (long)(O_RDONLY | O_CLOEXEC));
    if (descriptor < 0) {
        return (struct mapped_file){0};
    }
    struct stat status = {0};
    fstat((int)descriptor, &status);
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, (int)descriptor, 0);
    syscall(SYS_close, descriptor);
    return bytes == MAP_FAILED ? (struct mapped_file){0}
                               : (struct mapped_file){bytes, (size_t)status.st_size};
}

static bool file_holds(struct mapped_file file, size_t offset, size_t length) {
    return offset <= file.length && length <= file.length - offset;
}

/* The full symbol table, or in a stripped file the exported one; and its names. */
static bool find_tables(struct mapped_file file, const elf_section **symbols,
                        const elf_section **names) {
    const elf_header *header = (const void *)file.bytes;
    if (!file_holds(file, 0, sizeof *header) ||
        !file_holds(file, header->e_shoff, header->e_shnum * sizeof(elf_section))) {
        return false;
    }
    const elf_section *sections = (const void *)(file.bytes + header->e_shoff);
    *symbols = NULL;
    for (size_t i = 0; i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !*symbols)) {
            *symbols = &sections[i];
        }
    }
    if (!*symbols || (*symbols)->sh_link >= header->e_shnum) {
        return false;
    }
    *names = &sections[(*symbols)->sh_link];
    return file_holds(file, (*symbols)->sh_offset, (*symbols)->sh_size) &&
           file_holds(file, (*names)->sh_offset, (*names)->sh_size) && (*names)->sh_size > 0 &&
           file.bytes[(*names)->sh_offset + (*names)->sh_size - 1] == '\0';
}

static const elf_symbol **find_slot(struct symbol_index *index, uintptr_t offset) {
    size_t slot = (size_t)(offset * UINT64_C(0x9e3779b97f4a7c15) >> 32) % index->slot_count;
    while (index->slots[slot] && index->slots[slot]->st_value != offset) {
        slot = (slot + 1) % index->slot_count;
    }
    return &index->slots[slot];
}

static size_t index_bytes(size_t slot_count) {
    return sizeof(struct symbol_index) + slot_count * sizeof(elf_symbol *);
}

static void unmap_file(struct mapped_file file) {
    if (file.bytes) {
        munmap((void *)file.bytes, file.length);
    }
}

/* A file that cannot be read gets an empty index. NULL if there is no memory. */
static struct symbol_index *index_create(const char *path) {
    struct mapped_file file = map_file(*path ? path : "/proc/thread-self/exe");
    const elf_section *symbols;
    const elf_section *names;
    bool has_tables = file.bytes && find_tables(file, &symbols, &names);
    size_t count = has_tables ? symbols->sh_size / sizeof(elf_symbol) : 0;
    struct symbol_index *index = mmap(NULL, index_bytes(2 * count + 1), PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (index == MAP_FAILED) {
        unmap_file(file);
        return NULL;
    }
    index->file = file;
    index->names = has_tables ? file.bytes + names->sh_offset : NULL;
    index->slot_count = 2 * count + 1;
    for (size_t i = 0; i < count; i++) {
        const elf_symbol *symbol = (const elf_symbol *)(file.bytes + symbols->sh_offset) + i;
        /* Local symbols come first, so a global alias takes their place. */
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_name < names->sh_size) {
            *find_slot(index, symbol->st_value) = symbol;
        }
    }
    return index;
}

static struct symbol_index *index_of(struct module_address address) {
    for (size_t i = 0; i < MOST_MODULES; i++) {
        struct symbol_index *index =
            atomic_load(&modules[i].start) == address.start ? atomic_load(&modules[i].index) : NULL;
        if (index) {
            return index;
        }
    }
    for (size_t i = 0; i < MOST_MODULES; i++) {
        const void *unused = NULL;
        if (atomic_compare_exchange_strong(&modules[i].start, &unused, address.start)) {
            struct symbol_index *index = index_create(address.path);
            atomic_store(&modules[i].index, index);
            return index;
        }
    }
    return NULL;
}

const char *symbol_index_find(struct module_address address) {
    struct symbol_index *index = address.start ? index_of(address) : NULL;
    const elf_symbol *symbol = index ? *find_slot(index, address.offset) : NULL;
    return symbol ? index->names + symbol->st_name : NULL;
}

/* No thread can be running an unloaded module's functions, so none is using its index. */
void symbol_index_forget_unloaded(void) {
    for (size_t i = 0; i < MOST_MODULES; i++) {
        const void *start = atomic_load(&modules[i].start);
        struct symbol_index *index = start && module_address_of(start).start != start
                                         ? atomic_exchange(&modules[i].index, NULL)
                                         : NULL;
        if (index) {
            unmap_file(index->file);
            munmap(index, index_bytes(index->slot_count));
            atomic_store(&modules[i].start, NULL);
        }
    }
}
