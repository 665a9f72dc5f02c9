/* Turns the operands of a command into the files that they stand for. */
#include "read/family.h"
#include "read/load.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static bool add_directory(struct path_list *list, const char *directory, struct error *error);

/* Links to directories are not followed, since they may loop. Pipes and devices are left out, and
 * so is an output of `etch record` that stands for other files of the directory. A directory that
 * cannot be listed is added as a file, so that it fails as one bad file does. */
static void add_entry(struct path_list *list, const char *path) {
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        struct error met_again;
        if (add_directory(list, path, &met_again)) {
            return;
        }
    } else if ((stat(path, &status) == 0 && !S_ISREG(status.st_mode)) ||
               family_is_placeholder(path)) {
        return;
    }
    VECTOR_PUSH(&list->paths, memory_copy_text(path));
}

static bool add_directory(struct path_list *list, const char *directory, struct error *error) {
    struct dirent **entries;
    int count = scandir(directory, &entries, is_visible, versionsort);
    if (count < 0) {
        return error_set(error, "%s: %s", directory, strerror(errno));
    }
    const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
    struct text path = {0};
    for (int i = 0; i < count; i++) {
        path.count = 0;
        text_format(&path, "%s%s%s", directory, slash, entries[i]->d_name);
        add_entry(list, text_string(&path));
        free(entries[i]);
    }
    text_free(&path);
    free(entries);
    return true;
}

bool path_list_add(struct path_list *list, const char *path, struct error *error) {
    struct stat status;
    if (strcmp(path, "-") != 0 && family_add_unjoined(list, path)) {
        list->may_vanish = true;
        return true;
    }
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        VECTOR_PUSH(&list->paths, memory_copy_text(path));
        return true;
    }
    list->has_directory = true;
    size_t before = list->paths.count;
    if (!add_directory(list, path, error)) {
        return false;
    }
    return list->paths.count > before || error_set(error, "%s: the directory has no files", path);
}

void path_list_free(struct path_list *list) {
    for (size_t i = 0; i < list->paths.count; i++) {
        memory_free(list->paths.items[i]);
    }
    VECTOR_FREE(&list->paths);
}
