#include "read/stacks/symbol_table.h"

#include "read/stacks/elf_file.h"
#include "read/stacks/function_name.h"
#include "read/stacks/perf_map.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define VDSO_NAME "[vdso]"
#define GENERATED_CODE_NAME "(generated code)"

enum {
    /* Both fit in one definition. */
    NAME_MOST_BYTES = 2048,
    FILE_MOST_BYTES = 1024,
};

struct module {
    struct stacks_module definition;
    string_id path; /* 0 if the trace does not define the module */
    bool was_opened;
    struct elf_file *elf_file;
    struct perf_map *perf_map;
};

struct symbol {
    string_id function;
    string_id file;
    uint32_t line;
    bool is_unnamed;
};

struct symbol_table {
    struct builder *builder;
    struct string_pool *strings;
    VECTOR(struct module) modules;
    VECTOR(struct symbol) symbols;
    struct map module_index;
    struct map symbol_index; /* module and depth, and offset */
    struct text definition;
};

struct symbol_table *symbol_table_create(struct builder *builder) {
    struct symbol_table *table = memory_allocate(1, sizeof *table);
    table->builder = builder;
    table->strings = &builder_catalog(builder)->strings;
    return table;
}

uint32_t symbol_table_module(struct symbol_table *table, uint64_t id) {
    uint32_t *index = map_place(&table->module_index, id, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)table->modules.count;
        VECTOR_PUSH(&table->modules, (struct module){.definition.id = id});
    }
    return *index;
}

/* Moves `*next` past a text and its NUL. False if they do not lie before `end`. */
static bool read_text(struct symbol_table *table, const char **next, const char *end,
                      string_id *text) {
    const char *nul = memchr(*next, '\0', (size_t)(end - *next));
    if (nul) {
        *text = string_intern_text(table->strings, *next);
        *next = nul + 1;
    }
    return nul != NULL;
}

bool symbol_table_define_module(struct symbol_table *table, const void *bytes, size_t length) {
    struct stacks_module definition;
    if (length < sizeof definition) {
        return false;
    }
    memcpy(&definition, bytes, sizeof definition);
    const char *next = (const char *)bytes + sizeof definition;
    string_id path;
    if (definition.identity_bytes > STACKS_ID_MOST_BYTES ||
        !read_text(table, &next, (const char *)bytes + length, &path)) {
        return false;
    }
    uint32_t index = symbol_table_module(table, definition.id);
    table->modules.items[index].definition = definition;
    table->modules.items[index].path = path;
    return true;
}

bool symbol_table_define_symbol(struct symbol_table *table, const void *bytes, size_t length) {
    struct stacks_symbol definition;
    if (length < sizeof definition) {
        return false;
    }
    memcpy(&definition, bytes, sizeof definition);
    struct symbol symbol = {.line = definition.line,
                            .is_unnamed = definition.flags & STACKS_UNNAMED};
    const char *next = (const char *)bytes + sizeof definition;
    const char *end = (const char *)bytes + length;
    if (!read_text(table, &next, end, &symbol.function) ||
        !read_text(table, &next, end, &symbol.file)) {
        return false;
    }
    uint64_t key = map_pair(symbol_table_module(table, definition.module), definition.depth);
    uint32_t *index = map_place(&table->symbol_index, key, definition.offset);
    if (*index == MAP_ABSENT || (table->symbols.items[*index].is_unnamed && !symbol.is_unnamed)) {
        *index = (uint32_t)table->symbols.count;
        VECTOR_PUSH(&table->symbols, symbol);
    }
    return true;
}

static const char *module_path(const struct symbol_table *table, const struct module *module) {
    return string_text(table->strings, module->path);
}

static void module_open(struct symbol_table *table, struct module *module) {
    const char *path = module_path(table, module);
    module->was_opened = true;
    if (module->definition.kind == STACKS_GENERATED_CODE) {
        module->perf_map = perf_map_open(&module->definition, path);
    } else if (module->path && strcmp(path, VDSO_NAME) != 0) {
        module->elf_file = elf_file_open(&module->definition, path);
        if (!module->elf_file) {
            warnings_note(builder_warnings(table->builder), "no_symbols",
                          "%s is missing or is not the build that was sampled, so its functions "
                          "have no names; set " DEBUG_PATH_VARIABLE " to a folder that has it",
                          path);
        }
    }
}

