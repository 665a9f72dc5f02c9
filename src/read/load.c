#include "read/load.h"

#include "base/progress.h"
#include "read/reader.h"

enum {
    EVENTS_WORTH_A_PASS = 100000
};

typedef VECTOR(struct input_file) file_vector;

/* One pass over all the files. */
struct pass {
    const pipe_copies *copies;
    struct builder *builder;
    VECTOR(const struct reader *) readers; /* those that were shown an input */
    void *gathered;
};

static const char *current_name;

const char *load_current_name(void) {
    return current_name;
}

static const struct reader *choose_reader(const struct input *input, struct error *error) {
    size_t length;
    const uint8_t *head = input_head(input, &length);
    const struct reader *reader = reader_for(head, length);
    if (reader) {
        return reader;
    }
    if (input_damage(input)) {
        error_set(error, "%s: %s", input_name(input), input_damage(input));
    } else if (length == 0) {
        error_set(error, "%s: the file is empty", input_name(input));
    } else {
        error_set(error,
                  "%s: not a trace; etch reads .etch, Chrome JSON, Perfetto protobuf and GC logs",
                  input_name(input));
    }
    return NULL;
}

static void note_reader(struct pass *pass, const struct reader *reader) {
    for (size_t i = 0; i < pass->readers.count; i++) {
        if (pass->readers.items[i] == reader) {
            return;
        }
    }
    VECTOR_PUSH(&pass->readers, reader);
}

/* False for what is surely of a format that needs no preview. */
static bool preview_content(struct pass *pass, struct input *input) {
    size_t length;
    const uint8_t *head = input_head(input, &length);
    const struct reader *reader = reader_for(head, length);
    if (reader && reader->preview) {
        note_reader(pass, reader);
        reader->preview(input, pass->builder);
    }
    return !reader || reader->preview || !reader->sniff(head, length);
}

/* An archive of another format is not unpacked twice. */
static void preview_file(struct pass *pass, const struct input_file *file, bool is_alone) {
    if (is_alone && input_file_is_pipe(file)) {
        return;
    }
    struct error ignored; /* reading the file will meet it again */
    struct input *input = input_file_open(file, pass->copies, &ignored);
    if (!input) {
        return;
    }
    bool has_more = !is_alone || input_is_member(input);
    while (has_more) {
        has_more = preview_content(pass, input) && input_next_member(input);
    }
    input_close(input);
}

static bool read_source(const struct reader *reader, struct input *input, struct builder *builder,
                        struct error *error) {
    builder_begin_source(builder, input_name(input), reader->format);
    bool succeeded = reader->read(input, builder, error);
    if (input_damage(input) && builder_source(builder)->state == SOURCE_CLEAN) {
        builder_source(builder)->state = SOURCE_CUT;
    }
    if (succeeded) {
        builder_end_source(builder);
    } else {
        builder_drop_source(builder);
    }
    return succeeded;
}

static bool read_content(struct pass *pass, struct input *input, struct error *error) {
    const struct reader *reader = choose_reader(input, error);
    if (!reader) {
        return false;
    }
    note_reader(pass, reader);
    current_name = input_name(input);
    bool succeeded = reader->gather ? reader->gather(&pass->gathered, input, error)
                                    : read_source(reader, input, pass->builder, error);
    input_warn_of_damage(input, builder_warnings(pass->builder));
    current_name = NULL;
    return succeeded;
}

/* The files of an archive are taken as those of a directory are. */
static bool read_file(struct pass *pass, const struct input_file *file, struct error *error) {
    struct warnings *warnings = builder_warnings(pass->builder);
    struct input *input = input_file_open(file, pass->copies, error);
    if (!input) {
        return false;
    }
    bool has_read = false;
    for (bool has_more = true; has_more;) {
        bool succeeded = read_content(pass, input, error);
        has_read |= succeeded;
        has_more = input_next_member(input);
        if (!succeeded && (has_read || has_more)) {
            warnings_add(warnings, "unreadable", 1, "%s; it was left out", error->message);
        }
    }
    input_warn_of_damage(input, warnings);
    input_close(input);
    return has_read;
}

static void finish_readers(struct pass *pass) {
    for (size_t i = 0; i < pass->readers.count; i++) {
        if (pass->readers.items[i]->finish) {
            pass->readers.items[i]->finish(pass->builder);
        }
    }
    for (size_t i = 0; i < pass->readers.count; i++) {
        if (pass->readers.items[i]->add_gathered) {
            pass->readers.items[i]->add_gathered(pass->gathered, pass->builder);
        }
    }
    VECTOR_FREE(&pass->readers);
}

/* Finishes the builder. */
static bool read_files(const struct load *load, const file_vector *files, struct builder *builder,
                       struct error *error) {
    struct pass pass = {.copies = load->kept_pipes, .builder = builder};
    builder_use_reader_cache(builder, load->reader_cache);
    catalog_rewind(load->catalog);
    for (size_t i = 0; i < files->count; i++) {
        preview_file(&pass, &files->items[i], files->count == 1);
    }
    size_t read_count = 0;
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < files->count; i++) {
        if (read_file(&pass, &files->items[i], error)) {
            read_count++;
        } else if (files->items[i].may_fail && (read_count > 0 || i + 1 < files->count)) {
            warnings_add(builder_warnings(builder), "unreadable", 1, "%s; it was left out",
                         error->message);
        } else {
            succeeded = false;
        }
    }
    finish_readers(&pass);
    builder_finish(builder);
    progress_finish();
    return succeeded;
}

