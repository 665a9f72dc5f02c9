/* Reads text logs that hold GC lines among any others.
 *
 * Any amount of other text may come before the first GC line, so the head of a file cannot always
 * tell whose log it is. Every line is therefore offered to every dialect, and a file in which none
 * finds anything is refused at its end. */
#include "read/gc_log/log_dialect.h"
#include "read/reader.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* No GC line comes near this; the rest of a longer line is passed over. */
    MAX_LINE_BYTES = 4096,
    BLOCK_BYTES = 64 << 10,
    SHOWN_LINE_BYTES = 200,
    ESCAPE = 0x1b,
};

static const struct log_dialect *const dialects[] = {&jvm_log_dialect, &art_log_dialect};

/* Cuts bytes into lines, without the colours and control characters that a console adds. */
struct line_splitter {
    char line[MAX_LINE_BYTES + 1];
    size_t length;
    uint64_t number;
    bool is_in_colour;
    bool follows_return;
    void (*take)(void *context, const char *line, uint64_t number);
    void *context;
};

struct log {
    const char *name;
    struct builder *builder;
    void *states[COUNT_OF(dialects)];
    const char *format; /* of the first dialect that found a line; or NULL */
    bool has_legacy_jvm_line;
};

static void splitter_end_line(struct line_splitter *splitter) {
    while (splitter->length && splitter->line[splitter->length - 1] == ' ') {
        splitter->length--;
    }
    splitter->line[splitter->length] = '\0';
    splitter->number++;
    if (splitter->length) {
        splitter->take(splitter->context, splitter->line, splitter->number);
    }
    splitter->length = 0;
    splitter->is_in_colour = false;
}

/* Lines that were copied from a web page have these in place of spaces. */
static bool ends_no_break_space(const struct line_splitter *splitter, uint8_t byte) {
    return byte == 0xa0 && splitter->length && splitter->line[splitter->length - 1] == '\xc2';
}

static void splitter_feed(struct line_splitter *splitter, const uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        uint8_t byte = bytes[i] == '\t' ? ' ' : bytes[i];
        if (byte == '\r' || (byte == '\n' && !splitter->follows_return)) {
            splitter_end_line(splitter);
        } else if (byte == ESCAPE || splitter->is_in_colour) {
            splitter->is_in_colour = byte != 'm';
        } else if (ends_no_break_space(splitter, byte)) {
            splitter->line[splitter->length - 1] = ' ';
        } else if (byte >= ' ' && splitter->length < MAX_LINE_BYTES) {
            splitter->line[splitter->length++] = (char)byte;
        }
        splitter->follows_return = byte == '\r';
    }
}

/* Java 8 and earlier: "[GC (Allocation Failure) ...". */
static bool is_legacy_jvm_line(const char *line) {
    return strstr(line, "[GC (") || strstr(line, "[Full GC ") || strstr(line, "[GC pause ");
}

static void log_take_line(void *context, const char *line, uint64_t number) {
    struct log *log = context;
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        enum line_verdict verdict = dialects[i]->read_line(log->states[i], line);
        if (verdict == LINE_UNREADABLE) {
            warnings_note(builder_warnings(log->builder), "gc_line_unreadable",
                          "%s: line %" PRIu64 ": a GC line cannot be read, and is left out: %.*s",
                          log->name, number, SHOWN_LINE_BYTES, line);
        }
        if (verdict != LINE_OTHER) {
            log->format = log->format ? log->format : dialects[i]->format;
            return;
        }
    }
    if (!log->format && is_legacy_jvm_line(line)) {
        log->has_legacy_jvm_line = true;
    }
}

static bool log_read(struct input *input, struct builder *builder, struct error *error) {
    struct log log = {.name = input_name(input), .builder = builder};
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        log.states[i] = dialects[i]->begin(builder);
    }
    struct line_splitter splitter = {.take = log_take_line, .context = &log};
    uint8_t *block = memory_allocate(BLOCK_BYTES, 1);
    for (size_t length; (length = input_read(input, block, BLOCK_BYTES)) > 0;) {
        splitter_feed(&splitter, block, length);
    }
    splitter_end_line(&splitter);
    memory_free(block);
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        dialects[i]->end(log.states[i]);
    }

    if (log.format) {
        builder_source(builder)->format = log.format;
        return true;
    }
    if (log.has_legacy_jvm_line) {
        return error_set(error,
                         "%s: this GC log is in the format of Java 8 and earlier, which etch does "
                         "not read; from Java 9 on, log with -Xlog:gc*",
                         log.name);
    }
    return error_set(error,
                     "%s: not a trace: it is text, and none of its lines is a GC line of the JVM "
                     "(-Xlog:gc) or of Android (logcat)",
                     log.name);
}

struct sniff {
    bool (*claims)(const char *line);
    bool is_claimed;
};

static void sniff_take_line(void *context, const char *line, uint64_t number) {
    (void)number;
    struct sniff *sniff = context;
    sniff->is_claimed = sniff->is_claimed || sniff->claims(line);
}

static bool head_has_line(const uint8_t *head, size_t length, bool (*claims)(const char *line)) {
    struct sniff sniff = {.claims = claims};
    struct line_splitter splitter = {.take = sniff_take_line, .context = &sniff};
    splitter_feed(&splitter, head, length);
    splitter_end_line(&splitter);
    return sniff.is_claimed;
}

static bool jvm_log_sniff(const uint8_t *head, size_t length) {
    return head_has_line(head, length, jvm_log_dialect.claims) ||
           head_has_line(head, length, is_legacy_jvm_line);
}

/* Being the last reader, this one also takes lines of text that go on past the head. */
static bool art_log_sniff(const uint8_t *head, size_t length) {
    bool is_long_text =
        length == INPUT_HEAD_BYTES && !memchr(head, '\0', length) && memchr(head, '\n', length);
    return is_long_text || head_has_line(head, length, art_log_dialect.claims);
}

const struct reader jvm_log_reader = {
    .format = "jvm-log", .sniff = jvm_log_sniff, .read = log_read};
const struct reader art_log_reader = {
    .format = "art-log", .sniff = art_log_sniff, .read = log_read};
