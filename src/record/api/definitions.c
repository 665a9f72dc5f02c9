/* What goes into traces and is no event: counters' units, and the bytes of extensions. */
#include "record/event/notes.h"
#include "record/os/clock.h"
#include "record/state/writer.h"

#include <etch/extension.h>

RARE int etch_counter_define(const char *name, const char *unit) {
    if (!name || !unit) {
        return -EINVAL;
    }
    int saved_errno = errno;
    const struct definition *added;
    bool is_defined = definitions_add_named(ENTRY_COUNTER, &(struct naming){.name = name},
                                            &(struct naming){.name = name, .file = unit}, &added);
    sessions_define(added);
    errno = saved_errno;
    return is_defined ? 0 : -ENOMEM;
}

bool etch_is_recording(void) {
    return sessions_running() != 0;
}

RARE int etch_extension_define(unsigned kind, const void *bytes, size_t length) {
    if (kind > UINT8_MAX || length > ETCH_EXTENSION_DEFINITION_BYTES) {
        return -EINVAL;
    }
    int saved_errno = errno;
    const struct definition *added;
    bool is_defined = definitions_add_extension(kind, bytes, length, &added);
    sessions_define(added);
    errno = saved_errno;
    return is_defined ? 0 : -ENOMEM;
}

RARE int etch_extension_record(unsigned kind, const void *bytes, size_t length) {
    if (kind > UINT8_MAX || length > ETCH_EXTENSION_RECORD_BYTES) {
        return -EINVAL;
    }
    if (!sessions_running()) {
        return 0;
    }
    int saved_errno = errno;
    uint64_t payload[1 + ETCH_EXTENSION_RECORD_BYTES / WORD_BYTES];
    payload[0] = length << 8 | kind;
    put_padded(payload + 1, bytes, length);
    writers_call_hook();
    note_write(sessions_running(), NOTE_EXTENSION, (struct note){.ticks = clock_file_ticks()},
               payload, WORD_BYTES + length);
    errno = saved_errno;
    return 0;
}
