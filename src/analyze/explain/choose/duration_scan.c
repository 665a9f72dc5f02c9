#include "analyze/explain/choose/duration_scan.h"

#include "gc/intervals.h"

enum {
    FIRST_BUCKET_BITS = 14,
    WIDENING_BITS = 1,
    MAX_BUCKETS = 1 << 16,
};

/* Returns the index of the bucket that took it. */
static uint32_t merge_bucket(struct duration_scan *scan, struct time_bucket part) {
    uint32_t *index = map_place(&scan->bucket_index, part.name,
                                (uint64_t)duration_scan_bucket_number(scan, part.first_start_ns));
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)scan->buckets.count;
        VECTOR_PUSH(&scan->buckets, part);
        return *index;
    }
    struct time_bucket *bucket = &scan->buckets.items[*index];
    bucket->first_start_ns = time_min(bucket->first_start_ns, part.first_start_ns);
    bucket->last_start_ns = time_max(bucket->last_start_ns, part.last_start_ns);
    bucket->last_end_ns = time_max(bucket->last_end_ns, part.last_end_ns);
    bucket->max_ns = time_max(bucket->max_ns, part.max_ns);
    bucket->count += part.count;
    return *index;
}

/* Merging never adds more buckets than it has read, so it works in place. */
static void widen_buckets(struct duration_scan *scan, int bucket_bits) {
    size_t count = scan->buckets.count;
    scan->bucket_bits = bucket_bits;
    scan->buckets.count = 0;
    map_free(&scan->bucket_index);
    for (size_t i = 0; i < count; i++) {
        merge_bucket(scan, scan->buckets.items[i]);
    }
    for (size_t i = 0; i < scan->latest_buckets.count; i++) {
        scan->latest_buckets.items[i] = NONE;
    }
}

static void limit_buckets(struct duration_scan *scan) {
    while (scan->buckets.count > MAX_BUCKETS + 2 * scan->durations.names.count) {
        widen_buckets(scan, scan->bucket_bits + WIDENING_BITS);
    }
}

static inline void add_to_bucket(struct duration_scan *scan, uint32_t *latest,
                                 const struct span *span, int64_t eligible_ns) {
    int64_t start_ns = span->start_ns;
    int64_t end_ns = start_ns + span->duration_ns;
    struct time_bucket *bucket = *latest == NONE ? NULL : &scan->buckets.items[*latest];
    if (bucket && start_ns >= bucket->last_start_ns &&
        (start_ns ^ bucket->last_start_ns) >> scan->bucket_bits == 0) {
        bucket->last_start_ns = start_ns;
        bucket->last_end_ns = time_max(bucket->last_end_ns, end_ns);
        bucket->max_ns = time_max(bucket->max_ns, eligible_ns);
        bucket->count++;
        return;
    }
    *latest = merge_bucket(
        scan, (struct time_bucket){span->name, start_ns, start_ns, end_ns, eligible_ns, 1});
    limit_buckets(scan);
}

/* By a hash of the time, so that the sample does not depend on which core read the span. */
static inline bool is_sampled(int64_t start_ns) {
    return ((uint64_t)start_ns * 0x9e3779b97f4a7c15) >> (64 - START_SAMPLE_BITS) == 1;
}

static inline void add_span(struct duration_scan *scan, const struct span *span, bool is_eligible) {
    scan->span_count++;
    if (is_sampled(span->start_ns)) {
        VECTOR_PUSH(&scan->starts, span->start_ns);
    }
    if (span->flags & SPAN_INSTANT) {
        return;
    }
    struct name_durations *durations = duration_table_find(&scan->durations, span->name);
    if (!durations && scan->takes_all_names) {
        durations = duration_table_add(&scan->durations, span->name);
    }
    if (!durations) {
        return;
    }
    if (span->duration_ns == UNKNOWN) {
        durations->incomplete_count++;
        return;
    }
    durations_add(is_eligible ? &durations->eligible : &durations->others, span->duration_ns);
    if (!scan->takes_all_names) {
        uint32_t *latest = &scan->latest_buckets.items[durations - scan->durations.names.items];
        add_to_bucket(scan, latest, span, is_eligible ? span->duration_ns : 0);
    }
}

static void close_span(struct sink *sink, const struct span *span) {
    add_span((struct duration_scan *)sink, span, true);
}

/* Takes the spans that go on with the bucket of the one before, which is in registers meanwhile.
 * Returns the first that does not. */
