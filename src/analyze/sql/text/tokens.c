#include "analyze/sql/text/tokens.h"

#include <ctype.h>
#include <string.h>

static const char *skip_spaces_and_comments(const char *at) {
    for (;;) {
        at += strspn(at, " \t\n\f\r");
        if (at[0] == '-' && at[1] == '-') {
            at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : strchr(at, '\0');
        } else {
            return at;
        }
    }
}

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

/* A quote that is doubled stands for itself. */
static const char *skip_quoted(const char *at) {
    char quote = *at == '[' ? ']' : *at;
    do {
        at = strchrnul(at + 1, quote);
        at += *at != '\0';
    } while (*at == quote && quote != ']');
    return at;
}

struct sql_token sql_token_at(const char *at) {
    const char *start = skip_spaces_and_comments(at);
    const char *end = start;
    if (*start == '\0') {
        return (struct sql_token){SQL_TOKEN_END, start, end};
    }
    if (strchr("'\"`[", *start)) {
        return (struct sql_token){*start == '\'' ? SQL_TOKEN_STRING : SQL_TOKEN_WORD, start,
                                  skip_quoted(start)};
    }
    if (is_word_byte(*start)) {
        bool is_number = isdigit((unsigned char)*start);
        while (is_word_byte(*end) || (is_number && *end == '.')) {
            end++;
        }
        return (struct sql_token){is_number ? SQL_TOKEN_NUMBER : SQL_TOKEN_WORD, start, end};
    }
    size_t length = strspn(start, "<>=!|");
    return (struct sql_token){SQL_TOKEN_SYMBOL, start, start + (length ? length : 1)};
}

bool sql_token_is(struct sql_token token, const char *text) {
    size_t length = (size_t)(token.end - token.start);
    return strlen(text) == length && strncasecmp(token.start, text, length) == 0;
}

bool sql_token_names(struct sql_token token, const char *name) {
    if (token.end - token.start >= 2 && strchr("'\"`[", *token.start)) {
        token.start++;
        token.end--;
    }
    return sql_token_is(token, name);
}

bool sql_token_is_one_of(struct sql_token token, const char *const *texts) {
    while (*texts && !sql_token_is(token, *texts)) {
        texts++;
    }
    return *texts != NULL;
}

size_t sql_count_name(const char *query, const char *name) {
    size_t count = 0;
    for (struct sql_token token = sql_token_at(query); token.kind != SQL_TOKEN_END;
         token = sql_token_next(token)) {
        count += sql_token_names(token, name);
    }
    return count;
}
