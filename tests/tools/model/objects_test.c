/* How creations, snapshots and deletions join into lifetimes. */
#include "support/scene.h"
#include "support/testing.h"

static void expect_object(size_t index, const char *type, int64_t created_ns, int64_t deleted_ns) {
    assert_in_range(index, 0, scene.trace->objects.count - 1);
    const struct object *object = &scene.trace->objects.items[index];
    assert_string_equal(catalog_text(&scene.trace->catalog, object->type), type);
    assert_int_equal(object->created_ns, created_ns);
    assert_int_equal(object->deleted_ns, deleted_ns);
}

TEST(an_id_that_is_used_again_is_a_new_object) {
    scene_start(NULL);
    scene_add_with_id(EVENT_OBJECT_SNAPSHOT, "Node", 7, 1);
    scene_add_with_id(EVENT_OBJECT_CREATED, "Node", 6, 1);
    scene_add_with_id(EVENT_OBJECT_DELETED, "Node", 5, 1);
    scene_add_with_id(EVENT_OBJECT_CREATED, "Node", 0, 1);
    scene_finish();
    assert_int_equal(scene.trace->objects.count, 2);
    expect_object(0, "Node", 0, 5);
    expect_object(1, "Node", 6, UNKNOWN);
    assert_int_equal(scene.trace->snapshots.items[0].object, 1);
}

TEST(objects_of_two_types_may_share_an_id) {
    scene_start(NULL);
    scene_add_with_id(EVENT_OBJECT_CREATED, "Whole", 0, 1);
    scene_add_with_id(EVENT_OBJECT_CREATED, "Member", 1, 1);
    scene_add_with_id(EVENT_OBJECT_SNAPSHOT, "Whole", 2, 1);
    scene_add_with_id(EVENT_OBJECT_DELETED, "Whole", 3, 1);
    scene_finish();
    expect_object(0, "Whole", 0, 3);
    expect_object(1, "Member", 1, UNKNOWN);
    assert_int_equal(scene.trace->snapshots.items[0].object, 0);
}

TEST(a_snapshot_of_a_derived_type_joins_the_object) {
    scene_start(NULL);
    scene_add_with_id(EVENT_OBJECT_CREATED, "Layer", 0, 1);
    scene_add_with_id(EVENT_OBJECT_SNAPSHOT, "PictureLayer", 2, 1);
    scene_finish();
    assert_int_equal(scene.trace->objects.count, 1);
    assert_int_equal(scene.trace->snapshots.items[0].type, scene_string("PictureLayer"));
}

TEST(an_object_older_than_the_trace_takes_its_type_from_its_deletion) {
    scene_start(NULL);
    scene_add_with_id(EVENT_OBJECT_SNAPSHOT, "PictureLayer", 2, 1);
    scene_add_with_id(EVENT_OBJECT_DELETED, "Layer", 3, 1);
    scene_finish();
    assert_int_equal(scene.trace->objects.count, 1);
    expect_object(0, "Layer", UNKNOWN, 3);
}

TEST(an_id_means_something_only_within_its_process) {
    scene_start(NULL);
    scene_add_with_id(EVENT_OBJECT_CREATED, "Node", 0, 1);
    scene.thread = scene_thread(2, 1);
    scene_add_with_id(EVENT_OBJECT_DELETED, "Node", 3, 1);
    scene_finish();
    expect_object(0, "Node", 0, UNKNOWN);
    expect_object(1, "Node", UNKNOWN, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_that_is_used_again_is_a_new_object),
        cmocka_unit_test(objects_of_two_types_may_share_an_id),
        cmocka_unit_test(a_snapshot_of_a_derived_type_joins_the_object),
        cmocka_unit_test(an_object_older_than_the_trace_takes_its_type_from_its_deletion),
        cmocka_unit_test(an_id_means_something_only_within_its_process),
    };
    return cmocka_run_group_tests(tests, NULL, scene_free);
}
