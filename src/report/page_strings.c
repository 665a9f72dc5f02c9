/* The page's table of texts. */
#include "report/page.h"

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
    uint32_t *cached = &page->string_of_trace[of_trace];
    if (!*cached) {
        *cached =
            1 + page_text(page, string_text(strings, of_trace), string_length(strings, of_trace));
    }
    return *cached - 1;
}

string_id page_process(struct page *page, process_id id) {
    if (id == NONE) {
        return 0;
    }
    const struct catalog *catalog = &page->trace->catalog;
    const struct process *process = &catalog->processes.items[id];
    struct text title = {0};
    if (process->name) {
        text_format(&title, "%s (pid ", catalog_text(catalog, process->name));
    } else {
        text_add(&title, "process ");
    }
    catalog_describe_identity(catalog, process->pid, &title);
    text_add(&title, process->name ? ")" : "");
    string_id text = page_text(page, title.items, title.count);
    text_free(&title);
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
