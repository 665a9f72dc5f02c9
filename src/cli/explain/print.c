#include "cli/explain/print.h"

#include "analyze/rounding.h"
#include "cli/explain/tables.h"
#include "cli/explain/unknowns.h"
#include "cli/table.h"

#include <stdio.h>

static struct label format_size(size_t count) {
    return format_count((int64_t)count);
}

/* A round time that can be typed, such as "65us". */
static struct label format_option_time(double time_ns) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    double amount = time_ns;
    for (; amount >= 1000 && unit + 1 < COUNT_OF(units); unit++) {
        amount /= 1000;
    }
    struct label label;
    snprintf(label.text, sizeof label.text, "%.*f%s", amount < 10 && unit > 0, amount, units[unit]);
    return label;
}

/* Appends "slowest 1%", "12 above 5.00 ms", "the one that fired". */
static void describe_slow(const struct explanation *explanation, const struct slow_choice *choice,
                          struct text *text) {
    struct label count = format_size(explanation->slow_count);
    const char *how_many = explanation->slow_count == 1 ? "one" : count.text;
    if (explanation->are_fired) {
        text_format(text, "the %s that fired", how_many);
    } else if (choice->rule == SLOW_ABOVE) {
        text_format(text, "the %s above %s", how_many, format_duration(choice->above_ns).text);
    } else if (choice->rule == SLOW_DEFAULT && choice->where_key) {
        text_format(text, "the %s", how_many);
    } else if (choice->rule == SLOW_COUNT || explanation->slow_count == 1) {
        text_format(text, "slowest %s", how_many);
    } else {
        text_format(text, "slowest %g%%", choice->rule == SLOW_SHARE ? choice->percent : 1);
    }
    if (choice->where_key) {
        text_add(text, " with ");
        slow_choice_describe_value(choice, text);
    }
}

static void print_headline(const struct explanation *explanation,
                           const struct slow_choice *choice) {
    size_t count = explanation->count + explanation->open_count;
    struct label slow = format_duration(explanation->slow_ns);
    if (count == 1 && explanation->slow_count) {
        print_heading("%s: 1 span of %s", explanation->name, slow.text);
        return;
    }
    struct text line = {0};
    text_format(&line, "%s: %s span%s; median %s, ", explanation->name, format_size(count).text,
                count == 1 ? "" : "s", format_duration(explanation->median_ns).text);
    if (!explanation->slow_count) {
        text_format(&line, "longest %s", format_duration(explanation->max_ns).text);
    } else {
        describe_slow(explanation, choice, &line);
        text_format(&line, " %s", slow.text);
    }
    if (explanation->slow_count && explanation->typical_count) {
        text_format(&line, " (%s%s over the mean of the rest)",
                    explanation->extra_ns < 0 ? "" : "+",
                    format_duration(explanation->extra_ns).text);
    }
    print_heading("%s", text_string(&line));
    text_free(&line);
}

/* What the reader must know before the causes. */
static void print_remarks(const struct explanation *explanation) {
    const struct start_wait *wait = &explanation->start_wait;
    if (wait->is_worse) {
        print_line(
            "  The wait before they start has the worse tail. From %s, the median wait is %s,",
            wait->from, format_duration(wait->median_ns).text);
        print_line("  and the longest 1%% wait %s%s%s.", format_duration(wait->slow_ns).text,
                   wait->behind ? ", mostly behind " : "", wait->behind ? wait->behind : "");
    }
    if (explanation->has_humps) {
        const struct hump *humps = explanation->humps;
        double between_ns = sqrt((double)humps[0].median_ns * (double)humps[1].median_ns);
        print_line("  There are two humps: %s take about %s, and %s about %s. To compare them: "
                   "--above %s",
                   format_share(humps[0].share).text, format_duration(humps[0].median_ns).text,
                   format_share(humps[1].share).text, format_duration(humps[1].median_ns).text,
                   format_option_time(between_ns).text);
    }
    if (explanation->open_count) {
        print_line("  %s had not ended, and count%s with the time until the snapshot.",
                   explanation->open_count == 1 ? "One" : format_size(explanation->open_count).text,
                   explanation->open_count == 1 ? "s" : "");
    } else if (explanation->oldest_open_ns > explanation->max_ns) {
        print_line("  One had been open for %s when the trace ended, and is not counted. etch info "
                   "shows where.",
                   format_duration(explanation->oldest_open_ns).text);
    }
}

