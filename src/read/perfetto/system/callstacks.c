#include "read/perfetto/system/callstacks.h"

#include "base/hash.h"
#include "format/perfetto_system.h"

#include <inttypes.h>

static uint32_t find_node(struct callstacks *callstacks, struct call_node node) {
    const struct stack_frame *frame = &node.frame;
    uint64_t place = hash_words(map_pair(frame->module, frame->line), node.address);
    uint32_t *index = map_place(&callstacks->node_index, map_pair(frame->caller, frame->function),
                                hash_words(place, map_pair(frame->file, frame->is_inlined)));
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)callstacks->nodes.count;
        VECTOR_PUSH(&callstacks->nodes, node);
    }
    return *index;
}

static string_id interned_text(const struct sequence *sequence, uint64_t tag, uint64_t iid) {
    uint32_t text = sequence_interned(sequence, tag, iid);
    return text == MAP_ABSENT ? 0 : text;
}

/* A path comes whole, or as its parts without their slashes. */
static string_id module_of(struct callstacks *callstacks, const struct sequence *sequence,
                           uint64_t mapping_iid) {
    struct numbers *iids = &callstacks->path_iids;
    numbers_collect(iids, sequence_message(sequence, INTERNED_MAPPING, mapping_iid),
                    MAPPING_PATH_IID);
    if (iids->count <= 1) {
        return iids->count ? interned_text(sequence, INTERNED_MAPPING_PATH, iids->items[0]) : 0;
    }
    callstacks->scratch.count = 0;
    for (size_t i = 0; i < iids->count; i++) {
        string_id part = interned_text(sequence, INTERNED_MAPPING_PATH, iids->items[i]);
        text_format(&callstacks->scratch, "/%s", catalog_text(callstacks->catalog, part));
    }
    return string_intern_text(&callstacks->catalog->strings, text_string(&callstacks->scratch));
}

static bool is_inlined(struct wire frame) {
    struct wire kind = wire_bytes(frame, FRAME_KIND_NAME);
    return wire_length(kind) == strlen(FRAME_KIND_INLINED) &&
           memcmp(kind.at, FRAME_KIND_INLINED, wire_length(kind)) == 0;
}

static uint32_t add_interned_frame(struct callstacks *callstacks, const struct sequence *sequence,
                                   uint32_t caller, struct wire bytes) {
    struct stack_frame frame = {
        .caller = caller,
        .line = (uint32_t)wire_number(bytes, FRAME_LINE),
        .function =
            interned_text(sequence, INTERNED_FUNCTION_NAME, wire_number(bytes, FRAME_FUNCTION_IID)),
        .file = interned_text(sequence, INTERNED_SOURCE_PATH, wire_number(bytes, FRAME_FILE_IID)),
        .module = module_of(callstacks, sequence, wire_number(bytes, FRAME_MAPPING_IID)),
        .is_inlined = is_inlined(bytes),
    };
    /* etch knows no addresses by the time that it writes, and numbers its frames instead. */
    uint64_t address = sequence->is_from_etch ? 0 : wire_number(bytes, FRAME_ADDRESS);
    return find_node(callstacks, (struct call_node){frame, address});
}

uint32_t callstacks_interned(struct callstacks *callstacks, struct sequence *sequence,
                             uint64_t iid) {
    uint32_t message = sequence_interned(sequence, INTERNED_CALLSTACK, iid);
    uint32_t node = map_get(&sequence->stack_nodes, message, 0);
    if (node != MAP_ABSENT) {
        return node;
    }
    numbers_collect(&callstacks->iids, sequence_message(sequence, INTERNED_CALLSTACK, iid),
                    CALLSTACK_FRAME_IID);
    for (size_t i = 0; i < callstacks->iids.count; i++) {
        struct wire frame = sequence_message(sequence, INTERNED_FRAME, callstacks->iids.items[i]);
        if (!frame.at) {
            return NONE;
        }
        node = add_interned_frame(callstacks, sequence, node, frame);
    }
    *map_place(&sequence->stack_nodes, message, 0) = node;
    return node;
}

