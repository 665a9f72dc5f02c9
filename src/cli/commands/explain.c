/* etch explain: why the slow spans of a name were slow. */
#include "analyze/explain.h"

#include "analyze/explain/result/explanation_json.h"
#include "cli/explain/print.h"
#include "cli/explain/reading.h"
#include "cli/suggest.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_ROWS = 10,
};

struct question {
    struct slow_choice choice;
    char *where_key;
    size_t max_rows;
    const char *name; /* NULL for the worst tails */
};

static bool parse_percent(struct invocation *invocation, double *percent) {
    const char *text = invocation_value(invocation, "slowest");
    if (!text) {
        return true;
    }
    char *end;
    *percent = strtod(text, &end);
    return (strcmp(end, "%") == 0 && *percent > 0 && *percent <= 100) ||
           error_set(&invocation->error,
                     "--slowest %s: give a share above 0 and up to 100%%, such as 5%% or 0.1%%; "
                     "--worst takes a count",
                     text);
}

/* Takes a value as explain prints it too, with a space on either side of the relation. */
static bool parse_where(struct invocation *invocation, struct question *question) {
    const char *text = invocation_value(invocation, "where");
    if (!text) {
        return true;
    }
    struct slow_choice *choice = &question->choice;
    size_t key_length = strcspn(text, "<>!=");
    const char *value = NULL;
    for (enum relation relation = RELATION_EQUAL; relation <= RELATION_AT_MOST; relation++) {
        const char *symbol = relation_symbol(relation);
        if (key_length > 0 && strncmp(text + key_length, symbol, strlen(symbol)) == 0) {
            choice->where_relation = relation;
            value = text + key_length + strlen(symbol);
        }
    }
    if (!value) {
        return error_set(&invocation->error,
                         "--where %s: give KEY=VALUE, KEY>=NUMBER or KEY<=NUMBER, such as "
                         "user.plan=free",
                         text);
    }
    bool is_spaced = text[key_length - 1] == ' ' && value[0] == ' ';
    question->where_key = memory_copy_text(text);
    question->where_key[key_length - is_spaced] = '\0';
    choice->where_key = question->where_key;
    choice->where_value = value + is_spaced;
    char *end;
    choice->where_number = strtod(choice->where_value, &end);
    return choice->where_relation == RELATION_EQUAL || (end != choice->where_value && !*end) ||
           error_set(&invocation->error, "--where %s: %s needs a number after it", text,
                     relation_symbol(choice->where_relation));
}

static bool parse_question(struct invocation *invocation, struct question *question) {
    static const char *const rule_options[] = {
        [SLOW_ABOVE] = "above", [SLOW_SHARE] = "slowest", [SLOW_COUNT] = "worst"};
    struct slow_choice *choice = &question->choice;
    for (enum slow_rule rule = SLOW_ABOVE; rule < COUNT_OF(rule_options); rule++) {
        if (!invocation_has(invocation, rule_options[rule])) {
            continue;
        }
        if (choice->rule != SLOW_DEFAULT) {
            return error_set(&invocation->error,
                             "--%s and --%s both choose the slow spans; give one",
                             rule_options[choice->rule], rule_options[rule]);
        }
        choice->rule = rule;
    }
    question->max_rows = DEFAULT_ROWS;
    if (!invocation_count(invocation, "top", &question->max_rows) ||
        !invocation_duration(invocation, "above", &choice->above_ns) ||
        !invocation_count(invocation, "worst", &choice->count) ||
        !parse_percent(invocation, &choice->percent) || !parse_where(invocation, question)) {
        return false;
    }
    question->max_rows = question->max_rows ? question->max_rows : SIZE_MAX;
    return choice->rule != SLOW_COUNT || choice->count > 0 ||
           error_set(&invocation->error, "--worst 0: give a count of at least 1");
}

static int list_tails(struct invocation *invocation, const struct question *question,
                      struct explainer *explainer, const struct trace *trace) {
    struct explanations tails = explain_worst_tails(explainer, question->max_rows);
    if (invocation->wants_json) {
        struct json_writer *json = invocation_json(invocation);
        json_begin_array(json, "tails");
        for (size_t i = 0; i < tails.count; i++) {
            json_begin_object(json, NULL);
            explanation_write_json(&tails.items[i], trace, SIZE_MAX, json);
            json_end_object(json);
        }
        json_end_array(json);
    } else {
        print_tails(&tails, &question->choice);
    }
    explanations_free(&tails);
    return EXIT_DONE;
}

/* Of a large trace no spans were kept, so there the catalog's source locations name them. */
static const char *nearest_name(const struct trace *trace, const char *name) {
    const struct catalog *catalog = &trace->catalog;
    struct suggestion suggestion = {.typed = name};
    bool *is_offered = memory_allocate(string_count(&catalog->strings), sizeof *is_offered);
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        string_id id = trace->spans.name[row];
        if (!is_offered[id] && trace_span_is_finished(trace, row)) {
            is_offered[id] = true;
            suggestion_offer(&suggestion, catalog_text(catalog, id));
        }
    }
    for (size_t i = 0; !trace->spans.count && i < catalog->locations.count; i++) {
        suggestion_offer(&suggestion, catalog_text(catalog, catalog->locations.items[i].name));
    }
    memory_free(is_offered);
    return suggestion.best;
}

