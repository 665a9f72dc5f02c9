/* etch top: what a running process is doing, kept on the screen. */
#include "cli/table.h"
#include "cli/top/page.h"
#include "cli/top/watch.h"

#include <string.h>
#include <unistd.h>

static const int64_t default_window_ns = INT64_C(10000000000);

static void print_frame(const struct frame *frame, struct target *target) {
    struct page_view view = {text_string(&target->title), .width = SIZE_MAX, .height = SIZE_MAX,
                             .order = ORDER_BY_BUSY, .selected = SIZE_MAX};
    struct page page = {0};
    page_add_frame(&page, frame, &view);
    for (size_t i = 0; i < page.lines.count; i++) {
        struct line *line = &page.lines.items[i];
        (line->style == LINE_HEADING ? print_heading : print_line)("%s", text_string(&line->text));
    }
    page_free(&page);
}

static bool show_once(struct invocation *invocation, struct target *target, int64_t window_ns) {
    if (target->socket >= 0) {
        sleep(1); /* the session has only just begun */
    }
    struct frame frame;
    if (!frame_read(&frame, invocation, target, window_ns, 0)) {
        return false;
    }
    activity_sort(&frame.activity, ORDER_BY_BUSY);
    if (invocation->wants_json) {
        frame_write_json(&frame, invocation_json(invocation));
    } else {
        print_frame(&frame, target);
    }
    frame_free(&frame);
    return true;
}

static int run(struct invocation *invocation) {
    const struct selection *selection = &invocation->selection;
    const char *operand = invocation->operands[0];
    if (invocation->operand_count > 1) {
        return invocation_fail(invocation, "top watches one pid, or one file");
    }
    if (selection->has_from || selection->has_to) {
        return invocation_fail(
            invocation, "top shows a trace's end, so it takes --last and not --from or --to");
    }
    int64_t window_ns = selection->has_last ? selection->last_ns : default_window_ns;
    bool is_once = invocation_has(invocation, "once") || invocation->wants_json ||
                   strcmp(operand, "-") == 0 || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
    struct target target;
    bool succeeded = target_open(&target, operand, &invocation->error) &&
                     (is_once ? show_once : watch_target)(invocation, &target, window_ns);
    target_close(&target);
    return succeeded ? EXIT_DONE : EXIT_TROUBLE;
}

const struct command top_command = {
    .name = "top",
    .summary = "watch a running process: rates, percentiles, open spans and GC cost",
    .usage = "PID|FILE [--once]",
    .description =
        "Shows the spans that ended in the last 10 seconds, or in --last, by name; the\n"
        "oldest open spans and what their threads are blocked in; and what each collector\n"
        "cost. The screen is refreshed each second.\n"
        "\n"
        "Given a pid, it reads the trace that the process is writing. If there is none,\n"
        "it attaches, which needs ETCH_CONTROL=1 in the process.\n"
        "\n"
        "  up, down     select a name\n"
        "  left, right  sort by another column\n"
        "  enter        explain the selected name's slow spans\n"
        "  space        pause\n"
        "  q            go back, or quit\n",
    .examples = "etch top \"$(pidof server)\"\n"
                "etch top app.etch --last 1m --category db\n"
                "etch top 4100 --once --json\n",
    .options =
        (const struct command_option[]){
            {"once", 0, NULL, "print one frame and exit, as it does without a terminal"},
            {0},
        },
    .reads_traces = true,
    .min_operands = 1,
    .run = run,
};
