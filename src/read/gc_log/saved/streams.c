/* Whatever stands before a runtime's line may name its source, as "web-1 |" does. It may also be
 * the program's own output, with a line unfinished. Only the whole file shows which: a log
 * collector names the source of every line, and names each source many times. */
#include "read/gc_log/saved/streams.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "read/gc_log/saved/line_splitter.h"
#include "read/gc_log/saved/rotation.h"
#include "read/gc_log/saved/scanner.h"

#include <string.h>

enum {
    /* More than the cores, so that the one which also reads the next block scans less. */
    PIECE_COUNT = 8,
    /* A source with no more lines than this, beside one with many, is taken to be stray text. */
    STRAY_LINE_COUNT = 2,
    MANY_LINES = 10,
};

struct open_stream {
    struct log_stream stream;
    uint32_t dialect;
    size_t telling_count;
    bool has_transient;
    struct log_line transient; /* the latest, until it is known to be the last in its row */
};

/* A part of a block, for one core. */
struct piece {
    char *text;
    size_t length;
    VECTOR(string_id) sources; /* the store's name for each of the scanner's */
    struct scanner scanner;
    char against_false_sharing[128];
};

struct file_reading {
    struct log_store *store;
    uint32_t file;
    uint32_t line_number; /* of the next piece's first line */
    struct input *input;
    struct block block;
    struct block next_block;
    struct piece pieces[PIECE_COUNT];
    VECTOR(struct open_stream) streams;
    struct map stream_index;
    uint32_t latest_stream;
};

static struct open_stream *stream_for(struct file_reading *self, uint32_t dialect, uint64_t writer,
                                      string_id source) {
    if (self->streams.count) {
        struct open_stream *latest = &self->streams.items[self->latest_stream];
        if (latest->dialect == dialect && latest->stream.writer == writer &&
            latest->stream.source == source) {
            return latest;
        }
    }
    uint32_t *index = map_place(&self->stream_index, map_pair(dialect, source), writer);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)self->streams.count;
        struct log_stream stream = {self->store->dialects[dialect], writer, .source = source};
        VECTOR_PUSH(&self->streams, (struct open_stream){stream, .dialect = dialect});
    }
    self->latest_stream = *index;
    return &self->streams.items[*index];
}

static void keep_line(struct open_stream *open, struct log_line line) {
    VECTOR_PUSH(&open->stream.lines, line);
    open->telling_count += (line.traits & LINE_TELLS) != 0;
}

static void keep_transient(struct open_stream *open) {
    if (open->has_transient) {
        keep_line(open, open->transient);
        open->has_transient = false;
    }
}

/* Does the stream's transient line tell something that neither of its neighbours does? */
static bool is_transient_needed(const struct open_stream *open, const struct log_line *next) {
    const struct log_line *line = &open->transient;
    const struct log_line *last =
        open->stream.lines.count ? VECTOR_LAST(&open->stream.lines) : NULL;
    bool has_new_number = line->number != UNKNOWN && line->number != next->number &&
                          (!last || last->number != line->number);
    bool is_header = next->time_ns == UNKNOWN && !(next->traits & LINE_TRANSIENT);
    return has_new_number || is_header ||
           (next->time_ns != UNKNOWN && line->time_ns > next->time_ns);
}

static void add_line(struct open_stream *open, struct log_line line) {
    if (open->has_transient && is_transient_needed(open, &line)) {
        keep_transient(open);
    }
    open->has_transient = line.traits & LINE_TRANSIENT;
    if (open->has_transient) {
        open->transient = line;
    } else {
        keep_line(open, line);
    }
}

static void take_found_lines(struct file_reading *self, struct piece *piece) {
    const struct scanner *scanner = &piece->scanner;
    for (size_t id = piece->sources.count; id < string_count(&scanner->names); id++) {
        const char *name = string_text(&scanner->names, (string_id)id);
        VECTOR_PUSH(&piece->sources, string_intern_text(&self->store->names, name));
    }
    for (size_t i = 0; i < scanner->found.count; i++) {
        struct found_line found = scanner->found.items[i];
        found.line.file = self->file;
        found.line.line_number += self->line_number;
        string_id source = found.source ? piece->sources.items[found.source] : 0;
        add_line(stream_for(self, found.dialect, found.writer, source), found.line);
    }
    self->line_number += scanner->line_break_count;
}

static void read_ahead_or_scan(void *context, size_t worker, size_t task) {
    (void)worker;
    struct file_reading *self = context;
    if (task > 0) {
        struct piece *piece = &self->pieces[task - 1];
        scanner_scan(&piece->scanner, piece->text, piece->length);
    } else if (!self->block.is_last) {
        block_read(&self->next_block, &self->block, self->input);
    }
}

/* One scanner works alone until it has found a line, and so has seen the file's form. */
static void scan_block(struct file_reading *self, size_t worker_count) {
    char *text = self->block.text;
    size_t length = self->block.length;
    size_t count = self->streams.count ? PIECE_COUNT : 1;
    for (size_t i = 0; i < count; i++) {
        struct piece *piece = &self->pieces[i];
        scanner_learn_from(&piece->scanner, &self->pieces[0].scanner);
        piece->text = text;
        piece->length = lines_length_from(text, length, length / (count - i));
        text += piece->length;
        length -= piece->length;
    }
    parallel_run(count > 1 ? worker_count : 1, count + 1, read_ahead_or_scan, self);
    for (size_t i = 0; i < count; i++) {
        take_found_lines(self, &self->pieces[i]);
    }
}

