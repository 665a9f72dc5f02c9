/* The part of Perfetto's protobuf schema that etch reads and writes.
 *
 * Each constant is a whole tag: a field's number and its wire type. So a field that arrives with
 * the wrong type matches nothing, and cannot be misread. */
#ifndef ETCH_FORMAT_PERFETTO_H
#define ETCH_FORMAT_PERFETTO_H

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5,
};

#define WIRE_TAG(number, type) ((number) << 3 | WIRE_##type)
#define WIRE_NUMBER(tag) ((tag) >> 3)
#define WIRE_TYPE(tag) ((tag)&7)
/* The tag of a repeated number when its items come in one run. */
#define WIRE_PACKED(tag) WIRE_TAG(WIRE_NUMBER(tag), BYTES)

enum {
    WIRE_MAX_VARINT_BYTES = 10,
    PACKET_LIMIT_BYTES = 256 << 20,
    TRACE_PACKET = WIRE_TAG(1, BYTES),
};

/* TracePacket */
enum {
    PACKET_CHROME_EVENTS = WIRE_TAG(5, BYTES),
    PACKET_CLOCK_SNAPSHOT = WIRE_TAG(6, BYTES),
    PACKET_TIMESTAMP = WIRE_TAG(8, VARINT),
    PACKET_SEQUENCE_ID = WIRE_TAG(10, VARINT),
    PACKET_TRACK_EVENT = WIRE_TAG(11, BYTES),
    PACKET_INTERNED_DATA = WIRE_TAG(12, BYTES),
    PACKET_SEQUENCE_FLAGS = WIRE_TAG(13, VARINT),
    PACKET_STATE_CLEARED = WIRE_TAG(41, VARINT),
    PACKET_PREVIOUS_DROPPED = WIRE_TAG(42, VARINT),
    PACKET_PROCESS_DESCRIPTOR = WIRE_TAG(43, BYTES),
    PACKET_THREAD_DESCRIPTOR = WIRE_TAG(44, BYTES),
    PACKET_ZLIB_PACKETS = WIRE_TAG(50, BYTES),
    PACKET_CLOCK_ID = WIRE_TAG(58, VARINT),
    PACKET_DEFAULTS = WIRE_TAG(59, BYTES),
    PACKET_TRACK_DESCRIPTOR = WIRE_TAG(60, BYTES),
    PACKET_FIRST_ON_SEQUENCE = WIRE_TAG(87, VARINT),
    PACKET_ZSTD_PACKETS = WIRE_TAG(133, BYTES),

    SEQUENCE_STATE_CLEARED = 1,
    SEQUENCE_NEEDS_STATE = 2,

    CHROME_EVENTS_METADATA = WIRE_TAG(2, BYTES),
};

/* TracePacketDefaults. TrackEventDefaults has the tags of TrackEvent. */
enum {
    DEFAULTS_TRACK_EVENT = WIRE_TAG(11, BYTES),
    DEFAULTS_CLOCK_ID = WIRE_TAG(58, VARINT),
};

/* ClockSnapshot, and its Clock */
enum {
    SNAPSHOT_CLOCK = WIRE_TAG(1, BYTES),
    SNAPSHOT_PRIMARY_CLOCK = WIRE_TAG(2, VARINT),

    READING_CLOCK_ID = WIRE_TAG(1, VARINT),
    READING_TIMESTAMP = WIRE_TAG(2, VARINT),
    READING_IS_INCREMENTAL = WIRE_TAG(3, VARINT),
    READING_UNIT_NS = WIRE_TAG(4, VARINT),

    CLOCK_ID_REALTIME = 1,
    CLOCK_ID_MONOTONIC = 3,
    CLOCK_ID_MONOTONIC_RAW = 5,
    CLOCK_ID_BOOTTIME = 6,
    CLOCK_ID_FIRST_OF_SEQUENCE = 64,
    CLOCK_ID_LAST_OF_SEQUENCE = 127,
};

