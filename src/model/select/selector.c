#include "model/select/selector.h"

enum track_verdict {
    TRACK_NOT_ASKED,
    TRACK_SELECTED,
    TRACK_LEFT_OUT
};

void selector_init(struct selector *selector, const struct selection *selection,
                   struct catalog *catalog) {
    *selector = (struct selector){
        .selection = selection,
        .catalog = catalog,
        .window = selection_window_of(selection, catalog),
        .ranges = selection->ranges,
    };
    if (selector->ranges.count == 0) {
        selector->ranges = (struct time_ranges){&selector->window, 1};
    }
    catalog->window = (struct extent){selection_has_window(selection), selector->window.from_ns,
                                      selector->window.to_ns};
}

void selector_free(struct selector *selector) {
    VECTOR_FREE(&selector->string_verdicts);
    VECTOR_FREE(&selector->track_verdicts);
}

bool selector_has_track(struct selector *selector, track_id track) {
    if (selector->selection->threads.count == 0) {
        return true;
    }
    VECTOR_EXTEND(&selector->track_verdicts, (size_t)track + 1);
    uint8_t *verdict = &selector->track_verdicts.items[track];
    if (*verdict == TRACK_NOT_ASKED) {
        bool selected = selection_has_track(selector->selection, selector->catalog, track);
        *verdict = selected ? TRACK_SELECTED : TRACK_LEFT_OUT;
    }
    return *verdict == TRACK_SELECTED;
}

void selector_admit_track(struct selector *selector, track_id track) {
    VECTOR_EXTEND(&selector->track_verdicts, (size_t)track + 1);
    selector->track_verdicts.items[track] = TRACK_SELECTED;
}

static uint8_t *verdict_of(struct selector *selector, string_id string) {
    VECTOR_EXTEND(&selector->string_verdicts, (size_t)string + 1);
    return &selector->string_verdicts.items[string];
}

static uint8_t judge_name(struct selector *selector, string_id name) {
    uint8_t *verdict = verdict_of(selector, name);
    if (!(*verdict & VERDICT_NAME_ASKED)) {
        const struct selection *selection = selector->selection;
        const char *text = catalog_text(selector->catalog, name);
        *verdict |= VERDICT_NAME_ASKED;
        if (selection_has_name(selection, text)) {
            bool kept = !selection->keeps_name || selection->keeps_name(text);
            *verdict |= VERDICT_NAME_MATCHES | (kept ? VERDICT_NAME_KEPT : 0);
        }
    }
    return *verdict;
}

static bool has_category(struct selector *selector, string_id category) {
    uint8_t *verdict = verdict_of(selector, category);
    if (!(*verdict & VERDICT_CATEGORY_ASKED)) {
        bool matches =
            selection_has_category(selector->selection, catalog_text(selector->catalog, category));
        *verdict |= VERDICT_CATEGORY_ASKED | (matches ? VERDICT_CATEGORY_MATCHES : 0);
    }
    return *verdict & VERDICT_CATEGORY_MATCHES;
}

static bool take_category(struct selector *selector, string_id category) {
    if (!has_category(selector, category)) {
        return false;
    }
    uint8_t *verdict = verdict_of(selector, category);
    if (category && !(*verdict & VERDICT_CATEGORY_LISTED)) {
        VECTOR_PUSH(&selector->catalog->categories, category);
    }
    *verdict |= VERDICT_CATEGORY_LISTED;
    return true;
}

bool selector_has_name(struct selector *selector, string_id category, string_id name) {
    return (judge_name(selector, name) & VERDICT_NAME_KEPT) && has_category(selector, category);
}

bool selector_take_new_name(struct selector *selector, string_id category, string_id name) {
    return (judge_name(selector, name) & VERDICT_NAME_KEPT) && take_category(selector, category);
}

bool selector_has_counter(struct selector *selector, const struct track *counter, int64_t time_ns) {
    return selector_has_time(selector, time_ns) &&
           (judge_name(selector, counter->name) & VERDICT_NAME_MATCHES) &&
           take_category(selector, counter->category);
}