static void add_name(struct symbol_table *table, const struct module *module,
                     const struct source_function *function, uint64_t function_start) {
    const char *path = module_path(table, module);
    struct text *text = &table->definition;
    if (module->definition.kind == STACKS_GENERATED_CODE) {
        text_add(text, function->name ? function->name : GENERATED_CODE_NAME);
    } else if (function->name) {
        function_name_add(text, function->name);
    } else if (strcmp(path, VDSO_NAME) == 0) {
        text_add(text, VDSO_NAME);
    } else {
        text_format(text, "%s+0x%" PRIx64, *path ? basename(path) : "(unknown)", function_start);
    }
}

static void end_text(struct text *text, size_t most_count) {
    text->count = text->count < most_count ? text->count : most_count;
    text_append(text, "", 1);
}

static void look_up(struct symbol_table *table, uint32_t module_index, uint64_t offset) {
    struct module *module = &table->modules.items[module_index];
    if (!module->was_opened) {
        module_open(table, module);
    }
    struct source_place place = {.count = 1};
    if (module->elf_file) {
        elf_file_find(module->elf_file, offset, &place);
    } else if (module->perf_map) {
        place.functions[0].name = perf_map_find(module->perf_map, offset);
    }
    struct text *text = &table->definition;
    for (size_t depth = 0; depth < place.count; depth++) {
        const struct source_function *function = &place.functions[depth];
        struct stacks_symbol symbol = {module->definition.id, offset, (uint16_t)depth,
                                       function->name ? 0 : STACKS_UNNAMED, function->line};
        text->count = 0;
        text_append(text, (const char *)&symbol, sizeof symbol);
        add_name(table, module, function, place.function_start ? place.function_start : offset);
        end_text(text, sizeof symbol + NAME_MOST_BYTES);
        text_add(text, function->file ? function->file : "");
        end_text(text, sizeof symbol + NAME_MOST_BYTES + FILE_MOST_BYTES);
        symbol_table_define_symbol(table, text->items, text->count);
        builder_add_symbol(table->builder, text->items, text->count);
    }
}

static const struct symbol *symbol_at(const struct symbol_table *table, uint32_t module,
                                      uint64_t offset, size_t depth) {
    uint32_t index = map_get(&table->symbol_index, map_pair(module, (uint32_t)depth), offset);
    return index == MAP_ABSENT ? NULL : &table->symbols.items[index];
}

size_t symbol_table_find(struct symbol_table *table, uint32_t module, uint64_t offset,
                         struct stack_frame frames[STACKS_MOST_DEPTH]) {
    const struct symbol *symbol = symbol_at(table, module, offset, 0);
    bool is_generated = table->modules.items[module].definition.kind == STACKS_GENERATED_CODE;
    if (!symbol || (symbol->is_unnamed && !is_generated && getenv(DEBUG_PATH_VARIABLE))) {
        look_up(table, module, offset);
    }
    size_t count = 0;
    for (; count < STACKS_MOST_DEPTH && (symbol = symbol_at(table, module, offset, count));
         count++) {
        frames[count] = (struct stack_frame){
            .function = symbol->function,
            .file = symbol->file,
            .line = symbol->line,
            .module = is_generated ? 0 : table->modules.items[module].path,
            .is_inlined = count > 0,
        };
    }
    return count;
}

void symbol_table_free(struct symbol_table *table) {
    for (size_t i = 0; i < table->modules.count; i++) {
        elf_file_close(table->modules.items[i].elf_file);
        perf_map_close(table->modules.items[i].perf_map);
    }
    VECTOR_FREE(&table->modules);
    VECTOR_FREE(&table->symbols);
    map_free(&table->module_index);
    map_free(&table->symbol_index);
    text_free(&table->definition);
    memory_free(table);
}
