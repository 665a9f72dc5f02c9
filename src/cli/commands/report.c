/* etch report: a trace as one HTML page. */
#include "report/report.h"

#include "cli/inputs.h"

#include <string.h>

static int report_run(struct invocation *invocation) {
    const char *path = invocation_value(invocation, "output");
    if (!path) {
        return invocation_fail(invocation,
                               "report needs -o FILE.html, or -o - for standard output");
    }
    if (invocation->wants_json && strcmp(path, "-") == 0) {
        return invocation_fail(invocation, "--json needs standard output for its own result");
    }
    struct input_files inputs;
    if (!input_files_inspect(invocation, path, &inputs)) {
        return EXIT_TROUBLE;
    }
    if (inputs.include_output) {
        return invocation_fail(invocation, "%s: it is an input too; write to another name", path);
    }
    /* Opened first, so that a path which cannot be written fails before a long read. */
    struct output *output = output_open(path, &invocation->error);
    if (!output) {
        return EXIT_TROUBLE;
    }
    output_restrict(output, inputs.allowed_mode);
    struct trace *trace =
        invocation_load_trace(invocation, invocation->operands, invocation->operand_count);
    if (!trace) {
        output_discard(output);
        return EXIT_TROUBLE;
    }
    struct gc_options options = {.selection = &invocation->selection};
    struct gc_model *gc = gc_model_build(trace, &options, &invocation->warnings);
    report_write(trace, gc, &invocation->selection, &invocation->warnings, output);
    gc_model_free(gc);
    trace_free(trace);
    if (!output_commit(output, &invocation->error)) {
        return EXIT_TROUBLE;
    }
    if (invocation->wants_json) {
        json_string(invocation_json(invocation), "output", path);
    }
    return EXIT_DONE;
}

const struct command report_command = {
    .name = "report",
    .summary = "write a trace as one HTML page",
    .usage = "TRACE... -o FILE.html",
    .description =
        "The page works offline and needs no other file. It has a timeline, the reasons\n"
        "for the worst tails, GC charts, a table of spans and a flame graph.\n"
        "\n"
        "In a large trace, short spans are merged on the timeline and slow ones are kept.\n"
        "The statistics cover them all. For full detail, narrow it with --from and --to.\n",
    .examples = "etch report app.etch -o app.html\n"
                "etch report huge.json.gz --from 12s --to 13s -o second.html\n",
    .options =
        (const struct command_option[]){
            {"output", 'o', "FILE", "the page to write, or - for standard output"},
            {0},
        },
    .reads_traces = true,
    .min_operands = 1,
    .run = report_run,
};
