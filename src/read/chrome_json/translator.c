/* Reads single fields. Any of them may be absent or of an unexpected type. */
#include "read/chrome_json/translator.h"

#include "base/decimal.h"

enum {
    MICROSECOND_DIGITS = 3,
    MAX_HEX_DIGITS = 16,
    WORD_DIGITS = 8
};

void translator_start(struct translator *translator, const char *file, struct builder *builder) {
    struct catalog *catalog = builder_catalog(builder);
    *translator = (struct translator){
        .file = file,
        .builder = builder,
        .catalog = catalog,
        .wants_args = builder_wants_args(builder),
        .args.strings = &catalog->strings,
    };
}

void translator_free(struct translator *translator) {
    map_free(&translator->processes_by_pid);
    map_free(&translator->fibers_by_tid);
    map_free(&translator->tracks_by_number);
    v8_profiles_free(&translator->profiles);
    json_args_free(&translator->args);
    VECTOR_FREE(&translator->links);
    text_free(&translator->scratch);
}

void translator_warn(struct translator *translator, enum problem problem) {
    problem_report(builder_warnings(translator->builder), translator->file, problem,
                   translator->batch->offset + translator->event_start);
}

struct json_token translator_member(const struct translator *translator, struct json_token object,
                                    const char *key) {
    struct json_token value = json_find_member(&translator->batch->buffer, object, key);
    return value.kind == JSON_NULL ? (struct json_token){0} : value;
}

string_id translator_text(struct translator *translator, struct json_token token) {
    return token.length ? json_args_intern(&translator->args, translator->text, token) : 0;
}

/* Converts 1 to 8 digits at once: neighbours join into pairs, then fours, then the whole. It reads
 * a whole word, which the buffer's padding allows. */
static int64_t word_of_digits(const char *text, size_t count) {
    uint64_t word = (json_load_word(text) & 0x0f0f0f0f0f0f0f0f) << 8 * (WORD_DIGITS - count);
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    return (int64_t)((word * 10000 + (word >> 32)) & 0xffffffff);
}

/* 1 to 16 digits. */
__attribute__((always_inline)) static inline int64_t short_number(const char *text, size_t count) {
    if (count <= WORD_DIGITS) {
        return word_of_digits(text, count);
    }
    size_t high_count = count - WORD_DIGITS;
    return word_of_digits(text, high_count) * 100000000 +
           word_of_digits(text + high_count, WORD_DIGITS);
}

/* The usual time, which needs no rounding and cannot overflow. UNKNOWN for any other. */
static int64_t short_time(const char *text, size_t length) {
    static const int64_t ns_per_unit[MICROSECOND_DIGITS + 1] = {1000, 100, 10, 1};
    const int64_t longest_us = TIME_LIMIT_NS / 1000;
    size_t whole = json_skip_digits(text, 0);
    if (whole == 0 || whole > length || whole > 2 * WORD_DIGITS) {
        return UNKNOWN;
    }
    int64_t us = short_number(text, whole);
    if (us > longest_us) {
        return UNKNOWN;
    }
    if (whole == length) {
        return us * 1000;
    }
    size_t places = length - whole - 1;
    if (text[whole] != '.' || places == 0 || places > MICROSECOND_DIGITS ||
        json_skip_digits(text, whole + 1) != length) {
        return UNKNOWN;
    }
    return us * 1000 + word_of_digits(text + whole + 1, places) * ns_per_unit[places];
}

int64_t translator_time(const struct translator *translator, struct json_token token) {
    const char *text = translator->text + token.start;
    int64_t ns = short_time(text, token.length);
    if (ns != UNKNOWN) {
        return ns;
    }
    return decimal_to_scaled(text, token.length, MICROSECOND_DIGITS, &ns) ? ns : UNKNOWN;
}

/* Quotes make no difference to an integer in its usual spelling: PyTorch writes one thread both
 * ways. Whatever else does not fit a number is kept as text, so that it stays distinct. */
struct identity translator_identity(struct translator *translator, struct json_token token) {
    const char *text = translator->text + token.start;
    if (token.kind == JSON_NUMBER && token.length <= 2 * WORD_DIGITS &&
        json_skip_digits(text, 0) == token.length) {
        return (struct identity){.number = short_number(text, token.length)};
    }
    struct identity identity = {0};
    size_t sign_bytes = text[0] == '-';
    bool is_padded = token.kind != JSON_NUMBER && token.length > 1 && text[sign_bytes] == '0';
    if (!is_padded && decimal_to_integer(text, token.length, &identity.number)) {
        return identity;
    }
    /* A writer whose only numbers are doubles makes 7.0 of 7. */
    bool is_whole = token.kind == JSON_NUMBER && token.length > 2 &&
                    memcmp(text + token.length - 2, ".0", 2) == 0;
    if (!is_whole || !decimal_to_integer(text, token.length - 2, &identity.number)) {
        identity.text = translator_text(translator, token);
    }
    return identity;
}

