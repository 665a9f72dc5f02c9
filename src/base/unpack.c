/* libarchive is told the one format that was recognised, so it never guesses another, and never
 * starts a program to unpack one. */
#include "base/unpack.h"

#include "base/error.h"
#include "base/memory.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

struct unpack_format {
    const char *name;
    size_t magic_offset;
    const char *magic;
    int (*support_container)(struct archive *archive); /* or NULL */
    int (*support_compression)(struct archive *archive);
};

struct unpacker {
    const struct unpack_format *format;
    struct archive *archive;
    unpack_supply *supply;
    void *context;
    const char *path;
    bool has_ended;
    bool is_damaged;
    struct error damage;
};

static const struct unpack_format formats[] = {
    {"zip", 0, "PK\x03\x04", archive_read_support_format_zip_streamable, NULL},
    {"tar", 257, "ustar", archive_read_support_format_tar, NULL},
    {"xz", 0, "\xfd\x37zXZ", NULL, archive_read_support_filter_xz},
    {"bzip2", 4, "1AY&SY", NULL, archive_read_support_filter_bzip2},
    {"lz4", 0, "\x04\x22\x4d\x18", NULL, archive_read_support_filter_lz4},
};

const struct unpack_format *unpack_format_for(const uint8_t *head, size_t length) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const struct unpack_format *format = &formats[i];
        size_t end = format->magic_offset + strlen(format->magic);
        /* In a text that happens to have tar's word there, no zero comes before it. */
        bool is_text = format->magic_offset > 4 && length > end && head[format->magic_offset - 1];
        if (length >= end && !is_text &&
            memcmp(head + format->magic_offset, format->magic, strlen(format->magic)) == 0) {
            return format;
        }
    }
    return NULL;
}

static la_ssize_t pull(struct archive *archive, void *context, const void **bytes) {
    (void)archive;
    struct unpacker *reader = context;
    const uint8_t *supplied;
    size_t length = reader->supply(reader->context, &supplied);
    *bytes = supplied;
    return (la_ssize_t)length;
}

static void note_damage(struct unpacker *reader, la_ssize_t status) {
    const char *problem = archive_error_string(reader->archive);
    problem = problem ? problem : "it is cut short";
    reader->is_damaged = true;
    reader->has_ended = status == ARCHIVE_FATAL;
    error_set(&reader->damage, "the %s data cannot be unpacked: %.*s", reader->format->name,
              (int)strcspn(problem, "\n"), problem);
}

struct unpacker *unpacker_open(const struct unpack_format *format, unpack_supply *supply,
                               void *context) {
    struct unpacker *reader = memory_allocate(1, sizeof *reader);
    *reader = (struct unpacker){
        .format = format, .archive = archive_read_new(), .supply = supply, .context = context};
    if (!reader->archive) {
        reader->has_ended = true;
        reader->is_damaged = true;
        error_set(&reader->damage, "cannot start the %s decoder", format->name);
        return reader;
    }
    int status = format->support_container ? format->support_container(reader->archive)
                                           : format->support_compression(reader->archive);
    if (!format->support_container) {
        archive_read_support_format_raw(reader->archive);
    }
    if (status != ARCHIVE_OK ||
        archive_read_open(reader->archive, reader, NULL, pull, NULL) != ARCHIVE_OK) {
        note_damage(reader, ARCHIVE_FATAL);
    }
    return reader;
}

/* As in a directory. That covers the "._" files which macOS adds to its archives. */
static bool is_hidden(const char *path) {
    const char *slash = strrchr(path, '/');
    return (slash ? slash[1] : path[0]) == '.';
}

bool unpacker_next(struct unpacker *reader) {
    while (!reader->has_ended) {
        struct archive_entry *entry;
        int status = archive_read_next_header(reader->archive, &entry);
        reader->is_damaged = false;
        if (status == ARCHIVE_EOF) {
            reader->has_ended = true;
        } else if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            note_damage(reader, ARCHIVE_FATAL);
        } else if (!reader->format->support_container) {
            return true;
        } else {
            const char *path = archive_entry_pathname(entry);
            reader->path = path ? path : "?";
            if (archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
                !is_hidden(reader->path)) {
                return true;
            }
        }
    }
    reader->path = NULL;
    return false;
}

const char *unpacker_path(const struct unpacker *reader) {
    return reader->path;
}

size_t unpacker_read(struct unpacker *reader, uint8_t *to, size_t room) {
    /* A call that meets damage gives nothing, so none asks for much. */
    const size_t step_bytes = 4096;
    if (reader->has_ended || reader->is_damaged) {
        return 0;
    }
    la_ssize_t length =
        archive_read_data(reader->archive, to, room < step_bytes ? room : step_bytes);
    if (length < 0) {
        note_damage(reader, length);
        return 0;
    }
    return (size_t)length;
}

const char *unpacker_damage(const struct unpacker *reader) {
    return reader->is_damaged ? reader->damage.message : NULL;
}

void unpacker_close(struct unpacker *reader) {
    archive_read_free(reader->archive);
    memory_free(reader);
}
