/* The allocator calls this, so it allocates nothing. */
#include "base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    if (folder && folder[0]) {
        return folder;
    }
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

/* For file systems that have no O_TMPFILE. */
static int open_and_unlink(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/etch-XXXXXX", folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0) {
        unlink(path);
    }
    return descriptor;
}

int temporary_open(struct error *error) {
    const char *folder = temporary_folder();
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        descriptor = open_and_unlink(folder);
    }
    if (descriptor < 0) {
        error_set(error, "%s: cannot make a temporary file: %s; set TMPDIR to another folder",
                  folder, strerror(errno));
    }
    return descriptor;
}