static bool is_above(const void *first, const void *second, const void *context) {
    (void)context;
    return ((const struct log_line *)first)->line_number <
           ((const struct log_line *)second)->line_number;
}

/* For each dialect and writer, the stream without a source if it has one, else the largest. */
static struct map find_main_streams(const struct file_reading *self) {
    struct map mains = {0};
    for (uint32_t i = 0; i < self->streams.count; i++) {
        const struct open_stream *open = &self->streams.items[i];
        if (open->telling_count == 0) {
            continue;
        }
        uint32_t *index = map_place(&mains, open->dialect, open->stream.writer);
        const struct open_stream *main = *index == MAP_ABSENT ? NULL : &self->streams.items[*index];
        if (!main || !open->stream.source ||
            (main->stream.source && open->telling_count > main->telling_count)) {
            *index = i;
        }
    }
    return mains;
}

static bool is_stray(const struct open_stream *open, const struct open_stream *main) {
    if (!main->stream.source || main->telling_count == 1) {
        return true;
    }
    return open->telling_count == 0
               ? !open->stream.source
               : open->telling_count <= STRAY_LINE_COUNT && main->telling_count >= MANY_LINES &&
                     open->stream.lines.items[0].number == UNKNOWN;
}

static void merge_stray_sources(struct file_reading *self) {
    struct map mains = find_main_streams(self);
    for (uint32_t i = 0; i < self->streams.count; i++) {
        struct open_stream *open = &self->streams.items[i];
        uint32_t index = map_get(&mains, open->dialect, open->stream.writer);
        if (index != MAP_ABSENT && index != i && is_stray(open, &self->streams.items[index])) {
            VECTOR_APPEND(&self->streams.items[index].stream.lines, open->stream.lines.items,
                          open->stream.lines.count);
            open->telling_count = 0;
        }
    }
    map_free(&mains);
}

static void scan_input(struct file_reading *self) {
    struct log_store *store = self->store;
    size_t worker_count = parallel_worker_count();
    worker_count = worker_count < PIECE_COUNT ? worker_count : PIECE_COUNT;
    for (size_t i = 0; i < PIECE_COUNT; i++) {
        scanner_init(&self->pieces[i].scanner, store->dialects, store->dialect_count);
    }
    block_read(&self->next_block, &self->block, self->input);
    while (!self->block.is_last) {
        struct block spare = self->block;
        self->block = self->next_block;
        self->next_block = spare;
        scan_block(self, worker_count);
        input_report_progress(self->input);
    }
    memory_free(self->block.text);
    memory_free(self->next_block.text);
    for (size_t i = 0; i < PIECE_COUNT; i++) {
        VECTOR_PUSH(&store->texts, self->pieces[i].scanner.texts);
        scanner_free(&self->pieces[i].scanner);
        VECTOR_FREE(&self->pieces[i].sources);
    }
}

size_t log_store_read(struct log_store *store, struct input *input, uint32_t file) {
    struct file_reading self = {store, file, .line_number = 1, .input = input};
    scan_input(&self);
    for (size_t i = 0; i < self.streams.count; i++) {
        keep_transient(&self.streams.items[i]);
    }
    merge_stray_sources(&self);

    size_t earlier_count = store->streams.count;
    const char *path = input_name(input);
    for (size_t i = 0; i < self.streams.count; i++) {
        struct log_stream stream = self.streams.items[i].stream;
        if (self.streams.items[i].telling_count == 0) {
            VECTOR_FREE(&stream.lines);
            continue;
        }
        if (self.streams.count > 1) {
            VECTOR_SORT(&stream.lines, is_above, NULL);
        }
        stream.log = string_intern(&store->names, path, rotation_stem_length(path));
        VECTOR_PUSH(&store->streams, stream);
    }
    VECTOR_FREE(&self.streams);
    map_free(&self.stream_index);
    return store->streams.count - earlier_count;
}

bool log_store_would_keep(const struct log_store *store, const uint8_t *bytes, size_t length) {
    struct scanner scanner;
    scanner_init(&scanner, store->dialects, store->dialect_count);
    char *copy = memcpy(memory_resize(NULL, length + 1, 1), bytes, length);
    scanner_scan(&scanner, copy, lines_drop_zeroes(copy, length));
    bool tells = false;
    for (size_t i = 0; i < scanner.found.count && !tells; i++) {
        tells = scanner.found.items[i].line.traits & LINE_TELLS;
    }
    memory_free(copy);
    arena_free(&scanner.texts);
    scanner_free(&scanner);
    return tells;
}

void log_store_free(struct log_store *store) {
    for (size_t i = 0; i < store->streams.count; i++) {
        VECTOR_FREE(&store->streams.items[i].lines);
    }
    VECTOR_FREE(&store->streams);
    for (size_t i = 0; i < store->texts.count; i++) {
        arena_free(&store->texts.items[i]);
    }
    VECTOR_FREE(&store->texts);
    string_pool_free(&store->names);
}
