#include "cli/gc_capture/runtimes.h"

#include "base/text.h"
#include "cli/session/adapters.h"
#include "format/gc_capture.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GCTRACE "gctrace=1"

/* The file that execvp() would run, with links followed. */
static bool find_program(const char *name, char found[PATH_MAX]) {
    if (strchr(name, '/')) {
        return realpath(name, found) != NULL;
    }
    bool exists = false;
    struct text path = {0};
    for (const char *at = getenv("PATH"); at && !exists; at = strchr(at, ':')) {
        at += *at == ':';
        path.count = 0;
        text_format(&path, "%.*s/%s", (int)strcspn(at, ":"), at, name);
        exists = access(text_string(&path), X_OK) == 0 && realpath(text_string(&path), found);
    }
    text_free(&path);
    return exists;
}

/* Of the program if it is java; else of the java that a launcher script would pick. */
static bool is_java8(const char *program) {
    const char *home = getenv("JAVA_HOME");
    struct text name = {0};
    if (strcmp(basename(program), "java") == 0) {
        text_add(&name, program);
    } else if (home && *home) {
        text_format(&name, "%s/bin/java", home);
    } else {
        text_add(&name, "java");
    }
    char java[PATH_MAX];
    char library[PATH_MAX];
    bool has_old_layout =
        find_program(text_string(&name), java) && (find_beside(java, "../lib/rt.jar", library) ||
                                                   find_beside(java, "../jre/lib/rt.jar", library));
    text_free(&name);
    return has_old_layout;
}

static void switch_java_on(const char *program, const char *marker) {
    /* Java 8 would refuse -Xlog, but does not read this variable. timenanos is CLOCK_MONOTONIC. */
    prepend_to_variable("JDK_JAVA_OPTIONS", " ",
                        "-Xlog:gc*,safepoint:file=%s-java-%%p.log:timenanos,level,tags:filecount=0",
                        marker);
    if (is_java8(program)) {
        /* A script may run a later Java all the same, which lacks some of these. */
        prepend_to_variable("JAVA_TOOL_OPTIONS", " ",
                            "-XX:+IgnoreUnrecognizedVMOptions -Xloggc:%s-java8-%%p.log "
                            "-XX:+PrintGCDetails -XX:+PrintGCDateStamps -XX:-PrintGCTimeStamps "
                            "-XX:+PrintGCApplicationStoppedTime",
                            marker);
    }
}

void runtimes_switch_logs_on(const char *program, const char *marker) {
    setenv(GC_CAPTURE_VARIABLE, marker, 1);
    switch_java_on(program, marker);
    char path[PATH_MAX];
    if (adapter_find("etch/node/preload.cjs", path)) {
        prepend_to_variable("NODE_OPTIONS", " ", "--require \"%s\"", path);
    }
    if (adapter_find("etch/python-gc", path)) {
        prepend_to_variable("PYTHONPATH", ":", "%s", path);
    }
}

/* Stripping leaves this section. */
bool is_go_executable(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return false;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    size_t names;
    bool is_go = false;
    bool has_names = elf && elf_getshdrstrndx(elf, &names) == 0;
    for (Elf_Scn *section = NULL; has_names && !is_go && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        is_go = name && strcmp(name, ".go.buildinfo") == 0;
    }
    elf_end(elf);
    close(descriptor);
    return is_go;
}

bool runtimes_switch_gctrace_on(const char *program) {
    const char *settings = getenv("GODEBUG");
    if (settings && strstr(settings, GCTRACE)) {
        return true;
    }
    char path[PATH_MAX];
    if (!find_program(program, path) || !is_go_executable(path)) {
        return false;
    }
    prepend_to_variable("GODEBUG", ",", GCTRACE);
    return true;
}
