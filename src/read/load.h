/* Reads files of any format into a sink, as one trace. */
#ifndef ETCH_READ_LOAD_H
#define ETCH_READ_LOAD_H

#include "base/error.h"
#include "model/build/builder.h"
#include "read/input_file.h"

struct path_list {
    VECTOR(char *) paths;
    bool has_directory;
    bool may_vanish; /* a recording in progress removes the files of processes that have ended */
};

/* Adds `path`, or for a directory every file under it that is not hidden, in order of name.
 * The output of an `etch record` that is still running stands for the files that it will join. */
bool path_list_add(struct path_list *list, const char *path, struct error *error);
void path_list_free(struct path_list *list);

struct load {
    const char *const *paths; /* files, directories, or "-" for standard input */
    size_t path_count;
    const struct selection *selection;
    struct catalog *catalog;
    struct sink *sink;
    struct warnings *warnings;
    /* Optional. Keeps what pipes held, so that a later load can read the same paths again. */
    pipe_copies *kept_pipes;
    struct reader_cache *reader_cache; /* likewise; free it with reader_cache_free() */
    bool may_vanish;                   /* as in a path_list, of all the paths */
};

/* A file that was named and cannot be read is an error. One that was found in a directory is a
 * warning of kind "unreadable", unless none can be read. The catalog may be that of an earlier
 * load of the same paths, whose ids then stay. */
bool load_files(const struct load *load, struct error *error);
/* The same for bytes in memory; the paths are not used. */
bool load_memory(const struct load *load, const void *bytes, size_t length, struct error *error);

void reader_cache_free(struct reader_cache *cache);

/* The file being read, for a message about running out of memory; or NULL. */
const char *load_current_name(void);

#endif
