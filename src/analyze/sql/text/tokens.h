/* Splits SQL into tokens, as far as is needed to recognise a few phrases. SQLite does the parsing.
 */
#ifndef ETCH_ANALYZE_SQL_TEXT_TOKENS_H
#define ETCH_ANALYZE_SQL_TEXT_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

enum sql_token_kind {
    SQL_TOKEN_END,
    SQL_TOKEN_WORD, /* a keyword, or a name with or without quotes */
    SQL_TOKEN_NUMBER,
    SQL_TOKEN_STRING,
    SQL_TOKEN_SYMBOL,
};

struct sql_token {
    enum sql_token_kind kind;
    const char *start;
    const char *end;
};

/* The first token at or after `at`, past spaces and comments. */
struct sql_token sql_token_at(const char *at);
/* Compares without regard to case. */
bool sql_token_is(struct sql_token token, const char *text);
/* The same for a name, which may be in quotes of any kind. */
bool sql_token_names(struct sql_token token, const char *name);
/* `texts` ends with NULL. */
bool sql_token_is_one_of(struct sql_token token, const char *const *texts);
/* How often the query has this name. */
size_t sql_count_name(const char *query, const char *name);

static inline struct sql_token sql_token_next(struct sql_token token) {
    return sql_token_at(token.end);
}

#endif
