#include "read/gc_log/saved/scanner.h"

#include "read/gc_log/saved/line_splitter.h"

#include <string.h>

enum {
    /* No runtime's line comes near this; the rest of a longer one is left out. */
    MAX_KEPT_BYTES = 4096,
};

/* Returns the dialect, or NONE. The one that had the latest line is asked first. */
static uint32_t recognise(struct scanner *self, const char *line, struct line_mark *mark) {
    uint32_t found = NONE;
    for (uint32_t turn = 0; turn < self->dialect_count; turn++) {
        uint32_t dialect = turn == 0 ? self->latest_dialect : turn - (turn <= self->latest_dialect);
        struct line_mark tried = {.time_ns = UNKNOWN, .number = UNKNOWN};
        enum line_claim claim = self->dialects[dialect]->recognise(line, &tried);
        if (claim == LINE_OWN) {
            *mark = tried;
            self->latest_dialect = dialect;
            return dialect;
        }
        if (claim == LINE_PERHAPS_OWN && (found == NONE || mark->traits & LINE_TRANSIENT)) {
            *mark = tried;
            found = dialect;
        }
    }
    return found;
}

/* A line that goes on from another one is taken to have as short a prefix as any has had. */
static const char *find_start(struct scanner *self, uint32_t dialect, const char *line,
                              const struct line_mark *mark) {
    size_t *least = &self->least_prefix_words[dialect];
    if (!mark->start) {
        return origin_skip_words(line, *least ? *least - 1 : 0);
    }
    if (*least != 1 && mark->traits & LINE_TELLS) {
        size_t count = origin_count_words(line, (size_t)(mark->start - line)) + 1;
        *least = *least && *least < count ? *least : count;
    }
    return mark->start;
}

static string_id read_source(struct scanner *self, const char *text, size_t length,
                             size_t prefix_length) {
    origin_clear(&self->origin);
    envelope_read_origin(&self->envelope, &self->origin);
    origin_read_prefix(&self->origin, text, prefix_length);
    origin_read_suffix(&self->origin, text + prefix_length, length - prefix_length);
    const struct text *name = &self->origin.source;
    return name->count ? string_intern(&self->names, name->items, name->count) : 0;
}

static bool take_line(void *context, const char *text, size_t length) {
    struct scanner *self = context;
    struct line_mark mark = {0};
    uint32_t dialect = recognise(self, text, &mark);
    if (dialect == NONE) {
        return false;
    }
    const char *start = find_start(self, dialect, text, &mark);
    string_id source = read_source(self, text, length, (size_t)(start - text));
    const char *kept = mark.rest ? mark.rest : start;
    size_t kept_bytes = length - (size_t)(kept - text);
    kept_bytes = kept_bytes < MAX_KEPT_BYTES ? kept_bytes : MAX_KEPT_BYTES;
    bool has_text = !(mark.traits & LINE_TRANSIENT) || self->dialects[dialect]->is_shared;
    struct log_line line = {
        .text = has_text ? arena_copy_text(&self->texts, kept, kept_bytes) : "",
        .time_ns = mark.time_ns,
        .number = mark.number,
        .saved_ns = self->origin.saved_ns,
        .note = mark.note,
        .line_number = self->line_number,
        .traits = mark.traits,
    };
    VECTOR_PUSH(&self->found, (struct found_line){line, mark.writer, dialect, source});
    return true;
}

static void open_line(void *context, char *line, size_t length, uint32_t number) {
    struct scanner *self = context;
    self->line_number = number;
    envelope_open(&self->envelope, line, length);
}

void scanner_init(struct scanner *scanner, const struct log_dialect *const *dialects,
                  size_t count) {
    *scanner =
        (struct scanner){dialects, count, .envelope = {.visit = take_line, .context = scanner}};
}

void scanner_scan(struct scanner *scanner, char *piece, size_t length) {
    scanner->found.count = 0;
    scanner->line_break_count = lines_split(piece, length, open_line, scanner);
}

void scanner_learn_from(struct scanner *scanner, const struct scanner *other) {
    envelope_learn_from(&scanner->envelope, &other->envelope);
    for (size_t i = 0; i < scanner->dialect_count; i++) {
        size_t *least = &scanner->least_prefix_words[i];
        size_t others = other->least_prefix_words[i];
        *least = others && (!*least || others < *least) ? others : *least;
    }
}

void scanner_free(struct scanner *scanner) {
    envelope_free(&scanner->envelope);
    origin_free(&scanner->origin);
    string_pool_free(&scanner->names);
    VECTOR_FREE(&scanner->found);
}
