/* An input is a stack of layers: the raw bytes at the bottom, and one decoder for each wrapping.
 *
 * Each layer has a buffer, which lets the layer above look before it consumes. Large reads go past
 * the top layer's buffer, straight into the caller's. */
#include "base/input.h"

#include "base/codec.h"
#include "base/descriptor.h"
#include "base/memory.h"
#include "base/progress.h"
#include "base/temporary.h"
#include "base/text.h"
#include "base/units.h"
#include "base/unpack.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define UTF8_MARK "\xef\xbb\xbf"

enum {
    LAYER_BUFFER_BYTES = 2 * INPUT_HEAD_BYTES,
    MAX_LAYERS = 6, /* bounds the recursion, and an archive that unpacks to itself */
    PROGRESS_STEP_BYTES = 256 << 10
};

struct layer {
    struct input *input;
    /* Any layer but the bottom one has one of these two. */
    const struct codec *codec;
    struct unpacker *unpacker;
    void *state; /* of the codec */
    uint8_t *buffer;
    size_t start; /* the buffer's unread bytes are from start to end */
    size_t end;
    uint64_t produced_bytes;
    bool has_ended;
};

struct input {
    const char *name;
    struct text member_name; /* empty outside an archive */
    int descriptor;          /* -1 when reading memory */
    int copy_descriptor;
    const uint8_t *memory;
    uint64_t size_bytes; /* 0 if it is not known */
    bool is_plain_file;  /* the descriptor holds just the content */
    struct layer layers[MAX_LAYERS];
    struct layer *top;
    uint8_t head[INPUT_HEAD_BYTES];
    size_t head_bytes;
    pthread_t opener;
    _Atomic uint64_t done_bytes; /* of the raw bytes */
    uint64_t reported_bytes;     /* the opener's alone */
    bool is_damaged;
    struct error damage;
};

static void layer_fill(struct input *input, struct layer *layer);

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t layer_read_raw(struct input *input, struct layer *layer, uint8_t *to, size_t room) {
    ssize_t length;
    if (input->descriptor < 0) {
        length = (ssize_t)smaller(room, input->size_bytes - layer->produced_bytes);
        if (length > 0) {
            memcpy(to, input->memory + layer->produced_bytes, (size_t)length);
        }
    } else {
        do {
            length = read(input->descriptor, to, room);
        } while (length < 0 && descriptor_should_retry(input->descriptor, POLLIN));
    }
    if (length < 0) {
        input->is_damaged = true;
        error_set(&input->damage, "cannot read: %s", strerror(errno));
    }
    layer->has_ended = length <= 0;
    return layer->has_ended ? 0 : (size_t)length;
}

static size_t layer_decode(struct input *input, struct layer *layer, uint8_t *to, size_t room) {
    struct layer *below = layer - 1;
    if (below->end - below->start < CODEC_STEP_BYTES) {
        layer_fill(input, below);
    }
    struct codec_buffers buffers = {
        .from = below->buffer + below->start,
        .from_end = below->buffer + below->end,
        .to = to,
        .to_end = to + room,
        .is_last = below->has_ended,
    };
    enum codec_status status = layer->codec->step(layer->state, &buffers);
    below->start = (size_t)(buffers.from - below->buffer);
    layer->has_ended = status != CODEC_MORE;
    if (status == CODEC_FAILED && !input->is_damaged) {
        uint64_t offset = below->produced_bytes - (below->end - below->start);
        input->is_damaged = true;
        error_set(&input->damage, "the %s stream is damaged at byte %s: %s", layer->codec->name,
                  format_count((int64_t)offset).text, buffers.problem);
    }
    return (size_t)(buffers.to - to);
}

static size_t layer_supply(void *context, const uint8_t **bytes) {
    struct layer *layer = context;
    if (layer->start == layer->end) {
        layer_fill(layer->input, layer);
    }
    size_t length = layer->end - layer->start;
    *bytes = layer->buffer + layer->start;
    layer->start = layer->end;
    return length;
}

static void layer_end_unpacking(struct input *input, struct layer *layer) {
    const char *damage = unpacker_damage(layer->unpacker);
    layer->has_ended = true;
    if (damage && !input->is_damaged) {
        input->is_damaged = true;
        error_set(&input->damage, "%s", damage);
    }
}

