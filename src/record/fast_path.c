/* Events with ids or strings are put together on the stack, and then copied as plain words. */
#include "record/fast_path.h"

#include "record/category.h"
#include "record/session.h"

enum {
    STAGED_WORDS = 96
};

/* Fills in what only a busy writer knows. False if the general path must decide. */
FAST bool complete_ids(struct writer *writer, uint64_t site_word, uint64_t *ids) {
    enum record_kind kind = head_kind((uint32_t)site_word);
    if (kind <= RECORD_ASYNC_END) {
        const struct lane *lane = &writer->lanes[__builtin_ctz(writer->sessions)];
        ids[1] = session_async_generation(lane->session, lane->slot,
                                          category_of_number(site_word_category(site_word)));
        return writer->gate.trigger_ticks == UINT64_MAX;
    }
    if (kind > RECORD_LINK_IN) {
        return true;
    }
    const struct frame *frame = writer->track->top;
    if (kind == RECORD_LINK_OUT && writer->next_link) {
        ids[0] = writer->next_link++;
    }
    return ids[0] != 0 && (frame->token & writer->gate.marks) == writer->gate.marks &&
           site_word_category(frame->site_word) == site_word_category(site_word);
}

FAST bool fast_identified(struct fast_event event, uint64_t *ids) {
    struct writer *writer = fast_enter();
    if (UNLIKELY(!writer)) {
        return false;
    }
    struct fast_record record;
    if (UNLIKELY(!complete_ids(writer, event.site_word, ids) ||
                 !fast_write(writer, event, &record))) {
        return fast_leave(writer, false);
    }
    fast_commit(&record, head_kind((uint32_t)event.site_word) != RECORD_ASYNC_END);
    return fast_leave(writer, true);
}

OUT_OF_LINE bool fast_with_values(uint64_t site_word, uint32_t types, const uint64_t *words,
                                  uint64_t id, uint64_t *result) {
    enum record_kind kind = head_kind((uint32_t)site_word);
    uint64_t staged[STAGED_WORDS];
    staged[0] = kind == RECORD_LINK_OUT ? 0 : id;
    uint64_t *end = staged + kind_id_words(kind);
    if (types) {
        end = fast_copy_strings(end, (const char *)(staged + STAGED_WORDS), words, types);
    }
    if (UNLIKELY(!end || end == staged)) {
        return false;
    }
    size_t bytes = (size_t)(1 + end - staged) * WORD_BYTES;
    uint32_t head = head_of(kind, bytes, head_site((uint32_t)site_word));
    struct fast_event event = {site_word_of(head, site_word_category(site_word), (uint16_t)bytes),
                               SHAPE_WORDS, staged, 0};
    if (kind <= RECORD_COUNTER) {
        return kind == RECORD_BEGIN && result ? fast_begin(event, 0, result) : fast_event(event);
    }
    if (UNLIKELY(!fast_identified(event, staged))) {
        return false;
    }
    if (kind == RECORD_LINK_OUT) {
        *result = staged[0];
    }
    return true;
}
