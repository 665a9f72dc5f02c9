#include "analyze/sql/text/overlap_hints.h"

#include "analyze/sql/text/tokens.h"
#include "base/memory.h"

#include <string.h>

/* Part of the statement. */
struct phrase {
    const char *start;
    const char *end;
};

/* A condition that holds only for rows with ts + dur >= time. */
struct reach {
    struct phrase table; /* with its dot; empty if the columns are not qualified */
    struct phrase time;
};

static const char *const before_condition[] = {"ON", "WHERE", "AND", "OR", "(", NULL};
static const char *const after_condition[] = {
    "AND",  "OR",    ")",    ";",     ",",     "WHERE",  "GROUP",     "ORDER",  "LIMIT", "JOIN",
    "LEFT", "INNER", "FULL", "RIGHT", "CROSS", "WINDOW", "INTERSECT", "EXCEPT", "UNION", NULL};

static bool take(struct sql_token *at, const char *text) {
    bool is_there = sql_token_is(*at, text);
    *at = is_there ? sql_token_next(*at) : *at;
    return is_there;
}

/* `name` or `table.name`. */
static bool take_column(struct sql_token *at, const char *name, struct phrase *table) {
    *table = (struct phrase){at->start, at->start};
    struct sql_token dot = sql_token_next(*at);
    if (at->kind == SQL_TOKEN_WORD && sql_token_is(dot, ".")) {
        table->end = dot.end;
        *at = sql_token_next(dot);
    }
    return take(at, name);
}

static bool is_same(struct phrase a, struct phrase b) {
    return a.end - a.start == b.end - b.start &&
           strncasecmp(a.start, b.start, (size_t)(a.end - a.start)) == 0;
}

static bool take_sum(struct sql_token *at, const char *first, const char *second,
                     struct phrase *table) {
    struct sql_token next = *at;
    bool has_brackets = take(&next, "(");
    struct phrase other;
    if (!take_column(&next, first, table) || !take(&next, "+") ||
        !take_column(&next, second, &other) || !is_same(*table, other) ||
        (has_brackets && !take(&next, ")"))) {
        return false;
    }
    *at = next;
    return true;
}

static bool take_row_end(struct sql_token *at, struct phrase *table) {
    return take_sum(at, "ts", "dur", table) || take_sum(at, "dur", "ts", table);
}

/* Columns and numbers joined by arithmetic, which is safe to evaluate twice. */
static bool take_time(struct sql_token *at, struct phrase *time) {
    static const char *const operators[] = {"+", "-", "*", "/", ".", NULL};
    time->start = at->start;
    size_t depth = 0;
    for (;;) {
        while (take(at, "(")) {
            depth++;
        }
        if (at->kind != SQL_TOKEN_WORD && at->kind != SQL_TOKEN_NUMBER) {
            return false;
        }
        *at = sql_token_next(*at);
        while (depth > 0 && take(at, ")")) {
            depth--;
        }
        if (!sql_token_is_one_of(*at, operators)) {
            time->end = at->start;
            return depth == 0;
        }
        *at = sql_token_next(*at);
    }
}

static bool take_end_above_time(struct sql_token *at, struct reach *reach) {
    return take_row_end(at, &reach->table) && (take(at, ">") || take(at, ">=")) &&
           take_time(at, &reach->time);
}

static bool take_time_below_end(struct sql_token *at, struct reach *reach) {
    struct phrase low;
    return take_time(at, &reach->time) &&
           (take(at, "<") || take(at, "<=") ||
            (take(at, "BETWEEN") && take_time(at, &low) && take(at, "AND"))) &&
           take_row_end(at, &reach->table);
}

/* Moves past a whole condition of one of the known forms. */
static bool take_reach(struct sql_token *at, const char *end, struct reach *reach) {
    bool (*const forms[])(struct sql_token *, struct reach *) = {take_end_above_time,
                                                                 take_time_below_end};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct sql_token next = *at;
        if (forms[i](&next, reach) &&
            (next.start >= end || sql_token_is_one_of(next, after_condition))) {
            *at = next;
            return true;
        }
    }
    return false;
}

static void add_phrase(struct text *text, struct phrase phrase) {
    text_append(text, phrase.start, (size_t)(phrase.end - phrase.start));
}

/* The line breaks end any comment that a phrase ends in. */
static void add_hinted(struct text *text, struct phrase condition, const struct reach *reach,
                       int hint) {
    text_add(text, "(");
    add_phrase(text, condition);
    text_format(text, "\nAND " SQL_HINT_PREFIX "%d(", hint);
    add_phrase(text, reach->table);
    text_add(text, "ts, ");
    add_phrase(text, reach->time);
    text_format(text, "\n) AND " SQL_HINT_PREFIX "%d(", hint + 1);
    add_phrase(text, reach->table);
    text_add(text, "dur, 0)) ");
}

bool sql_add_overlap_hints(const char *start, const char *end, struct text *hinted) {
    int hint = 0;
    bool is_in_between = false; /* so the next AND starts no condition */
    const char *copied = start;
    struct sql_token at = sql_token_at(start);
    while (at.start < end && hint < SQL_HINT_COUNT) {
        bool starts_condition = !is_in_between && sql_token_is_one_of(at, before_condition);
        is_in_between = sql_token_is(at, "BETWEEN") || (is_in_between && !sql_token_is(at, "AND"));
        at = sql_token_next(at);
        const char *condition = at.start;
        struct reach reach;
        if (starts_condition && take_reach(&at, end, &reach)) {
            add_phrase(hinted, (struct phrase){copied, condition});
            add_hinted(hinted, (struct phrase){condition, at.start}, &reach, hint);
            copied = at.start;
            hint += 2;
        }
    }
    add_phrase(hinted, (struct phrase){copied, copied < end ? end : copied});
    return hint > 0;
}
