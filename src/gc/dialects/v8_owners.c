#include "gc/dialects/v8_owners.h"

#include "gc/draft.h"

/* In place of a collector: more than one fits. */
#define SEVERAL (NONE - 1)

static const struct v8_owner nobody = {NONE, NONE};

static int64_t epoch_of(const struct v8_owners *self, uint32_t span) {
    return gc_span_integer(self->trace, span, self->epoch_key);
}

static process_id process_of(const struct v8_owners *self, uint32_t span) {
    return catalog_track(&self->trace->catalog, self->trace->spans.track[span])->process;
}

static uint64_t heap_of(const struct v8_owners *self, uint32_t span, unsigned traits) {
    return map_pair(process_of(self, span), traits & V8_OILPAN);
}

static bool is_v8_work(const struct trace *trace, uint32_t span) {
    const char *name = catalog_text(&trace->catalog, trace->spans.name[span]);
    return strncmp(name, "V8.GC", strlen("V8.GC")) == 0;
}

struct v8_owners v8_owners_create(const struct trace *trace) {
    struct v8_owners self = {trace, .epoch_key = string_find(&trace->catalog.strings, "epoch")};
    for (size_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        if (!is_v8_work(trace, link->to)) {
            continue;
        }
        *map_place(&self.cause_of_span, link->to, 0) = link->from;
        uint32_t *effect = map_place(&self.effect_of_span, link->from, 0);
        if (*effect == MAP_ABSENT || epoch_of(&self, *effect) == UNKNOWN) {
            *effect = link->to;
        }
    }
    return self;
}

void v8_owners_free(struct v8_owners *self) {
    VECTOR_FREE(&self->owners);
    map_free(&self->owner_of_epoch);
    map_free(&self->owner_of_cause);
    map_free(&self->cause_of_span);
    map_free(&self->effect_of_span);
    map_free(&self->only_collector);
}

void v8_owners_add_collector(struct v8_owners *self, process_id process, uint32_t collector) {
    uint32_t *only = map_place(&self->only_collector, process, 0);
    *only = *only == MAP_ABSENT ? collector : SEVERAL;
}

static struct v8_owner *owner_place(struct v8_owners *self, uint32_t *index) {
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)self->owners.count;
        VECTOR_PUSH(&self->owners, nobody);
    }
    return &self->owners.items[*index];
}

void v8_owners_learn(struct v8_owners *self, uint32_t span, unsigned traits,
                     struct v8_owner owner) {
    int64_t epoch = epoch_of(self, span);
    uint32_t effect = map_get(&self->effect_of_span, span, 0);
    if (effect != MAP_ABSENT) {
        *owner_place(self, map_place(&self->owner_of_cause, span, 0)) = owner;
        epoch = epoch == UNKNOWN ? epoch_of(self, effect) : epoch;
    }
    if (epoch == UNKNOWN) {
        return;
    }
    struct v8_owner *known = owner_place(
        self, map_place(&self->owner_of_epoch, heap_of(self, span, traits), (uint64_t)epoch));
    bool is_only = known->collector == NONE || known->collector == owner.collector;
    known->collector = is_only ? owner.collector : SEVERAL;
    if (traits & V8_NAMES_EPOCH) {
        known->cycle = owner.cycle;
    }
}

static struct v8_owner owner_at(const struct v8_owners *self, uint32_t index) {
    bool is_clear = index != MAP_ABSENT && self->owners.items[index].collector != SEVERAL;
    return is_clear ? self->owners.items[index] : nobody;
}

struct v8_owner v8_owner_by_epoch(const struct v8_owners *self, uint32_t span, unsigned traits) {
    uint64_t epoch = (uint64_t)epoch_of(self, span);
    return owner_at(self, map_get(&self->owner_of_epoch, heap_of(self, span, traits), epoch));
}

struct v8_owner v8_owner_of_helper(const struct v8_owners *self, uint32_t span, unsigned traits,
                                   struct v8_owner outer) {
    struct v8_owner owner = v8_owner_by_epoch(self, span, traits);
    owner = owner.collector == NONE ? outer : owner;
    uint32_t cause = map_get(&self->cause_of_span, span, 0);
    if (owner.collector == NONE && cause != MAP_ABSENT) {
        owner = owner_at(self, map_get(&self->owner_of_cause, cause, 0));
    }
    if (owner.collector == NONE) {
        uint32_t only = map_get(&self->only_collector, process_of(self, span), 0);
        owner.collector = only < SEVERAL ? only : NONE;
    }
    return owner;
}
