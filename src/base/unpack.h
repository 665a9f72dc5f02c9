/* Reads the files in a zip or tar archive, or the content of an xz, bzip2 or lz4 stream, in one
 * pass. gzip and zstd are left to base/codec.h: libarchive does not check gzip's checksum, gives
 * nothing of the last block of a cut stream, and refuses what `zstd --long` makes. */
#ifndef ETCH_BASE_UNPACK_H
#define ETCH_BASE_UNPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct unpack_format;
struct unpacker;

/* Gives the next bytes of the archive, which stay valid until the next call; none at its end. */
typedef size_t unpack_supply(void *context, const uint8_t **bytes);

/* The format of content with this start, or NULL. */
const struct unpack_format *unpack_format_for(const uint8_t *head, size_t length);

struct unpacker *unpacker_open(const struct unpack_format *format, unpack_supply *supply,
                               void *context);
/* Moves to the next file that is not hidden. Returns false at the end, or at damage. */
bool unpacker_next(struct unpacker *reader);
/* The file's path in the archive; NULL for the content of a compressed stream. */
const char *unpacker_path(const struct unpacker *reader);
/* Returns 0 at the file's end, or at damage. */
size_t unpacker_read(struct unpacker *reader, uint8_t *to, size_t room);
/* NULL, or why the latest call came short. */
const char *unpacker_damage(const struct unpacker *reader);
void unpacker_close(struct unpacker *reader);

#endif
