#include "write/etch/definitions.h"

#include "write/etch/stream_writer.h"

void definitions_write(struct output *output, const struct extension_definition *items,
                       size_t count) {
    struct stream_writer writer = stream_writer_of(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        stream_add_extension(&writer, items[i].kind, items[i].bytes, items[i].length);
    }
    struct file_header header = {.state = FILE_CLOSED, .flags = FILE_HAS_ONLY_DEFINITIONS};
    stream_write_head(&writer, header, output);
    stream_writer_free(&writer);
}
