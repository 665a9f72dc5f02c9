/* One run of a subcommand: its arguments, and where its results and warnings go.
 *
 * A subcommand prints text to stdout, or with --json adds members to invocation_json(). Then main
 * prints the warnings, adds them to the JSON, and applies --strict. */
#ifndef ETCH_CLI_INVOCATION_H
#define ETCH_CLI_INVOCATION_H

#include "base/json_writer.h"
#include "base/warnings.h"
#include "cli/command.h"
#include "model/select/selection.h"
#include "model/table/trace.h"
#include "read/load.h"

struct given_option {
    const struct command_option *option;
    const char *value;
};

struct invocation {
    const struct command *command;
    const char *const *operands; /* NULL follows the last */
    size_t operand_count;
    bool wants_json;
    struct selection selection;
    struct warnings warnings;
    struct error error;
    /* Set it before the first load if the same paths will be loaded again. Pipes are then kept, and
     * only the first load's warnings are. */
    bool rereads;
    bool files_may_vanish; /* so one that cannot be read is a warning, unless none can */

    VECTOR(struct given_option) given;
    struct arena pattern_lists;
    pipe_copies kept_pipes;
    struct reader_cache reader_cache;
    bool has_loaded;
    struct json_writer json;
};

bool invocation_has(const struct invocation *invocation, const char *option);
/* The last value given for the option, or NULL. */
const char *invocation_value(const struct invocation *invocation, const char *option);
/* Leaves `*count` alone if the option was not given. Fails if it is not a whole number. */
bool invocation_count(struct invocation *invocation, const char *option, size_t *count);
/* The same for a duration such as 1.5s, and for a size such as 64M. */
bool invocation_duration(struct invocation *invocation, const char *option, int64_t *ns);
bool invocation_bytes(struct invocation *invocation, const char *option, uint64_t *bytes);

/* Sets the error and returns EXIT_TROUBLE. */
__attribute__((format(printf, 2, 3))) int invocation_fail(struct invocation *invocation,
                                                          const char *format, ...);

/* Reads the paths as one trace, under the invocation's selection. Sets the error on failure.
 * It turns --last into the selection's from_ns. */
bool invocation_load(struct invocation *invocation, const char *const *paths, size_t path_count,
                     struct catalog *catalog, struct sink *sink);
/* The same into a new trace, or NULL. */
struct trace *invocation_load_trace(struct invocation *invocation, const char *const *paths,
                                    size_t path_count);

/* The result object, open for members. */
struct json_writer *invocation_json(struct invocation *invocation);

/* For main: prints the warnings, ends the JSON, and frees everything. Returns the final status. */
int invocation_finish(struct invocation *invocation, int status);

#endif
