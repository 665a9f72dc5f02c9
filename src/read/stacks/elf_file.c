#include "read/stacks/elf_file.h"

#include "base/text.h"
#include "read/stacks/debug_info.h"
#include "read/stacks/range_table.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct elf_file {
    Dwfl *session;
    Dwfl_Module *module;
    struct range_table symbols; /* a value is a place in the symbol table */
    struct range_table unwound_functions;
    struct debug_info *debug_info; /* or NULL */
};

static bool is_same_build(Dwfl_Module *found, const struct stat *status,
                          const struct stacks_module *wanted) {
    if (wanted->identity_bytes == 0) {
        return status->st_size == wanted->file_bytes && status->st_mtime == wanted->time_s;
    }
    const unsigned char *id;
    GElf_Addr address;
    return dwfl_module_build_id(found, &id, &address) == wanted->identity_bytes &&
           memcmp(id, wanted->identity, wanted->identity_bytes) == 0;
}

/* The path comes from a trace, so it may be a device or a pipe. */
static bool try_path(struct elf_file *file, const struct stacks_module *wanted, const char *path) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    file->session = dwfl_begin(&callbacks);
    file->module = file->session ? dwfl_report_elf(file->session, path, path, -1, 0, true) : NULL;
    if (file->module && is_same_build(file->module, &status, wanted)) {
        dwfl_report_end(file->session, NULL, NULL);
        return true;
    }
    dwfl_end(file->session);
    return false;
}

/* Tries the names that debuggers use: by build id, and then by the file's own name. */
static bool try_folder(struct elf_file *file, const struct stacks_module *wanted, const char *path,
                       const char *folder) {
    struct text candidate = {0};
    text_format(&candidate, "%s/.build-id/", folder);
    for (size_t i = 0; i < wanted->identity_bytes; i++) {
        text_format(&candidate, "%02x%s", wanted->identity[i], i == 0 ? "/" : "");
    }
    text_add(&candidate, ".debug");
    bool is_found = try_path(file, wanted, text_string(&candidate));
    static const char *const endings[] = {".debug", ""};
    for (size_t i = 0; !is_found && i < COUNT_OF(endings); i++) {
        candidate.count = 0;
        text_format(&candidate, "%s/%s%s", folder, basename(path), endings[i]);
        is_found = try_path(file, wanted, text_string(&candidate));
    }
    text_free(&candidate);
    return is_found;
}

static bool try_debug_path(struct elf_file *file, const struct stacks_module *wanted,
                           const char *path) {
    const char *value = getenv(DEBUG_PATH_VARIABLE);
    char *folders = memory_copy_text(value ? value : "");
    bool is_found = false;
    for (char *rest = folders; rest && !is_found;) {
        const char *folder = strsep(&rest, ":");
        is_found = *folder && try_folder(file, wanted, path, folder);
    }
    memory_free(folders);
    return is_found;
}

/* Of a function's aliases, the best known is exported, and has no underscores before it. */
static int64_t symbol_rank(const GElf_Sym *symbol, const char *name) {
    int64_t is_exported = GELF_ST_BIND(symbol->st_info) != STB_LOCAL;
    int64_t underscores = (int64_t)strspn(name, "_");
    return (is_exported << 40) - (underscores << 20) - (int64_t)strcspn(name, "@");
}

static void index_symbols(struct elf_file *file) {
    for (int i = 1, count = dwfl_module_getsymtab(file->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(file->module, i, &symbol, &start, &section, NULL, NULL);
        if (name && *name && section != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
            range_table_add(&file->symbols, start, start + symbol.st_size, (uint64_t)i,
                            symbol_rank(&symbol, name));
        }
    }
    range_table_sort(&file->symbols);
}

/* Even a stripped file lists where each function starts, for the unwinder. */
static void index_unwind_table(struct elf_file *file, Elf *elf, const GElf_Phdr *segment) {
    const size_t header_words = 3;
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_SWORD);
    size_t word_count = data ? data->d_size / sizeof(int32_t) : 0;
    if (word_count < header_words || memcmp(data->d_buf, "\x01\x1b\x03\x3b", 4) != 0) {
        return;
    }
    const int32_t *words = data->d_buf;
    for (size_t i = header_words; i + 1 < word_count; i += 2) {
        uint64_t start = segment->p_vaddr + (uint64_t)words[i];
        uint64_t end = i + 2 < word_count ? segment->p_vaddr + (uint64_t)words[i + 2] : UINT64_MAX;
        range_table_add(&file->unwound_functions, start, end, 0, 0);
    }
    range_table_sort(&file->unwound_functions);
}

static void index_unwind_tables(struct elf_file *file) {
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(file->module, &bias);
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_GNU_EH_FRAME) {
            index_unwind_table(file, elf, &segment);
        }
    }
}

struct elf_file *elf_file_open(const struct stacks_module *module, const char *path) {
    /* Distributions set this for everyone, and libdw would then download without asking. */
    unsetenv("DEBUGINFOD_URLS");
    struct elf_file *file = memory_allocate(1, sizeof *file);
    if (!try_debug_path(file, module, path) && !try_path(file, module, path) &&
        !try_folder(file, module, path, "/usr/lib/debug")) {
        memory_free(file);
        return NULL;
    }
    index_symbols(file);
    index_unwind_tables(file);
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(file->module, &bias);
    file->debug_info = dwarf ? debug_info_create(dwarf) : NULL;
    return file;
}

/* The stubs through which a module calls another have no symbols. */
static bool is_in_linkage_table(struct elf_file *file, Dwarf_Addr address) {
    Dwarf_Addr bias;
    Elf_Scn *section = dwfl_module_address_section(file->module, &address, &bias);
    Elf *elf = dwfl_module_getelf(file->module, &bias);
    GElf_Shdr header;
    size_t names;
    if (!section || !gelf_getshdr(section, &header) || elf_getshdrstrndx(elf, &names) != 0) {
        return false;
    }
    const char *name = elf_strptr(elf, names, header.sh_name);
    return name && strncmp(name, ".plt", strlen(".plt")) == 0;
}

void elf_file_find(struct elf_file *file, uint64_t address, struct source_place *place) {
    if (file->debug_info) {
        debug_info_find(file->debug_info, address, place);
    }
    /* The symbol's name is better than DWARF's, which may lack its namespace or be an alias. */
    const struct address_range *range = range_table_find(&file->symbols, address);
    if (range) {
        GElf_Sym symbol;
        GElf_Addr start;
        place->functions[0].name = dwfl_module_getsym_info(file->module, (int)range->value, &symbol,
                                                           &start, NULL, NULL, NULL);
    }
    if (!place->functions[0].name && is_in_linkage_table(file, address)) {
        place->functions[0].name = "[plt]";
    }
    range = range_table_find(&file->unwound_functions, address);
    place->function_start = range ? range->start : 0;
}

void elf_file_close(struct elf_file *file) {
    if (!file) {
        return;
    }
    debug_info_free(file->debug_info);
    range_table_free(&file->symbols);
    range_table_free(&file->unwound_functions);
    dwfl_end(file->session);
    memory_free(file);
}
