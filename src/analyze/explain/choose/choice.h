/* Which spans count as slow. A zeroed choice takes those that fired a trigger if the trace is a
 * snapshot, and otherwise the slowest 1%. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHOOSE_CHOICE_H
#define ETCH_ANALYZE_EXPLAIN_CHOOSE_CHOICE_H

#include "analyze/explain/result/explanation.h"
#include "base/text.h"
#include "model/types/event.h"

enum slow_rule {
    SLOW_DEFAULT, /* with `where_key`, all the spans that match */
    SLOW_ABOVE,
    SLOW_SHARE,
    SLOW_COUNT,
};

struct slow_choice {
    enum slow_rule rule;
    int64_t above_ns;
    double percent;
    size_t count;
    /* If not NULL, only a span with this value on itself or on a descendant can be slow. The value
     * is compared with the text that `etch explain` prints. */
    const char *where_key;
    const char *where_value;
    enum relation where_relation;
    double where_number; /* the value, for a relation other than equality */
};

/* Do these values include the one that `where_key` and `where_value` name? */
bool slow_choice_matches(const struct slow_choice *choice, struct arg_list args,
                         const struct string_pool *strings, struct text *scratch);
/* Appends "user.plan = free". */
void slow_choice_describe_value(const struct slow_choice *choice, struct text *text);

#endif
