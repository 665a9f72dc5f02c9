/* No record is parsed strictly, since one may be cut, be spread over lines, or follow a prefix. Its
 * quoted texts are found, and each is offered in turn, whatever its key. Only a table's cells need
 * not be quoted, and a table is known by its header. */
#include "read/gc_log/saved/envelope.h"

#include "base/json_scanner.h"
#include "read/gc_log/log_text.h"
#include "read/gc_log/saved/line_splitter.h"

#include <strings.h>

static const char *const message_columns[] = {
    "message", "@message", "msg",  "log",         "line",     "_raw",
    "content", "text",     "body", "textpayload", "logentry", "logmessage",
};

static bool offer_line(struct envelope *envelope, char *line, size_t length);

/* The closing quote of the text that starts here, or the line's end. */
static const char *quoted_end(const char *at, bool has_backslash_escapes) {
    for (;; at += 2) {
        at += strcspn(at, has_backslash_escapes ? "\"\\" : "\"");
        bool is_escape = *at == '\\' ? at[1] != '\0' : *at == '"' && at[1] == '"';
        if (!is_escape) {
            return *at == '\\' ? at + 1 : at;
        }
    }
}

static void split_cells(struct envelope_record *record, const char *at, char delimiter) {
    record->start = at;
    record->has_backslash_escapes = false;
    record->fields.count = 0;
    for (;; at++) {
        struct envelope_field cell = {.is_quoted = *at == '"'};
        cell.value = at + cell.is_quoted;
        const char *end = cell.is_quoted ? quoted_end(cell.value, false) : at;
        at = strchrnul(end, delimiter);
        cell.length = (size_t)((cell.is_quoted ? end : at) - cell.value);
        VECTOR_PUSH(&record->fields, cell);
        if (!*at) {
            return;
        }
    }
}

static bool is_message_column(struct envelope_field cell) {
    for (size_t i = 0; i < COUNT_OF(message_columns); i++) {
        if (cell.length == strlen(message_columns[i]) &&
            strncasecmp(cell.value, message_columns[i], cell.length) == 0) {
            return true;
        }
    }
    return false;
}

static void look_for_header(struct envelope *envelope, const char *line, size_t length) {
    char delimiter = line[strcspn(line, ",;\t")];
    if (!delimiter || strpbrk(line, "[{:")) {
        return;
    }
    struct envelope_record *record = &envelope->records[0];
    envelope->header.count = 0;
    text_append(&envelope->header, line, length);
    split_cells(record, text_string(&envelope->header), delimiter);
    for (size_t i = 0; i < record->fields.count && !envelope->delimiter; i++) {
        if (is_message_column(record->fields.items[i])) {
            envelope->delimiter = delimiter;
            VECTOR_APPEND(&envelope->columns, record->fields.items, record->fields.count);
        }
    }
}

static void read_row(struct envelope *envelope, struct envelope_record *record, const char *line) {
    split_cells(record, line, envelope->delimiter);
    if (record->fields.count > envelope->columns.count) {
        record->fields.count = 0; /* its text was not quoted as it should have been */
    }
    for (size_t i = 0; i < record->fields.count; i++) {
        record->fields.items[i].key = envelope->columns.items[i].value;
        record->fields.items[i].key_length = envelope->columns.items[i].length;
    }
}

/* The key of logfmt's key="value". */
static void read_bare_key(const char *start, const char *quote, struct envelope_field *field) {
    if (quote > start && quote[-1] == '=') {
        field->key = quote - 1;
        while (field->key > start && field->key[-1] != ' ') {
            field->key--;
        }
        field->key_length = (size_t)(quote - 1 - field->key);
    }
}

/* Reads up to the line's end, or to the next object in a list. Returns where it stopped. */
static const char *read_quoted_fields(struct envelope_record *record, const char *at) {
    record->start = at;
    record->has_backslash_escapes = true;
    record->fields.count = 0;
    struct envelope_field field = {0};
    for (const char *quote; (quote = strchr(at, '"'));) {
        bool starts_object =
            quote - at >= 3 && quote[-1] == '{' && memchr(at, '}', (size_t)(quote - at));
        if (starts_object && record->fields.count) {
            return quote - 1;
        }
        const char *end = quoted_end(quote + 1, true);
        at = *end ? end + 1 : end;
        const char *next = skip_spaces(at);
        if (*next != ':') {
            read_bare_key(record->start, quote, &field);
            field.value = quote + 1;
            field.length = (size_t)(end - field.value);
            field.is_quoted = true;
            VECTOR_PUSH(&record->fields, field);
            field = (struct envelope_field){0};
            continue;
        }
        field = (struct envelope_field){.key = quote + 1, .key_length = (size_t)(end - quote - 1)};
        field.value = skip_spaces(next + 1);
        field.length = (size_t)(skip_digits(field.value) - field.value);
        if (field.length) {
            VECTOR_PUSH(&record->fields, field);
        }
    }
    return at + strlen(at);
}

