/* Sums up each collector in a few sentences. Each says only what the figures show. */
#include "gc/measure/steps.h"
#include "gc/measure/trends.h"

#include <math.h>

enum {
    PAUSES_TOLD = 3,
    /* A delay of this length is one that a person, or a request's deadline, notices. */
    LONG_PAUSE_NS = 100000000,
    VERY_LONG_PAUSE_NS = 1000000000,
};

static const double moderate_share = 0.01;
static const double high_share = 0.05;

struct verdict {
    struct gc_model *model;
    struct gc_collector *collector;
    major_cycles majors;
    int64_t forced_pause_ns;
    struct text sentence;
};

static void end_sentence(struct verdict *self, const char *kind) {
    struct string_pool *texts = &self->model->texts;
    string_id text = string_intern_text(texts, text_string(&self->sentence));
    VECTOR_PUSH(&self->collector->verdict, (struct gc_finding){kind, string_text(texts, text)});
    self->sentence.count = 0;
}

static void find_longest_pauses(const struct gc_model *model, struct gc_collector *collector) {
    uint32_t *longest = collector->longest_pauses;
    size_t count = 0;
    for (uint32_t i = 0; i < collector->pauses.count; i++) {
        uint32_t index = collector->pauses.first + i;
        int64_t duration_ns = model->pauses.items[index].duration_ns;
        size_t place = count;
        for (; place && model->pauses.items[longest[place - 1]].duration_ns < duration_ns;
             place--) {
            if (place < GC_LONGEST_PAUSES) {
                longest[place] = longest[place - 1];
            }
        }
        if (place < GC_LONGEST_PAUSES) {
            longest[place] = index;
        }
        count += count < GC_LONGEST_PAUSES;
    }
    collector->longest_pause_count = count;
}

static enum gc_impact impact_of(const struct gc_collector *collector) {
    int64_t longest_ns = collector->pauses.count ? collector->pause_distribution.max_ns : 0;
    if (collector->cost_share >= high_share || longest_ns >= VERY_LONG_PAUSE_NS) {
        return GC_IMPACT_HIGH;
    }
    if (isnan(collector->cost_share)) {
        return GC_IMPACT_UNKNOWN;
    }
    bool is_noticed = collector->cost_share >= moderate_share || longest_ns >= LONG_PAUSE_NS;
    return is_noticed ? GC_IMPACT_MODERATE : GC_IMPACT_NEGLIGIBLE;
}

static const struct {
    enum gc_time time;
    const char *words;
} cost_parts[] = {
    {GC_TIME_PAUSE, "pauses"},
    {GC_TIME_SAFEPOINT, "the way to safepoints"},
    {GC_TIME_STALL, "allocation stalls"},
    {GC_TIME_INCREMENTAL, "incremental work"},
};

static void tell_known_times(struct verdict *self) {
    text_add(&self->sentence, "The source does not show what share of the time the collector took");
    const char *separator = "; it shows ";
    for (size_t i = 0; i < COUNT_OF(cost_parts); i++) {
        int64_t ns = self->collector->time_ns[cost_parts[i].time];
        if (ns > 0) {
            text_format(&self->sentence, "%s%s in %s", separator, format_duration(ns).text,
                        cost_parts[i].words);
            separator = " and ";
        }
    }
    text_add(&self->sentence, ".");
}

/* Stalls and incremental work are summed over threads, so only what all threads lose is sure to be
 * the worst thread's. */
static const char *largest_cost_part(const struct gc_collector *collector) {
    const int64_t *time_ns = collector->time_ns;
    int64_t paused_ns =
        (int64_t)(collector->paused_share / collector->cost_share * (double)collector->cost_ns);
    int64_t safepoint_ns = time_max(0, time_ns[GC_TIME_SAFEPOINT]);
    int64_t own_ns = collector->cost_ns - paused_ns - safepoint_ns;
    enum gc_time largest = paused_ns >= safepoint_ns ? GC_TIME_PAUSE : GC_TIME_SAFEPOINT;
    if (own_ns > time_max(paused_ns, safepoint_ns)) {
        largest = time_ns[GC_TIME_STALL] > time_ns[GC_TIME_INCREMENTAL] ? GC_TIME_STALL
                                                                        : GC_TIME_INCREMENTAL;
    }
    size_t part = 0;
    while (cost_parts[part].time != largest) {
        part++;
    }
    return cost_parts[part].words;
}

static void tell_cost(struct verdict *self) {
    static const char *const openings[] = {
        [GC_IMPACT_NEGLIGIBLE] = "The collector does not matter here",
        [GC_IMPACT_MODERATE] = "The collector matters a little",
        [GC_IMPACT_HIGH] = "The collector matters",
    };
    const struct gc_collector *collector = self->collector;
    if (isnan(collector->cost_share)) {
        tell_known_times(self);
        end_sentence(self, "cost");
        return;
    }
    bool is_for_pauses = collector->cost_share < high_share && collector->pauses.count &&
                         collector->pause_distribution.max_ns >= LONG_PAUSE_NS;
    text_format(&self->sentence, "%s: it took %s of the time (%s)",
                is_for_pauses ? "The collector matters for latency" : openings[collector->impact],
                format_share(collector->cost_share).text, format_duration(collector->cost_ns).text);
    if (collector->cost_thread_name && collector->thread == NONE) {
        text_format(&self->sentence, " from %s", collector->cost_thread_name);
    }
    if (collector->cost_ns > 0) {
        text_format(&self->sentence, ", chiefly in %s", largest_cost_part(collector));
    }
    text_add(&self->sentence, ".");
    end_sentence(self, "cost");
}