static size_t layer_step(struct input *input, struct layer *layer, uint8_t *to, size_t room) {
    if (!layer->unpacker) {
        return layer->codec ? layer_decode(input, layer, to, room)
                            : layer_read_raw(input, layer, to, room);
    }
    size_t length = unpacker_read(layer->unpacker, to, room);
    if (length == 0) {
        layer_end_unpacking(input, layer);
    }
    return length;
}

/* Produces until the room is nearly used, or the layer ends. */
static size_t layer_produce(struct input *input, struct layer *layer, uint8_t *to, size_t room) {
    size_t total = 0;
    while (!layer->has_ended && room - total >= CODEC_STEP_BYTES) {
        size_t length = layer_step(input, layer, to + total, room - total);
        layer->produced_bytes += length;
        total += length;
    }
    return total;
}

static void layer_fill(struct input *input, struct layer *layer) {
    size_t kept = layer->end - layer->start;
    memmove(layer->buffer, layer->buffer + layer->start, kept);
    layer->start = 0;
    layer->end =
        kept + layer_produce(input, layer, layer->buffer + kept, LAYER_BUFFER_BYTES - kept);
}

static void layer_start(struct input *input, struct layer *layer) {
    input->top = layer;
    layer->input = input;
    layer->buffer = memory_resize(NULL, LAYER_BUFFER_BYTES, 1);
    layer_fill(input, layer);
}

static void layer_close(struct layer *layer) {
    if (layer->codec) {
        layer->codec->close(layer->state);
    }
    if (layer->unpacker) {
        unpacker_close(layer->unpacker);
    }
    memory_free(layer->buffer);
    *layer = (struct layer){0};
}

/* Returns whether there is another file. */
static bool layer_next_member(struct input *input, struct layer *layer) {
    layer->start = 0;
    layer->end = 0;
    layer->produced_bytes = 0;
    layer->has_ended = false;
    if (!unpacker_next(layer->unpacker)) {
        layer_end_unpacking(input, layer);
    }
    return !layer->has_ended;
}

static bool input_add_decoders(struct input *input, struct error *error) {
    for (;;) {
        struct layer *top = input->top;
        const struct codec *codec = codec_for_content(top->buffer, top->end);
        const struct unpack_format *format = unpack_format_for(top->buffer, top->end);
        if (!codec && !format) {
            return true;
        }
        if (top == &input->layers[MAX_LAYERS - 1]) {
            return error_set(error, "compressed more than %d times over; unpack it first",
                             MAX_LAYERS - 1);
        }
        struct layer *layer = top + 1;
        if (codec) {
            layer->state = codec->open();
            if (!layer->state) {
                return error_set(error, "cannot start the %s decoder", codec->name);
            }
            layer->codec = codec;
        } else {
            layer->unpacker = unpacker_open(format, layer_supply, top);
            layer_next_member(input, layer);
        }
        input->is_plain_file = false;
        layer_start(input, layer);
    }
}

static void input_name_member(struct input *input) {
    input->member_name.count = 0;
    for (struct layer *layer = input->layers; layer <= input->top; layer++) {
        const char *path = layer->unpacker ? unpacker_path(layer->unpacker) : NULL;
        if (path) {
            text_format(&input->member_name, "%s/%s", input->member_name.count ? "" : input->name,
                        path);
        }
    }
    text_string(&input->member_name);
}

/* Finds the wrappings and the head. What cannot be unwrapped is empty, and damaged. */
static void input_find_content(struct input *input) {
    if (!input_add_decoders(input, &input->damage)) {
        input->is_damaged = true;
        input->top->end = 0;
        input->top->has_ended = true;
    }
    struct layer *top = input->top;
    if (top->end >= strlen(UTF8_MARK) && memcmp(top->buffer, UTF8_MARK, strlen(UTF8_MARK)) == 0) {
        top->start = strlen(UTF8_MARK);
        input->is_plain_file = false;
    }
    input->head_bytes = smaller(top->end - top->start, INPUT_HEAD_BYTES);
    memcpy(input->head, top->buffer + top->start, input->head_bytes);
    input_name_member(input);
}

/* Closes the input on failure. */
static struct input *input_start(struct input *input, const char *name, bool unwraps,
                                 struct error *error) {
    input->name = name;
    input->copy_descriptor = -1;
    input->opener = pthread_self();
    layer_start(input, &input->layers[0]);
    if (unwraps) {
        input_find_content(input);
    }
    if (input->top->end == 0 && input->is_damaged && !input_is_member(input)) {
        error_set(error, "%s: %s", name, input->damage.message);
        input_close(input);
        return NULL;
    }
    return input;
}

