/* The JSON form of the GC model. Each function adds members to an object that is open. */
#ifndef ETCH_GC_GC_JSON_H
#define ETCH_GC_GC_JSON_H

#include "base/json_writer.h"
#include "gc/gc_model.h"
#include "gc/oilpan.h"

void gc_collector_write_json(const struct gc_model *model, const struct gc_collector *collector,
                             struct json_writer *json);
void gc_cycle_write_json(const struct gc_model *model, const struct gc_cycle *cycle,
                         struct json_writer *json);
void oilpan_thread_write_json(const struct catalog *catalog, const struct oilpan_thread *thread,
                              struct json_writer *json);

#endif
