/* Explains the spans of the scene (support/scene.h), and checks what was found. */
#ifndef ETCH_TESTS_EXPLAINING_H
#define ETCH_TESTS_EXPLAINING_H

#include "analyze/explain.h"
#include "support/scene.h"

/* Starts a new scene, and forgets the latest result. */
void explaining_start(void);
/* Finishes the scene. The result lasts until the next call. `choice` may be NULL. */
const struct explanation *scene_explain(const char *name, const struct slow_choice *choice);
/* The explainer that gave the latest result. */
struct explainer *scene_explainer(void);
/* A teardown function for cmocka, which frees the scene too. */
int explaining_free(void **state);

/* Moves the scene to a thread of process 1, and names it unless `name` is NULL. */
track_id scene_move_to(int64_t tid, const char *name);
/* Adds one end of a link to the innermost span at that time. */
void scene_add_link_end(enum link_role role, uint64_t id, int64_t time_ns);

/* The cause that cause_describe() gives these words for, or NULL. */
const struct cause *cause_labelled(const struct causes *causes, const char *label);
/* Fails unless the latest result has that cause with that time. With 0, it may be absent. */
const struct cause *assert_cause(const char *label, double extra_ns);

#endif
