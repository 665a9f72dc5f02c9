/* The text is taken a piece at a time: an event, or one token of what surrounds the events. A piece
 * that runs into the end of the batch is taken again from its start in the next one. */
#include "read/chrome_json/splitter.h"

#include "read/chrome_json/opening.h"

#include <inttypes.h>

enum {
    /* An object at the top that goes on this long without a field of an event is a wrapper. */
    WRAPPER_PROOF_BYTES = 64 << 10,
    /* With this many things that are no events, and no sign of a trace, the file is refused. */
    MAX_ODDITIES = 10000,
    /* In one event. Each costs a scan of the event. */
    MAX_DECIMAL_COMMAS = 256
};

enum piece {
    PIECE_TAKEN,
    PIECE_NEEDS_MORE,
    PIECE_BROKEN, /* the cursor is on the offending byte */
};

static void splitter_note(struct splitter *splitter, enum problem problem, size_t at) {
    VECTOR_PUSH(&splitter->problems, (struct batch_problem){problem, splitter->batch->offset + at});
}

/* What a failed scan means. */
static enum piece splitter_stumble(const struct splitter *splitter) {
    return splitter->cursor.at < splitter->cursor.length ? PIECE_BROKEN : PIECE_NEEDS_MORE;
}

static void splitter_enter_list(struct splitter *splitter) {
    splitter->cursor.at++;
    splitter->place = PLACE_LIST;
    splitter->has_event = false;
    splitter->commas = 0;
}

static enum piece splitter_enter_wrapper(struct splitter *splitter, size_t start) {
    splitter->cursor.at = start + 1;
    splitter->place = PLACE_WRAPPER;
    splitter->wrapper_depth = 1;
    splitter->is_lost = false;
    splitter->oddity_count++;
    return PIECE_TAKEN;
}

/* Adds the fields of the object at the cursor to the batch, and their bits to `seen`. */
static bool splitter_scan_fields(struct splitter *splitter, unsigned *seen) {
    struct json_cursor *cursor = &splitter->cursor;
    struct batch *batch = splitter->batch;
    cursor->at++;
    cursor->flaws = 0;
    struct json_token key;
    struct json_token value;
    enum json_step step;
    for (bool is_first = true; (step = json_next_member(cursor, is_first, &key)) == JSON_STEP_ITEM;
         is_first = false) {
        enum field field = field_for_key(&splitter->fields, cursor->text, key);
        *seen |= 1U << field;
        if (field == FIELD_EVENT_LIST || !json_scan_value(cursor, &value)) {
            return false;
        }
        VECTOR_PUSH(&batch->fields, (struct batch_field){value.start, value.length,
                                                         (uint8_t)value.kind, (uint8_t)field});
    }
    return step == JSON_STEP_CLOSED;
}

/* Where a key should be, digits follow an integer and a comma: printf wrote "dur":4,25 in a locale
 * with a decimal comma. Puts a point in its place. */
static bool splitter_repair_decimal_comma(struct splitter *splitter) {
    char *text = splitter->batch->buffer.text.items;
    size_t comma = splitter->cursor.at - 1;
    if (text[comma] != ',' || !json_is_digit(text[comma + 1])) {
        return false;
    }
    size_t start = comma;
    while (json_is_digit(text[start - 1])) {
        start--;
    }
    char before = text[start - 1];
    /* In 2,500,000 the commas part thousands. */
    size_t end = json_skip_digits(text, comma + 1);
    bool has_more_groups = text[end] == '.' || (text[end] == ',' && json_is_digit(text[end + 1]));
    if (start == comma || has_more_groups ||
        !(before == ':' || before == '-' || json_is_space(before))) {
        return false;
    }
    text[comma] = '.';
    splitter_note(splitter, PROBLEM_DECIMAL_COMMA, comma);
    return true;
}

static void splitter_check_commas(struct splitter *splitter, size_t at) {
    bool is_checked = splitter->place == PLACE_LIST && !splitter->is_lost;
    if (is_checked && splitter->commas != splitter->has_event) {
        splitter_note(splitter, (enum problem)JSON_FLAW_COMMA, at);
    }
    splitter->commas = 0;
    splitter->has_event = true;
}

