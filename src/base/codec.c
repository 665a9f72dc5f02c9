/* gzip, zstd and UTF-16 behind one interface. A stream may hold several members or frames. */
#include "base/codec.h"

#include "base/memory.h"
#include "base/text.h"

#include <endian.h>
#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,        /* 16 asks zlib for the gzip wrapper */
    ANY_WRAPPER_WINDOW_BITS = MAX_WBITS + 32, /* and 32 for that or its own */
    GZIP_MEMORY_LEVEL = 8,
    UTF16_UNIT_BYTES = 2
};

static enum codec_status codec_fail(struct codec_buffers *buffers, const char *problem) {
    buffers->problem = problem;
    return CODEC_FAILED;
}

/* The status after a decoding step. With room left, the decoder has given all that it can. */
static enum codec_status codec_status_at(struct codec_buffers *buffers, bool is_at_boundary) {
    if (!buffers->is_last || buffers->from < buffers->from_end) {
        return CODEC_MORE;
    }
    if (is_at_boundary) {
        return CODEC_DONE;
    }
    return buffers->to < buffers->to_end ? codec_fail(buffers, "it is cut short") : CODEC_MORE;
}

struct gzip {
    z_stream stream;
    bool is_between_members;
};

static int gzip_run(struct gzip *gzip, struct codec_buffers *buffers, int (*run)(z_streamp, int),
                    int flush) {
    size_t room = (size_t)(buffers->to_end - buffers->to);
    gzip->stream.next_in = buffers->from;
    gzip->stream.avail_in = (uInt)(buffers->from_end - buffers->from);
    gzip->stream.next_out = buffers->to;
    gzip->stream.avail_out = room > UINT_MAX ? UINT_MAX : (uInt)room;
    int result = run(&gzip->stream, flush);
    buffers->from = gzip->stream.next_in;
    buffers->to = gzip->stream.next_out;
    return result;
}

static void *gzip_decoder_open(void) {
    struct gzip *gzip = memory_allocate(1, sizeof *gzip);
    if (inflateInit2(&gzip->stream, ANY_WRAPPER_WINDOW_BITS) != Z_OK) {
        memory_free(gzip);
        return NULL;
    }
    return gzip;
}

static enum codec_status gzip_decoder_step(void *state, struct codec_buffers *buffers) {
    struct gzip *gzip = state;
    if (gzip->is_between_members) {
        /* Like gzip itself, pass over the zeroes that block devices pad a file with. */
        while (buffers->from < buffers->from_end && *buffers->from == 0) {
            buffers->from++;
        }
        if (buffers->from == buffers->from_end) {
            return codec_status_at(buffers, true);
        }
        inflateReset(&gzip->stream);
    }
    int result = gzip_run(gzip, buffers, inflate, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
        return codec_fail(buffers, gzip->stream.msg ? gzip->stream.msg : zError(result));
    }
    gzip->is_between_members = result == Z_STREAM_END;
    return codec_status_at(buffers, gzip->is_between_members);
}

static void gzip_decoder_close(void *state) {
    struct gzip *gzip = state;
    inflateEnd(&gzip->stream);
    memory_free(gzip);
}

static void *gzip_encoder_open(void) {
    struct gzip *gzip = memory_allocate(1, sizeof *gzip);
    if (deflateInit2(&gzip->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                     GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
        memory_free(gzip);
        return NULL;
    }
    return gzip;
}

static enum codec_status gzip_encoder_step(void *state, struct codec_buffers *buffers) {
    int result = gzip_run(state, buffers, deflate, buffers->is_last ? Z_FINISH : Z_NO_FLUSH);
    if (result == Z_STREAM_ERROR) {
        return codec_fail(buffers, zError(result));
    }
    return result == Z_STREAM_END ? CODEC_DONE : CODEC_MORE;
}

static void gzip_encoder_close(void *state) {
    struct gzip *gzip = state;
    deflateEnd(&gzip->stream);
    memory_free(gzip);
}

struct zstd_decoder {
    ZSTD_DCtx *context;
    bool is_between_frames;
};

static void *zstd_decoder_open(void) {
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context) {
        return NULL;
    }
    /* By default zstd refuses the windows that `zstd --long` makes. */
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    struct zstd_decoder *zstd = memory_allocate(1, sizeof *zstd);
    zstd->context = context;
    return zstd;
}

static enum codec_status zstd_decoder_step(void *state, struct codec_buffers *buffers) {
    struct zstd_decoder *zstd = state;
    ZSTD_inBuffer from = {buffers->from, (size_t)(buffers->from_end - buffers->from), 0};
    ZSTD_outBuffer to = {buffers->to, (size_t)(buffers->to_end - buffers->to), 0};
    if (from.size > 0 || !zstd->is_between_frames) {
        size_t result = ZSTD_decompressStream(zstd->context, &to, &from);
        if (ZSTD_isError(result)) {
            return codec_fail(buffers, ZSTD_getErrorName(result));
        }
        zstd->is_between_frames = result == 0;
    }
    buffers->from += from.pos;
    buffers->to += to.pos;
    return codec_status_at(buffers, zstd->is_between_frames);
}

