#include "analyze/sql/schema.h"

#include "gc/gc_model.h"

const struct sql_table *const *sql_tables(void) {
    static const struct sql_table *const tables[] = {
        &sql_slice_table,
        &sql_args_table,
        &sql_flow_table,
        &sql_counter_table,
        &sql_track_table,
        &sql_thread_track_table,
        &sql_process_track_table,
        &sql_counter_track_table,
        &sql_thread_counter_track_table,
        &sql_process_counter_track_table,
        &sql_thread_table,
        &sql_process_table,
        &sql_trace_bounds_table,
        &sql_object_table,
        &sql_object_snapshot_table,
        &sql_gc_cycle_table,
        &sql_gc_pause_table,
        &sql_gc_phase_table,
        NULL,
    };
    return tables;
}

struct sql_value sql_keep_text(struct sql_source *source, const struct text *text) {
    string_id id = text->count ? string_intern(&source->texts, text->items, text->count) : 0;
    return sql_string(&source->texts, id);
}

void sql_source_free(struct sql_source *source) {
    arena_free(&source->lists);
    string_pool_free(&source->texts);
    VECTOR_FREE(&source->leaves);
    VECTOR_FREE(&source->paths);
    if (source->gc) {
        gc_model_free(source->gc);
    }
}