static void print_no_tail(const struct explanation *explanation, const struct slow_choice *choice) {
    print_line("%s", "");
    if (!explanation->slow_count) {
        struct text which = {0};
        if (choice->rule == SLOW_ABOVE) {
            text_format(&which, " is above %s", format_duration(choice->above_ns).text);
        }
        if (choice->where_key) {
            text_add(&which, which.count ? " and has " : " has ");
            slow_choice_describe_value(choice, &which);
        }
        print_line("  None of them%s, so there is nothing to explain.", text_string(&which));
        text_free(&which);
    } else if (choice->where_key) {
        print_line(
            "  These are no slower than the rest to speak of, so there is nothing to explain.");
    } else {
        print_line("  There is no tail to speak of: the slowest are hardly slower than the rest.");
    }
}

static void print_what_was_left_out(const struct explanation *explanation) {
    size_t unended = explanation->incomplete_count - explanation->open_count;
    bool is_sample = explanation->slow_count &&
                     explanation->examined_slow_count + explanation->examined_typical_count <
                         explanation->slow_count + explanation->typical_count;
    if (unended || is_sample) {
        print_line("%s", "");
    }
    if (unended) {
        print_line("  left out: %s that never ended", format_size(unended).text);
    }
    if (is_sample) {
        print_line("  The first line and the worst are exact. The rest is from a sample of %s slow "
                   "and %s typical spans;",
                   format_size(explanation->examined_slow_count).text,
                   format_size(explanation->examined_typical_count).text);
        print_line("  a share may be off by up to about %.0f points. --exact examines them all.",
                   fmax(2, ceil(100 * explanation->sampling_error)));
    }
}

void print_explanation(const struct explanation *explanation, const struct slow_choice *choice,
                       const struct trace *trace, size_t max_rows) {
    print_headline(explanation, choice);
    print_remarks(explanation);
    if (explanation->has_tail) {
        print_cause_table(explanation, max_rows);
        print_what_is_unknown(explanation, trace);
    } else {
        print_no_tail(explanation, choice);
    }
    print_meanwhile_table(explanation);
    print_wait_table(explanation, max_rows);
    print_value_table(explanation, trace);
    print_worst_table(explanation, trace);
    print_what_was_left_out(explanation);
}

void print_tails(const struct explanations *tails, const struct slow_choice *choice) {
    if (!tails->count) {
        print_line("no span name has a tail to speak of");
        return;
    }
    bool is_default = choice->rule == SLOW_DEFAULT && !choice->where_key;
    for (size_t i = 0; i < tails->count; i++) {
        is_default &= !tails->items[i].are_fired;
    }
    struct table *table = table_create(0);
    table_column(table, "worst tails", ALIGN_LEFT);
    const char *const figures[] = {"count", "median", is_default ? "slowest 1%" : "slow ones",
                                   "time lost"};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        table_column(table, figures[i], ALIGN_RIGHT);
    }
    table_column(table, "largest cause", ALIGN_LEFT);
    struct text cause = {0};
    for (size_t i = 0; i < tails->count; i++) {
        const struct explanation *tail = &tails->items[i];
        cause.count = 0;
        if (tail->causes.count) {
            text_format(&cause, "%4s ", format_share(tail->causes.items[0].share).text);
            cause_describe(&tail->causes.items[0], &cause);
        }
        table_text(table, tail->name);
        table_count(table, (int64_t)tail->count);
        table_duration(table, tail->median_ns);
        table_duration(table, tail->slow_ns);
        table_duration(table, whole_ns((double)tail->extra_ns * (double)tail->slow_count));
        table_text(table, text_string(&cause));
    }
    text_free(&cause);
    table_print(table);
    print_line("%s", "");
    print_line("For the whole account of one: etch explain TRACE NAME");
}