static struct input *input_for_descriptor(int descriptor) {
    struct input *input = memory_allocate(1, sizeof *input);
    input->descriptor = descriptor;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        input->size_bytes = (uint64_t)status.st_size;
        input->is_plain_file = lseek(descriptor, 0, SEEK_CUR) == 0;
    }
    return input;
}

struct input *input_open(int descriptor, const char *name, struct error *error) {
    return input_start(input_for_descriptor(descriptor), name, true, error);
}

struct input *input_open_raw(int descriptor, const char *name, struct error *error) {
    return input_start(input_for_descriptor(descriptor), name, false, error);
}

struct input *input_open_memory(const void *bytes, size_t length, const char *name,
                                struct error *error) {
    struct input *input = memory_allocate(1, sizeof *input);
    input->descriptor = -1;
    input->memory = bytes;
    input->size_bytes = length;
    return input_start(input, name, true, error);
}

void input_close(struct input *input) {
    if (!input) {
        return;
    }
    for (size_t i = MAX_LAYERS; i-- > 0;) {
        layer_close(&input->layers[i]);
    }
    text_free(&input->member_name);
    if (input->descriptor >= 0) {
        close(input->descriptor);
    }
    if (input->copy_descriptor >= 0) {
        close(input->copy_descriptor);
    }
    memory_free(input);
}

bool input_next_member(struct input *input) {
    input->is_damaged = false;
    if (input->copy_descriptor >= 0) {
        close(input->copy_descriptor);
        input->copy_descriptor = -1;
    }
    for (; input->top > input->layers; layer_close(input->top--)) {
        struct layer *top = input->top;
        if (top->unpacker && unpacker_path(top->unpacker) && layer_next_member(input, top)) {
            layer_fill(input, top);
            input_find_content(input);
            return true;
        }
    }
    input->member_name.count = 0;
    return false;
}

bool input_is_member(const struct input *input) {
    return input->member_name.count > 0;
}

const char *input_name(const struct input *input) {
    return input_is_member(input) ? input->member_name.items : input->name;
}

const uint8_t *input_head(const struct input *input, size_t *length) {
    *length = input->head_bytes;
    return input->head;
}

void input_report_progress(struct input *input) {
    uint64_t done = atomic_load_explicit(&input->done_bytes, memory_order_relaxed);
    if (done - input->reported_bytes >= PROGRESS_STEP_BYTES) {
        input->reported_bytes = done;
        progress_report(input->name, done, done <= input->size_bytes ? input->size_bytes : 0);
    }
}

static void input_count_progress(struct input *input) {
    atomic_store_explicit(&input->done_bytes, input->layers[0].produced_bytes,
                          memory_order_relaxed);
    if (pthread_equal(pthread_self(), input->opener)) {
        input_report_progress(input);
    }
}

size_t input_read(struct input *input, void *buffer, size_t length) {
    struct layer *top = input->top;
    uint8_t *to = buffer;
    size_t total = 0;
    while (total < length && (top->start < top->end || !top->has_ended)) {
        if (top->start < top->end) {
            size_t taken = smaller(top->end - top->start, length - total);
            memcpy(to + total, top->buffer + top->start, taken);
            top->start += taken;
            total += taken;
        } else if (length - total >= LAYER_BUFFER_BYTES) {
            total += layer_produce(input, top, to + total, length - total);
        } else {
            layer_fill(input, top);
        }
    }
    input_count_progress(input);
    return total;
}

const char *input_damage(const struct input *input) {
    return input->is_damaged ? input->damage.message : NULL;
}

int input_seekable(struct input *input, struct error *error) {
    if (input->is_plain_file) {
        return input->descriptor;
    }
    if (input->copy_descriptor < 0) {
        input->copy_descriptor = temporary_open(error);
    }
    struct layer *top = input->top;
    while (input->copy_descriptor >= 0 && top->start < top->end) {
        if (!descriptor_write(input->copy_descriptor, top->buffer + top->start,
                              top->end - top->start)) {
            error_set(error, "%s: cannot write a temporary copy: %s; set TMPDIR to another folder",
                      input->name, strerror(errno));
            return -1;
        }
        top->start = top->end;
        layer_fill(input, top);
        input_count_progress(input);
    }
    return input->copy_descriptor;
}
