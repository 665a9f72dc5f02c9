/* The formats that etch reads. The first whose sniff agrees is used, so loose tests come last. */
#include "read/reader.h"

extern const struct reader etch_reader;
extern const struct reader chrome_json_reader;
extern const struct reader perfetto_reader;
extern const struct reader jvm_log_reader;
extern const struct reader art_log_reader;

static const struct reader *const readers[] = {
    &etch_reader, &perfetto_reader, &chrome_json_reader, &jvm_log_reader, &art_log_reader,
};

const struct reader *reader_for(const uint8_t *head, size_t length) {
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (readers[i]->sniff(head, length)) {
            return readers[i];
        }
    }
    return NULL;
}