static const struct plain_span *add_like_spans(struct duration_scan *scan,
                                               const struct plain_span *span,
                                               const struct plain_span *end) {
    string_id name = span[-1].name;
    struct name_durations *durations = duration_table_find(&scan->durations, name);
    uint32_t latest = durations && !scan->takes_all_names
                          ? scan->latest_buckets.items[durations - scan->durations.names.items]
                          : NONE;
    if (latest == NONE) {
        return span;
    }
    struct time_bucket bucket = scan->buckets.items[latest];
    int64_t last_ns = bucket.last_start_ns | (((int64_t)1 << scan->bucket_bits) - 1);
    const struct plain_span *first = span;
    for (; span < end && span->name == name && span->start_ns >= bucket.last_start_ns &&
           span->start_ns <= last_ns && !is_sampled(span->start_ns);
         span++) {
        bucket.last_start_ns = span->start_ns;
        bucket.last_end_ns = time_max(bucket.last_end_ns, span->start_ns + span->duration_ns);
        bucket.max_ns = time_max(bucket.max_ns, span->duration_ns);
        durations_add(&durations->eligible, span->duration_ns);
    }
    bucket.count += (uint64_t)(span - first);
    scan->span_count += (uint64_t)(span - first);
    scan->buckets.items[latest] = bucket;
    return span;
}

static void add_plain_spans(struct sink *sink, track_id thread, const struct plain_span *spans,
                            size_t count) {
    struct duration_scan *scan = (struct duration_scan *)sink;
    struct span span = {.track = thread};
    for (const struct plain_span *next = spans, *end = spans + count; next < end;) {
        span.name = next->name;
        span.start_ns = next->start_ns;
        span.duration_ns = next->duration_ns;
        add_span(scan, &span, true);
        if (++next < end && next->name == span.name) {
            next = add_like_spans(scan, next, end);
        }
    }
}

/* A span's descendants close before it does. */
static void close_span_with_values(struct sink *sink, const struct span *span) {
    struct duration_scan *scan = (struct duration_scan *)sink;
    while (scan->matched_ns.count <= span->track) {
        VECTOR_PUSH(&scan->matched_ns, INT64_MIN);
    }
    int64_t *matched_ns = &scan->matched_ns.items[span->track];
    if (slow_choice_matches(scan->choice, span->args, &scan->catalog->strings, &scan->scratch)) {
        *matched_ns = time_max(*matched_ns, span->start_ns);
    }
    add_span(scan, span, *matched_ns >= span->start_ns);
}

static void want_name(struct duration_scan *scan, string_id name) {
    duration_table_add(&scan->durations, name);
    if (scan->latest_buckets.count < scan->durations.names.count) {
        VECTOR_PUSH(&scan->latest_buckets, NONE);
    }
}

static struct sink *fork_scan(struct sink *sink) {
    const struct duration_scan *scan = (struct duration_scan *)sink;
    struct duration_scan *fork = duration_scan_create(scan->catalog, NULL, scan->choice);
    fork->takes_all_names = scan->takes_all_names;
    for (size_t i = 0; !scan->takes_all_names && i < scan->durations.names.count; i++) {
        want_name(fork, scan->durations.names.items[i].name);
    }
    return &fork->sink;
}

static void join_scan(struct sink *sink, struct sink *fork_sink) {
    struct duration_scan *scan = (struct duration_scan *)sink;
    struct duration_scan *fork = (struct duration_scan *)fork_sink;
    scan->span_count += fork->span_count;
    for (size_t i = 0; i < fork->starts.count; i++) {
        VECTOR_PUSH(&scan->starts, fork->starts.items[i]);
    }
    duration_table_merge(&scan->durations, &fork->durations);
    if (fork->bucket_bits > scan->bucket_bits) {
        widen_buckets(scan, fork->bucket_bits);
    }
    for (size_t i = 0; i < fork->buckets.count; i++) {
        merge_bucket(scan, fork->buckets.items[i]);
    }
    limit_buckets(scan);
    duration_scan_free(fork);
}

struct duration_scan *duration_scan_create(const struct catalog *catalog, const name_vector *names,
                                           const struct slow_choice *choice) {
    struct duration_scan *scan = memory_allocate(1, sizeof *scan);
    *scan = (struct duration_scan){
        .sink = {.span_close = close_span,
                 .plain_spans = add_plain_spans,
                 .fork = fork_scan,
                 .join = join_scan},
        .catalog = catalog,
        .choice = choice,
        .takes_all_names = !names,
        .bucket_bits = FIRST_BUCKET_BITS,
    };
    if (choice->where_key) {
        scan->sink = (struct sink){.wants_args = true, .span_close = close_span_with_values};
    }
    scan->sink.skips_self_time = true;
    for (size_t i = 0; names && i < names->count; i++) {
        want_name(scan, names->items[i]);
    }
    return scan;
}

void duration_scan_free(struct duration_scan *scan) {
    if (!scan) {
        return;
    }
    duration_table_free(&scan->durations);
    VECTOR_FREE(&scan->starts);
    VECTOR_FREE(&scan->buckets);
    map_free(&scan->bucket_index);
    VECTOR_FREE(&scan->latest_buckets);
    VECTOR_FREE(&scan->matched_ns);
    text_free(&scan->scratch);
    memory_free(scan);
}
