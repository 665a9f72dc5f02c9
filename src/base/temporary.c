/* Files with no name: the name is removed as soon as the file is made. */
#include "base/temporary.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int temporary_open(struct error *error) {
    const char *folder = getenv("TMPDIR");
    if (!folder || !folder[0]) {
        folder = "/tmp";
    }
    struct text path = {0};
    text_format(&path, "%s/etch-XXXXXX", folder);
    text_string(&path);
    int descriptor = mkostemp(path.items, O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, "%s: cannot make a temporary file: %s; set TMPDIR to another folder",
                  folder, strerror(errno));
    } else {
        unlink(path.items);
    }
    text_free(&path);
    return descriptor;
}