static void splitter_keep_event(struct splitter *splitter, size_t start) {
    const struct json_cursor *cursor = &splitter->cursor;
    struct batch *batch = splitter->batch;
    for (unsigned flaw = 0; cursor->flaws >> flaw; flaw++) {
        if (cursor->flaws & 1U << flaw) {
            splitter_note(splitter, (enum problem)flaw, cursor->flaw_offsets[flaw]);
        }
    }
    VECTOR_PUSH(&batch->events,
                (struct batch_event){(uint32_t)start, (uint32_t)batch->fields.count});
    splitter->is_lost = false;
}

static enum piece splitter_take_object(struct splitter *splitter) {
    struct batch *batch = splitter->batch;
    size_t start = splitter->cursor.at;
    size_t first_field = batch->fields.count;
    unsigned seen = 0;
    bool is_whole = splitter_scan_fields(splitter, &seen);
    for (int i = 0; !is_whole && i < MAX_DECIMAL_COMMAS && splitter_repair_decimal_comma(splitter);
         i++) {
        splitter->cursor.at = start;
        batch->fields.count = first_field;
        is_whole = splitter_scan_fields(splitter, &seen);
    }
    bool has_phase = seen & 1U << FIELD_PHASE;
    splitter->has_seen_trace |= has_phase;
    /* What is left of a damaged event may hold objects, which must not pass for events. */
    bool is_credible = !splitter->is_lost || seen & (1U << FIELD_TIME | 1U << FIELD_PID);
    if (is_whole && has_phase && is_credible) {
        splitter_check_commas(splitter, start);
        splitter_keep_event(splitter, start);
        return PIECE_TAKEN;
    }
    batch->fields.count = first_field;
    bool is_long_wrapper = splitter->place == PLACE_TOP && !(seen & ~(1U << FIELD_UNKNOWN)) &&
                           splitter->cursor.at - start >= WRAPPER_PROOF_BYTES &&
                           !splitter->is_lost && !splitter->cursor.is_too_deep;
    if (seen & 1U << FIELD_EVENT_LIST || is_long_wrapper) {
        return splitter_enter_wrapper(splitter, start);
    }
    if (!is_whole) {
        return splitter_stumble(splitter);
    }
    splitter_check_commas(splitter, start);
    splitter->oddity_count += seen || splitter->place == PLACE_TOP;
    if (seen && !splitter->is_lost) {
        splitter_note(splitter, PROBLEM_NO_PHASE, start);
    }
    return PIECE_TAKEN;
}

/* The cursor is on the value of one of the wrapper's own keys. */
static void splitter_meet_section(struct splitter *splitter, struct json_token key) {
    struct json_cursor *cursor = &splitter->cursor;
    char opener = cursor->text[cursor->at];
    if (opener == '[' && field_for_key(&splitter->fields, cursor->text, key) == FIELD_EVENT_LIST) {
        splitter->has_seen_trace = true;
        splitter_enter_list(splitter);
    } else if (json_token_is(cursor->text, key, "samples") ||
               json_token_is(cursor->text, key, "systemTraceEvents")) {
        struct json_cursor inside = *cursor;
        inside.at++;
        char first = json_peek(&inside);
        if ((opener == '[' && first != ']') || (opener == '"' && first != '"')) {
            splitter_note(splitter, PROBLEM_SKIPPED_SECTION, key.start - 1);
        }
    }
}

/* All but the list is passed over token by token, so that it may be of any size. */
static enum piece splitter_take_wrapper_token(struct splitter *splitter, char first) {
    struct json_cursor *cursor = &splitter->cursor;
    if (first && strchr("{[]},:", first)) {
        cursor->at++;
        splitter->wrapper_depth += first == '{' || first == '[';
        splitter->wrapper_depth -= first == '}' || first == ']';
        splitter->place = splitter->wrapper_depth ? PLACE_WRAPPER : PLACE_TOP;
        cursor->is_too_deep = splitter->wrapper_depth > JSON_MAX_DEPTH;
        return cursor->is_too_deep ? PIECE_BROKEN : PIECE_TAKEN;
    }
    struct json_token token;
    if (!json_scan_value(cursor, &token)) {
        return splitter_stumble(splitter);
    }
    bool is_key = json_peek(cursor) == ':';
    cursor->at += is_key;
    json_peek(cursor);
    if (cursor->at + 1 >= cursor->length && !splitter->has_read_all) {
        return PIECE_NEEDS_MORE;
    }
    if (is_key && splitter->wrapper_depth == 1) {
        splitter_meet_section(splitter, token);
    }
    return PIECE_TAKEN;
}

