/* Names the addresses of a program or library, from its own file and its separate debug file.
 * A file is used only if it is the very build that was sampled. */
#ifndef ETCH_READ_STACKS_ELF_FILE_H
#define ETCH_READ_STACKS_ELF_FILE_H

#include "read/stacks/source_place.h"

/* Folders, separated by colons, that hold programs, libraries or their debug files. */
#define DEBUG_PATH_VARIABLE "ETCH_DEBUG_PATH"

struct elf_file;

/* NULL if that build is nowhere to be found. */
struct elf_file *elf_file_open(const struct stacks_module *module, const char *path);
/* `place` starts with one function, of which nothing is known. */
void elf_file_find(struct elf_file *file, uint64_t address, struct source_place *place);
void elf_file_close(struct elf_file *file);

#endif
