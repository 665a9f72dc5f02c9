#include "cli/invocation.h"

#include "cli/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct given_option *find_given(const struct invocation *invocation,
                                             const char *option) {
    for (size_t i = invocation->given.count; i-- > 0;) {
        if (strcmp(invocation->given.items[i].option->name, option) == 0) {
            return &invocation->given.items[i];
        }
    }
    return NULL;
}

bool invocation_has(const struct invocation *invocation, const char *option) {
    return find_given(invocation, option) != NULL;
}

const char *invocation_value(const struct invocation *invocation, const char *option) {
    const struct given_option *given = find_given(invocation, option);
    return given ? given->value : NULL;
}

bool invocation_count(struct invocation *invocation, const char *option, size_t *count) {
    const char *value = invocation_value(invocation, option);
    if (!value) {
        return true;
    }
    if (!*value || value[strspn(value, "0123456789")]) {
        return error_set(&invocation->error, "--%s %s: not a whole number", option, value);
    }
    *count = strtoull(value, NULL, 10);
    return true;
}

bool invocation_duration(struct invocation *invocation, const char *option, int64_t *ns) {
    const char *value = invocation_value(invocation, option);
    return !value || parse_duration(value, ns) ||
           error_set(&invocation->error,
                     "--%s %s: not a time; give a number and a unit, such as 250ms or 1.5s", option,
                     value);
}

bool invocation_bytes(struct invocation *invocation, const char *option, uint64_t *bytes) {
    const char *value = invocation_value(invocation, option);
    return !value || parse_bytes(value, bytes) ||
           error_set(&invocation->error, "--%s %s: not a size; give one such as 512K, 64M or 4G",
                     option, value);
}

int invocation_fail(struct invocation *invocation, const char *format, ...) {
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    error_set(&invocation->error, "%s", text_string(&message));
    text_free(&message);
    return EXIT_TROUBLE;
}

bool invocation_load(struct invocation *invocation, const char *const *paths, size_t path_count,
                     struct catalog *catalog, struct sink *sink) {
    struct selection *selection = &invocation->selection;
    struct warnings repeated = {0};
    struct load load = {
        .paths = paths,
        .path_count = path_count,
        .may_vanish = invocation->files_may_vanish,
        .selection = selection,
        .catalog = catalog,
        .sink = sink,
        .warnings =
            invocation->rereads && invocation->has_loaded ? &repeated : &invocation->warnings,
        .kept_pipes = invocation->rereads ? &invocation->kept_pipes : NULL,
        .reader_cache = invocation->rereads ? &invocation->reader_cache : NULL,
    };
    bool succeeded = load_files(&load, &invocation->error);
    warnings_free(&repeated);
    invocation->has_loaded |= succeeded;
    if (succeeded && selection->has_last) {
        selection->has_from = true;
        selection->from_ns = catalog->window.first_ns - catalog->life.first_ns;
    }
    return succeeded;
}

struct trace *invocation_load_trace(struct invocation *invocation, const char *const *paths,
                                    size_t path_count) {
    struct trace *trace = trace_create();
    if (!invocation_load(invocation, paths, path_count, &trace->catalog, &trace->sink)) {
        trace_free(trace);
        return NULL;
    }
    return trace;
}

struct json_writer *invocation_json(struct invocation *invocation) {
    if (!invocation->json.output) {
        struct error unused; /* standard output is open already */
        invocation->json.output = output_open("-", &unused);
        json_begin_object(&invocation->json, NULL);
    }
    return &invocation->json;
}

static void print_warnings(const struct warnings *warnings) {
    for (size_t i = 0; i < warnings->list.count; i++) {
        const struct warning *warning = &warnings->list.items[i];
        if (warning->count > 1 && !warning->message_has_count) {
            print_message("warning: %s (and %s more)", warning->message,
                          format_count((int64_t)warning->count - 1).text);
        } else {
            print_message("warning: %s", warning->message);
        }
    }
}

static bool finish_json(struct invocation *invocation) {
    struct json_writer *json = invocation_json(invocation);
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < invocation->warnings.list.count; i++) {
        const struct warning *warning = &invocation->warnings.list.items[i];
        json_break_line(json);
        json_begin_object(json, NULL);
        json_string(json, "kind", warning->kind);
        json_uint(json, "count", warning->count);
        json_string(json, "message", warning->message);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    output_text(json->output, "\n");
    return output_commit(json->output, &invocation->error);
}

int invocation_finish(struct invocation *invocation, int status) {
    /* A subcommand that passes on a program's status fails by setting the error. */
    bool passes_status = invocation->command->runs_program;
    bool failed = passes_status ? invocation->error.message[0] != '\0' : status == EXIT_TROUBLE;
    bool wrote_json = invocation->json.output != NULL;
    if (wrote_json || (invocation->wants_json && !failed)
            ? !finish_json(invocation)
            : !failed && !terminal_flush(&invocation->error)) {
        failed = true;
        status = EXIT_TROUBLE;
    }
    print_warnings(&invocation->warnings);
    if (failed) {
        print_message("%s", invocation->error.message);
    } else if (status == EXIT_DONE && invocation->warnings.list.count > 0 &&
               invocation_has(invocation, "strict")) {
        status = EXIT_GATE_FAILED;
    }
    warnings_free(&invocation->warnings);
    VECTOR_FREE(&invocation->given);
    reader_cache_free(&invocation->reader_cache);
    pipe_copies_free(&invocation->kept_pipes);
    arena_free(&invocation->pattern_lists);
    return status;
}