static void tell_longest_pauses(struct verdict *self) {
    const struct gc_collector *collector = self->collector;
    size_t count = time_min((int64_t)collector->longest_pause_count, PAUSES_TOLD);
    if (count == 0) {
        return;
    }
    text_add(&self->sentence, count == 1 ? "The only pause took " : "The longest pauses took ");
    for (size_t i = 0; i < count; i++) {
        const struct gc_pause *pause = &self->model->pauses.items[collector->longest_pauses[i]];
        const char *kind = gc_pause_kind(self->model, pause);
        const char *cause = gc_pause_cause(self->model, pause);
        const char *separator = i + 1 < count ? ", " : " and ";
        text_format(&self->sentence, "%s%s", i ? separator : "",
                    format_duration(pause->duration_ns).text);
        if (kind && cause) {
            text_format(&self->sentence, " (%s: %s)", kind, cause);
        } else if (kind || cause) {
            text_format(&self->sentence, " (%s)", kind ? kind : cause);
        }
    }
    text_add(&self->sentence, ".");
    end_sentence(self, "longest_pauses");
}

static void tell_heap_growth(struct verdict *self) {
    struct heap_growth growth = trends_find_heap_growth(&self->majors);
    if (!growth.from) {
        return;
    }
    text_format(&self->sentence, "The heap keeps growing after collection, from %s to %s",
                format_bytes(growth.from->heap_after_bytes).text,
                format_bytes(growth.to->heap_after_bytes).text);
    if (!(self->collector->flags & GC_UNTIMED)) {
        text_format(&self->sentence, " in %s",
                    format_duration(growth.to->seen_ns - growth.from->seen_ns).text);
    }
    text_add(&self->sentence, ": a leak, or data that is still being loaded.");
    end_sentence(self, "heap_growth");
}

static void tell_forced(struct verdict *self) {
    const struct gc_collector *collector = self->collector;
    if (collector->forced_cycle_count == 0) {
        return;
    }
    text_format(&self->sentence, "%s of %s cycles %s forced by the program or a tool",
                format_count(collector->forced_cycle_count).text,
                format_count(collector->cycle_count).text,
                collector->forced_cycle_count == 1 ? "was" : "were");
    if (self->forced_pause_ns > 0) {
        double share = (double)self->forced_pause_ns / (double)collector->time_ns[GC_TIME_PAUSE];
        text_format(&self->sentence, ", with %s of the pause time (%s)", format_share(share).text,
                    format_duration(self->forced_pause_ns).text);
    }
    text_add(&self->sentence, ".");
    end_sentence(self, "forced");
}

static void tell_back_to_back(struct verdict *self) {
    struct back_to_back series = trends_find_back_to_back(self->model, &self->majors);
    if (!series.first) {
        return;
    }
    text_format(&self->sentence,
                "%s full collections ran back to back from %s on, and paused for %s of %s: the "
                "heap has too little room for what is live.",
                format_count(series.count).text,
                format_duration(gc_model_since_start(self->model, series.first->start_ns)).text,
                format_duration(series.paused_ns).text, format_duration(series.elapsed_ns).text);
    end_sentence(self, "back_to_back");
}

static void gather_cycles(const struct gc_model *model, struct verdict *verdicts) {
    struct map is_minor_of_kind = {0};
    for (size_t i = 0; i < model->cycles.count; i++) {
        const struct gc_cycle *cycle = &model->cycles.items[i];
        struct verdict *verdict = &verdicts[cycle->collector];
        uint32_t *is_minor = map_place(&is_minor_of_kind, (uintptr_t)cycle->kind, 0);
        if (*is_minor == MAP_ABSENT) {
            *is_minor = trends_is_minor_kind(cycle->kind);
        }
        if (!*is_minor) {
            VECTOR_PUSH(&verdict->majors, cycle);
        }
        if (cycle->flags & GC_FORCED) {
            gc_add_known(&verdict->forced_pause_ns, trends_paused_ns(model, cycle));
        }
    }
    map_free(&is_minor_of_kind);
}

void gc_give_verdicts(struct gc_model *model) {
    struct verdict *verdicts = memory_allocate(model->collectors.count, sizeof *verdicts);
    gather_cycles(model, verdicts);
    for (size_t i = 0; i < model->collectors.count; i++) {
        struct verdict *self = &verdicts[i];
        self->model = model;
        self->collector = &model->collectors.items[i];
        self->collector->impact = impact_of(self->collector);
        find_longest_pauses(model, self->collector);
        tell_cost(self);
        tell_longest_pauses(self);
        tell_heap_growth(self);
        tell_forced(self);
        tell_back_to_back(self);
        VECTOR_FREE(&self->majors);
        text_free(&self->sentence);
    }
    memory_free(verdicts);
}
