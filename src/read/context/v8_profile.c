#include "read/context/v8_profile.h"

#include "base/sort.h"
#include "format/chrome_json.h"
#include "model/types/args.h"
#include "read/context/sample_set.h"

#include <math.h>
#include <string.h>

/* A profile starts no further than this from the event that announces it. */
static const double LONGEST_START_NS = 10e9;

struct profile {
    track_id thread;
    int64_t latest_ns;
};

struct node {
    struct stack_frame frame; /* its caller is known once it is resolved */
    uint32_t parent;          /* a node, or NONE */
    uint32_t resolved_frame;
    bool is_defined;
    bool is_resolved;
    bool is_root;
    bool is_idle;
};

struct reading {
    struct builder *builder;
    struct catalog *catalog;
    VECTOR(struct profile) profiles;
    struct map profile_index; /* by process and id */
    VECTOR(struct node) nodes;
    struct map node_index; /* by profile and id */
    VECTOR(uint32_t) path;
    struct sample_set set;
};

bool v8_profile_is_event(const char *name) {
    return strcmp(name, "Profile") == 0 || strcmp(name, "ProfileChunk") == 0;
}

void v8_profiles_add(struct v8_profiles *profiles, const struct event *event, int64_t shift_ns) {
    struct v8_profile_event kept = {
        .track = event->track,
        .name = event->name,
        .time_ns = event->time_ns,
        .shift_ns = shift_ns,
        .id = event->id,
        .args = args_copy(event->args, &profiles->args),
    };
    VECTOR_PUSH(&profiles->events, kept);
}

static const struct arg *find(const struct reading *reading, struct arg_list args,
                              const char *path) {
    return args_find_path(args, &reading->catalog->strings, path);
}

static struct arg_list members(const struct reading *reading, struct arg_list args,
                               const char *path) {
    const struct arg *arg = find(reading, args, path);
    return arg ? arg_members(arg) : (struct arg_list){0};
}

static string_id text_of(const struct reading *reading, struct arg_list args, const char *key) {
    const struct arg *arg = find(reading, args, key);
    return arg && arg->type == ARG_STRING ? arg->text : 0;
}

static bool is_integer(const struct arg *arg) {
    return arg && (arg->type == ARG_INT || arg->type == ARG_UINT);
}

static int64_t item_or(struct arg_list list, size_t index, int64_t absent) {
    return index < list.count && is_integer(&list.items[index]) ? list.items[index].integer
                                                                : absent;
}

/* UNKNOWN if it is no number, or out of range. */
static int64_t microseconds_as_ns(const struct arg *arg) {
    double us = arg_number(arg);
    if (!(fabs(us) * NS_PER_US < (double)TIME_LIMIT_NS)) {
        return UNKNOWN;
    }
    return is_integer(arg) ? arg->integer * NS_PER_US : llround(us * NS_PER_US);
}

static uint32_t find_node(struct reading *reading, uint32_t profile, int64_t id) {
    uint32_t *index = map_place(&reading->node_index, profile, (uint64_t)id);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)reading->nodes.count;
        VECTOR_PUSH(&reading->nodes, (struct node){.parent = NONE, .resolved_frame = NONE});
    }
    return *index;
}

static void read_call_frame(struct reading *reading, struct node *node, struct arg_list call) {
    const struct arg *line = find(reading, call, "lineNumber");
    node->is_defined = true;
    node->frame = (struct stack_frame){
        .line = is_integer(line) && line->integer >= 0 ? (uint32_t)(line->natural + 1) : 0,
        .function = text_of(reading, call, "functionName"),
        .file = text_of(reading, call, "url"),
        .module = text_of(reading, call, JSON_MODULE_KEY),
        .is_inlined = arg_number(find(reading, call, JSON_INLINED_KEY)) == 1,
    };
    const char *name = catalog_text(reading->catalog, node->frame.function);
    node->is_root = strcmp(name, "(root)") == 0;
    node->is_idle = strcmp(name, "(idle)") == 0;
    if (!node->frame.function && find(reading, call, "scriptId")) {
        node->frame.function = string_intern_text(&reading->catalog->strings, "(anonymous)");
    }
}

/* V8 names each node's parent, and DevTools its children. */
static void read_node(struct reading *reading, uint32_t profile, struct arg_list values) {
    const struct arg *id = find(reading, values, "id");
    if (!is_integer(id)) {
        return;
    }
    uint32_t index = find_node(reading, profile, id->integer);
    read_call_frame(reading, &reading->nodes.items[index], members(reading, values, "callFrame"));
    const struct arg *parent_id = find(reading, values, "parent");
    if (is_integer(parent_id)) {
        uint32_t parent = find_node(reading, profile, parent_id->integer);
        reading->nodes.items[index].parent = parent;
    }
    struct arg_list children = members(reading, values, "children");
    for (size_t i = 0; i < children.count && is_integer(&children.items[i]); i++) {
        uint32_t child = find_node(reading, profile, children.items[i].integer);
        reading->nodes.items[child].parent = index;
    }
}

/* Gives the node and its ancestors their frames. A circle of parents ends where it closes. */
static const struct node *resolve(struct reading *reading, uint32_t index) {
    struct node *nodes = reading->nodes.items;
    uint32_t above = index;
    for (; above != NONE && nodes[above].is_defined && !nodes[above].is_resolved;
         above = nodes[above].parent) {
        nodes[above].is_resolved = true;
        VECTOR_PUSH(&reading->path, above);
    }
    uint32_t caller = above == NONE ? NONE : nodes[above].resolved_frame;
    while (reading->path.count > 0) {
        struct node *node = &nodes[reading->path.items[--reading->path.count]];
        node->frame.caller = caller;
        if (!node->is_root) {
            caller = sample_set_frame(&reading->set, reading->catalog, node->frame);
        }
        node->resolved_frame = caller;
    }
    return &nodes[index];
}

