#include "read/load.h"

#include "base/progress.h"
#include "read/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    EVENTS_WORTH_A_PASS = 100000,
    SHOWN_BYTES = 30
};

struct file {
    const char *path;
    bool may_fail;     /* it was found in a directory */
    const void *bytes; /* if it is in memory */
    size_t length;
    int copy; /* a descriptor for what a pipe held, if that must be read twice; or -1 */
};

typedef VECTOR(struct file) file_vector;

static const char *current_name;

const char *load_current_name(void) {
    return current_name;
}

static bool is_standard_input(const struct file *file) {
    return strcmp(file->path, "-") == 0;
}

static const char *name_of(const struct file *file) {
    return is_standard_input(file) ? "standard input" : file->path;
}

static struct input *open_file(const struct file *file, struct error *error) {
    if (file->bytes) {
        return input_open_memory(file->bytes, file->length, file->path, error);
    }
    int descriptor;
    if (file->copy >= 0) {
        lseek(file->copy, 0, SEEK_SET);
        descriptor = dup(file->copy);
    } else {
        descriptor =
            is_standard_input(file) ? dup(STDIN_FILENO) : open(file->path, O_RDONLY | O_CLOEXEC);
    }
    if (descriptor < 0) {
        error_set(error, "%s: %s", name_of(file), strerror(errno));
        return NULL;
    }
    return input_open(descriptor, name_of(file), error);
}

static void warn_of_damage(const struct load *load, const struct input *input) {
    if (input_damage(input)) {
        warnings_note(load->warnings, "damaged_stream", "%s: %s; what came before was read",
                      input_name(input), input_damage(input));
    }
}

/* A pipe gives its content once, so that is kept in a temporary file. */
static bool make_rereadable(const struct load *load, struct file *file, struct error *error) {
    struct stat status;
    if (file->bytes ||
        (!is_standard_input(file) && (stat(file->path, &status) != 0 || S_ISREG(status.st_mode)))) {
        return true;
    }
    struct input *input = open_file(file, error);
    if (!input) {
        return false;
    }
    int descriptor = input_seekable(input, error);
    file->copy = descriptor < 0 ? -1 : dup(descriptor);
    warn_of_damage(load, input);
    input_close(input);
    return descriptor >= 0;
}

/* Shows the start of a text, since a stray line above a trace is the likeliest cause. */
static void refuse_unknown(const struct input *input, struct error *error) {
    size_t length;
    const uint8_t *head = input_head(input, &length);
    size_t shown = 0;
    while (shown < length && shown < SHOWN_BYTES && head[shown] >= ' ' && head[shown] <= '~') {
        shown++;
    }
    struct text start = {0};
    if (shown > 0 && !memchr(head, 0, length)) {
        text_format(&start, " (it starts with \"%.*s\")", (int)shown, (const char *)head);
    }
    error_set(error,
              "%s: not a trace%s; etch reads .etch, Chrome JSON, Perfetto protobuf, and the GC "
              "logs of the JVM and Android",
              input_name(input), text_string(&start));
    text_free(&start);
}

static const struct reader *choose_reader(const struct input *input, struct error *error) {
    size_t length;
    const uint8_t *head = input_head(input, &length);
    const struct reader *reader = length > 0 ? reader_for(head, length) : NULL;
    if (reader) {
        return reader;
    }
    if (input_damage(input)) {
        error_set(error, "%s: %s", input_name(input), input_damage(input));
    } else if (length == 0) {
        error_set(error, "%s: the file is empty", input_name(input));
    } else {
        refuse_unknown(input, error);
    }
    return NULL;
}

static void preview_file(const struct file *file, struct builder *builder) {
    struct error ignored; /* reading the file will meet it again */
    struct input *input = open_file(file, &ignored);
    if (!input) {
        return;
    }
    const struct reader *reader = choose_reader(input, &ignored);
    if (reader && reader->preview) {
        size_t length;
        const uint8_t *head = input_head(input, &length);
        reader->preview(head, length, builder);
    }
    input_close(input);
}

static bool read_file(const struct load *load, const struct file *file, struct builder *builder,
                      struct error *error) {
    struct input *input = open_file(file, error);
    if (!input) {
        return false;
    }
    const struct reader *reader = choose_reader(input, error);
    bool succeeded = false;
    if (reader) {
        current_name = input_name(input);
        builder_begin_source(builder, input_name(input), reader->format);
        succeeded = reader->read(input, builder, error);
        if (input_damage(input) && builder_source(builder)->state == SOURCE_CLEAN) {
            builder_source(builder)->state = SOURCE_CUT;
        }
        warn_of_damage(load, input);
        if (succeeded) {
            builder_end_source(builder);
        } else {
            builder_drop_source(builder);
        }
        current_name = NULL;
    }
    input_close(input);
    return succeeded;
}