/* InternedData, and its entries */
enum {
    INTERNED_CATEGORY = WIRE_TAG(1, BYTES),
    INTERNED_EVENT_NAME = WIRE_TAG(2, BYTES),
    INTERNED_ANNOTATION_NAME = WIRE_TAG(3, BYTES),
    INTERNED_LOCATION = WIRE_TAG(4, BYTES),
    INTERNED_LOG_BODY = WIRE_TAG(20, BYTES),
    INTERNED_TYPE_NAME = WIRE_TAG(27, BYTES),
    INTERNED_ANNOTATION_STRING = WIRE_TAG(29, BYTES),

    ENTRY_IID = WIRE_TAG(1, VARINT),
    ENTRY_TEXT = WIRE_TAG(2, BYTES),

    LOCATION_FILE = WIRE_TAG(2, BYTES),
    LOCATION_FUNCTION = WIRE_TAG(3, BYTES),
    LOCATION_LINE = WIRE_TAG(4, VARINT),
};

/* TrackDescriptor, ProcessDescriptor, ThreadDescriptor and CounterDescriptor */
enum {
    DESCRIPTOR_UUID = WIRE_TAG(1, VARINT),
    DESCRIPTOR_NAME = WIRE_TAG(2, BYTES),
    DESCRIPTOR_PROCESS = WIRE_TAG(3, BYTES),
    DESCRIPTOR_THREAD = WIRE_TAG(4, BYTES),
    DESCRIPTOR_PARENT_UUID = WIRE_TAG(5, VARINT),
    DESCRIPTOR_COUNTER = WIRE_TAG(8, BYTES),
    DESCRIPTOR_STATIC_NAME = WIRE_TAG(10, BYTES),
    DESCRIPTOR_ATRACE_NAME = WIRE_TAG(13, BYTES),
    DESCRIPTOR_STATE = WIRE_TAG(18, BYTES),

    PROCESS_PID = WIRE_TAG(1, VARINT),
    PROCESS_COMMAND_LINE = WIRE_TAG(2, BYTES),
    PROCESS_NAME = WIRE_TAG(6, BYTES),
    PROCESS_LABEL = WIRE_TAG(8, BYTES),

    THREAD_PID = WIRE_TAG(1, VARINT),
    THREAD_TID = WIRE_TAG(2, VARINT),
    THREAD_NAME = WIRE_TAG(5, BYTES),
    THREAD_REFERENCE_TIME_US = WIRE_TAG(6, VARINT),
    THREAD_REFERENCE_CPU_US = WIRE_TAG(7, VARINT),

    COUNTER_TYPE = WIRE_TAG(1, VARINT),
    COUNTER_CATEGORY = WIRE_TAG(2, BYTES),
    COUNTER_UNIT = WIRE_TAG(3, VARINT),
    COUNTER_MULTIPLIER = WIRE_TAG(4, VARINT),
    COUNTER_IS_INCREMENTAL = WIRE_TAG(5, VARINT),
    COUNTER_UNIT_NAME = WIRE_TAG(6, BYTES),

    COUNTER_TYPE_THREAD_TIME = 1,
    COUNTER_TYPE_INSTRUCTIONS = 2,
    COUNTER_UNIT_COUNT = 4,
};

/* The name of a value of COUNTER_UNIT below COUNTER_UNIT_COUNT. */
static inline const char *perfetto_unit_name(unsigned unit) {
    static const char *const names[COUNTER_UNIT_COUNT] = {"", "ns", "count", "bytes"};
    return names[unit];
}