static void unescape(struct envelope_record *record, struct envelope_field field) {
    struct text *text = &record->unescaped;
    text->count = 0;
    struct json_token token = {
        .length = (uint32_t)field.length,
        .kind = record->has_backslash_escapes ? JSON_ESCAPED_STRING : JSON_STRING,
    };
    json_token_append(field.value, token, text);
    text_string(text);
    char *to = field.is_quoted ? strstr(text->items, "\"\"") : NULL;
    if (to && !memchr(field.value, '\\', field.length)) {
        for (const char *from = to; *from; from += from[0] == '"' && from[1] == '"' ? 2 : 1) {
            *to++ = *from;
        }
        *to = '\0';
    }
}

static bool offer_fields(struct envelope *envelope, struct envelope_record *record) {
    bool is_taken = false;
    envelope->depth++;
    for (record->offered = 0; record->offered < record->fields.count; record->offered++) {
        struct envelope_field field = record->fields.items[record->offered];
        /* Every runtime's lines have a space. Most fields do not. */
        if (!memchr(field.value, ' ', field.length)) {
            continue;
        }
        unescape(record, field);
        for (char *line = record->unescaped.items; *line;) {
            size_t length = strcspn(line, "\n\r");
            char *next = line + length + (line[length] != '\0');
            line[length] = '\0';
            is_taken |= length && offer_line(envelope, line, length);
            line = next;
        }
    }
    envelope->depth--;
    return is_taken;
}

static bool offer_line(struct envelope *envelope, char *line, size_t length) {
    bool is_taken = false;
    if (envelope->depth < ENVELOPE_MAX_DEPTH && memchr(line, '"', length)) {
        struct envelope_record *record = &envelope->records[envelope->depth];
        for (const char *at = line; *at;) {
            at = read_quoted_fields(record, at);
            is_taken |= offer_fields(envelope, record);
        }
        if (line[0] == '{' && line[length - 1] == '}') {
            return is_taken;
        }
    }
    length = is_taken ? 0 : line_clean(line, length);
    return is_taken || (length && envelope->visit(envelope->context, line, length));
}

void envelope_open(struct envelope *envelope, char *line, size_t length) {
    if (envelope->delimiter) {
        read_row(envelope, &envelope->records[0], line);
        if (offer_fields(envelope, &envelope->records[0])) {
            return;
        }
    } else if (!envelope->has_given_line) {
        look_for_header(envelope, line, length);
    }
    envelope->has_given_line |= offer_line(envelope, line, length);
}

void envelope_read_origin(const struct envelope *envelope, struct origin *origin) {
    for (size_t depth = 0; depth < envelope->depth; depth++) {
        const struct envelope_record *record = &envelope->records[depth];
        const struct envelope_field *offered = &record->fields.items[record->offered];
        /* What has no key is a prefix, as it is in a row whose message needed no quotes. */
        if (record->has_backslash_escapes) {
            size_t length = offered->key_length ? strcspn(record->start, "{\"")
                                                : (size_t)(offered->value - record->start);
            origin_read_prefix(origin, record->start, length);
        }
        if (record->has_backslash_escapes && *record->start != '{') {
            const char *rest = offered->value + offered->length;
            origin_read_suffix(origin, rest, strlen(rest));
        }
        for (size_t i = 0; i < record->fields.count; i++) {
            const struct envelope_field *field = &record->fields.items[i];
            if (field != offered && field->key_length) {
                origin_read_field(origin, field->key, field->key_length, field->value,
                                  field->length);
            }
        }
    }
}

void envelope_learn_from(struct envelope *envelope, const struct envelope *other) {
    if (other->delimiter && !envelope->delimiter) {
        look_for_header(envelope, other->header.items, other->header.count);
    }
    envelope->has_given_line |= other->has_given_line;
}

void envelope_free(struct envelope *envelope) {
    for (size_t depth = 0; depth < ENVELOPE_MAX_DEPTH; depth++) {
        VECTOR_FREE(&envelope->records[depth].fields);
        text_free(&envelope->records[depth].unescaped);
    }
    text_free(&envelope->header);
    VECTOR_FREE(&envelope->columns);
}
