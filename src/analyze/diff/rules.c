/* Each rule leaves room for what identical code does by chance, such as a request in flight at the
 * exit, or a count that varies from run to run. */
#include "analyze/diff/rules.h"

#include "analyze/rounding.h"
#include "base/sort.h"
#include "base/text.h"
#include "format/glob.h"

/* A name matters if it holds this much of the time, or for its count this much of the spans. */
static const double real_time_share = 0.01;
static const double real_count_share = 0.1;
/* Work is clearly less if it fell by this much, or by the gate's limit if that is higher, and
 * chance would do that this seldom. */
static const double clear_fall = 0.1;
static const double clear_fall_chance = 0.001;

const char *rule_name(enum rule rule) {
    static const char *const names[RULE_COUNT] = {
        [RULE_CRASHES] = "crashes",       [RULE_LOST_EVENTS] = "lost-events",
        [RULE_UNFINISHED] = "unfinished", [RULE_MISSING] = "missing",
        [RULE_LESS_WORK] = "less-work",
    };
    return names[rule];
}

static const char *keep_text(struct rules *rules, struct slice text) {
    return arena_copy_text(&rules->texts, text.start, text.length);
}

void rules_allow(struct rules *rules, const char *list) {
    VECTOR_PUSH(&rules->allowances, keep_text(rules, slice_of(list))); /* a name may hold a comma */
    for (struct slice term; list_take(&list, &term);) {
        const char *text = keep_text(rules, term);
        const char *sign = strchr(text, '=');
        VECTOR_PUSH(&rules->allowances, text);
        if (sign) {
            const char *base_name = keep_text(rules, (struct slice){text, (size_t)(sign - text)});
            VECTOR_PUSH(&rules->renamings, (struct renaming){{base_name, sign + 1}});
        }
    }
}

static const char *translate(const struct rules *rules, const char *name, enum side from,
                             enum side to) {
    for (size_t i = 0; i < rules->renamings.count; i++) {
        if (strcmp(rules->renamings.items[i].names[from], name) == 0) {
            return rules->renamings.items[i].names[to];
        }
    }
    return name;
}

const char *rules_new_name(const struct rules *rules, const char *name) {
    return translate(rules, name, SIDE_BASE, SIDE_NEW);
}

const char *rules_base_name(const struct rules *rules, const char *name) {
    return translate(rules, name, SIDE_NEW, SIDE_BASE);
}

static bool is_allowed(const struct rules *rules, enum rule rule, const char *name) {
    for (size_t i = 0; i < rules->allowances.count; i++) {
        struct slice term = slice_of(rules->allowances.items[i]);
        struct slice rest = term;
        if (slice_take_prefix(&rest, rule_name(rule))) {
            if (rest.length == 0) {
                return true;
            }
            term = slice_take_prefix(&rest, ":") ? rest : term;
        }
        if (name && glob_matches(term, slice_of(name))) {
            return true;
        }
    }
    return false;
}

__attribute__((format(printf, 4, 5))) static void
add_violation(struct rules *rules, enum rule rule, const char *name, const char *format, ...) {
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    struct violation violation = {rule, name, keep_text(rules, slice_of(text_string(&message))),
                                  is_allowed(rules, rule, name)};
    VECTOR_PUSH(&rules->violations, violation);
    text_free(&message);
}

void rules_add_run(struct rules *rules, enum side side, struct run_outcome outcome) {
    outcome.path = keep_text(rules, slice_of(outcome.path));
    VECTOR_PUSH(&rules->runs[side], outcome);
}

void rules_add_work(struct rules *rules, enum side side, struct subject subject,
                    struct name_work work) {
    uint32_t number = subject_table_number(&rules->subjects, subject);
    VECTOR_EXTEND(&rules->histories, (size_t)number + 1);
    struct name_history *history = &rules->histories.items[number];
    VECTOR_EXTEND(&history->runs[side], rules->runs[side].count);
    *VECTOR_LAST(&history->runs[side]) = work;
}