/* TrackEvent, TaskExecution and LogMessage */
enum {
    TRACK_EVENT_TIME_DELTA_US = WIRE_TAG(1, VARINT),
    TRACK_EVENT_CPU_DELTA_US = WIRE_TAG(2, VARINT),
    TRACK_EVENT_CATEGORY_IID = WIRE_TAG(3, VARINT),
    TRACK_EVENT_ANNOTATION = WIRE_TAG(4, BYTES),
    TRACK_EVENT_TASK = WIRE_TAG(5, BYTES),
    TRACK_EVENT_LEGACY = WIRE_TAG(6, BYTES),
    TRACK_EVENT_TYPE = WIRE_TAG(9, VARINT),
    TRACK_EVENT_NAME_IID = WIRE_TAG(10, VARINT),
    TRACK_EVENT_TRACK_UUID = WIRE_TAG(11, VARINT),
    TRACK_EVENT_EXTRA_VALUE = WIRE_TAG(12, VARINT),
    TRACK_EVENT_TIME_US = WIRE_TAG(16, VARINT),
    TRACK_EVENT_CPU_US = WIRE_TAG(17, VARINT),
    TRACK_EVENT_LOG = WIRE_TAG(21, BYTES),
    TRACK_EVENT_CATEGORY = WIRE_TAG(22, BYTES),
    TRACK_EVENT_NAME = WIRE_TAG(23, BYTES),
    TRACK_EVENT_COUNTER_VALUE = WIRE_TAG(30, VARINT),
    TRACK_EVENT_EXTRA_UUID = WIRE_TAG(31, VARINT),
    TRACK_EVENT_LOCATION = WIRE_TAG(33, BYTES),
    TRACK_EVENT_LOCATION_IID = WIRE_TAG(34, VARINT),
    TRACK_EVENT_OLD_FLOW = WIRE_TAG(36, VARINT),
    TRACK_EVENT_OLD_LAST_FLOW = WIRE_TAG(42, VARINT),
    TRACK_EVENT_COUNTER_DOUBLE = WIRE_TAG(44, FIXED64),
    TRACK_EVENT_EXTRA_DOUBLE_UUID = WIRE_TAG(45, VARINT),
    TRACK_EVENT_EXTRA_DOUBLE = WIRE_TAG(46, FIXED64),
    TRACK_EVENT_FLOW = WIRE_TAG(47, FIXED64),
    TRACK_EVENT_LAST_FLOW = WIRE_TAG(48, FIXED64),

    TYPE_SLICE_BEGIN = 1,
    TYPE_SLICE_END = 2,
    TYPE_INSTANT = 3,
    TYPE_COUNTER = 4,
    TYPE_STATE = 5,

    TASK_POSTED_FROM_IID = WIRE_TAG(1, VARINT),
    LOG_LOCATION_IID = WIRE_TAG(1, VARINT),
    LOG_BODY_IID = WIRE_TAG(2, VARINT),
};

/* TrackEvent.LegacyEvent, whose phases are the letters of Chrome JSON */
enum {
    LEGACY_NAME_IID = WIRE_TAG(1, VARINT),
    LEGACY_PHASE = WIRE_TAG(2, VARINT),
    LEGACY_DURATION_US = WIRE_TAG(3, VARINT),
    LEGACY_CPU_DURATION_US = WIRE_TAG(4, VARINT),
    LEGACY_UNSCOPED_ID = WIRE_TAG(6, VARINT),
    LEGACY_ID_SCOPE = WIRE_TAG(7, BYTES),
    LEGACY_BIND_ID = WIRE_TAG(8, VARINT),
    LEGACY_LOCAL_ID = WIRE_TAG(10, VARINT),
    LEGACY_GLOBAL_ID = WIRE_TAG(11, VARINT),
    LEGACY_BIND_TO_ENCLOSING = WIRE_TAG(12, VARINT),
    LEGACY_FLOW_DIRECTION = WIRE_TAG(13, VARINT),
    LEGACY_INSTANT_SCOPE = WIRE_TAG(14, VARINT),
    LEGACY_PID = WIRE_TAG(18, VARINT),
    LEGACY_TID = WIRE_TAG(19, VARINT),