static struct stack_frame frame_of_line(struct callstacks *callstacks, struct wire line) {
    struct string_pool *strings = &callstacks->catalog->strings;
    return (struct stack_frame){
        .line = (uint32_t)wire_number(line, LINE_NUMBER),
        .function = wire_intern(wire_bytes(line, LINE_FUNCTION), strings),
        .file = wire_intern(wire_bytes(line, LINE_FILE), strings),
    };
}

uint32_t callstacks_inline(struct callstacks *callstacks, struct wire stack) {
    uint32_t node = NONE;
    struct field line;
    while (wire_find(&stack, INLINE_STACK_LINE, &line)) {
        struct stack_frame frame = frame_of_line(callstacks, field_bytes(&line));
        frame.caller = node;
        node = find_node(callstacks, (struct call_node){.frame = frame});
    }
    return node;
}

bool callstacks_read_symbols(struct callstacks *callstacks, struct wire symbols) {
    string_id module =
        wire_intern(wire_bytes(symbols, SYMBOLS_PATH), &callstacks->catalog->strings);
    struct field entry;
    while (wire_find(&symbols, SYMBOLS_ENTRY, &entry)) {
        struct symbol symbol = {.first_line = (uint32_t)callstacks->symbol_lines.count};
        struct wire lines = field_bytes(&entry);
        struct field line;
        for (; wire_find(&lines, SYMBOL_LINE, &line); symbol.line_count++) {
            VECTOR_PUSH(&callstacks->symbol_lines, frame_of_line(callstacks, field_bytes(&line)));
        }
        if (symbol.line_count > 0) {
            uint64_t address = wire_number(field_bytes(&entry), SYMBOL_ADDRESS);
            *map_place(&callstacks->symbol_index, module, address) =
                (uint32_t)callstacks->symbols.count;
            VECTOR_PUSH(&callstacks->symbols, symbol);
        }
    }
    return wire_is_finished(symbols);
}

/* As "libc.so.6+0x2a1c9". */
static string_id name_by_address(struct callstacks *callstacks, const struct call_node *node) {
    const char *path = catalog_text(callstacks->catalog, node->frame.module);
    const char *slash = strrchr(path, '/');
    callstacks->scratch.count = 0;
    text_format(&callstacks->scratch, "%s+0x%" PRIx64, slash ? slash + 1 : path, node->address);
    return string_intern_text(&callstacks->catalog->strings, text_string(&callstacks->scratch));
}

static uint32_t make_frames_of_node(struct callstacks *callstacks, struct sample_set *set,
                                    const struct call_node *node, uint32_t caller) {
    uint32_t index = map_get(&callstacks->symbol_index, node->frame.module, node->address);
    if (index == MAP_ABSENT) {
        struct stack_frame frame = node->frame;
        frame.caller = caller;
        if (!frame.function && node->address) {
            frame.function = name_by_address(callstacks, node);
        }
        return sample_set_frame(set, callstacks->catalog, frame);
    }
    struct symbol symbol = callstacks->symbols.items[index];
    for (uint32_t i = symbol.line_count; i-- > 0;) {
        struct stack_frame frame = callstacks->symbol_lines.items[symbol.first_line + i];
        frame.caller = caller;
        frame.module = node->frame.module;
        frame.is_inlined = i + 1 < symbol.line_count;
        caller = sample_set_frame(set, callstacks->catalog, frame);
    }
    return caller;
}

uint32_t *callstacks_make_frames(struct callstacks *callstacks, struct sample_set *set) {
    uint32_t *frames = memory_allocate(callstacks->nodes.count, sizeof *frames);
    for (size_t i = 0; i < callstacks->nodes.count; i++) {
        const struct call_node *node = &callstacks->nodes.items[i];
        uint32_t caller = node->frame.caller == NONE ? NONE : frames[node->frame.caller];
        frames[i] = make_frames_of_node(callstacks, set, node, caller);
    }
    return frames;
}

void callstacks_free(struct callstacks *callstacks) {
    VECTOR_FREE(&callstacks->nodes);
    map_free(&callstacks->node_index);
    VECTOR_FREE(&callstacks->symbols);
    map_free(&callstacks->symbol_index);
    VECTOR_FREE(&callstacks->symbol_lines);
    VECTOR_FREE(&callstacks->iids);
    VECTOR_FREE(&callstacks->path_iids);
    text_free(&callstacks->scratch);
}
