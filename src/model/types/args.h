/* Looking into the values of an event. */
#ifndef ETCH_MODEL_ARGS_H
#define ETCH_MODEL_ARGS_H

#include "base/json_writer.h"
#include "base/text.h"
#include "model/types/event.h"

/* How many items the value at `arg` takes: 1, or a whole object or array with its ARG_CLOSE. */
size_t arg_extent(const struct arg *arg);
/* The members of an object, or the items of an array. Empty for any other value. */
struct arg_list arg_members(const struct arg *arg);
/* The member of the top level with this key, or NULL. */
const struct arg *args_find(struct arg_list args, string_id key);
/* The same by a key's text, or by a path such as "user.id". */
const struct arg *args_find_path(struct arg_list args, const struct string_pool *strings,
                                 const char *path);

/* A copy that lasts as long as the arena. */
struct arg_list args_copy(struct arg_list args, struct arena *arena);

/* A number or bool as a double; NaN for NULL and for anything else. */
double arg_number(const struct arg *arg);
/* Appends the value as a person reads it: a string bare, anything else as JSON. */
void arg_describe(const struct arg *arg, const struct string_pool *strings, struct text *text);
void arg_write_json(const struct arg *arg, const struct string_pool *strings,
                    struct json_writer *json, const char *key);
/* Writes each value as a member of the object that is open. */
void args_write_json(struct arg_list args, const struct string_pool *strings,
                     struct json_writer *json);

#endif
