#include "record/state/session.h"

#include "record/state/epoch.h"
#include "record/store/name_pages.h"

static struct {
    struct session *slots[SESSION_SLOTS];
    unsigned running;
} session_table;

struct session *session_in_slot(unsigned slot) {
    return LOAD(&session_table.slots[slot]);
}

unsigned sessions_running(void) {
    return LOAD(&session_table.running);
}

RARE void session_put_in_slot(unsigned slot, struct session *session) {
    STORE(&session_table.slots[slot], session);
    STORE(&session_table.running,
          (session_table.running & ~(1U << slot)) | (session ? 1U << slot : 0));
}

RARE void session_count_loss(struct session *session, enum record_kind kind) {
    struct file_header *header =
        session->store ? store_header(session->store) : session->family.parent_header;
    if (kind == RECORD_ASYNC_END) {
        FETCH_ADD(&session->lost_async_ends, 1);
    }
    if (header && kind != RECORD_ABANDON) {
        COMPARE_SWAP(&header->state, &(uint64_t){FILE_UNUSED}, FILE_OPEN);
        FETCH_ADD(kind_is_counted(kind) ? &header->dropped : &header->dropped_parts, 1);
    }
}

RARE void session_copy_definitions(struct session *session, size_t most) {
    const struct definition *definition = EXCHANGE(&session->uncopied, NULL);
    for (; session->store && definition && most > 0; definition = definition->older, most--) {
        name_pages_add(session->store, definition->entry, definition->id);
    }
    if (session->store && definition) {
        STORE(&session->uncopied, definition);
    }
}

/* The definition was listed before this looks for sessions; a session is published, or woken,
 * before it looks at the list. So at least one of the two copies it. */
RARE void sessions_define(const struct definition *definition) {
    epoch_reader_enter();
    for (unsigned slot = 0; definition && slot < SESSION_SLOTS; slot++) {
        struct session *session = session_in_slot(slot);
        if (session && session->store && !LOAD(&session->is_dormant)) {
            name_pages_add(session->store, definition->entry, definition->id);
        }
    }
    epoch_reader_leave();
}
