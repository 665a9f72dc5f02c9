/* Protobuf's wire format, and the cutting of a stream into packets, whole or damaged. */
#include "read/perfetto/packets/stream.h"
#include "support/testing.h"
#include "write/perfetto/encoder.h"

enum {
    PACKET_COUNT = 60,
    RESULT_COUNT = STREAM_END + 1,
};

struct feed {
    const uint8_t *bytes;
    size_t length;
    size_t step; /* the most that one read gives */
};

struct tally {
    size_t results[RESULT_COUNT];
    uint64_t seen; /* bit n stands for the packet whose timestamp is n */
};

static struct wire wire_of(const void *bytes, size_t length) {
    return (struct wire){bytes, (const uint8_t *)bytes + length};
}

static size_t read_feed(void *source, uint8_t *buffer, size_t room) {
    struct feed *feed = source;
    size_t length = feed->length < room ? feed->length : room;
    length = length < feed->step ? length : feed->step;
    memcpy(buffer, feed->bytes, length);
    feed->bytes += length;
    feed->length -= length;
    return length;
}

static struct tally tally_packets(const void *bytes, size_t length, size_t step) {
    struct feed feed = {bytes, length, step};
    struct packet_stream stream = {.read = read_feed, .source = &feed};
    struct tally tally = {0};
    while (tally.results[STREAM_END] == 0) {
        struct packet packet;
        enum stream_result result = packet_stream_next(&stream, &packet);
        tally.results[result]++;
        if (result == STREAM_PACKET && packet.timestamp < PACKET_COUNT) {
            tally.seen |= (uint64_t)1 << packet.timestamp;
        }
    }
    packet_stream_free(&stream);
    return tally;
}

/* `ends` gets the offset that follows each packet. */
static struct encoder make_packets(size_t name_bytes, size_t ends[PACKET_COUNT]) {
    struct encoder encoder = {0};
    char *name = memset(memory_allocate(name_bytes, 1), 'n', name_bytes);
    for (uint64_t i = 0; i < PACKET_COUNT; i++) {
        encode_open(&encoder, TRACE_PACKET);
        encode_number(&encoder, PACKET_TIMESTAMP, i);
        encode_open(&encoder, PACKET_TRACK_EVENT);
        encode_bytes(&encoder, TRACK_EVENT_NAME, name, name_bytes * i / PACKET_COUNT);
        encode_close(&encoder);
        encode_number(&encoder, PACKET_SEQUENCE_ID, 2);
        encode_close(&encoder);
        ends[i] = encoder.bytes.count;
    }
    memory_free(name);
    return encoder;
}

TEST(numbers_of_every_width_come_back) {
    for (unsigned bit = 0; bit < 64; bit++) {
        uint64_t number = UINT64_MAX >> bit;
        struct encoder encoder = {0};
        encode_number(&encoder, PACKET_TIMESTAMP, number);
        encode_number(&encoder, TRACK_EVENT_FLOW, number);
        struct wire wire = wire_of(encoder.bytes.items, encoder.bytes.count);
        struct field field = {0};
        assert_true(wire_next(&wire, &field));
        assert_true(field.tag == PACKET_TIMESTAMP && field.value == number);
        assert_true(wire_next(&wire, &field));
        assert_true(field.tag == TRACK_EVENT_FLOW && field.value == number);
        assert_true(wire_is_finished(wire));
        encoder_free(&encoder);
    }
}

TEST(a_bad_field_is_not_taken_for_the_end) {
    static const char *const cases[] = {
        "\x08\x80",                                         /* a cut varint */
        "\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", /* one of eleven bytes */
        "\x0a\x05xy",                                       /* a length past the end */
        "\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",     /* one that would wrap around */
        "\x09xyz",                                          /* a cut double */
        "\x0bx",                                            /* a group */
        "\x02\x01x",                                        /* field 0 */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct wire wire = wire_of(cases[i], strlen(cases[i]));
        struct field field;
        assert_false(wire_next(&wire, &field));
        assert_false(wire_is_finished(wire));
    }
}

TEST(packets_of_any_size_cross_reads_of_any_size) {
    static const size_t steps[] = {1000, 4097, SIZE_MAX};
    size_t ends[PACKET_COUNT];
    struct encoder trace = make_packets(400000, ends);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        struct tally tally = tally_packets(trace.bytes.items, trace.bytes.count, steps[i]);
        assert_int_equal(tally.results[STREAM_PACKET], PACKET_COUNT);
        assert_int_equal(tally.results[STREAM_DAMAGE] + tally.results[STREAM_CUT], 0);
    }
    encoder_free(&trace);
}

TEST(a_cut_anywhere_costs_only_its_packet) {
    size_t ends[PACKET_COUNT];
    struct encoder trace = make_packets(20, ends);
    size_t whole_count = 0;
    for (size_t length = 1; length < trace.bytes.count; length++) {
        bool is_between = length == ends[whole_count];
        whole_count += is_between;
        struct tally tally = tally_packets(trace.bytes.items, length, SIZE_MAX);
        assert_int_equal(tally.results[STREAM_PACKET], whole_count);
        assert_int_equal(tally.results[STREAM_CUT], !is_between);
        assert_int_equal(tally.results[STREAM_DAMAGE], 0);
    }
    encoder_free(&trace);
}

TEST(a_changed_byte_costs_only_its_neighbourhood) {
    size_t ends[PACKET_COUNT];
    struct encoder trace = make_packets(20, ends);
    uint8_t *bytes = (uint8_t *)trace.bytes.items;
    uint64_t random = 1;
    for (size_t at = 0; at < trace.bytes.count; at++) {
        uint8_t original = bytes[at];
        bytes[at] = (uint8_t)random_below(&random, 256);
        struct tally tally = tally_packets(bytes, trace.bytes.count, SIZE_MAX);
        assert_in_range(__builtin_popcountll(tally.seen), PACKET_COUNT - 2, PACKET_COUNT);
        assert_true(packet_stream_sniff(bytes, trace.bytes.count));
        bytes[at] = original;
    }
    encoder_free(&trace);
}

TEST(random_bytes_are_no_trace) {
    uint64_t random = 1;
    uint8_t bytes[4096];
    for (unsigned round = 0; round < 200; round++) {
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = (uint8_t)random_below(&random, 256);
        }
        assert_false(packet_stream_sniff(bytes, sizeof bytes));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_every_width_come_back),
        cmocka_unit_test(a_bad_field_is_not_taken_for_the_end),
        cmocka_unit_test(packets_of_any_size_cross_reads_of_any_size),
        cmocka_unit_test(a_cut_anywhere_costs_only_its_packet),
        cmocka_unit_test(a_changed_byte_costs_only_its_neighbourhood),
        cmocka_unit_test(random_bytes_are_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
