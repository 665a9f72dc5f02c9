#include "read/stacks/debug_info.h"

#include "read/stacks/range_table.h"

#include <dwarf.h>

enum {
    MOST_NESTING = 200 /* of entries in a unit */
};

struct unit {
    Dwarf_Die lines;   /* the entry that has the line table */
    Dwarf_Die entries; /* the same, unless the rest is split off into a .dwo file */
    bool is_indexed;
    struct range_table function_ranges;
};

struct debug_info {
    VECTOR(struct unit) units;
    VECTOR(Dwarf_Die) functions;
    struct range_table unit_ranges;
};

/* Returns whether the entry has any code. A linker leaves what it discarded at address 0. */
static bool add_ranges(struct range_table *table, Dwarf_Die *entry, uint64_t value) {
    size_t count = table->ranges.count;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        if (start != 0) {
            range_table_add(table, start, end, value, 0);
        }
    }
    return table->ranges.count > count;
}

struct debug_info *debug_info_create(Dwarf *dwarf) {
    struct debug_info *info = memory_allocate(1, sizeof *info);
    Dwarf_CU *next = NULL;
    uint8_t type;
    struct unit unit = {0};
    while (dwarf_get_units(dwarf, next, &next, NULL, &type, &unit.lines, &unit.entries) == 0) {
        if (type != DW_UT_skeleton || !unit.entries.addr) {
            unit.entries = unit.lines;
        }
        if (unit.lines.addr && add_ranges(&info->unit_ranges, &unit.lines, info->units.count)) {
            VECTOR_PUSH(&info->units, unit);
        }
    }
    range_table_sort(&info->unit_ranges);
    return info;
}

/* A function may be defined inside a namespace, a type or another function. */
static void index_functions(struct debug_info *info, struct unit *unit, Dwarf_Die *parent,
                            unsigned nesting) {
    Dwarf_Die entry;
    if (nesting > MOST_NESTING || dwarf_child(parent, &entry) != 0) {
        return;
    }
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram &&
            add_ranges(&unit->function_ranges, &entry, info->functions.count)) {
            VECTOR_PUSH(&info->functions, entry);
        }
        if (tag != DW_TAG_inlined_subroutine) {
            index_functions(info, unit, &entry, nesting + 1);
        }
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static const char *function_name(Dwarf_Die *function) {
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Dwarf_Attribute attribute;
        const char *name = dwarf_formstring(dwarf_attr_integrate(function, names[i], &attribute));
        if (name) {
            return name;
        }
    }
    return NULL;
}

static void find_call_site(struct unit *unit, Dwarf_Die *inlined, struct source_function *caller) {
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &number) == 0 &&
        dwarf_getsrcfiles(&unit->lines, &files, NULL) == 0) {
        caller->file = dwarf_filesrc(files, number, NULL, NULL);
    }
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &number) == 0) {
        caller->line = (uint32_t)number;
    }
}

/* Moves `scope` to its child that holds the address. False if there is none. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address) {
    Dwarf_Die child;
    if (dwarf_child(scope, &child) != 0) {
        return false;
    }
    do {
        if (dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static void find_functions(struct debug_info *info, struct unit *unit, uint64_t address,
                           struct source_place *place) {
    if (!unit->is_indexed) {
        index_functions(info, unit, &unit->entries, 0);
        range_table_sort(&unit->function_ranges);
        unit->is_indexed = true;
    }
    const struct address_range *range = range_table_find(&unit->function_ranges, address);
    if (!range) {
        return;
    }
    Dwarf_Die scope = info->functions.items[range->value];
    place->functions[0].name = function_name(&scope);
    while (place->count < STACKS_MOST_DEPTH && enter_scope(&scope, address)) {
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine && function_name(&scope)) {
            find_call_site(unit, &scope, &place->functions[place->count - 1]);
            place->functions[place->count++] =
                (struct source_function){.name = function_name(&scope)};
        }
    }
}

void debug_info_find(struct debug_info *info, uint64_t address, struct source_place *place) {
    const struct address_range *range = range_table_find(&info->unit_ranges, address);
    if (!range) {
        return;
    }
    struct unit *unit = &info->units.items[range->value];
    find_functions(info, unit, address, place);
    Dwarf_Line *line = dwarf_getsrc_die(&unit->lines, address);
    int number;
    if (line && dwarf_lineno(line, &number) == 0) {
        place->functions[place->count - 1].file = dwarf_linesrc(line, NULL, NULL);
        place->functions[place->count - 1].line = (uint32_t)number;
    }
}

void debug_info_free(struct debug_info *info) {
    if (!info) {
        return;
    }
    for (size_t i = 0; i < info->units.count; i++) {
        range_table_free(&info->units.items[i].function_ranges);
    }
    range_table_free(&info->unit_ranges);
    VECTOR_FREE(&info->units);
    VECTOR_FREE(&info->functions);
    memory_free(info);
}
