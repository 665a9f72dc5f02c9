/* The keys of the fields. */
#include "read/chrome_json/fields.h"

#include "format/chrome_json.h"

#define KEY(text) \
    { text, sizeof(text) - 1 }

static const struct {
    const char *text;
    size_t length;
} keys[FIELD_UNKNOWN] = {
    [FIELD_PHASE] = KEY("ph"),
    [FIELD_NAME] = KEY("name"),
    [FIELD_CATEGORY] = KEY("cat"),
    [FIELD_PID] = KEY("pid"),
    [FIELD_TID] = KEY("tid"),
    [FIELD_TIME] = KEY("ts"),
    [FIELD_DURATION] = KEY("dur"),
    [FIELD_CPU_TIME] = KEY("tts"),
    [FIELD_CPU_DURATION] = KEY("tdur"),
    [FIELD_ARGS] = KEY("args"),
    [FIELD_ID] = KEY("id"),
    [FIELD_ID2] = KEY("id2"),
    [FIELD_ID_SCOPE] = KEY("scope"),
    [FIELD_INSTANT_SCOPE] = KEY("s"),
    [FIELD_BINDING_POINT] = KEY("bp"),
    [FIELD_BIND_ID] = KEY("bind_id"),
    [FIELD_FLOW_IN] = KEY("flow_in"),
    [FIELD_FLOW_OUT] = KEY("flow_out"),
    [FIELD_TRACK] = KEY(JSON_TRACK_KEY),
    [FIELD_LINKS] = KEY(JSON_LINKS_KEY),
    [FIELD_REACH] = KEY(JSON_REACH_KEY),
    [FIELD_ECHO] = KEY(JSON_ECHO_KEY),
    [FIELD_TRUE_PHASE] = KEY(JSON_PHASE_KEY),
    [FIELD_TRUE_INSTANT_SCOPE] = KEY(JSON_INSTANT_SCOPE_KEY),
    [FIELD_TRUE_ID] = KEY(JSON_ID_KEY),
    [FIELD_EVENT_LIST] = KEY("traceEvents"),
};

void field_index_build(struct field_index *index) {
    for (size_t slot = 0; slot < COUNT_OF(index->slots); slot++) {
        index->slots[slot] = (struct field_slot){.field = FIELD_UNKNOWN};
    }
    for (enum field field = 0; field < FIELD_UNKNOWN; field++) {
        char padded[sizeof(uint64_t)] = {0};
        if (keys[field].length >= sizeof padded) {
            continue;
        }
        memcpy(padded, keys[field].text, keys[field].length);
        uint64_t word = json_load_word(padded);
        size_t slot = field_first_slot(word);
        while (index->slots[slot].word) {
            slot = (slot + 1) % COUNT_OF(index->slots);
        }
        index->slots[slot] = (struct field_slot){word, field};
    }
}

static enum field field_named(const char *text, size_t length) {
    enum field field = 0;
    while (field < FIELD_UNKNOWN &&
           (keys[field].length != length || memcmp(keys[field].text, text, length) != 0)) {
        field++;
    }
    return field;
}

enum field field_for_unusual_key(const char *text, struct json_token key) {
    if (key.kind == JSON_STRING) {
        return field_named(text + key.start, key.length);
    }
    struct text plain = {0};
    json_token_append(text, key, &plain);
    enum field field = field_named(plain.items, plain.count);
    text_free(&plain);
    return field;
}
