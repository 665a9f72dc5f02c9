/* etch sql: SQLite over a trace. The query is checked before the trace is read, since reading may
 * take long. */
#include "cli/sql/diagnosis.h"
#include "cli/sql/printer.h"

#include <errno.h>
#include <stdio.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct request {
    const char *query;
    const char *origin; /* what messages call the query */
    size_t trace_count;
};

static bool read_query(const char *path, struct text *query, struct error *error) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!file) {
        return error_set(error, "%s: %s", path, strerror(errno));
    }
    char block[4096];
    bool is_text = true;
    while (is_text && !feof(file) && !ferror(file)) {
        size_t length = fread(block, 1, sizeof block, file);
        is_text = !memchr(block, '\0', length);
        text_append(query, block, length);
    }
    bool is_read = !ferror(file) || error_set(error, "%s: %s", path, strerror(errno));
    if (file != stdin) {
        fclose(file);
    }
    return is_read && (is_text || error_set(error, "%s: not a query in UTF-8", path));
}

static bool check_and_run(struct invocation *invocation, const struct request *request,
                          struct trace *trace, struct sql_demand *demand) {
    struct sql_failure failure;
    bool succeeded = sql_check(request->query, demand, &failure);
    if (succeeded) {
        sql_demand_apply(demand, request->query, &invocation->selection, trace);
        if (!invocation_load(invocation, invocation->operands, request->trace_count,
                             &trace->catalog, &trace->sink)) {
            return false;
        }
        enum sql_style style = invocation->wants_json              ? SQL_AS_JSON
                               : invocation_has(invocation, "csv") ? SQL_AS_CSV
                                                                   : SQL_AS_TABLE;
        struct sql_printer printer = sql_printer_start(invocation, style);
        succeeded = sql_run(request->query, trace, &invocation->selection, &printer.receiver,
                            &invocation->warnings, &failure);
        sql_printer_finish(&printer);
    }
    if (!succeeded) {
        sql_describe_failure(&failure, request->query, request->origin, &invocation->error);
    }
    return succeeded;
}

static int answer(struct invocation *invocation, struct request request) {
    if (strncmp(request.query, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        request.query += strlen(BYTE_ORDER_MARK);
    }
    struct trace *trace = trace_create();
    struct sql_demand demand = {0};
    bool succeeded = check_and_run(invocation, &request, trace, &demand);
    sql_demand_free(&demand);
    trace_free(trace);
    return succeeded ? EXIT_DONE : EXIT_TROUBLE;
}

static int run(struct invocation *invocation) {
    size_t count = invocation->operand_count;
    const char *path = invocation_value(invocation, "file");
    if (invocation->wants_json && invocation_has(invocation, "csv")) {
        return invocation_fail(invocation, "give --csv or --json, not both");
    }
    if (!path && count < 2) {
        return invocation_fail(invocation, "give a trace and then a query, as in: etch sql "
                                           "app.etch 'SELECT name, dur FROM slice LIMIT 10'");
    }
    if (!path) {
        return answer(invocation,
                      (struct request){invocation->operands[count - 1], "query", count - 1});
    }
    struct text query = {0};
    int status = read_query(path, &query, &invocation->error)
                     ? answer(invocation, (struct request){text_string(&query), path, count})
                     : EXIT_TROUBLE;
    text_free(&query);
    return status;
}

static const struct command_option options[] = {
    {"file", 'f', "FILE", "take the query from a file, or - for standard input"},
    {"csv", 0, NULL, "print the rows as CSV"},
    {0},
};

const struct command sql_command = {
    .name = "sql",
    .summary = "query a trace with SQL, under Perfetto's table names",
    .usage = "TRACE... QUERY [--csv]",
    .description =
        "Runs SQLite statements over the traces, and prints the rows of the last one.\n"
        "Times are in ns, on the trace's own clock. The tables are:\n"
        "\n"
        "  slice    id, ts, dur, self_dur, thread_dur, name, category, track_id, depth,\n"
        "           parent_id, arg_set_id; dur is -1 if incomplete and 0 for an instant\n"
        "  views    thread_slice, process_slice, thread_or_process_slice\n"
        "  events   args, flow, counter, object, object_snapshot\n"
        "  context  thread_state, sample, stack_frame, span_location, category\n"
        "  places   thread, process, track, thread_track, process_track, counter_track,\n"
        "           thread_counter_track, process_counter_track, trace_bounds\n"
        "  GC       gc_cycle, gc_pause, gc_phase\n"
        "  by id    ancestor_slice(ID), descendant_slice(ID), following_flow(ID),\n"
        "           preceding_flow(ID), directly_connected_flow(ID)\n"
        "\n"
        "PRAGMA table_info(TABLE) lists a table's columns. EXTRACT_ARG(arg_set_id, KEY)\n"
        "gives an event's value, where KEY is 'args.x' in JSON and 'debug.x' otherwise.\n"
        "percentile(x, p) is exact, with p from 0 to 100.\n",
    .examples = "etch sql app.etch 'SELECT name, percentile(dur, 99) FROM slice GROUP BY name'\n"
                "etch sql gc.log 'SELECT kind, pause_dur FROM gc_cycle' --csv\n"
                "etch sql chrome.pftrace --file slow_frames.sql\n",
    .options = options,
    .reads_traces = true,
    .min_operands = 1,
    .run = run,
};