static void warn_of_damage(const struct reading *reading) {
    warnings_note(builder_warnings(reading->builder), "damaged_profile",
                  "%s: a CPU profile lacks its start, or a sample its stack or time; such samples "
                  "are left out",
                  catalog_text(reading->catalog, builder_source(reading->builder)->name));
}

static void read_samples(struct reading *reading, uint32_t profile_index, struct arg_list data) {
    struct profile *profile = &reading->profiles.items[profile_index];
    struct arg_list ids = members(reading, data, "cpuProfile.samples");
    struct arg_list deltas = members(reading, data, "timeDeltas");
    struct arg_list lines = members(reading, data, "lines");
    struct arg_list extra_ns = members(reading, data, JSON_SAMPLE_NS_KEY);
    struct arg_list weights = members(reading, data, JSON_SAMPLE_WEIGHTS_KEY);
    struct arg_list off_cpu = members(reading, data, JSON_SAMPLE_OFF_CPU_KEY);
    for (size_t i = 0; i < ids.count; i++) {
        int64_t delta_ns = i < deltas.count ? microseconds_as_ns(&deltas.items[i]) : UNKNOWN;
        if (delta_ns != UNKNOWN) {
            profile->latest_ns = add_saturating(profile->latest_ns, delta_ns);
        }
        const struct node *node =
            resolve(reading, find_node(reading, profile_index, item_or(ids, i, -1)));
        if (delta_ns == UNKNOWN || !node->is_defined) {
            warn_of_damage(reading);
            continue;
        }
        int64_t weight_ns = item_or(weights, i, -1);
        struct stack_sample sample = {
            .thread = profile->thread,
            .frame = node->resolved_frame,
            .time_ns = add_saturating(profile->latest_ns, item_or(extra_ns, i, 0)),
            .weight_ns =
                weight_ns >= 0 && weight_ns <= TIME_LIMIT_NS ? weight_ns : WEIGHT_UNTIL_NEXT,
            .is_off_cpu = item_or(off_cpu, i, node->is_idle),
        };
        /* A node has the line at which its function starts, and a sample the line that ran. */
        if (item_or(lines, i, 0) > 0 && !node->is_root) {
            struct stack_frame frame = node->frame;
            frame.line = (uint32_t)item_or(lines, i, 0);
            sample.frame = sample_set_frame(&reading->set, reading->catalog, frame);
        }
        sample_set_add(&reading->set, sample);
    }
}

/* V8 writes the event as the profile starts. If the two times are far apart, the embedder stamps
 * events by another clock than V8's, and the event's time is the one that fits the spans. */
static void start_profile(struct reading *reading, const struct v8_profile_event *event,
                          struct arg_list data) {
    int64_t given_ns = microseconds_as_ns(find(reading, data, "startTime"));
    int64_t start_ns = add_saturating(given_ns, -event->shift_ns);
    bool is_near =
        given_ns != UNKNOWN && fabs((double)start_ns - (double)event->time_ns) < LONGEST_START_NS;
    VECTOR_PUSH(&reading->profiles,
                (struct profile){event->track, is_near ? start_ns : event->time_ns});
}

static void read_event(struct reading *reading, const struct v8_profile_event *event) {
    const struct track *track = catalog_track(reading->catalog, event->track);
    uint32_t *profile = map_place(&reading->profile_index,
                                  map_pair(track->process, event->id.is_text), event->id.value);
    struct arg_list data = members(reading, event->args, "data");
    if (strcmp(catalog_text(reading->catalog, event->name), "Profile") == 0 &&
        track->kind == TRACK_THREAD) {
        *profile = (uint32_t)reading->profiles.count;
        start_profile(reading, event, data);
    }
    if (*profile == MAP_ABSENT) {
        warn_of_damage(reading);
        return;
    }
    struct arg_list nodes = members(reading, data, "cpuProfile.nodes");
    for (size_t i = 0; i < nodes.count; i += arg_extent(&nodes.items[i])) {
        read_node(reading, *profile, arg_members(&nodes.items[i]));
    }
    read_samples(reading, *profile, data);
}

static bool is_earlier(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct v8_profile_event *)a)->time_ns <
           ((const struct v8_profile_event *)b)->time_ns;
}

void v8_profiles_hand_on(struct v8_profiles *profiles, struct builder *builder) {
    struct reading reading = {
        .builder = builder,
        .catalog = builder_catalog(builder),
    };
    VECTOR_SORT(&profiles->events, is_earlier, NULL);
    for (size_t i = 0; i < profiles->events.count; i++) {
        read_event(&reading, &profiles->events.items[i]);
    }
    sample_set_hand_on(&reading.set, builder);
    sample_set_free(&reading.set);
    VECTOR_FREE(&reading.profiles);
    VECTOR_FREE(&reading.nodes);
    VECTOR_FREE(&reading.path);
    map_free(&reading.profile_index);
    map_free(&reading.node_index);
}

void v8_profiles_free(struct v8_profiles *profiles) {
    VECTOR_FREE(&profiles->events);
    arena_free(&profiles->args);
}
