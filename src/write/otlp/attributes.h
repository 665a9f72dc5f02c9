/* Values as the attributes of OTLP's JSON. Each call adds to the array that is open. */
#ifndef ETCH_WRITE_OTLP_ATTRIBUTES_H
#define ETCH_WRITE_OTLP_ATTRIBUTES_H

#include "base/json_writer.h"
#include "model/types/event.h"

void otlp_write_attributes(struct json_writer *json, const struct string_pool *strings,
                           struct arg_list args);
/* The value's own key is not used. */
void otlp_write_attribute(struct json_writer *json, const struct string_pool *strings,
                          const char *key, struct arg value);
/* A member with a 64-bit integer, which OTLP writes as a string. */
void otlp_write_integer(struct json_writer *json, const char *key, int64_t value);

#endif