/* Finishes the builder. */
static bool read_files(const struct load *load, const file_vector *files, struct builder *builder,
                       struct error *error) {
    for (size_t i = 0; files->count > 1 && i < files->count; i++) {
        preview_file(&files->items[i], builder);
    }
    size_t read_count = 0;
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < files->count; i++) {
        if (read_file(load, &files->items[i], builder, error)) {
            read_count++;
        } else if (files->items[i].may_fail && (read_count > 0 || i + 1 < files->count)) {
            warnings_add(load->warnings, "unreadable", 1, "%s; it was left out", error->message);
        } else {
            succeeded = false;
        }
    }
    builder_finish(builder);
    progress_finish();
    return succeeded;
}

static struct builder *builder_for(const struct load *load) {
    return builder_create(load->catalog, load->selection, load->sink, load->warnings);
}

/* Reads everything for the survey and the catalog alone: the trace's start, the threads' names. */
static bool survey_files(const struct load *load, const file_vector *files, struct survey *survey,
                         struct error *error) {
    struct warnings repeated_later = {0};
    struct load surveying = {
        .selection = &(struct selection){.has_from = false},
        .catalog = load->catalog,
        .sink = &(struct sink){0},
        .warnings = &repeated_later,
    };
    struct builder *builder = builder_for(&surveying);
    if (load->selection->has_to) {
        builder_fill_survey(builder, survey);
    }
    bool succeeded = read_files(&surveying, files, builder, error);
    warnings_free(&repeated_later);
    for (size_t i = 0; i < load->catalog->sources.count; i++) {
        survey->has_overwritten |= load->catalog->sources.items[i].overwritten > 0;
    }
    load->catalog->sources.count = 0;
    load->catalog->metadata.count = 0;
    load->catalog->categories.count = 0;
    return succeeded;
}

/* A survey has to guess the trace's start. After a wrong guess it is taken again, unless the events
 * that it would let go are too few to be worth a pass. */
static bool take_survey(const struct load *load, const file_vector *files, struct survey *survey,
                        struct error *error) {
    if (!survey_files(load, files, survey, error)) {
        return false;
    }
    int64_t start_ns = load->catalog->life.first_ns;
    if (survey->start_ns == start_ns) {
        return true;
    }
    bool is_worth_a_pass = survey->event_count >= EVENTS_WORTH_A_PASS;
    survey_free(survey);
    if (is_worth_a_pass) {
        survey_set_start(survey, start_ns);
    }
    return !is_worth_a_pass || survey_files(load, files, survey, error);
}

static bool read_selection(const struct load *load, const file_vector *files, struct error *error) {
    struct survey survey = {.selection = load->selection};
    bool succeeded =
        !selection_needs_survey(load->selection) || take_survey(load, files, &survey, error);
    if (succeeded) {
        struct builder *builder = builder_for(load);
        builder_use_survey(builder, &survey);
        succeeded = read_files(load, files, builder, error);
    }
    survey_free(&survey);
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

static bool load_all(const struct load *load, file_vector *files, struct error *error) {
    bool surveys = selection_needs_survey(load->selection);
    bool succeeded = true;
    for (size_t i = 0; (surveys || files->count > 1) && succeeded && i < files->count; i++) {
        succeeded = make_rereadable(load, &files->items[i], error);
    }
    succeeded = succeeded && read_selection(load, files, error);
    if (succeeded) {
        warn_of_loss(load);
    }
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].copy >= 0) {
            close(files->items[i].copy);
        }
    }
    return succeeded;
}

bool load_files(const struct load *load, struct error *error) {
    struct path_list list = {0};
    file_vector files = {0};
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < load->path_count; i++) {
        list.has_directory = false;
        succeeded = path_list_add(&list, load->paths[i], error);
        while (files.count < list.paths.count) {
            struct file file = {list.paths.items[files.count], list.has_directory, .copy = -1};
            VECTOR_PUSH(&files, file);
        }
    }
    succeeded = succeeded && load_all(load, &files, error);
    VECTOR_FREE(&files);
    path_list_free(&list);
    return succeeded;
}

bool load_memory(const struct load *load, const void *bytes, size_t length, struct error *error) {
    struct file file = {
        .path = "memory", .bytes = bytes ? bytes : "", .length = length, .copy = -1};
    return load_all(load, &(file_vector){&file, 1, 1}, error);
}
