/* The SQL tables of thread states, stack samples and places in the source. */
#include "analyze/sql/query.h"
#include "support/scene.h"
#include "support/testing.h"

#include <inttypes.h>

static void ignore_columns(struct sql_receiver *receiver, const struct sql_result_column *columns,
                           size_t count) {
    (void)receiver;
    (void)columns;
    (void)count;
}

static void add_row(struct sql_receiver *receiver, const struct sql_value *cells, size_t count) {
    (void)receiver;
    for (size_t i = 0; i < count; i++) {
        if (cells[i].type == SQL_INTEGER) {
            text_format(&scene.text, "%" PRId64, cells[i].integer);
        } else if (cells[i].type == SQL_TEXT) {
            text_append(&scene.text, cells[i].bytes, cells[i].length);
        }
        text_add(&scene.text, i + 1 < count ? "," : ";");
    }
}

static void expect_rows(const char *query, const char *rows) {
    static const struct selection everything;
    struct sql_receiver receiver = {ignore_columns, add_row};
    struct sql_failure failure;
    scene.text.count = 0;
    assert_true(sql_run(query, scene.trace, &everything, &receiver, &scene.warnings, &failure));
    assert_string_equal(text_string(&scene.text), rows);
}

TEST(thread_states_have_perfettos_letters_and_our_reasons) {
    scene_start(NULL);
    track_id holder = scene_thread(1, 2);
    const struct thread_state states[] = {
        {scene.thread, THREAD_LOCK, 10, 30, scene_string("futex"), .holder = holder},
        {scene.thread, THREAD_CPU_WAIT, 30, 35, .holder = NONE, .flags = STATE_THROTTLED},
        {holder, THREAD_IO, 5, 40, scene_string("fsync"), scene_string("wal.log"), NONE,
         .flags = STATE_ONGOING},
    };
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        builder_add_thread_state(scene.builder, &states[i]);
    }
    scene_add_span("request", 25, 50);
    scene_finish();
    expect_rows("SELECT s.id, ts, dur, tid, state, io_wait, reason, call, target, throttled "
                "FROM thread_state s JOIN thread USING (utid) ORDER BY s.id",
                "0,5,-1,2,D,1,io,fsync,wal.log,0;1,10,20,1,S,,lock,futex,,0;"
                "2,30,5,1,R,,cpu_wait,,,1;");
    expect_rows("SELECT reason, h.tid FROM thread_slice s JOIN thread_state t ON t.utid = s.utid "
                "AND t.ts < s.ts + s.dur AND t.ts + t.dur > s.ts "
                "LEFT JOIN thread h ON h.utid = holder_utid ORDER BY t.ts",
                "lock,2;cpu_wait,;");
}

TEST(a_sample_names_its_innermost_frame_and_leads_to_its_callers) {
    scene_start(NULL);
    struct catalog *catalog = &scene.trace->catalog;
    VECTOR_PUSH(&catalog->frames, (struct stack_frame){NONE, .function = scene_string("main")});
    VECTOR_PUSH(&catalog->frames, (struct stack_frame){0, 212, scene_string("rehash"),
                                                       .file = scene_string("table.c")});
    builder_add_stack_sample(scene.builder, &(struct stack_sample){scene.thread, 1, 7, 100, false});
    scene_finish();
    expect_rows("SELECT ts, weight, on_cpu, s.function, s.file, s.line, caller.function "
                "FROM sample s JOIN stack_frame own ON own.id = frame_id "
                "JOIN stack_frame caller ON caller.id = own.parent_id",
                "7,100,1,rehash,table.c,212,main;");
}

static void add_location(const char *name, uint32_t line) {
    VECTOR_PUSH(&scene.trace->catalog.locations,
                (struct span_location){scene_string("app"), scene_string(name),
                                       scene_string("server.c"), line});
}

TEST(a_slice_has_a_place_only_if_its_name_has_one) {
    scene_start(NULL);
    add_location("once", 10);
    add_location("twice", 20);
    add_location("twice", 30);
    scene_add_span("once", 0, 1);
    scene_add_span("twice", 2, 1);
    scene_finish();
    expect_rows("SELECT name, file, line FROM slice", "once,server.c,10;twice,,;");
    expect_rows("SELECT line FROM span_location WHERE name = 'twice'", "20;30;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thread_states_have_perfettos_letters_and_our_reasons),
        cmocka_unit_test(a_sample_names_its_innermost_frame_and_leads_to_its_callers),
        cmocka_unit_test(a_slice_has_a_place_only_if_its_name_has_one),
    };
    return cmocka_run_group_tests(tests, NULL, scene_free);
}
