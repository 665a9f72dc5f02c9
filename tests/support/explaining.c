#include "support/explaining.h"

#include "support/testing.h"

#include <math.h>
#include <string.h>

static struct {
    struct gc_model *gc;
    struct explainer *explainer;
    struct explanation explanation;
} latest;

static void forget_latest(void) {
    if (latest.explainer) {
        explanation_free(&latest.explanation);
        explainer_free(latest.explainer);
        gc_model_free(latest.gc);
        latest.explainer = NULL;
    }
}

void explaining_start(void) {
    forget_latest();
    scene_start(NULL);
}

const struct explanation *scene_explain(const char *name, const struct slow_choice *choice) {
    forget_latest();
    scene_finish();
    latest.gc = gc_model_build(scene.trace, NULL, &scene.warnings);
    latest.explainer = explainer_create(scene.trace, latest.gc, NULL);
    if (choice) {
        explainer_choose(latest.explainer, choice);
    }
    latest.explanation = explain_name(latest.explainer, name);
    return &latest.explanation;
}

struct explainer *scene_explainer(void) {
    return latest.explainer;
}

int explaining_free(void **state) {
    forget_latest();
    return scene_free(state);
}

track_id scene_move_to(int64_t tid, const char *name) {
    scene.thread = scene_thread(1, tid);
    if (name) {
        catalog_track(&scene.trace->catalog, scene.thread)->name = scene_string(name);
    }
    return scene.thread;
}

void scene_add_link_end(enum link_role role, uint64_t id, int64_t time_ns) {
    struct link_end end = {.id = {.value = id, .is_global = true}, .role = role};
    struct event event = scene_event(EVENT_LINK, "link", time_ns);
    event.links = &end;
    event.link_count = 1;
    builder_add(scene.builder, &event);
}

const struct cause *cause_labelled(const struct causes *causes, const char *label) {
    const struct cause *found = NULL;
    struct text text = {0};
    for (size_t i = 0; i < causes->count && !found; i++) {
        text.count = 0;
        cause_describe(&causes->items[i], &text);
        found = strcmp(text_string(&text), label) == 0 ? &causes->items[i] : NULL;
    }
    text_free(&text);
    return found;
}

const struct cause *assert_cause(const char *label, double extra_ns) {
    const struct causes *causes = &latest.explanation.causes;
    const struct cause *cause = cause_labelled(causes, label);
    if (fabs((cause ? cause->extra_ns : 0) - extra_ns) > 0.01) {
        struct text all = {0};
        for (size_t i = 0; i < causes->count; i++) {
            text_format(&all, "\n  %.2f ", causes->items[i].extra_ns);
            cause_describe(&causes->items[i], &all);
        }
        fail_msg("\"%s\" should have %.2f ns:%s", label, extra_ns, text_string(&all));
    }
    return cause;
}
