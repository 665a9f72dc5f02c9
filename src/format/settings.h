/* What a session's settings may be. The library applies them, and the command checks them before it
 * starts a program, so the two must agree. Nothing here allocates. */
#ifndef ETCH_FORMAT_SETTINGS_H
#define ETCH_FORMAT_SETTINGS_H

#include "format/glob.h"
#include "format/quantity.h"

/* `etch record` gives all of its program's processes one family id, in hexadecimal. Its low half is
 * the checksum() of the path that the command has reserved, and sessions go beside that path. */
#define FAMILY_VARIABLE "ETCH_FAMILY"

enum {
    LEAST_RING_BYTES = 256 << 10,
    LEAST_STREAM_BYTES = 32 << 10,
    MOST_TRIGGERS = 8,
    TRIGGER_NAME_BYTES = 128,
};

struct trigger {
    char name[TRIGGER_NAME_BYTES]; /* a glob */
    uint64_t ns;
    uint64_t ticks; /* filled in when the clock is known */
};

/* False if a term has nothing after its - or tag:. */
static inline bool filter_is_valid(const char *filter) {
    for (struct slice term; list_take(&filter, &term);) {
        slice_take_prefix(&term, "-");
        slice_take_prefix(&term, "tag:");
        if (term.length == 0) {
            return false;
        }
    }
    return true;
}

/* "name:50ms", or a comma list of such. NULL and "" are none. */
static inline bool triggers_parse(const char *text, struct trigger list[MOST_TRIGGERS],
                                  size_t *count) {
    *count = 0;
    for (struct slice item; text && list_take(&text, &item);) {
        const char *colon = memrchr(item.start, ':', item.length);
        size_t name_length = colon ? (size_t)(colon - item.start) : 0;
        if (name_length == 0 || name_length >= TRIGGER_NAME_BYTES || *count == MOST_TRIGGERS) {
            return false;
        }
        struct trigger *trigger = &list[(*count)++];
        memcpy(trigger->name, item.start, name_length);
        trigger->name[name_length] = '\0';
        if (!quantity_parse_duration(colon + 1, item.length - name_length - 1, &trigger->ns)) {
            return false;
        }
    }
    return true;
}

#endif
