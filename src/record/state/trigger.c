#include "record/state/trigger.h"

#include "record/os/clock.h"

RARE void triggers_arm(struct triggers *triggers) {
    watch_table_free(&triggers->open_spans);
    size_t kept_bytes = offsetof(struct triggers, fired_count);
    memset((char *)triggers + kept_bytes, 0, sizeof *triggers - kept_bytes);
    triggers->least_ticks = UINT64_MAX;
    triggers->hang_ticks = clock_ticks_in(HANG_NS);
    for (size_t i = 0; i < triggers->count; i++) {
        triggers->list[i].ticks = clock_ticks_in(triggers->list[i].ns);
        triggers->least_ticks = lesser(triggers->least_ticks, triggers->list[i].ticks);
    }
}

RARE unsigned triggers_match(const struct triggers *triggers, const struct etch_name *name,
                             const char *sub) {
    if (triggers->count == 0) {
        return 0;
    }
    char text[2 * TRIGGER_NAME_BYTES];
    put_name(text, sizeof text, name_naming(name).name, sub);
    unsigned strictest = 0;
    for (unsigned i = 0; i < triggers->count; i++) {
        const struct trigger *trigger = &triggers->list[i];
        if (glob_matches(slice_of(trigger->name), slice_of(text)) &&
            (!strictest || trigger->ns < triggers->list[strictest - 1].ns)) {
            strictest = i + 1;
        }
    }
    return strictest;
}

RARE uint64_t triggers_fire(struct triggers *triggers, uint64_t duration_ns) {
    uint64_t worst_ns = LOAD(&triggers->worst_ns);
    if (LOAD(&triggers->fired_count) == 0 && duration_ns <= worst_ns + worst_ns / 4 &&
        clock_monotonic_ns() < LOAD(&triggers->quiet_until_ns)) {
        return 0;
    }
    raise_to(&triggers->fired_ns, duration_ns);
    return FETCH_ADD(&triggers->fired_count, 1) + 1;
}
