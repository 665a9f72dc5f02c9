/* EXTRACT_ARG walks an event's own values, so it needs no `args` table. */
#include "analyze/sql/functions/functions.h"
#include "base/decimal.h"
#include "model/types/args.h"

struct extraction {
    struct sql_source *source;
    bool has_found;
    /* A key that would have been found under the trace's own prefix, and that key with it. */
    struct text missed_key;
    struct text meant_key;
};

struct search {
    const struct string_pool *strings;
    bool takes_underscores; /* for a dot or bracket within a key, as Perfetto writes those */
};

static const struct arg *follow(const struct arg *arg, const struct search *search,
                                const char *path);

static bool starts_path(const struct search *search, string_id key, const char *path) {
    const char *text = string_text(search->strings, key);
    for (size_t i = 0; i < string_length(search->strings, key); i++) {
        bool is_replaced =
            search->takes_underscores && path[i] == '_' && text[i] && strchr(".[]", text[i]);
        if (path[i] == '\0' || (path[i] != text[i] && !is_replaced)) {
            return false;
        }
    }
    return true;
}

/* A key may hold dots of its own, so every member whose key starts the path is tried. */
static const struct arg *find_member(struct arg_list members, const struct search *search,
                                     const char *path) {
    for (size_t i = 0; i < members.count; i += arg_extent(&members.items[i])) {
        const struct arg *member = &members.items[i];
        const struct arg *found = NULL;
        if (starts_path(search, member->key, path)) {
            found = follow(member, search, path + string_length(search->strings, member->key));
        }
        if (found) {
            return found;
        }
    }
    return NULL;
}

/* `path` starts after a bracket: 2].id */
static const struct arg *find_item(const struct arg *array, const struct search *search,
                                   const char *path) {
    const char *end = strchr(path, ']');
    uint64_t index;
    if (!end || !decimal_to_natural(path, (size_t)(end - path), &index)) {
        return NULL;
    }
    const struct arg *item = array + 1;
    for (; index > 0 && item->type != ARG_CLOSE; index--) {
        item += arg_extent(item);
    }
    return item->type == ARG_CLOSE ? NULL : follow(item, search, end + 1);
}

static const struct arg *follow(const struct arg *arg, const struct search *search,
                                const char *path) {
    if (*path == '.' && arg->type == ARG_OBJECT) {
        return find_member(arg_members(arg), search, path + 1);
    }
    if (*path == '[' && arg->type == ARG_ARRAY) {
        return find_item(arg, search, path + 1);
    }
    return *path ? NULL : arg;
}

/* The key's own spelling wins. */
static const struct arg *find_value(const struct sql_source *source, struct sql_arg_set set,
                                    const char *path) {
    struct search search = {&source->trace->catalog.strings, false};
    const struct arg *found = find_member(set.args, &search, path);
    search.takes_underscores = strcmp(set.prefix, "debug") == 0;
    return found || !search.takes_underscores ? found : find_member(set.args, &search, path);
}

/* What follows "PREFIX." in the key, or NULL. */
static const char *after_prefix(const char *key, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(key, prefix, length) == 0 && key[length] == '.' ? key + length + 1 : NULL;
}

static void note_wrong_prefix(struct extraction *extraction, struct sql_arg_set set,
                              const char *key) {
    const char *path = after_prefix(key, "args");
    path = path ? path : after_prefix(key, "debug");
    path = path ? path : key;
    if (find_value(extraction->source, set, path)) {
        text_add(&extraction->missed_key, key);
        text_format(&extraction->meant_key, "%s.%s", set.prefix, path);
    }
}

static void extract_arg(sqlite3_context *context, int count, sqlite3_value **given) {
    (void)count;
    struct extraction *extraction = sqlite3_user_data(context);
    const char *key = (const char *)sqlite3_value_text(given[1]);
    if (!key || sqlite3_value_type(given[0]) == SQLITE_NULL) {
        return;
    }
    if (sqlite3_value_type(given[0]) != SQLITE_INTEGER) {
        sqlite3_result_error(context, "EXTRACT_ARG takes an arg_set_id, then a key", -1);
        return;
    }
    const struct string_pool *strings = &extraction->source->trace->catalog.strings;
    struct sql_arg_set set = sql_find_arg_set(extraction->source, sqlite3_value_int64(given[0]));
    const char *path = after_prefix(key, set.prefix);
    const struct arg *arg = path ? find_value(extraction->source, set, path) : NULL;
    if (arg) {
        extraction->has_found = true;
        sql_set_result(context, sql_arg_value(arg, strings));
    } else if (!path && !extraction->has_found && extraction->meant_key.count == 0) {
        note_wrong_prefix(extraction, set, key);
    }
}

static void finish_extraction(void *data) {
    struct extraction *extraction = data;
    if (!extraction->has_found && extraction->meant_key.count > 0) {
        warnings_note(extraction->source->warnings, "arg_prefix",
                      "EXTRACT_ARG found no '%s'; in this trace that key is '%s'",
                      text_string(&extraction->missed_key), text_string(&extraction->meant_key));
    }
    text_free(&extraction->missed_key);
    text_free(&extraction->meant_key);
    memory_free(extraction);
}

int sql_add_extract_arg(sqlite3 *database, struct sql_source *source) {
    struct extraction *extraction = memory_allocate(1, sizeof *extraction);
    extraction->source = source;
    return sqlite3_create_function_v2(database, "extract_arg", 2,
                                      SQLITE_UTF8 | SQLITE_DETERMINISTIC, extraction, extract_arg,
                                      NULL, NULL, finish_extraction);
}