static void zstd_decoder_close(void *state) {
    struct zstd_decoder *zstd = state;
    ZSTD_freeDCtx(zstd->context);
    memory_free(zstd);
}

static void *zstd_encoder_open(void) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (context) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    }
    return context;
}

static enum codec_status zstd_encoder_step(void *state, struct codec_buffers *buffers) {
    ZSTD_inBuffer from = {buffers->from, (size_t)(buffers->from_end - buffers->from), 0};
    ZSTD_outBuffer to = {buffers->to, (size_t)(buffers->to_end - buffers->to), 0};
    size_t result =
        ZSTD_compressStream2(state, &to, &from, buffers->is_last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(result)) {
        return codec_fail(buffers, ZSTD_getErrorName(result));
    }
    buffers->from += from.pos;
    buffers->to += to.pos;
    return buffers->is_last && result == 0 ? CODEC_DONE : CODEC_MORE;
}

static void zstd_encoder_close(void *state) {
    ZSTD_freeCCtx(state);
}

/* iconv takes the byte order from the mark, and drops the mark. */
static void *utf16_decoder_open(void) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    return converter == (iconv_t)-1 ? NULL : converter;
}

static enum codec_status utf16_decoder_step(void *state, struct codec_buffers *buffers) {
    char *from = (char *)buffers->from;
    char *to = (char *)buffers->to;
    size_t left = (size_t)(buffers->from_end - buffers->from);
    size_t room = (size_t)(buffers->to_end - buffers->to);
    int failure = iconv(state, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
    size_t replacement_bytes = sizeof UTF8_REPLACEMENT - 1;
    if (failure == EILSEQ && room >= replacement_bytes) {
        to = mempcpy(to, UTF8_REPLACEMENT, replacement_bytes);
        from += UTF16_UNIT_BYTES;
    }
    buffers->from = (const uint8_t *)from;
    buffers->to = (uint8_t *)to;
    if (failure == EINVAL && buffers->is_last) {
        return codec_fail(buffers, "it ends inside a character");
    }
    return codec_status_at(buffers, true);
}

static void utf16_decoder_close(void *state) {
    iconv_close(state);
}

static const struct codec gzip_decoder = {"gzip", gzip_decoder_open, gzip_decoder_step,
                                          gzip_decoder_close};
static const struct codec gzip_encoder = {"gzip", gzip_encoder_open, gzip_encoder_step,
                                          gzip_encoder_close};
static const struct codec zstd_decoder = {"zstd", zstd_decoder_open, zstd_decoder_step,
                                          zstd_decoder_close};
static const struct codec zstd_encoder = {"zstd", zstd_encoder_open, zstd_encoder_step,
                                          zstd_encoder_close};
static const struct codec utf16_decoder = {"UTF-16", utf16_decoder_open, utf16_decoder_step,
                                           utf16_decoder_close};

struct signed_codec {
    const char *signature;
    const struct codec *codec;
};

static const struct signed_codec decoders_by_magic[] = {
    {"\x1f\x8b", &gzip_decoder},
    {"\x28\xb5\x2f\xfd", &zstd_decoder},
    {"\xff\xfe", &utf16_decoder},
    {"\xfe\xff", &utf16_decoder},
};

static const struct signed_codec encoders_by_ending[] = {
    {".gz", &gzip_encoder},
    {".zst", &zstd_encoder},
};

const struct codec *codec_for_content(const uint8_t *head, size_t length) {
    /* pzstd and others start with a frame of their own that decoders skip. */
    uint32_t first_word = 0;
    memcpy(&first_word, head, length < sizeof first_word ? 0 : sizeof first_word);
    if ((le32toh(first_word) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START) {
        return &zstd_decoder;
    }
    for (size_t i = 0; i < COUNT_OF(decoders_by_magic); i++) {
        const char *magic = decoders_by_magic[i].signature;
        if (length >= strlen(magic) && memcmp(head, magic, strlen(magic)) == 0) {
            return decoders_by_magic[i].codec;
        }
    }
    return NULL;
}

const struct codec *codec_for_zlib(void) {
    return &gzip_decoder;
}

const struct codec *codec_for_path(const char *path) {
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(encoders_by_ending); i++) {
        if (strcmp(ending, encoders_by_ending[i].signature) == 0) {
            return encoders_by_ending[i].codec;
        }
    }
    return NULL;
}

size_t codec_stem_length(const char *path) {
    return codec_for_path(path) ? (size_t)(strrchr(path, '.') - path) : strlen(path);
}
