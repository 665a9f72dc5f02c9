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
        &sql_thread_state_table,
        &sql_sample_table,
        &sql_stack_frame_table,
        &sql_span_location_table,
        &sql_category_table,
        &sql_ancestor_slice_table,
        &sql_descendant_slice_table,
        &sql_following_flow_table,
        &sql_preceding_flow_table,
        &sql_directly_connected_flow_table,
        NULL,
    };
    return tables;
}

int sql_column_named(const struct sql_table *table, const char *name) {
    for (int column = 0; table->columns[column].name; column++) {
        if (strcmp(table->columns[column].name, name) == 0) {
            return column;
        }
    }
    return -1;
}

struct sql_value sql_keep_text(struct sql_source *source, const struct text *text) {
    string_id id = text->count ? string_intern(&source->texts, text->items, text->count) : 0;
    return sql_string(&source->texts, id);
}

void sql_source_free(struct sql_source *source) {
    arena_free(&source->lists);
    string_pool_free(&source->texts);
    map_free(&source->locations);
    VECTOR_FREE(&source->leaves);
    VECTOR_FREE(&source->paths);
    if (source->gc) {
        gc_model_free(source->gc);
    }
}
