#include "read/gc_log/saved/line_splitter.h"

#include "base/memory.h"

#include <string.h>

enum {
    BLOCK_BYTES = 2 << 20,
    /* A log that was truncated under its writer has a hole, which reads as this many or more. */
    HOLE_BYTES = 4,
    ESCAPE = 0x1b,
};

size_t lines_drop_zeroes(char *text, size_t length) {
    char *to = memchr(text, '\0', length);
    if (!to) {
        return length;
    }
    size_t zeroes = 0;
    for (const char *from = to; from < text + length; from++) {
        zeroes = *from ? 0 : zeroes + 1;
        if (*from) {
            *to++ = *from;
        } else if (zeroes == HOLE_BYTES && to > text && to[-1] != '\n') {
            *to++ = '\n';
        }
    }
    return (size_t)(to - text);
}

static size_t cut_long_line(char *line, size_t length) {
    for (char *at = line + length - 2; at > line; at--) {
        if (*at == ',' && (at[-1] == '}' || at[-1] == ']') && (at[1] == '{' || at[1] == '[')) {
            return (size_t)(at + 1 - line);
        }
    }
    return length;
}

/* A carriage return at the very end may be the first half of a line break. */
static size_t length_of_whole_lines(char *text, size_t length) {
    const char *last = memrchr(text, '\n', length);
    last = last || length == 0 ? last : memrchr(text, '\r', length - 1);
    if (last) {
        return (size_t)(last + 1 - text);
    }
    if (length < BLOCK_BYTES / 2) {
        return 0;
    }
    length = cut_long_line(text, length);
    text[length - 1] = '\n';
    return length;
}

void block_read(struct block *block, const struct block *before, struct input *input) {
    block->text = block->text ? block->text : memory_resize(NULL, BLOCK_BYTES + 1, 1);
    size_t kept = before->rest_bytes;
    if (kept > 0) {
        memcpy(block->text, before->text + before->length, kept);
    }
    size_t added = input_read(input, block->text + kept, BLOCK_BYTES - kept);
    size_t length = lines_drop_zeroes(block->text, kept + added);
    block->is_last = added < BLOCK_BYTES - kept;
    block->length = block->is_last ? length : length_of_whole_lines(block->text, length);
    block->rest_bytes = length - block->length;
}

size_t lines_length_from(const char *text, size_t length, size_t least_bytes) {
    const char *end =
        least_bytes < length ? memchr(text + least_bytes, '\n', length - least_bytes) : NULL;
    return end ? (size_t)(end + 1 - text) : length;
}

static char *end_of_line(char *line, char *end, bool has_return) {
    char *stop = has_return ? line : memchr(line, '\n', (size_t)(end - line));
    while (has_return && stop < end && *stop != '\n' && *stop != '\r') {
        stop++;
    }
    return stop ? stop : end;
}

uint32_t lines_split(char *text, size_t length, line_visitor *visit, void *context) {
    char *end = text + length;
    bool has_return = memchr(text, '\r', length);
    uint32_t number = 0;
    for (char *line = text; line < end;) {
        char *stop = end_of_line(line, end, has_return);
        size_t break_bytes = (stop < end) + (stop + 1 < end && stop[0] == '\r' && stop[1] == '\n');
        *stop = '\0';
        if (stop > line) {
            visit(context, line, (size_t)(stop - line), number);
        }
        number += break_bytes > 0;
        line = stop + break_bytes;
    }
    return number;
}

/* Looks at eight bytes at once. */
static bool is_printable_ascii(const char *text, size_t length) {
    const uint64_t each_byte = 0x0101010101010101;
    uint64_t word;
    if (length < sizeof word) {
        return false;
    }
    memcpy(&word, text + length - sizeof word, sizeof word);
    uint64_t others = word | (word - ' ' * each_byte);
    for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        others |= word | (word - ' ' * each_byte);
    }
    return !(others & 0x80 * each_byte);
}

/* A terminal's control sequence ends at its first letter. */
static size_t end_of_control_sequence(const char *line, size_t at, size_t length) {
    if (at + 1 == length || line[at + 1] != '[') {
        return at;
    }
    at += 2;
    while (at < length && line[at] < '@') {
        at++;
    }
    return at;
}

static size_t drop_controls(char *line, size_t length) {
    size_t kept = 0;
    for (size_t at = 0; at < length; at++) {
        uint8_t byte = (uint8_t)line[at];
        if (byte == ESCAPE) {
            at = end_of_control_sequence(line, at, length);
        } else if (byte == 0xa0 && kept && line[kept - 1] == '\xc2') {
            line[kept - 1] = ' ';
        } else if (byte >= ' ' || byte == '\t') {
            line[kept++] = byte == '\t' ? ' ' : line[at];
        }
    }
    return kept;
}

size_t line_clean(char *line, size_t length) {
    if (!is_printable_ascii(line, length)) {
        length = drop_controls(line, length);
    }
    while (length && line[length - 1] == ' ') {
        length--;
    }
    line[length] = '\0';
    return length;
}