static bool hex_to_natural(const char *text, size_t length, uint64_t *value) {
    if (length <= 2 || length > 2 + MAX_HEX_DIGITS || text[0] != '0' || text[1] != 'x') {
        return false;
    }
    *value = 0;
    for (size_t i = 2; i < length; i++) {
        int digit = json_hex_digit(text[i]);
        if (digit < 0) {
            return false;
        }
        *value = *value << 4 | (uint64_t)digit;
    }
    return true;
}

struct event_id translator_id(struct translator *translator, struct json_token token) {
    const char *text = translator->text + token.start;
    struct event_id id = {0};
    if (token.kind != JSON_ABSENT && !decimal_to_natural(text, token.length, &id.value) &&
        !hex_to_natural(text, token.length, &id.value)) {
        id.value = translator_text(translator, token);
        id.is_text = true;
    }
    return id;
}

struct event_id translator_event_id(struct translator *translator, bool is_global) {
    struct json_token token = translator_field(translator, FIELD_ID);
    bool has_true_id = translator->present & 1U << FIELD_TRUE_ID;
    struct json_token pair = translator_field(translator, has_true_id ? FIELD_TRUE_ID : FIELD_ID2);
    if (pair.kind == JSON_OBJECT) {
        token = translator_member(translator, pair, "local");
        is_global = token.kind == JSON_ABSENT;
        if (is_global) {
            token = translator_member(translator, pair, "global");
        }
    }
    struct event_id id = translator_id(translator, token);
    id.is_global = is_global;
    id.scope = translator_text(translator, translator_field(translator, FIELD_ID_SCOPE));
    return id;
}

struct arg_list translator_values(struct translator *translator, struct json_token object) {
    struct json_args *args = &translator->args;
    if (object.kind == JSON_ABSENT || json_token_is(translator->text, object, "{}")) {
        return (struct arg_list){0};
    }
    args->list.count = 0;
    if (object.kind != JSON_OBJECT) {
        string_id key = string_intern_text(args->strings, "args");
        json_args_add_token(args, key, &translator->batch->buffer, object);
        return (struct arg_list){args->list.items, args->list.count};
    }
    json_args_add_token(args, 0, &translator->batch->buffer, object);
    return (struct arg_list){args->list.items + 1, args->list.count - 2};
}

static process_id translator_process_of(struct translator *translator, struct identity pid) {
    process_id declared = map_get(&translator->processes_by_pid, (uint64_t)pid.number, pid.text);
    return declared != MAP_ABSENT ? declared : catalog_process(translator->catalog, pid, 0);
}

process_id translator_process(struct translator *translator) {
    struct json_token pid = translator_field(translator, FIELD_PID);
    return translator_process_of(translator, translator_identity(translator, pid));
}

/* A number of up to eight characters as the word of its text. 0 for any other value. */
static uint64_t spelling_of(const struct translator *translator, enum field field) {
    struct json_token token = translator_field(translator, field);
    if (token.kind != JSON_NUMBER || token.length > WORD_DIGITS) {
        return 0;
    }
    return json_load_word(translator->text + token.start) << 8 * (WORD_DIGITS - token.length);
}

/* An event without a tid is on the main thread, whose tid is the pid: uftrace writes that. */
static track_id translator_find_thread(struct translator *translator) {
    struct identity pid = translator_identity(translator, translator_field(translator, FIELD_PID));
    struct json_token given_tid = translator_field(translator, FIELD_TID);
    struct identity tid = given_tid.kind ? translator_identity(translator, given_tid) : pid;
    process_id process = translator_process_of(translator, pid);
    track_id thread =
        map_get(&translator->fibers_by_tid, (uint64_t)tid.number, map_pair(process, tid.text));
    if (thread == MAP_ABSENT) {
        thread = catalog_thread(translator->catalog, process, tid);
    }
    return thread;
}

/* NONE unless the event names a thread or a fiber that was declared. */
static track_id translator_named_thread(const struct translator *translator) {
    track_id thread = translator_declared_track(translator, TRACK_THREAD);
    return thread != NONE ? thread : translator_declared_track(translator, TRACK_FIBER);
}

track_id translator_thread(struct translator *translator) {
    if (translator->present & 1U << FIELD_TRACK && translator_named_thread(translator) != NONE) {
        return translator_named_thread(translator);
    }
    uint64_t pid = spelling_of(translator, FIELD_PID);
    uint64_t tid = spelling_of(translator, FIELD_TID);
    if (!translator->has_last_thread || pid != translator->last_pid ||
        tid != translator->last_tid) {
        translator->last_thread = translator_find_thread(translator);
        translator->has_last_thread = pid && tid;
        translator->last_pid = pid;
        translator->last_tid = tid;
    }
    return translator->last_thread;
}

track_id translator_numbered_track(const struct translator *translator, struct json_token number) {
    uint64_t value;
    if (!decimal_to_natural(translator->text + number.start, number.length, &value)) {
        return NONE;
    }
    track_id track = map_get(&translator->tracks_by_number, value, 0);
    return track == MAP_ABSENT ? NONE : track;
}

track_id translator_declared_track(const struct translator *translator, enum track_kind kind) {
    track_id track =
        translator_numbered_track(translator, translator_field(translator, FIELD_TRACK));
    return track != NONE && catalog_track(translator->catalog, track)->kind == kind ? track : NONE;
}