/* Reads for `first_pass` and the catalog alone: the trace's start and end, the threads' names. */
static bool skim_files(const struct load *load, const file_vector *files,
                       struct first_pass *first_pass, struct error *error) {
    static const struct selection everything;
    struct sink nothing = {0};
    struct warnings repeated_later = {0};
    struct builder *builder = builder_create(load->catalog, &everything, &nothing, &repeated_later);
    builder_fill_first_pass(builder, first_pass);
    bool succeeded = read_files(load, files, builder, error);
    warnings_free(&repeated_later);
    first_pass->has_losses = load->catalog->losses.count > 0;
    for (size_t i = 0; i < load->catalog->sources.count; i++) {
        first_pass->has_losses |= load->catalog->sources.items[i].overwritten > 0;
    }
    return succeeded;
}

/* A first pass has to guess where the window lies. After a wrong guess it is taken again, unless
 * the events that it would let go are too few to be worth a pass. */
static bool take_first_pass(const struct load *load, const file_vector *files,
                            struct first_pass *first_pass, struct error *error) {
    if (!skim_files(load, files, first_pass, error)) {
        return false;
    }
    if (first_pass->is_partial) {
        first_pass_free(first_pass);
        return true;
    }
    struct time_range window = selection_window_of(load->selection, load->catalog);
    if (first_pass->window.from_ns == window.from_ns && first_pass->window.to_ns == window.to_ns) {
        return true;
    }
    bool is_worth_a_pass = first_pass->event_count >= EVENTS_WORTH_A_PASS;
    first_pass_free(first_pass);
    if (is_worth_a_pass) {
        first_pass_set_window(first_pass, window);
    }
    return !is_worth_a_pass || skim_files(load, files, first_pass, error);
}

static bool needs_first_pass(const struct load *load) {
    bool was_read = load->catalog->sources.count > 0;
    return was_read ? selection_has_window(load->selection)
                    : selection_needs_first_pass(load->selection);
}

static bool read_selection(const struct load *load, const file_vector *files, struct error *error) {
    struct first_pass first_pass = {load->selection, .keeps_overlap = load->sink->keeps_overlap};
    bool succeeded = !needs_first_pass(load) || take_first_pass(load, files, &first_pass, error);
    if (succeeded) {
        struct builder *builder =
            builder_create(load->catalog, load->selection, load->sink, load->warnings);
        builder_use_first_pass(builder, &first_pass);
        succeeded = read_files(load, files, builder, error);
    }
    first_pass_free(&first_pass);
    return succeeded;
}

static void warn_of_loss(const struct load *load) {
    const struct catalog *catalog = load->catalog;
    int64_t dropped = 0;
    int64_t overwritten = 0;
    for (size_t i = 0; i < catalog->sources.count; i++) {
        dropped = add_saturating(dropped, catalog->sources.items[i].dropped & INT64_MAX);
        overwritten =
            add_saturating(overwritten, catalog->sources.items[i].overwritten & INT64_MAX);
    }
    const char *name = catalog->sources.count == 1
                           ? catalog_text(catalog, catalog->sources.items[0].name)
                           : "in all";
    if (dropped > 0) {
        warnings_add(load->warnings, "dropped", (uint64_t)dropped,
                     "%s: %s events were dropped while recording, and are in no figure", name,
                     format_count(dropped).text);
    }
    if (overwritten > 0) {
        warnings_add(load->warnings, "overwritten", (uint64_t)overwritten,
                     "%s: the ring overwrote %s older events, which are in no figure", name,
                     format_count(overwritten).text);
    }
}

void reader_cache_free(struct reader_cache *cache) {
    if (cache->state) {
        cache->free(cache->state);
    }
    cache->state = NULL;
}

static bool load_all(const struct load *given, const file_vector *files, struct error *error) {
    pipe_copies own_copies = {0};
    struct load load = *given;
    load.kept_pipes = given->kept_pipes ? given->kept_pipes : &own_copies;
    struct reader_cache own_cache = {0};
    if (!given->reader_cache && needs_first_pass(given)) {
        load.reader_cache = &own_cache;
    }
    if (load.reader_cache) {
        load.reader_cache->last_ns =
            given->selection->has_last ? given->selection->last_ns : UNKNOWN;
    }
    bool rereads = given->kept_pipes || needs_first_pass(given) || files->count > 1;
    bool succeeded = true;
    for (size_t i = 0; rereads && succeeded && i < files->count; i++) {
        succeeded = input_file_keep(&files->items[i], load.kept_pipes, load.warnings, error);
    }
    succeeded = succeeded && read_selection(&load, files, error);
    if (succeeded) {
        warn_of_loss(&load);
    }
    pipe_copies_free(&own_copies);
    reader_cache_free(&own_cache);
    return succeeded;
}

bool load_files(const struct load *load, struct error *error) {
    struct path_list list = {0};
    file_vector files = {0};
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < load->path_count; i++) {
        list.has_directory = false;
        list.may_vanish = load->may_vanish;
        succeeded = path_list_add(&list, load->paths[i], error);
        while (files.count < list.paths.count) {
            struct input_file file = {list.paths.items[files.count],
                                      .may_fail = list.has_directory || list.may_vanish};
            VECTOR_PUSH(&files, file);
        }
    }
    succeeded = succeeded && load_all(load, &files, error);
    VECTOR_FREE(&files);
    path_list_free(&list);
    return succeeded;
}

bool load_memory(const struct load *load, const void *bytes, size_t length, struct error *error) {
    struct input_file file = {.path = "memory", .bytes = bytes ? bytes : "", .length = length};
    return load_all(load, &(file_vector){&file, 1, 1}, error);
}
