/* The flame graphs of stack samples: under the spans that they fell in, and on their own.
 *
 * Widths are sampled time throughout, so a span that no sample hit is not in them. Frames that
 * differ only in their line are one function. */
#include "report/page.h"
#include "report/totals/duration_scale.h"

enum {
    MAX_FRAMES = 4000, /* of one graph */
};

/* A node of a tree of spans and functions. A parent comes before its children. */
struct node {
    uint32_t parent; /* or NONE */
    uint32_t root;
    uint32_t depth;
    string_id name;
    uint32_t frame; /* of the catalog: the first that was met; NONE for a span */
    int64_t total_ns;
    int64_t self_ns;
    int64_t off_cpu_ns;
};

struct tree {
    VECTOR(struct node) nodes;
    struct map index;
};

struct sampling {
    const struct page *page;
    const struct trace *trace;
    string_id libc_category;     /* of the calls that `record --auto` makes spans of */
    struct tree functions;       /* has every stack, and no times */
    uint32_t *function_of_frame; /* its nodes, by the catalog's frame */
    VECTOR(uint32_t) path;       /* scratch, innermost first */
};

/* `frame` is NONE for a span. */
static uint32_t tree_child(struct tree *tree, uint32_t parent, string_id name, uint32_t frame,
                           const struct catalog *catalog) {
    string_id module = frame == NONE ? STRING_ABSENT : catalog->frames.items[frame].module;
    uint32_t *place = map_place(&tree->index, parent, map_pair(name, module));
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)tree->nodes.count;
        struct node node = {.parent = parent, .root = *place, .name = name, .frame = frame};
        if (parent != NONE) {
            node.root = tree->nodes.items[parent].root;
            node.depth = tree->nodes.items[parent].depth + 1;
        }
        VECTOR_PUSH(&tree->nodes, node);
    }
    return *place;
}

static void tree_free(struct tree *tree) {
    VECTOR_FREE(&tree->nodes);
    map_free(&tree->index);
}

/* The innermost node that both are or lie in. They have one root. */
static uint32_t tree_common_node(const struct tree *tree, uint32_t a, uint32_t b) {
    const struct node *nodes = tree->nodes.items;
    while (a != b) {
        if (nodes[a].depth > nodes[b].depth) {
            a = nodes[a].parent;
        } else {
            b = nodes[b].parent;
        }
    }
    return a;
}

static void merge_frames(struct sampling *sampling) {
    const struct catalog *catalog = &sampling->trace->catalog;
    VECTOR_RESERVE(&sampling->functions.nodes, catalog->frames.count + 1);
    uint32_t *functions = memory_allocate(catalog->frames.count, sizeof *functions);
    for (uint32_t i = 0; i < catalog->frames.count; i++) {
        const struct stack_frame *frame = &catalog->frames.items[i];
        uint32_t caller = frame->caller == NONE ? NONE : functions[frame->caller];
        functions[i] = tree_child(&sampling->functions, caller, frame->function, i, catalog);
    }
    sampling->function_of_frame = functions;
}

/* Adds a sample's stack below `parent`, from the function `outermost` inward; with NONE, all. */
static void add_sample(struct sampling *sampling, struct tree *tree, uint32_t parent,
                       const struct stack_sample *sample, uint32_t outermost) {
    const struct node *functions = sampling->functions.nodes.items;
    uint32_t end = outermost == NONE ? NONE : functions[outermost].parent;
    sampling->path.count = 0;
    VECTOR_PUSH(&sampling->path, sampling->function_of_frame[sample->frame]);
    while (functions[*VECTOR_LAST(&sampling->path)].parent != end) {
        uint32_t caller = functions[*VECTOR_LAST(&sampling->path)].parent;
        VECTOR_PUSH(&sampling->path, caller);
    }
    do {
        const struct node *function = &functions[sampling->path.items[--sampling->path.count]];
        parent =
            tree_child(tree, parent, function->name, function->frame, &sampling->trace->catalog);
    } while (sampling->path.count);
    struct node *node = &tree->nodes.items[parent];
    node->self_ns = add_saturating(node->self_ns, sample->weight_ns);
    node->off_cpu_ns = add_saturating(node->off_cpu_ns, sample->is_off_cpu ? sample->weight_ns : 0);
}

static struct tree tree_of_functions(struct sampling *sampling, bool is_off_cpu) {
    struct tree tree = {0};
    for (size_t i = 0; i < sampling->trace->stack_samples.count; i++) {
        const struct stack_sample *sample = &sampling->trace->stack_samples.items[i];
        if (sample->frame != NONE && sample->is_off_cpu == is_off_cpu) {
            add_sample(sampling, &tree, NONE, sample, NONE);
        }
    }
    return tree;
}

/* The node of the chain of spans that a sample fell in, or NONE. Under `record --auto`, a call that
 * waits outside any other span is a thread with nothing to do, and would fill the graph. */
static uint32_t add_spans_around(struct sampling *sampling, struct tree *tree,
                                 const struct stack_sample *sample) {
    const struct span_columns *spans = &sampling->trace->spans;
    sampling->path.count = 0;
    for (uint32_t row = track_lookup_main_span(sampling->page->lookup, sample->thread,
                                               sample->time_ns, sample->time_ns + 1);
         row != NONE; row = spans->parent[row]) {
        VECTOR_PUSH(&sampling->path, row);
    }
    if (sample->is_off_cpu && sampling->path.count &&
        spans->category[*VECTOR_LAST(&sampling->path)] == sampling->libc_category) {
        return NONE;
    }
    uint32_t node = NONE;
    while (sampling->path.count) {
        string_id name = spans->name[sampling->path.items[--sampling->path.count]];
        node = tree_child(tree, node, name, NONE, &sampling->trace->catalog);
    }
    return node;
}