/* After damage, any brace might start an event, unless it follows a key on the same line. */
static enum piece splitter_search(struct splitter *splitter, char first) {
    struct json_cursor *cursor = &splitter->cursor;
    const char *text = cursor->text + cursor->at;
    if (first == '{') {
        return splitter_take_object(splitter);
    }
    if (first != ':') {
        cursor->at += 1 + strcspn(text + 1, ":{");
        return PIECE_TAKEN;
    }
    size_t value = text[1] == ' ' ? 2 : 1;
    if (cursor->at + value == cursor->length && !splitter->has_read_all) {
        return PIECE_NEEDS_MORE;
    }
    cursor->at += value + (text[value] == '{');
    return PIECE_TAKEN;
}

static enum piece splitter_take(struct splitter *splitter, char first) {
    if (splitter->is_lost) {
        return splitter_search(splitter, first);
    }
    if (splitter->place == PLACE_WRAPPER) {
        return splitter_take_wrapper_token(splitter, first);
    }
    if (first == '{') {
        return splitter_take_object(splitter);
    }
    if (first == ',') {
        splitter->cursor.at++;
        splitter->commas++;
    } else if (first == '[') {
        splitter_enter_list(splitter);
    } else if (first == ']' && splitter->place == PLACE_LIST) {
        if (splitter->commas > 1) {
            splitter_note(splitter, (enum problem)JSON_FLAW_COMMA, splitter->cursor.at);
        }
        splitter->cursor.at++;
        splitter->place = splitter->wrapper_depth ? PLACE_WRAPPER : PLACE_TOP;
    } else if (first == ']' && splitter->damage_offset > 0) {
        /* The damage hid the start of the wrapper and its list. */
        return splitter_enter_wrapper(splitter, splitter->cursor.at);
    } else {
        return PIECE_BROKEN;
    }
    return PIECE_TAKEN;
}

/* A broken piece may have swallowed whole events, so the search goes back to just after its start.
 * No more is scanned again than has been read, which keeps the time linear. */
static void splitter_recover(struct splitter *splitter, size_t start, enum problem problem) {
    struct json_cursor *cursor = &splitter->cursor;
    uint64_t offset = splitter->batch->offset;
    size_t damage = cursor->at;
    bool is_news = !splitter->is_lost || offset + start > splitter->damage_offset;
    if (is_news) {
        splitter_note(splitter, problem, problem == PROBLEM_CUT ? start : damage);
        splitter->damage_offset = offset + damage;
    }
    if (damage == start || splitter->rescanned_bytes <= offset + damage) {
        splitter->rescanned_bytes += damage - start;
        cursor->at = start + 1;
    }
    splitter->is_lost = true;
    splitter->oddity_count++;
    if (splitter->place == PLACE_WRAPPER) {
        splitter->place = PLACE_LIST;
        splitter->wrapper_depth = 1;
    }
}

static void splitter_fail(struct splitter *splitter, size_t at, const char *cause) {
    splitter->has_failed = true;
    error_set(&splitter->error, "%s: byte %" PRIu64 ": %s", input_name(splitter->input),
              splitter->batch->offset + at, cause);
}

static bool splitter_should_give_up(const struct splitter *splitter) {
    return !splitter->has_seen_trace && splitter->oddity_count >= MAX_ODDITIES;
}

/* Takes pieces until one needs more text; the cursor is left at its start. */
static void splitter_split(struct splitter *splitter) {
    struct json_cursor *cursor = &splitter->cursor;
    while (!splitter_should_give_up(splitter)) {
        char first = json_peek(cursor);
        size_t start = cursor->at;
        if (start == cursor->length) {
            return;
        }
        enum piece piece = splitter_take(splitter, first);
        if (piece == PIECE_TAKEN) {
            continue;
        }
        if (cursor->is_too_deep) {
            splitter_fail(splitter, cursor->at, "JSON is nested past the limit of 1,000 deep");
            return;
        }
        if (piece == PIECE_BROKEN) {
            splitter_recover(splitter, start, PROBLEM_DAMAGED);
        } else if (splitter->has_read_all) {
            splitter->is_cut = true;
            splitter_recover(splitter, start, PROBLEM_CUT);
        } else {
            cursor->at = start;
            return;
        }
    }
}

