#include "model/select/selection.h"

#include "format/glob.h"

bool selection_has_window(const struct selection *selection) {
    return selection->has_from || selection->has_to || selection->has_last;
}

bool selection_needs_first_pass(const struct selection *selection) {
    return selection_has_window(selection) || selection->threads.count > 0;
}

bool selection_is_everything(const struct selection *selection) {
    return !selection_needs_first_pass(selection) && selection->categories.count == 0 &&
           selection->names.count == 0 && !selection->keeps_name && selection->ranges.count == 0;
}

int64_t selection_from_ns(const struct selection *selection, int64_t start_ns) {
    return selection->has_from ? add_saturating(start_ns, selection->from_ns) : INT64_MIN;
}

int64_t selection_to_ns(const struct selection *selection, int64_t start_ns) {
    return selection->has_to ? add_saturating(start_ns, selection->to_ns) : INT64_MAX;
}

struct time_range selection_window(const struct selection *selection, struct extent life) {
    struct time_range window = {selection_from_ns(selection, life.first_ns),
                                selection_to_ns(selection, life.first_ns)};
    if (selection->has_last) {
        int64_t from_ns = add_saturating(life.last_ns, -selection->last_ns);
        window.from_ns = from_ns > life.first_ns ? from_ns : life.first_ns;
    }
    return window;
}

struct time_range selection_window_of(const struct selection *selection,
                                      const struct catalog *catalog) {
    bool is_live = false;
    for (size_t i = 0; i < catalog->sources.count; i++) {
        is_live |= catalog->sources.items[i].state == SOURCE_LIVE;
    }
    struct extent life = catalog->life;
    for (size_t i = 0; is_live && i < catalog->processes.count; i++) {
        int64_t alive_ns = catalog->processes.items[i].last_alive_ns;
        life.last_ns = alive_ns != 0 && alive_ns > life.last_ns ? alive_ns : life.last_ns;
    }
    return selection_window(selection, life);
}

bool selection_has_name(const struct selection *selection, const char *name) {
    for (size_t i = 0; i < selection->names.count; i++) {
        if (glob_matches(slice_of(selection->names.items[i]), slice_of(name))) {
            return true;
        }
    }
    return selection->names.count == 0;
}

/* The last term that matches decides. */
static bool has_one_category(const struct patterns *patterns, struct slice category) {
    bool any_includes = false;
    bool matched = false;
    bool included = false;
    for (size_t i = 0; i < patterns->count; i++) {
        struct slice term;
        for (const char *list = patterns->items[i]; list_take(&list, &term);) {
            bool includes = !slice_take_prefix(&term, "-");
            any_includes |= includes;
            if (glob_matches(term, category)) {
                matched = true;
                included = includes;
            }
        }
    }
    return matched ? included : !any_includes;
}

bool selection_has_category(const struct selection *selection, const char *category) {
    struct slice member;
    list_take(&category, &member);
    do {
        if (has_one_category(&selection->categories, member)) {
            return true;
        }
    } while (list_take(&category, &member));
    return false;
}

static bool any_matches(const struct patterns *patterns, const char *text) {
    for (size_t i = 0; i < patterns->count; i++) {
        const char *list = patterns->items[i];
        struct slice term = slice_of(list); /* first whole, since a name may hold a comma */
        do {
            if (glob_matches(term, slice_of(text))) {
                return true;
            }
        } while (list_take(&list, &term));
    }
    return false;
}

bool selection_has_track(const struct selection *selection, const struct catalog *catalog,
                         track_id id) {
    enum {
        MOST_ANCESTORS = 64
    }; /* a damaged trace may have a loop of parents */
    bool matches = selection->threads.count == 0;
    struct text tid = {0};
    for (int step = 0; !matches && id != NONE && step < MOST_ANCESTORS; step++) {
        const struct track *track = catalog_track(catalog, id);
        matches =
            track->name && any_matches(&selection->threads, catalog_text(catalog, track->name));
        if (!matches && track->kind == TRACK_THREAD) {
            tid.count = 0;
            catalog_describe_identity(catalog, track->tid, &tid);
            matches = any_matches(&selection->threads, text_string(&tid));
        }
        id = track->parent;
    }
    text_free(&tid);
    return matches;
}