/* Notes, for a span's node and those around it, the innermost function that all their samples
 * passed through. A stack that was cut short has another root, and is compared only with its like.
 */
static void note_common_function(const struct sampling *sampling, const struct tree *tree,
                                 struct map *common, uint32_t node, uint32_t function) {
    uint32_t root = sampling->functions.nodes.items[function].root;
    for (; node != NONE; node = tree->nodes.items[node].parent) {
        uint32_t *known = map_place(common, node, root);
        *known = *known == MAP_ABSENT ? function
                                      : tree_common_node(&sampling->functions, *known, function);
    }
}

/* Every stack in a span would begin with the same callers, from main() down. So it is shown from
 * the function that all samples of the enclosing span share; in an outermost span, whole. */
static struct tree tree_of_spans(struct sampling *sampling) {
    const struct stack_sample *samples = sampling->trace->stack_samples.items;
    size_t count = sampling->trace->stack_samples.count;
    struct tree tree = {0};
    uint32_t *nodes = memory_allocate(count, sizeof *nodes);
    struct map common = {0};
    for (size_t i = 0; i < count; i++) {
        nodes[i] = samples[i].frame == NONE ? NONE : add_spans_around(sampling, &tree, &samples[i]);
        if (nodes[i] != NONE) {
            note_common_function(sampling, &tree, &common, nodes[i],
                                 sampling->function_of_frame[samples[i].frame]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] != NONE) {
            uint32_t function = sampling->function_of_frame[samples[i].frame];
            uint32_t root = sampling->functions.nodes.items[function].root;
            uint32_t outer = tree.nodes.items[nodes[i]].parent;
            add_sample(sampling, &tree, nodes[i], &samples[i],
                       outer == NONE ? NONE : map_get(&common, outer, root));
        }
    }
    map_free(&common);
    memory_free(nodes);
    return tree;
}

/* Sets each node's total, and returns the total that the frames which find room exceed. */
static int64_t add_up(struct tree *tree) {
    struct duration_scale scale = {0};
    for (size_t i = tree->nodes.count; i-- > 0;) {
        struct node *node = &tree->nodes.items[i];
        node->total_ns = add_saturating(node->total_ns, node->self_ns);
        duration_scale_add(&scale, node->total_ns);
        if (node->parent != NONE) {
            struct node *parent = &tree->nodes.items[node->parent];
            parent->total_ns = add_saturating(parent->total_ns, node->total_ns);
            parent->off_cpu_ns = add_saturating(parent->off_cpu_ns, node->off_cpu_ns);
        }
    }
    return duration_scale_border_ns(&scale, MAX_FRAMES);
}

static void write_node(struct page *page, const struct node *node, int64_t parent_number) {
    const struct stack_frame *frame =
        node->frame == NONE ? NULL : &page->trace->catalog.frames.items[node->frame];
    struct json_writer *json = &page->json;
    json_begin_object(json, NULL);
    json_uint(json, "name", page_string(page, node->name));
    json_int(json, "parent", parent_number);
    json_bool(json, "is_span", !frame);
    json_uint(json, "location",
              frame ? page_location(page, frame->file ? frame->file : frame->module, 0) : 0);
    json_int(json, "total_ns", node->total_ns);
    json_int(json, "self_ns", node->self_ns);
    json_int(json, "off_cpu_ns", node->off_cpu_ns);
    json_end_object(json);
}

/* Frees the tree. */
static void write_tree(struct page *page, const char *title, struct tree tree) {
    int64_t border_ns = add_up(&tree);
    int64_t *numbers = memory_allocate(tree.nodes.count, sizeof *numbers);
    int64_t count = 0;
    json_begin_object(&page->json, NULL);
    json_string(&page->json, "title", title);
    json_begin_array(&page->json, "rows");
    for (size_t i = 0; i < tree.nodes.count; i++) {
        const struct node *node = &tree.nodes.items[i];
        if (node->total_ns > border_ns) {
            write_node(page, node, node->parent == NONE ? UNKNOWN : numbers[node->parent]);
            numbers[i] = count++;
        }
    }
    json_end_array(&page->json);
    json_int(&page->json, "omitted", (int64_t)tree.nodes.count - count);
    json_end_object(&page->json);
    memory_free(numbers);
    tree_free(&tree);
}

void page_write_sampled_flames(struct page *page) {
    struct sampling sampling = {
        .page = page,
        .trace = page->trace,
        .libc_category = string_find(&page->trace->catalog.strings, "auto.libc"),
    };
    merge_frames(&sampling);
    json_begin_array(&page->json, "sampled_flames");
    /* In a thinned trace, the span that a sample fell in may be gone. */
    write_tree(page, "Samples inside spans",
               page->thinning ? (struct tree){0} : tree_of_spans(&sampling));
    write_tree(page, "Samples on the CPU", tree_of_functions(&sampling, false));
    write_tree(page, "Samples off the CPU", tree_of_functions(&sampling, true));
    json_end_array(&page->json);
    tree_free(&sampling.functions);
    memory_free(sampling.function_of_frame);
    VECTOR_FREE(&sampling.path);
}
