#include "cli/inputs.h"

#include "read/load.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool input_files_inspect(struct invocation *invocation, const char *output_path,
                         struct input_files *files) {
    struct stat old;
    bool exists = strcmp(output_path, "-") != 0 && stat(output_path, &old) == 0;
    struct path_list list = {0};
    bool is_fine = true;
    for (size_t i = 0; is_fine && i < invocation->operand_count; i++) {
        is_fine = path_list_add(&list, invocation->operands[i], &invocation->error);
    }
    *files = (struct input_files){list.paths.count, .allowed_mode = S_IRWXU | S_IRWXG | S_IRWXO};
    for (size_t i = 0; is_fine && i < list.paths.count; i++) {
        const char *path = list.paths.items[i];
        struct stat input;
        int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(path, &input);
        if (result == 0 && S_ISREG(input.st_mode)) {
            files->allowed_mode &= input.st_mode;
            files->include_output |=
                exists && input.st_dev == old.st_dev && input.st_ino == old.st_ino;
        }
    }
    path_list_free(&list);
    return is_fine;
}
