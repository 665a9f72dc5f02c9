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
#include "base/units.h"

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
    MAX_LAYERS = 4, /* bounds the recursion, and an archive that unpacks to itself */
    PROGRESS_STEP_BYTES = 256 << 10
};

struct layer {
    const struct codec *codec; /* NULL at the bottom */
    void *state;
    uint8_t *buffer;
    size_t start; /* the buffer's unread bytes are from start to end */
    size_t end;
    uint64_t produced_bytes;
    bool has_ended;
};

struct input {
    const char *name;
    int descriptor; /* -1 when reading memory */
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

/* Produces until the room is nearly used, or the layer ends. */
static size_t layer_produce(struct input *input, struct layer *layer, uint8_t *to, size_t room) {
    size_t total = 0;
    while (!layer->has_ended && room - total >= CODEC_STEP_BYTES) {
        size_t length = layer->codec ? layer_decode(input, layer, to + total, room - total)
                                     : layer_read_raw(input, layer, to + total, room - total);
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
    layer->buffer = memory_resize(NULL, LAYER_BUFFER_BYTES, 1);
    layer_fill(input, layer);
}

static bool input_add_decoders(struct input *input, struct error *error) {
    const struct codec *codec;
    while ((codec = codec_for_content(input->top->buffer, input->top->end))) {
        if (input->top == &input->layers[MAX_LAYERS - 1]) {
            return error_set(error, "%s: compressed more than %d times over; unpack it first",
                             input->name, MAX_LAYERS - 1);
        }
        struct layer *layer = input->top + 1;
        layer->codec = codec;
        layer->state = codec->open();
        if (!layer->state) {
            return error_set(error, "%s: cannot start the %s decoder", input->name, codec->name);
        }
        input->is_plain_file = false;
        layer_start(input, layer);
    }
    return true;
}

/* Finds the wrappings and the head. Closes the input on failure. */
static struct input *input_start(struct input *input, const char *name, struct error *error) {
    input->name = name;
    input->copy_descriptor = -1;
    input->opener = pthread_self();
    layer_start(input, &input->layers[0]);
    bool is_readable = input_add_decoders(input, error);
    struct layer *top = input->top;
    if (is_readable && top->end == 0 && input->is_damaged) {
        is_readable = error_set(error, "%s: %s", name, input->damage.message);
    }
    if (!is_readable) {
        input_close(input);
        return NULL;
    }
    if (top->end >= strlen(UTF8_MARK) && memcmp(top->buffer, UTF8_MARK, strlen(UTF8_MARK)) == 0) {
        top->start = strlen(UTF8_MARK);
        input->is_plain_file = false;
    }
    input->head_bytes = smaller(top->end - top->start, INPUT_HEAD_BYTES);
    memcpy(input->head, top->buffer + top->start, input->head_bytes);
    return input;
}

struct input *input_open(int descriptor, const char *name, struct error *error) {
    struct input *input = memory_allocate(1, sizeof *input);
    input->descriptor = descriptor;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        input->size_bytes = (uint64_t)status.st_size;
        input->is_plain_file = lseek(descriptor, 0, SEEK_CUR) == 0;
    }
    return input_start(input, name, error);
}

struct input *input_open_memory(const void *bytes, size_t length, const char *name,
                                struct error *error) {
    struct input *input = memory_allocate(1, sizeof *input);
    input->descriptor = -1;
    input->memory = bytes;
    input->size_bytes = length;
    return input_start(input, name, error);
}

void input_close(struct input *input) {
    if (!input) {
        return;
    }
    for (struct layer *layer = input->layers; layer <= input->top; layer++) {
        if (layer->codec) {
            layer->codec->close(layer->state);
        }
        memory_free(layer->buffer);
    }
    if (input->descriptor >= 0) {
        close(input->descriptor);
    }
    if (input->copy_descriptor >= 0) {
        close(input->copy_descriptor);
    }
    memory_free(input);
}

const char *input_name(const struct input *input) {
    return input->name;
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
