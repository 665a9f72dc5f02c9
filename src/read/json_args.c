/* The text has been checked by the scanner before it is converted, so no step here can fail. */
#include "read/json_args.h"

#include "base/decimal.h"

string_id json_args_intern(struct json_args *args, const char *text, struct json_token token) {
    if (token.kind != JSON_ESCAPED_STRING) {
        return string_intern(args->strings, text + token.start, token.length);
    }
    args->unescaped.count = 0;
    json_token_append(text, token, &args->unescaped);
    return string_intern(args->strings, args->unescaped.items, args->unescaped.count);
}

struct arg json_number_to_arg(const char *text, size_t length) {
    struct arg arg = {.type = ARG_NULL};
    if (decimal_to_integer(text, length, &arg.integer)) {
        arg.type = ARG_INT;
    } else if (decimal_to_natural(text, length, &arg.natural)) {
        arg.type = ARG_UINT;
    } else if (decimal_to_double(text, length, &arg.real)) {
        arg.type = ARG_DOUBLE;
    }
    return arg;
}

/* A whole scalar, or just the opening of an object or array. */
static struct arg json_args_take(struct json_args *args, struct json_cursor *cursor) {
    char first = json_peek(cursor);
    if (first == '{' || first == '[') {
        cursor->at++;
        VECTOR_PUSH(&args->closers, first == '{' ? '}' : ']');
        return (struct arg){.type = first == '{' ? ARG_OBJECT : ARG_ARRAY};
    }
    struct json_token token = {0};
    json_scan_value(cursor, &token);
    struct arg arg = {.type = ARG_NULL};
    if (token.kind == JSON_NUMBER) {
        arg = json_number_to_arg(cursor->text + token.start, token.length);
    } else if (json_is_string(token)) {
        arg.type = ARG_STRING;
        arg.text = json_args_intern(args, cursor->text, token);
    } else if (token.kind != JSON_NULL) {
        arg.type = ARG_BOOL;
        arg.integer = token.kind == JSON_TRUE;
    }
    return arg;
}

/* Closes what has ended, and moves to the next value. Returns its key. */
static string_id json_args_advance(struct json_args *args, struct json_cursor *cursor) {
    while (args->closers.count > 0) {
        /* Only the scanner's notes about commas depend on whether an item is the first. */
        struct json_token key = {0};
        enum json_step step = *VECTOR_LAST(&args->closers) == '}'
                                  ? json_next_member(cursor, false, &key)
                                  : json_next_item(cursor, ']', false);
        if (step == JSON_STEP_ITEM) {
            return key.length ? json_args_intern(args, cursor->text, key) : 0;
        }
        args->closers.count--;
        VECTOR_PUSH(&args->list, (struct arg){.type = ARG_CLOSE});
    }
    return 0;
}

void json_args_add_token(struct json_args *args, string_id key, const struct json_buffer *buffer,
                         struct json_token value) {
    size_t quote_bytes = json_is_string(value);
    struct json_cursor cursor = json_cursor_at(buffer, value.start - quote_bytes);
    do {
        struct arg arg = json_args_take(args, &cursor);
        arg.key = key;
        VECTOR_PUSH(&args->list, arg);
        key = json_args_advance(args, &cursor);
    } while (args->closers.count > 0);
}

bool json_args_add_text(struct json_args *args, string_id key, const char *text, size_t length) {
    if (length == 0 || length > INT32_MAX) {
        return false;
    }
    args->copy.text.count = 0;
    VECTOR_APPEND(&args->copy.text, text, length);
    json_buffer_prepare(&args->copy);
    struct json_cursor cursor = json_cursor_at(&args->copy, 0);
    struct json_token value;
    if (!json_scan_value(&cursor, &value) || json_peek(&cursor) || cursor.at < length) {
        return false;
    }
    json_args_add_token(args, key, &args->copy, value);
    return true;
}

void json_args_free(struct json_args *args) {
    VECTOR_FREE(&args->list);
    VECTOR_FREE(&args->closers);
    text_free(&args->unescaped);
    json_buffer_free(&args->copy);
}
