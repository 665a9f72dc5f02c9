/* Writes the page: fixed text, with one JSON object in the middle.
 *
 * All that comes from the trace is in that object, and the scripts put it on the page only as text.
 * That is why no name or value can become markup. */
#include "report/report.h"

#include "report/assets.h"
#include "report/page.h"
#include "report/sections/tails.h"

enum {
    MAX_DATA_BYTES = 24000000,
};

/* The limits count items, whose size varies. Data that comes out too large is written again with
 * less room; the last share is enough for the longest numbers. */
static const double room_shares[] = {1, 0.75, 0.55};

/* Takes a copy of the page, so that each attempt starts with no texts. */
static struct text data_of(struct page page, const struct warnings *warnings) {
    struct text data = {0};
    page.json = (struct json_writer){.output = output_open_text(&data)};
    json_begin_object(&page.json, NULL);
    page_write_overview(&page, warnings);
    page_write_tails(&page);
    page_write_table(&page);
    page_write_heat_maps(&page);
    page_write_flame(&page);
    page_write_sampled_flames(&page);
    page_write_collectors(&page);
    page_write_counters(&page);
    page_write_timeline(&page);
    page_write_strings(&page);
    json_end_object(&page.json);
    output_flush(page.json.output);
    output_discard(page.json.output);
    page_free_strings(&page);
    return data;
}

static struct totals totals_with_tails_first(const struct report_subject *subject,
                                             const struct explanations *tails) {
    name_vector names = {0};
    for (size_t i = 0; i < tails->count; i++) {
        VECTOR_PUSH(&names, string_find(&subject->trace->catalog.strings, tails->items[i].name));
    }
    struct totals totals = totals_of_trace(subject->trace, subject->selection, &names);
    VECTOR_FREE(&names);
    return totals;
}

static void write_page(struct page page, const struct warnings *warnings, struct output *output) {
    struct text data = {0};
    for (size_t i = 0; i < COUNT_OF(room_shares) && (i == 0 || data.count > MAX_DATA_BYTES); i++) {
        text_free(&data);
        page.room_share = room_shares[i];
        data = data_of(page, warnings);
    }
    output_text(output, (const char *)report_page_head);
    output_write(output, data.items, data.count);
    output_text(output, (const char *)report_page_tail);
    text_free(&data);
}

void report_write(const struct report_subject *subject, struct output *output) {
    static const struct time_range all_time = {INT64_MIN, INT64_MAX};
    const struct trace *trace = subject->trace;
    struct thinning *thinning = subject->thinning;
    struct explainer *explainer = explainer_create(trace, subject->gc, &tail_subjects);
    if (thinning) {
        explainer_use_excerpt(explainer, thinning->excerpt);
    }
    struct explanations tails = tails_explain(explainer);
    struct totals totals =
        thinning ? thinning_take_totals(thinning) : totals_with_tails_first(subject, &tails);
    heat_maps_drop_excess(&totals.heat_maps);
    totals_find_examples(&totals, trace);
    heat_maps_charge(
        &totals.heat_maps, trace,
        thinning ? thinning_whole_ranges(thinning) : (struct time_ranges){&all_time, 1}, explainer);
    explainer_free(explainer);

    struct track_lookup lookup;
    track_lookup_init(&lookup, trace);
    struct page page = {
        .trace = trace,
        .lookup = &lookup,
        .gc = subject->gc,
        .selection = subject->selection,
        .totals = &totals,
        .thinning = thinning,
        .tails = &tails,
    };
    write_page(page, subject->warnings, output);
    track_lookup_free(&lookup);
    totals_free(&totals);
    explanations_free(&tails);
}