/* Starts the batch with what the last one left over, and reads at least as much again, so that a
 * huge event is scanned only a few times. */
static void splitter_load(struct splitter *splitter, struct batch *batch) {
    const struct json_cursor *cursor = &splitter->cursor;
    size_t left = cursor->length - cursor->at;
    size_t wanted = left > splitter->block_bytes ? left : splitter->block_bytes;
    if (left + wanted > SPLITTER_MAX_EVENT_BYTES) {
        wanted = SPLITTER_MAX_EVENT_BYTES - left;
    }
    uint64_t offset =
        splitter->batch ? splitter->batch->offset + cursor->at : splitter->skipped_bytes;
    if (batch->buffer.text.capacity > 4 * (left + wanted)) {
        batch_free(batch);
    }
    json_buffer_reserve(&batch->buffer, left + wanted);
    char *text = batch->buffer.text.items;
    memcpy(text, cursor->text + cursor->at, left);
    size_t added = input_read(splitter->input, text + left, wanted);
    batch->buffer.text.count = left + added;
    json_buffer_prepare(&batch->buffer);
    batch->offset = offset;
    batch->events.count = 0;
    batch->fields.count = 0;
    batch->problems.count = 0;
    splitter->has_read_all = added < wanted;
    splitter->batch = batch;
    splitter->cursor = json_cursor_at(&batch->buffer, 0);
}

static void splitter_finish(struct splitter *splitter) {
    if (!splitter->has_seen_trace && splitter->oddity_count > 0) {
        splitter->has_failed = true;
        error_set(&splitter->error,
                  "%s: not a trace: it looks like JSON, but has no \"traceEvents\" and no event "
                  "with a \"ph\"",
                  input_name(splitter->input));
    }
    /* A bare array may be left open. The object form is left open only by a writer that died. */
    splitter->is_cut |= splitter->wrapper_depth > 0 && !splitter->is_lost;
}

void splitter_start(struct splitter *splitter, struct input *input) {
    *splitter =
        (struct splitter){.input = input, .block_bytes = SPLITTER_BLOCK_BYTES, .cursor.text = ""};
    field_index_build(&splitter->fields);

    size_t head_bytes;
    const uint8_t *head = input_head(input, &head_bytes);
    splitter->skipped_bytes = opening_other_output_bytes(head, head_bytes);
    if (splitter->skipped_bytes) {
        void *skipped = memory_allocate(splitter->skipped_bytes, 1);
        input_read(input, skipped, splitter->skipped_bytes);
        memory_free(skipped);
        VECTOR_PUSH(&splitter->problems,
                    (struct batch_problem){PROBLEM_TEXT_BEFORE, splitter->skipped_bytes});
    }
}

bool splitter_fill(struct splitter *splitter, struct batch *batch) {
    splitter_load(splitter, batch);
    splitter_split(splitter);
    const struct json_cursor *cursor = &splitter->cursor;
    if (!splitter->has_failed && cursor->length - cursor->at >= SPLITTER_MAX_EVENT_BYTES) {
        splitter_fail(splitter, cursor->at, "an event is past the limit of 256 MiB");
    }
    bool is_over = splitter->has_read_all || splitter_should_give_up(splitter);
    if (is_over && !splitter->has_failed) {
        splitter_finish(splitter);
    }
    if (splitter->has_seen_trace || (is_over && !splitter->has_failed)) {
        VECTOR_APPEND(&batch->problems, splitter->problems.items, splitter->problems.count);
        splitter->problems.count = 0;
    }
    return !is_over && !splitter->has_failed;
}

void splitter_free(struct splitter *splitter) {
    VECTOR_FREE(&splitter->problems);
}

void batch_free(struct batch *batch) {
    json_buffer_free(&batch->buffer);
    VECTOR_FREE(&batch->events);
    VECTOR_FREE(&batch->fields);
    VECTOR_FREE(&batch->problems);
}
