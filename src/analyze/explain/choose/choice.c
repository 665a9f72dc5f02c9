#include "analyze/explain/choose/choice.h"

#include "model/types/args.h"

#include <string.h>

bool slow_choice_matches(const struct slow_choice *choice, struct arg_list args,
                         const struct string_pool *strings, struct text *scratch) {
    const struct arg *arg = args_find_path(args, strings, choice->where_key);
    if (!arg) {
        return false;
    }
    if (choice->where_relation != RELATION_EQUAL) {
        return relation_holds(choice->where_relation, arg_number(arg), choice->where_number);
    }
    scratch->count = 0;
    arg_describe(arg, strings, scratch);
    return strcmp(text_string(scratch), choice->where_value) == 0;
}

void slow_choice_describe_value(const struct slow_choice *choice, struct text *text) {
    text_format(text, "%s %s %s", choice->where_key, relation_symbol(choice->where_relation),
                choice->where_value);
}
