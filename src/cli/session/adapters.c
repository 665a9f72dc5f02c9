#include "cli/session/adapters.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

void prepend_to_variable(const char *name, const char *separator, const char *format, ...) {
    struct text value = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&value, format, arguments);
    va_end(arguments);
    const char *old = getenv(name);
    if (old && *old) {
        text_format(&value, "%s%s", separator, old);
    }
    setenv(name, text_string(&value), 1);
    text_free(&value);
}

bool find_beside(const char *file, const char *relative, char found[PATH_MAX]) {
    struct text path = {0};
    text_format(&path, "%.*s/%s", (int)(strrchr(file, '/') - file), file, relative);
    bool exists = realpath(text_string(&path), found) != NULL;
    text_free(&path);
    return exists;
}

bool adapter_find(const char *name, char found[PATH_MAX]) {
    char command[PATH_MAX];
    struct text relative = {0};
    text_format(&relative, LIBDIR_FROM_BINDIR "/%s", name);
    bool exists =
        realpath("/proc/self/exe", command) && find_beside(command, text_string(&relative), found);
    text_free(&relative);
    return exists;
}

bool adapter_preload(const char *name) {
    char path[PATH_MAX];
    if (!adapter_find(name, path)) {
        return false;
    }
    /* LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not. */
    bool has_space = strchr(path, ' ') != NULL;
    if (has_space) {
        prepend_to_variable("LD_LIBRARY_PATH", ":", "%.*s", (int)(strrchr(path, '/') - path), path);
    }
    prepend_to_variable("LD_PRELOAD", ":", "%s", has_space ? name : path);
    /* Or a program built with AddressSanitizer would refuse to start. */
    prepend_to_variable("ASAN_OPTIONS", ":", "verify_asan_link_order=0");
    return true;
}
