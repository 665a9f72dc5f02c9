/* The page's table of texts. */
#include "model/types/args.h"
#include "report/page.h"

#include <string.h>

enum {
    MAX_TEXT_BYTES = 1000,
    MAX_STRING_BYTES = 4 << 20,
    /* Values stop sooner, and leave room for names. */
    MAX_STRING_BYTES_FOR_VALUES = 7 << 19,
};

static const char ellipsis[] = "\xe2\x80\xa6";

/* As JSON, with its quotes and comma, and at worst. */
static size_t written_bytes(const char *text, size_t length) {
    size_t bytes = 3;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        bool may_be_escaped =
            byte < ' ' || byte == '<' || byte == '>' || byte == '&' || byte == 127;
        bytes += may_be_escaped ? 6 : byte == '"' || byte == '\\' || byte > 127 ? 2 : 1;
    }
    return bytes;
}

string_id page_text(struct page *page, const char *text, size_t length) {
    struct text kept = {0};
    if (length > MAX_TEXT_BYTES) {
        length = MAX_TEXT_BYTES;
        while (length > 0 && (text[length] & 0xc0) == 0x80) {
            length--;
        }
        text_append(&kept, text, length);
        text_add(&kept, ellipsis);
    } else {
        text_append(&kept, text, length);
    }
    string_id id = string_find(&page->strings, text_string(&kept));
    if (id == STRING_ABSENT && page->string_bytes < page_room(page, MAX_STRING_BYTES)) {
        page->string_bytes += written_bytes(kept.items, kept.count);
        id = string_intern(&page->strings, kept.items, kept.count);
    }
    text_free(&kept);
    return id == STRING_ABSENT ? string_intern_text(&page->strings, ellipsis) : id;
}

string_id page_string(struct page *page, string_id of_trace) {
    const struct string_pool *strings = &page->trace->catalog.strings;
    VECTOR_EXTEND(&page->string_of_trace, (size_t)of_trace + 1);
    uint32_t *cached = &page->string_of_trace.items[of_trace];
    if (!*cached) {
        *cached =
            1 + page_text(page, string_text(strings, of_trace), string_length(strings, of_trace));
    }
    return *cached - 1;
}

/* Chrome JSON's labels tell apart processes of one name, such as each of a profile's GPUs. */
static const struct arg *process_labels(const struct catalog *catalog, process_id process) {
    string_id name = string_find(&catalog->strings, "process_labels");
    for (size_t i = catalog->metadata.count; i-- > 0;) {
        const struct metadata *metadata = &catalog->metadata.items[i];
        if (metadata->name == name && metadata->thread != NONE &&
            catalog_track(catalog, metadata->thread)->process == process) {
            return args_find_path(metadata->args, &catalog->strings, "labels");
        }
    }
    return NULL;
}

static void describe_process(const struct catalog *catalog, process_id id, struct text *title) {
    const struct process *process = &catalog->processes.items[id];
    if (process->name) {
        text_format(title, "%s (pid ", catalog_text(catalog, process->name));
    } else {
        text_add(title, "process ");
    }
    catalog_describe_identity(catalog, process->pid, title);
    text_add(title, process->name ? ")" : "");
    const struct arg *labels = process_labels(catalog, id);
    if (labels && labels->type == ARG_STRING && labels->text) {
        text_format(title, ": %s", catalog_text(catalog, labels->text));
    }
}

static string_id new_process_title(struct page *page, process_id process) {
    struct text title = {0};
    describe_process(&page->trace->catalog, process, &title);
    string_id text = page_text(page, title.items, title.count);
    uint32_t *count = map_place(&page->title_counts, text, 0);
    *count = *count == MAP_ABSENT ? 1 : *count + 1;
    if (*count > 1) {
        text_format(&title, " #%u", *count);
        text = page_text(page, title.items, title.count);
    }
    text_free(&title);
    return text;
}

string_id page_process(struct page *page, process_id process) {
    if (process == NONE) {
        return 0;
    }
    VECTOR_EXTEND(&page->title_of_process, (size_t)process + 1);
    uint32_t *cached = &page->title_of_process.items[process];
    if (!*cached) {
        *cached = 1 + new_process_title(page, process);
    }
    return *cached - 1;
}

string_id page_track(struct page *page, track_id track) {
    struct text title = {0};
    catalog_describe_track(&page->trace->catalog, track, &title);
    string_id text = page_text(page, title.items, title.count);
    text_free(&title);
    return text;
}

const char *page_file_name(const char *path) {
    static const char *const outside[] = {"/", "../", "file://"};
    for (size_t i = 0; path && i < COUNT_OF(outside); i++) {
        if (strncmp(path, outside[i], strlen(outside[i])) == 0) {
            return path_last_part(path);
        }
    }
    return path;
}

string_id page_location(struct page *page, string_id file, uint32_t line) {
    struct text location = {0};
    text_add(&location, page_file_name(catalog_text(&page->trace->catalog, file)));
    if (file && line) {
        text_format(&location, ":%u", line);
    }
    string_id text = page_text(page, text_string(&location), location.count);
    text_free(&location);
    return text;
}

bool page_has_room_for_values(const struct page *page) {
    return page->string_bytes < page_room(page, MAX_STRING_BYTES_FOR_VALUES);
}

void page_write_strings(struct page *page) {
    json_begin_array(&page->json, "strings");
    for (string_id id = 0; id < string_count(&page->strings); id++) {
        json_bytes(&page->json, NULL, string_text(&page->strings, id),
                   string_length(&page->strings, id));
    }
    json_end_array(&page->json);
}

void page_free_strings(struct page *page) {
    string_pool_free(&page->strings);
    VECTOR_FREE(&page->string_of_trace);
    VECTOR_FREE(&page->title_of_process);
    map_free(&page->title_counts);
}
