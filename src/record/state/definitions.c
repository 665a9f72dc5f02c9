#include "record/state/definitions.h"

static const struct definition *newest_definition;

const struct definition *definitions_newest(void) {
    return LOAD(&newest_definition);
}

static RARE const struct definition *add_definition(const struct name_entry *entry) {
    struct definition *definition = names_allocate(sizeof *definition);
    if (!definition) {
        return NULL;
    }
    definition->entry = entry;
    definition->older = definitions_newest();
    do {
        definition->id = definition->older ? definition->older->id + 1 : 1;
    } while (!COMPARE_SWAP(&newest_definition, &definition->older, definition));
    return definition;
}

RARE bool definitions_add_named(enum entry_kind kind, const struct naming *key,
                                const struct naming *naming, const struct definition **added) {
    struct etch_name *defined = names_intern(ENTRY_KEY_OF_DEFINITION, key, NULL);
    const struct etch_name *name = defined ? names_intern(kind, naming, NULL) : NULL;
    *added = NULL;
    if (name && EXCHANGE(&defined->variants[0], name) != name) {
        *added = add_definition(&name->entry);
        return *added != NULL;
    }
    return name != NULL;
}

RARE bool definitions_add_extension(unsigned kind, const void *bytes, size_t length,
                                    const struct definition **added) {
    size_t entry_bytes = sizeof(struct name_entry) + round_to_words(length);
    struct name_entry *entry = names_allocate(entry_bytes);
    *added = NULL;
    if (entry) {
        entry->bytes = (uint16_t)entry_bytes;
        entry->kind = ENTRY_EXTENSION;
        entry->description = (struct description){kind, (uint32_t)length};
        put_padded((record_word *)(entry + 1), bytes, length);
        *added = add_definition(entry);
    }
    return *added != NULL;
}