/* Some of the runs of one side. */
struct run_tally {
    size_t count;
    const char *first_path;
};

static void tally_run(struct run_tally *tally, const struct run_outcome *run, bool belongs) {
    if (belongs && tally->count++ == 0) {
        tally->first_path = run->path;
    }
}

static void check_runs(struct rules *rules) {
    bool base_failed = false;
    for (size_t i = 0; i < rules->runs[SIDE_BASE].count; i++) {
        base_failed |= rules->runs[SIDE_BASE].items[i].failed;
    }
    struct run_tally crashed = {0};
    struct run_tally failed = {0};
    struct run_tally lossy = {0};
    size_t count = rules->runs[SIDE_NEW].count;
    for (size_t i = 0; i < count; i++) {
        const struct run_outcome *run = &rules->runs[SIDE_NEW].items[i];
        tally_run(&crashed, run, run->crashed);
        tally_run(&failed, run, run->failed && !run->crashed && !base_failed);
        tally_run(&lossy, run, run->lost_events);
    }
    if (crashed.count) {
        add_violation(rules, RULE_CRASHES, NULL,
                      "%zu of %zu new runs crashed, were killed or are cut short; the first is %s",
                      crashed.count, count, crashed.first_path);
    }
    if (failed.count) {
        add_violation(
            rules, RULE_CRASHES, NULL,
            "%zu of %zu new runs exited with a failure, and no base run did; the first is %s",
            failed.count, count, failed.first_path);
    }
    if (lossy.count) {
        add_violation(rules, RULE_LOST_EVENTS, NULL,
                      "%zu of %zu new runs lost events or cannot be read whole; the first is %s",
                      lossy.count, count, lossy.first_path);
    }
}

/* One name over the runs of one side. */
struct side_work {
    bool is_present;
    double time_share; /* means over the runs */
    double count_share;

    /* Over the runs that lost nothing. */
    VECTOR(double) finished; /* rising */
    uint64_t least_unfinished;
    uint64_t most_unfinished;
    uint64_t most_overdue;
};

static struct side_work side_work_of(const struct rules *rules, uint32_t subject, enum side side) {
    const struct name_history *history = &rules->histories.items[subject];
    struct side_work all = {.is_present = history->runs[side].count > 0};
    size_t run_count = rules->runs[side].count;
    for (size_t run = 0; run < run_count; run++) {
        struct name_work work = run < history->runs[side].count ? history->runs[side].items[run]
                                                                : (struct name_work){0};
        all.time_share += work.time_share / (double)run_count;
        all.count_share += work.count_share / (double)run_count;
        if (rules->runs[side].items[run].lost_events) {
            continue;
        }
        if (!all.finished.count || work.unfinished < all.least_unfinished) {
            all.least_unfinished = work.unfinished;
        }
        if (work.unfinished > all.most_unfinished) {
            all.most_unfinished = work.unfinished;
        }
        if (work.overdue > all.most_overdue) {
            all.most_overdue = work.overdue;
        }
        VECTOR_PUSH(&all.finished, (double)work.finished);
    }
    numbers_sort(all.finished.items, all.finished.count);
    return all;
}

static void check_unfinished(struct rules *rules, const char *name, const struct side_work *base,
                             const struct side_work *new) {
    bool hangs = new->most_overdue > 2 * base->most_overdue;
    bool never_finishes =
        new->finished.count >= DIFF_MIN_RUNS &&new->least_unfinished > 2 * base->most_unfinished;
    if (hangs || never_finishes) {
        add_violation(rules, RULE_UNFINISHED, name,
                      "new runs leave up to %s '%s' spans unfinished, and base runs up to %s",
                      format_count((int64_t) new->most_unfinished).text, name,
                      format_count((int64_t)base->most_unfinished).text);
    }
}

