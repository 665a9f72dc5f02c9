#include "record/event/prepare.h"

#include "record/event/declare.h"
#include "record/event/retraction.h"
#include "record/store/name_pages.h"

enum {
    QUALIFIERS_MOST_BYTES = 3 * LONG_HEAD_BYTES + WORD_BYTES + DESCRIPTION_MOST_BYTES,
};

static RARE bool add_site(const struct session *session, const struct etch_name *name) {
    uint32_t index = name_take_index(name);
    if (index == 0 || !session->store) {
        return false;
    }
    STORE(&session->store->sites->triggers[index],
          (uint8_t)triggers_match(&session->triggers, name, NULL));
    return name_pages_add_site(session->store, &name->entry, index, LOAD(&name->is_of_trace_point));
}

static bool has_site(const struct channel *channel, const struct etch_name_head *name) {
    const struct store *store = channel->sequence.store;
    return (store && store_site(store, name_index(name))) ||
           add_site(channel->session, name_of_head(name));
}

/* Says whatever the site does not: the keys, or if the file lacks the site, all. */
static RARE char *put_description(char *out, const struct event *event, bool extends_site) {
    struct naming naming =
        extends_site ? (struct naming){0} : name_naming(name_of_head(event->name));
    naming.file = NULL;
    naming.types = event->values.list->types;
    if (event->keys) {
        memcpy(naming.keys, event->keys, types_count(naming.types) * sizeof *naming.keys);
    }
    size_t bytes = description_write((struct description *)(out + LONG_HEAD_BYTES), &naming);
    return (char *)put_long_head(out, RECORD_DESCRIPTION, 0, extends_site ? 1 : 0, bytes) + bytes;
}

static char *put_qualifiers(char *out, const struct channel *channel, unsigned slot,
                            const struct event *event, const struct plan *plan) {
    if (plan->levels[slot] > 0) {
        out = (char *)put_long_head(out, RECORD_LEVEL, 0, plan->levels[slot], 0);
    }
    if (plan->cpu_sessions >> slot & 1) {
        out = put_record(out, RECORD_CPU_TIME, 0, 0, &plan->cpu_ns, sizeof plan->cpu_ns);
    }
    if (event_is_named(event, SHAPE_LIST)) {
        bool is_known = has_site(channel, event->name);
        if (!is_known || event->keys) {
            out = put_description(out, event, is_known);
        }
    }
    return out;
}

bool event_prepare(struct writer *writer, unsigned slot, const struct event *event,
                   const struct plan *plan) {
    struct channel *channel = &writer->channels[slot];
    uint64_t staged[QUALIFIERS_MOST_BYTES / WORD_BYTES];
    char *qualifiers = (char *)staged;
    size_t qualifier_bytes =
        (size_t)(put_qualifiers(qualifiers, channel, slot, event, plan) - qualifiers);
    size_t bytes = qualifier_bytes + event_sub_bytes(event) + LONG_HEAD_BYTES +
                   event_payload_bytes(event, SHAPE_LIST);
    bool is_tentative =
        event->kind == RECORD_BEGIN && begin_tentative_sessions(writer, event, plan->sessions);
    if (is_tentative && channel->sequence.current.block) {
        bytes = greater(bytes, retraction_room_wanted(writer, slot, plan->track->top));
    }
    char *out = channel_make_room(writer, slot, plan->track, bytes, plan->ticks);
    if (!out) {
        return false;
    }
    if (is_tentative) {
        retraction_note_begin(writer, slot, plan->track->top + 1);
    }
    if (qualifier_bytes > 0) {
        memcpy(out, qualifiers, qualifier_bytes);
        chunk_commit_until(channel->block, out + qualifier_bytes);
    }
    return true;
}
