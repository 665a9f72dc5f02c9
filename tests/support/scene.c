#include "support/scene.h"

#include <inttypes.h>

struct scene scene;

void scene_start(const struct selection *selection) {
    static const struct selection everything;
    scene_free(NULL);
    scene.trace = trace_create();
    scene.builder = builder_create(&scene.trace->catalog, selection ? selection : &everything,
                                   &scene.trace->sink, &scene.warnings);
    builder_begin_source(scene.builder, "scene", "scene");
    scene.thread = scene_thread(1, 1);
}

void scene_finish(void) {
    if (scene.builder) {
        builder_end_source(scene.builder);
        builder_finish(scene.builder);
        scene.builder = NULL;
    }
}

int scene_free(void **state) {
    (void)state;
    scene_finish();
    trace_free(scene.trace);
    scene.trace = NULL;
    warnings_free(&scene.warnings);
    text_free(&scene.text);
    return 0;
}

string_id scene_string(const char *text) {
    return string_intern_text(&scene.trace->catalog.strings, text);
}

track_id scene_thread(int64_t pid, int64_t tid) {
    struct catalog *catalog = &scene.trace->catalog;
    process_id process = catalog_process(catalog, (struct identity){.number = pid}, 0);
    return catalog_thread(catalog, process, (struct identity){.number = tid});
}

struct event scene_event(enum event_kind kind, const char *name, int64_t time_ns) {
    return (struct event){
        .kind = kind,
        .track = scene.thread,
        .category = scene_string("app"),
        .name = scene_string(name),
        .time_ns = time_ns,
        .duration_ns = UNKNOWN,
        .cpu_ns = UNKNOWN,
    };
}

void scene_add(enum event_kind kind, const char *name, int64_t time_ns) {
    scene_add_with_id(kind, name, time_ns, 0);
}

void scene_add_span(const char *name, int64_t start_ns, int64_t duration_ns) {
    struct event event = scene_event(EVENT_COMPLETE, name, start_ns);
    event.duration_ns = duration_ns;
    builder_add(scene.builder, &event);
}

void scene_add_with_id(enum event_kind kind, const char *name, int64_t time_ns, uint64_t id) {
    struct event event = scene_event(kind, name, time_ns);
    event.id.value = id;
    builder_add(scene.builder, &event);
}

static void outline_span(uint32_t span) {
    const struct span_columns *spans = &scene.trace->spans;
    text_add(&scene.text, catalog_text(&scene.trace->catalog, spans->name[span]));
    if (spans->flags[span] & SPAN_INSTANT) {
        text_add(&scene.text, "!");
    } else if (spans->duration_ns[span] == UNKNOWN) {
        text_add(&scene.text, ":?");
    } else {
        text_format(&scene.text, ":%" PRId64, spans->duration_ns[span]);
    }
}

static void outline_track(struct span_rows rows) {
    uint32_t depth = 0;
    for (size_t i = 0; i <= rows.count; i++) {
        uint32_t next_depth = i < rows.count ? scene.trace->spans.depth[rows.items[i]] : 0;
        for (; depth > next_depth; depth--) {
            text_add(&scene.text, ")");
        }
        if (i > 0 && i < rows.count) {
            text_add(&scene.text, next_depth > depth ? "(" : " ");
        }
        if (i < rows.count) {
            outline_span(rows.items[i]);
        }
        depth = next_depth;
    }
}

const char *scene_outline(void) {
    scene_finish();
    scene.text.count = 0;
    for (track_id track = 0; track < scene.trace->catalog.tracks.count; track++) {
        struct span_rows rows = trace_track_spans(scene.trace, track);
        if (rows.count > 0 && scene.text.count > 0) {
            text_add(&scene.text, " | ");
        }
        outline_track(rows);
    }
    return text_string(&scene.text);
}