    FLOW_DIRECTION_IN = 1,
    FLOW_DIRECTION_OUT = 2,
    FLOW_DIRECTION_BOTH = 3,
    INSTANT_SCOPE_GLOBAL = 1,
    INSTANT_SCOPE_PROCESS = 2,
};

/* DebugAnnotation, and its NestedValue */
enum {
    ANNOTATION_NAME_IID = WIRE_TAG(1, VARINT),
    ANNOTATION_BOOL = WIRE_TAG(2, VARINT),
    ANNOTATION_UINT = WIRE_TAG(3, VARINT),
    ANNOTATION_INT = WIRE_TAG(4, VARINT),
    ANNOTATION_DOUBLE = WIRE_TAG(5, FIXED64),
    ANNOTATION_STRING = WIRE_TAG(6, BYTES),
    ANNOTATION_POINTER = WIRE_TAG(7, VARINT),
    ANNOTATION_NESTED = WIRE_TAG(8, BYTES),
    ANNOTATION_JSON = WIRE_TAG(9, BYTES),
    ANNOTATION_NAME = WIRE_TAG(10, BYTES),
    ANNOTATION_MEMBER = WIRE_TAG(11, BYTES),
    ANNOTATION_ITEM = WIRE_TAG(12, BYTES),
    ANNOTATION_TYPE_NAME_IID = WIRE_TAG(13, VARINT),
    ANNOTATION_PROTO = WIRE_TAG(14, BYTES),
    ANNOTATION_TYPE_NAME = WIRE_TAG(16, BYTES),
    ANNOTATION_STRING_IID = WIRE_TAG(17, VARINT),

    NESTED_TYPE = WIRE_TAG(1, VARINT),
    NESTED_KEY = WIRE_TAG(2, BYTES),
    NESTED_MEMBER = WIRE_TAG(3, BYTES),
    NESTED_ITEM = WIRE_TAG(4, BYTES),
    NESTED_INT = WIRE_TAG(5, VARINT),
    NESTED_DOUBLE = WIRE_TAG(6, FIXED64),
    NESTED_BOOL = WIRE_TAG(7, VARINT),
    NESTED_STRING = WIRE_TAG(8, BYTES),

    NESTED_TYPE_OBJECT = 1,
    NESTED_TYPE_ARRAY = 2,
};

/* Perfetto knows CPU time only on a thread. On any other track it is this annotation of the span's
 * end, which is the only one that etch puts on an end. */
#define CPU_TIME_KEY "cpu_time_ns"

/* What the schema has no field for travels in notes: metadata events (legacy phase M), which
 * Perfetto keeps and does not draw. A note about a track follows the track's descriptor.
 * context_notes.h has those that Chrome JSON shares. */

/* state, dropped, overwritten. Also says that etch wrote the sequence. */
#define NOTE_SOURCE "etch_source"
/* written_as, pid, instance, crashed. Comes before the process's descriptor. */
#define NOTE_PROCESS "etch_process"
/* written_as, tid. Comes before the thread's descriptor. */
#define NOTE_THREAD "etch_thread"
/* The track's spans belong to its parent. */
#define NOTE_LANE "etch_lane"
/* The lane's innermost open span never ends, and holds nothing from this time on. */
#define NOTE_ABANDONED "etch_abandoned"
/* The track's events repeat others, for viewers. */
#define NOTE_ECHO "etch_echo"
/* id, is_cause: one end of a link, with the link's time, category and name. It tells what the next
 * flow id on the sequence stands for. */
#define NOTE_LINK "etch_link"
/* number */
#define NOTE_FIBER "etch_fiber"
/* thread (a uuid), duration_ns */
#define NOTE_FIBER_RUN "etch_fiber_run"
/* name, series: the two parts of a counter's name */
#define NOTE_SERIES "etch_series"
/* The thread or fiber is known to have ended. */
#define NOTE_EXITED "etch_exited"

#endif
