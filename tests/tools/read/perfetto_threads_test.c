/* Files of many batches, which two threads read: where a batch ends must make no difference. */
#include "support/testing.h"
#include "support/traces.h"
#include "write/perfetto/encoder.h"

#include <string.h>
#include <zlib.h>

enum {
    SPAN_COUNT = 20000,
    LONG_NAME_BYTES = 600000
};

static void add_event(struct encoder *encoder, uint64_t type, uint64_t time_ns, size_t name_bytes) {
    char *name = memset(memory_allocate(name_bytes, 1), 'n', name_bytes);
    encode_open(encoder, TRACE_PACKET);
    encode_number(encoder, PACKET_TIMESTAMP, time_ns);
    encode_open(encoder, PACKET_TRACK_EVENT);
    encode_number(encoder, TRACK_EVENT_TYPE, type);
    encode_bytes(encoder, TRACK_EVENT_NAME, name, name_bytes);
    encode_close(encoder);
    encode_close(encoder);
    memory_free(name);
}

/* Some runs fill a batch with packets, some with bytes, and some names are longer than a batch. */
static size_t name_bytes_of(size_t span) {
    return span % 7000 == 1 ? LONG_NAME_BYTES : 1 + span % (span < SPAN_COUNT / 2 ? 9 : 300);
}

static void add_spans(struct encoder *encoder, size_t first, size_t count) {
    for (size_t span = first; span < first + count; span++) {
        add_event(encoder, TYPE_SLICE_BEGIN, 10 * span, name_bytes_of(span));
        add_event(encoder, TYPE_SLICE_END, 10 * span + 7, 0);
    }
}

static void add_compressed_spans(struct encoder *encoder, size_t first, size_t count) {
    struct encoder inner = {0};
    add_spans(&inner, first, count);
    uLongf length = compressBound(inner.bytes.count);
    uint8_t *packed = memory_allocate(length, 1);
    assert_int_equal(compress(packed, &length, inner.bytes.items, inner.bytes.count), Z_OK);
    encode_open(encoder, TRACE_PACKET);
    encode_bytes(encoder, PACKET_ZLIB_PACKETS, packed, length);
    encode_close(encoder);
    memory_free(packed);
    encoder_free(&inner);
}

static void expect_all_spans(struct encoder *encoder) {
    struct trace *trace = trace_from_bytes(encoder->bytes.items, encoder->bytes.count, NULL);
    assert_int_equal(trace->spans.count, SPAN_COUNT);
    for (uint32_t span = 0; span < SPAN_COUNT; span++) {
        assert_int_equal(trace->spans.duration_ns[span], 7);
        assert_int_equal(string_length(&trace->catalog.strings, trace->spans.name[span]),
                         name_bytes_of(span));
    }
    trace_free(trace);
    encoder_free(encoder);
}

TEST(packets_arrive_whole_and_in_order) {
    struct encoder encoder = {0};
    add_spans(&encoder, 0, SPAN_COUNT);
    expect_all_spans(&encoder);
}

TEST(a_compressed_packet_may_fill_many_batches) {
    struct encoder encoder = {0};
    add_compressed_spans(&encoder, 0, SPAN_COUNT / 2);
    add_spans(&encoder, SPAN_COUNT / 2, 1);
    add_compressed_spans(&encoder, SPAN_COUNT / 2 + 1, SPAN_COUNT / 2 - 1);
    expect_all_spans(&encoder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_arrive_whole_and_in_order),
        cmocka_unit_test(a_compressed_packet_may_fill_many_batches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
