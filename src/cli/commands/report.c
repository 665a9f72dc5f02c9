/* etch report: a trace as one HTML page. */
#include "report/report.h"

#include "cli/output_file.h"
#include "cli/report/reading.h"

#include <string.h>

static bool write_report(struct invocation *invocation, struct output *output) {
    struct report_reading reading;
    bool succeeded = report_reading_load(&reading, invocation);
    if (succeeded) {
        struct gc_options options = {.selection = &invocation->selection};
        struct gc_model *gc = gc_model_build(reading.trace, &options, &invocation->warnings);
        struct report_subject subject = {
            .trace = reading.trace,
            .thinning = reading.thinning,
            .gc = gc,
            .selection = &invocation->selection,
            .warnings = &invocation->warnings,
        };
        report_write(&subject, output);
        gc_model_free(gc);
    }
    report_reading_free(&reading);
    return succeeded;
}

static int report_run(struct invocation *invocation) {
    const char *path = invocation_value(invocation, "output");
    if (!path) {
        return invocation_fail(invocation,
                               "report needs -o FILE.html, or -o - for standard output");
    }
    if (invocation->wants_json && strcmp(path, "-") == 0) {
        return invocation_fail(invocation, "--json needs standard output for its own result");
    }
    struct output_file file = {.path = path};
    if (!output_file_open(&file, invocation)) {
        return EXIT_TROUBLE;
    }
    bool succeeded = write_report(invocation, file.output);
    if (!output_file_close(&file, invocation, succeeded) || !succeeded) {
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
        "for the worst tails, a heat map of latency, the collector's verdict, a table of\n"
        "spans and flame graphs. Its URL holds the view, so a view can be sent with it.\n"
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