static void check_work(struct rules *rules, const char *name, const struct side_work *base,
                       const struct side_work *new, double tolerance) {
    struct measurements before = {base->finished.items, base->finished.count};
    struct measurements after = {new->finished.items, new->finished.count};
    struct ratio_estimate estimate = ratio_estimate(before, after, 1);
    double least = before.items[0];
    double most = before.items[before.count - 1];
    bool all_fell = after.items[after.count - 1] < least && before.count >= DIFF_MIN_RUNS &&
                    after.count >= DIFF_MIN_RUNS && least == most;
    if (estimate.ratio < 1 / (1 + fmax(clear_fall, tolerance)) &&
        (all_fell || estimate.p_value < clear_fall_chance)) {
        add_violation(rules, RULE_LESS_WORK, name,
                      "a new run finishes about %s '%s' spans, and a base run %s",
                      format_count(whole_ns(estimate.after)).text, name,
                      format_count(whole_ns(estimate.before)).text);
    } else if (after.items[0] < least / 2 - 2 * (most - least)) {
        add_violation(rules, RULE_LESS_WORK, name,
                      "one new run finishes only %s '%s' spans, and every base run at least %s",
                      format_count(whole_ns(after.items[0])).text, name,
                      format_count(whole_ns(least)).text);
    }
}

/* The most time that a name holds which only the new runs have. */
static double largest_added_share(const struct rules *rules) {
    double largest = 0;
    for (uint32_t subject = 0; subject < rules->histories.count; subject++) {
        if (!rules->histories.items[subject].runs[SIDE_BASE].count) {
            struct side_work new = side_work_of(rules, subject, SIDE_NEW);
            largest = fmax(largest, new.time_share);
            VECTOR_FREE(&new.finished);
        }
    }
    return largest;
}

static void check_name(struct rules *rules, uint32_t subject, double added_share,
                       double tolerance) {
    const char *name = rules->subjects.subjects.items[subject].name;
    struct side_work base = side_work_of(rules, subject, SIDE_BASE);
    struct side_work new = side_work_of(rules, subject, SIDE_NEW);
    bool holds_time = base.time_share >= real_time_share;
    if (!new.is_present) {
        /* A small span may have been renamed, and grown large under its new name. */
        bool is_in_every_run = base.finished.count && base.finished.items[0] > 0;
        if (holds_time || (is_in_every_run && added_share >= real_time_share)) {
            add_violation(rules, RULE_MISSING, name,
                          "no new run has '%s', which held %s of the base runs' time%s", name,
                          format_share(base.time_share).text,
                          holds_time ? "" : ", and may have been renamed");
        }
    } else if (base.finished.count && new.finished.count) {
        check_unfinished(rules, name, &base, &new);
        if (holds_time || base.count_share >= real_count_share) {
            check_work(rules, name, &base, &new, tolerance);
        }
    }
    VECTOR_FREE(&base.finished);
    VECTOR_FREE(&new.finished);
}

static bool violation_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct violation *)a)->rule < ((const struct violation *)b)->rule;
}

size_t rules_check(struct rules *rules, double tolerance) {
    check_runs(rules);
    double added_share = largest_added_share(rules);
    for (uint32_t subject = 0; subject < rules->histories.count; subject++) {
        check_name(rules, subject, added_share, tolerance);
    }
    VECTOR_SORT(&rules->violations, violation_before, NULL);
    size_t count = 0;
    for (size_t i = 0; i < rules->violations.count; i++) {
        count += !rules->violations.items[i].is_allowed;
    }
    return count;
}

void rules_free(struct rules *rules) {
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < rules->histories.count; i++) {
            VECTOR_FREE(&rules->histories.items[i].runs[side]);
        }
        VECTOR_FREE(&rules->runs[side]);
    }
    VECTOR_FREE(&rules->histories);
    VECTOR_FREE(&rules->renamings);
    VECTOR_FREE(&rules->allowances);
    VECTOR_FREE(&rules->violations);
    subject_table_free(&rules->subjects);
    arena_free(&rules->texts);
}
