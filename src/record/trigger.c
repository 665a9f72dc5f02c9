#include "record/trigger.h"

#include "record/clock.h"
#include "record/emit.h"
#include "record/housekeeper.h"
#include "record/session.h"
#include "record/snapshot.h"

enum {
    AFTERMATH_NS = 100000000,
    FIRST_PAUSE_NS = 1000000000, /* between snapshots; it doubles with each */
    MOST_SNAPSHOTS = 10,         /* of a session */
    STREAM_SNAPSHOT_CHUNKS = 4096,
    ASYNC_HASH_MASK = 0xff,
};

void triggers_arm(struct triggers *triggers) {
    triggers->least_ticks = UINT64_MAX;
    for (size_t i = 0; i < triggers->count; i++) {
        triggers->list[i].ticks = clock_ticks_in(triggers->list[i].ns);
        triggers->least_ticks = lesser(triggers->least_ticks, triggers->list[i].ticks);
    }
}

void triggers_reset_after_fork(struct triggers *triggers) {
    triggers->slow_spans = 0;
    triggers->due_ns = 0;
    triggers->quiet_until_ns = 0;
    triggers->written = 0;
}

static const struct trigger *find_trigger(const struct triggers *triggers,
                                          const struct etch_name *base, const char *sub) {
    char name[2 * TRIGGER_NAME_BYTES];
    put_name(name, sizeof name, base ? name_naming(base).name : NULL, sub);
    for (size_t i = 0; i < triggers->count; i++) {
        if (strcmp(triggers->list[i].name, name) == 0) {
            return &triggers->list[i];
        }
    }
    return NULL;
}

/* A forked child has no housekeeper, and so no triggers, until its first control call. */
static void judge_duration(struct triggers *triggers, const struct trigger *trigger,
                           uint64_t ticks) {
    if (trigger && (int64_t)ticks > (int64_t)trigger->ticks && housekeeper_is_running() &&
        FETCH_ADD(&triggers->slow_spans, 1) == 0) {
        housekeeper_wake();
    }
}

void triggers_check_span(struct triggers *triggers, const struct frame *frame, uint64_t ticks) {
    uint64_t duration = ticks - ticks_whole(frame->start);
    if (duration > triggers->least_ticks) {
        const char *sub =
            frame->token & MARK_HAS_TEXT ? frame->text + strlen(frame->text) + 1 : NULL;
        const struct etch_name *base = names_of_site(head_site((uint32_t)frame->site_word));
        judge_duration(triggers, find_trigger(triggers, base, sub), duration);
    }
}

/* Of two spans in flight that share a slot, the later takes it: a trigger may be missed. */
void triggers_check_async(struct triggers *triggers, const struct emission *emission,
                          uint64_t ticks) {
    const struct trigger *trigger =
        triggers->count ? find_trigger(triggers, emission->name, emission->sub) : NULL;
    if (!trigger) {
        return;
    }
    uint64_t hash = (emission->id * MOST_TRIGGERS + (uint64_t)(trigger - triggers->list)) *
                        0x9e3779b97f4a7c15U >>
                    40;
    uint64_t *slot =
        &triggers->async_starts[hash / (ASYNC_HASH_MASK + 1) / 16 % TRIGGER_ASYNC_SLOTS];
    if (emission->kind == RECORD_ASYNC_BEGIN) {
        STORE_RELAXED(slot, (ticks & ~(uint64_t)ASYNC_HASH_MASK) | (hash & ASYNC_HASH_MASK));
        return;
    }
    uint64_t start = LOAD_RELAXED(slot);
    if (start != 0 && (start & ASYNC_HASH_MASK) == (hash & ASYNC_HASH_MASK) &&
        COMPARE_SWAP(slot, &start, 0)) {
        judge_duration(triggers, trigger, ticks - start);
    }
}

/* Named for the path that was asked for, though the session's own file may have gone beside it. */
static int write_triggered_snapshot(const struct session *session, struct store *store) {
    struct trace_path base;
    int result = trace_path_expand(&base, session->pattern.text, session->literal_bytes);
    uint64_t most_chunks = store->is_ring ? UINT64_MAX : STREAM_SNAPSHOT_CHUNKS;
    return result == 0 ? snapshot_write_numbered(store, base.text, most_chunks) : result;
}

bool triggers_serve(struct session *session, struct store *store, bool is_last_chance) {
    struct triggers *triggers = &session->triggers;
    if (!triggers->due_ns && !LOAD(&triggers->slow_spans)) {
        return false;
    }
    int64_t now_ns = clock_monotonic_ns();
    if (!triggers->due_ns && now_ns >= triggers->quiet_until_ns &&
        triggers->written < MOST_SNAPSHOTS) {
        triggers->due_ns = now_ns + AFTERMATH_NS;
        triggers->due_position =
            store_position(store) + lesser(store->most_chunks, STREAM_SNAPSHOT_CHUNKS) / 8;
    }
    bool is_pending = triggers->due_ns != 0;
    if (is_pending && !is_last_chance && now_ns < triggers->due_ns &&
        store_position(store) < triggers->due_position) {
        return true;
    }
    uint64_t slow_spans = EXCHANGE(&triggers->slow_spans, 0);
    if (!is_pending || write_triggered_snapshot(session, store) != 0) {
        FETCH_ADD(&store->header->missed_triggers, slow_spans);
    }
    if (is_pending) {
        triggers->due_ns = 0;
        triggers->quiet_until_ns = now_ns + ((int64_t)FIRST_PAUSE_NS << triggers->written++);
    }
    return false;
}
