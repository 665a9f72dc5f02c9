/* Feeds the builder by hand, and describes the trace that comes of it. One scene at a time. */
#ifndef ETCH_TESTS_SCENE_H
#define ETCH_TESTS_SCENE_H

#include "model/build/builder.h"
#include "model/table/trace.h"

extern struct scene {
    struct trace *trace;
    struct builder *builder; /* until scene_finish() */
    struct warnings warnings;
    track_id thread; /* where events go; at first thread 1 of process 1 */
    struct text text;
} scene;

/* Forgets the scene before. NULL selects everything. */
void scene_start(const struct selection *selection);
void scene_finish(void);
/* A teardown function for cmocka. */
int scene_free(void **state);

string_id scene_string(const char *text);
track_id scene_thread(int64_t pid, int64_t tid);
/* An event of the category "app" on the scene's thread, yet to be added. */
struct event scene_event(enum event_kind kind, const char *name, int64_t time_ns);
void scene_add(enum event_kind kind, const char *name, int64_t time_ns);
void scene_add_span(const char *name, int64_t start_ns, int64_t duration_ns);
void scene_add_with_id(enum event_kind kind, const char *name, int64_t time_ns, uint64_t id);

/* Finishes the scene, and gives "outer:10(inner:2 tick!) open:? | other:1": names and durations,
 * children in brackets, instants marked, and tracks between bars. */
const char *scene_outline(void);

#endif
