/* Source lines and inlined functions, from DWARF.
 *
 * libdw's own searches need .debug_aranges, which clang leaves out, and walk a whole compilation
 * unit for each address. So this indexes the units, and the functions of each unit that it meets.
 */
#ifndef ETCH_READ_STACKS_DEBUG_INFO_H
#define ETCH_READ_STACKS_DEBUG_INFO_H

#include "read/stacks/source_place.h"

#include <elfutils/libdw.h>

struct debug_info;

struct debug_info *debug_info_create(Dwarf *dwarf);
/* `place` starts with one function, of which nothing is known. */
void debug_info_find(struct debug_info *info, uint64_t address, struct source_place *place);
void debug_info_free(struct debug_info *info);

#endif
