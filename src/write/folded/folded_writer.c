/* Writes folded stacks, which flame graph tools read: "outer;inner 1200" for each distinct path of
 * spans and sampled functions, with its self time in nanoseconds. */
#include "write/folded/call_tree.h"
#include "write/writer.h"

#include <inttypes.h>

/* The format has no escapes, so a semicolon in a name becomes a colon. */
static void add_frame(struct text *line, const struct string_pool *strings, string_id name) {
    size_t start = line->count;
    text_add_printable(line, string_text(strings, name), string_length(strings, name));
    for (size_t i = start; i < line->count; i++) {
        if (line->items[i] == ';') {
            line->items[i] = ':';
        }
    }
    if (!name) {
        text_add(line, "(unnamed)");
    }
}

static void write_line(const struct call_tree *tree, uint32_t node,
                       const struct string_pool *strings, struct text *line) {
    const struct call_node *nodes = tree->nodes.items;
    string_id names[CALL_TREE_MOST_DEPTH];
    size_t count = 0;
    for (uint32_t frame = node; frame != NONE; frame = nodes[frame].parent) {
        names[count++] = nodes[frame].name;
    }
    while (count > 0) {
        add_frame(line, strings, names[--count]);
        text_add(line, count > 0 ? ";" : " ");
    }
    text_format(line, "%" PRId64 "\n", nodes[node].self_ns);
}

static bool folded_write(const struct trace *trace, struct output *output,
                         struct warnings *warnings, struct error *error) {
    (void)error;
    struct call_tree tree = {0};
    call_tree_build(&tree, trace);
    struct text line = {0};
    for (uint32_t node = 0; node < tree.nodes.count; node++) {
        if (tree.nodes.items[node].self_ns > 0) {
            line.count = 0;
            write_line(&tree, node, &trace->catalog.strings, &line);
            output_write(output, line.items, line.count);
        }
    }
    if (line.count == 0) {
        warnings_note(warnings, "no_stacks",
                      "no finished span on a thread took any time, so there are no stacks to fold");
    }
    if (tree.too_deep_count > 0) {
        warnings_add(warnings, "stack_too_deep", tree.too_deep_count,
                     "%s frames are more than %s deep; their time went to the frame at that depth",
                     format_count((int64_t)tree.too_deep_count).text,
                     format_count(CALL_TREE_MOST_DEPTH).text);
    }
    text_free(&line);
    call_tree_free(&tree);
    return true;
}

const struct writer folded_writer = {"folded", ".folded", folded_write};