static int fail_no_spans(struct invocation *invocation, const struct trace *trace,
                         const struct explanation *explanation) {
    const char *name = explanation->name;
    if (explanation->incomplete_count) {
        return invocation_fail(invocation, "no span named '%s' ever ended, so none has a duration",
                               name);
    }
    const char *nearest = nearest_name(trace, name);
    if (nearest && strcmp(nearest, name) == 0) {
        return invocation_fail(invocation, "no span named '%s' is among those selected", name);
    }
    if (nearest) {
        return invocation_fail(invocation, "no span is named '%s'; did you mean '%s'?", name,
                               nearest);
    }
    return invocation_fail(invocation, "no span is named '%s'; etch summary lists the names", name);
}

/* Whoever asks about the worst one, or the one that fired, knows that it is a single case. */
static void warn_of_thin_evidence(struct warnings *warnings, const struct slow_choice *choice,
                                  const struct explanation *explanation) {
    if (explanation->slow_count > 0 && explanation->slow_count < EXPLAIN_RELIABLE_SLOW_COUNT &&
        choice->rule != SLOW_COUNT && !explanation->are_fired) {
        warnings_add(warnings, "few_slow_spans", explanation->slow_count,
                     "only %zu of the %zu spans named '%s' count%s as slow, so what is said of "
                     "them may be chance; %d or more make it reliable",
                     explanation->slow_count, explanation->count, explanation->name,
                     explanation->slow_count == 1 ? "s" : "", EXPLAIN_RELIABLE_SLOW_COUNT);
    }
}

static int explain_one(struct invocation *invocation, const struct question *question,
                       struct explainer *explainer, const struct trace *trace) {
    struct explanation explanation = explain_name(explainer, question->name);
    if (!explanation.count && !explanation.open_count) {
        return fail_no_spans(invocation, trace, &explanation);
    }
    warn_of_thin_evidence(&invocation->warnings, &question->choice, &explanation);
    if (invocation->wants_json) {
        explanation_write_json(&explanation, trace, SIZE_MAX, invocation_json(invocation));
    } else {
        print_explanation(&explanation, &question->choice, trace, question->max_rows);
    }
    explanation_free(&explanation);
    return EXIT_DONE;
}

static bool has_span_named(const struct trace *trace, const char *name) {
    string_id id = string_find(&trace->catalog.strings, name);
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (trace->spans.name[row] == id) {
            return true;
        }
    }
    return false;
}

/* The last of several operands is the name, unless no span has that name and a file does. */
static bool load(struct invocation *invocation, struct question *question,
                 struct reading *reading) {
    size_t count = invocation->operand_count;
    question->name = count > 1 ? invocation->operands[count - 1] : NULL;
    struct reading_request request = {question->name ? count - 1 : count, question->name,
                                      question->max_rows, &question->choice,
                                      .is_exact = invocation_has(invocation, "exact")};
    if (!reading_load(reading, invocation, &request)) {
        return false;
    }
    if (!question->name || access(question->name, F_OK) != 0 ||
        has_span_named(reading->trace, question->name)) {
        return true;
    }
    reading_free(reading);
    request.path_count = count;
    request.name = question->name = NULL;
    return reading_load(reading, invocation, &request);
}

static int answer(struct invocation *invocation, const struct question *question,
                  const struct reading *reading) {
    const struct trace *trace = reading->trace;
    struct gc_model *gc = gc_model_build(trace, NULL, &invocation->warnings);
    struct explainer *explainer = explainer_create(trace, gc, &invocation->selection);
    explainer_choose(explainer, &question->choice);
    if (reading->scan) {
        explainer_use_excerpt(explainer, &reading->excerpt);
    }
    int status = question->name ? explain_one(invocation, question, explainer, trace)
                                : list_tails(invocation, question, explainer, trace);
    explainer_free(explainer);
    gc_model_free(gc);
    return status;
}

static int explain_run(struct invocation *invocation) {
    struct question question = {0};
    struct reading reading = {0};
    int status = EXIT_TROUBLE;
    if (parse_question(invocation, &question) && load(invocation, &question, &reading)) {
        status = answer(invocation, &question, &reading);
    }
    reading_free(&reading);
    memory_free(question.where_key);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "say why the slowest spans of a name were slow",
    .usage = "TRACE... [NAME]",
    .description =
        "Compares the slow spans named NAME with the rest, and says where the extra time\n"
        "went: to the collector, a lock and its holder, I/O, a wait for a CPU, a queue,\n"
        "work on another thread, a descendant or a function. It also shows what other\n"
        "threads did meanwhile, the values that mark the slow spans, and where the worst\n"
        "ones are.\n"
        "\n"
        "The slow spans are the slowest 1%, or in a trigger's snapshot those that fired.\n"
        "With no NAME, lists the names that lose the most time to their slow spans.\n"
        "--thread, --category and --name pick the spans to explain; causes are still\n"
        "sought in the whole trace.\n",
    .examples = "etch explain app.etch\n"
                "etch explain app.etch request\n"
                "etch explain app.etch request --above 50ms\n"
                "etch explain app.etch request --where tenant=blue\n",
    .options =
        (const struct command_option[]){
            {"above", 0, "TIME", "the slow spans are those longer than TIME"},
            {"slowest", 0, "P%", "the slow spans are the slowest P% (default 1%)"},
            {"worst", 0, "N", "the slow spans are the N slowest"},
            {"where", 0, "KEY=VALUE", "the slow spans have this value; >= and <= work too"},
            {"exact", 0, NULL, "examine every span of a large trace, not a sample"},
            {"top", 0, "N", "show up to N tails or causes (default 10; 0 for all)"},
            {0},
        },
    .reads_traces = true,
    .min_operands = 1,
    .run = explain_run,
};
