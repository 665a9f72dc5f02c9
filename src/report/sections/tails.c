/* The explanations of the worst tails, as `etch explain --json` gives them. */
#include "report/sections/tails.h"

#include "analyze/explain/result/explanation_json.h"
#include "model/types/args.h"
#include "report/page.h"

/* The collector's spans have a section of their own, which says more than their tails would. */
static bool is_programs_own(const char *name) {
    return !gc_model_uses_name(name);
}

const struct selection tail_subjects = {.keeps_name = is_programs_own};

static void remove_folders(struct cause *cause) {
    cause->file = page_file_name(cause->file);
    cause->target = page_file_name(cause->target);
    for (size_t i = 0; i < cause->function_count; i++) {
        cause->functions[i].file = page_file_name(cause->functions[i].file);
    }
}

struct explanations tails_explain(struct explainer *explainer) {
    struct explanations tails = explain_worst_tails(explainer, TAIL_MAX_COUNT);
    for (size_t i = 0; i < tails.count; i++) {
        for (size_t k = 0; k < tails.items[i].causes.count; k++) {
            remove_folders(&tails.items[i].causes.items[k]);
        }
    }
    return tails;
}

/* As the timeline has them, for a search. In the page, a JSON number would lose digits. */
static void write_value_texts(struct page *page, const struct explanation *tail) {
    struct text text = {0};
    json_begin_array(&page->json, "arg_texts");
    for (size_t i = 0; i < tail->values.count; i++) {
        text.count = 0;
        arg_describe(&tail->values.items[i].value, &page->trace->catalog.strings, &text);
        json_uint(&page->json, NULL, page_text(page, text_string(&text), text.count));
    }
    json_end_array(&page->json);
    text_free(&text);
}

void page_write_tails(struct page *page) {
    json_begin_array(&page->json, "tails");
    for (size_t i = 0; i < page->tails->count; i++) {
        json_begin_object(&page->json, NULL);
        explanation_write_json(&page->tails->items[i], page->trace, TAIL_MAX_CAUSES, &page->json);
        write_value_texts(page, &page->tails->items[i]);
        json_end_object(&page->json);
    }
    json_end_array(&page->json);
}
