/* The formats that etch reads. The first whose sniff agrees is used, or else the first whose loose
 * sniff does. */
#include "read/reader.h"

extern const struct reader etch_reader;
extern const struct reader chrome_json_reader;
extern const struct reader perfetto_reader;
extern const struct reader gc_log_reader;

static const struct reader *const readers[] = {
    &etch_reader,
    &perfetto_reader,
    &chrome_json_reader,
    &gc_log_reader,
};

const struct reader *reader_for(const uint8_t *head, size_t length) {
    if (length == 0) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (readers[i]->sniff(head, length)) {
            return readers[i];
        }
    }
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (readers[i]->sniff_loosely && readers[i]->sniff_loosely(head, length)) {
            return readers[i];
        }
    }
    return NULL;
}
