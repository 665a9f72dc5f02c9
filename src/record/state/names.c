#include "record/state/names.h"

#include "record/os/pages.h"
#include "record/store/store.h"

enum {
    NAME_ROOT_BITS = 12,
    NAME_SLAB_BYTES = 256 << 10
};

struct name_slab {
    size_t used_bytes;
    char bytes[NAME_SLAB_BYTES - sizeof(size_t)];
};

static struct {
    void *roots; /* NULL until the first name */
    struct name_slab *slab;
    uint32_t last_index;
} name_table;

/* An entry that is not in the table yet. */
struct name_draft {
    struct name_entry entry;
    char texts[DESCRIPTION_MOST_BYTES];
    size_t description_bytes;
    uint32_t hash;
};

RARE void *names_allocate(size_t bytes) {
    bytes = round_to_words(bytes);
    struct name_slab *slab = LOAD(&name_table.slab);
    size_t offset = slab ? FETCH_ADD(&slab->used_bytes, bytes) : 0;
    if (slab && offset + bytes <= sizeof slab->bytes) {
        return slab->bytes + offset;
    }
    struct name_slab *fresh = pages_allocate(sizeof *fresh);
    if (!fresh) {
        return NULL;
    }
    fresh->used_bytes = bytes;
    STORE(&name_table.slab, fresh); /* if threads race here, each keeps what it took */
    return fresh->bytes;
}

static OUT_OF_LINE void draft_name(struct name_draft *draft, unsigned kind,
                                   const struct naming *naming) {
    struct description *description =
        (struct description *)((char *)draft + offsetof(struct name_entry, description));
    draft->description_bytes = description_write(description, naming);
    draft->hash = checksum(description, draft->description_bytes);
    draft->hash ^= draft->hash >> 15; /* the trie starts with the low bits, which are the weakest */
    draft->entry.kind = (uint16_t)kind;
    draft->entry.bytes =
        (uint16_t)(offsetof(struct name_entry, description) + draft->description_bytes);
}

static bool is_drafted(const struct etch_name *name, const struct name_draft *draft) {
    return name->hash == draft->hash && name->entry.kind == draft->entry.kind &&
           name->entry.bytes == draft->entry.bytes &&
           memcmp(&name->entry.description, &draft->entry.description, draft->description_bytes) ==
               0;
}

/* The place that holds the name, or the empty one where it belongs. `*found` is what was there. */
static struct etch_name **find_place(const struct name_draft *draft, struct etch_name **found) {
    struct etch_name **roots = LOAD(&name_table.roots);
    struct etch_name **place = &roots[draft->hash % (1 << NAME_ROOT_BITS)];
    uint32_t path = draft->hash >> NAME_ROOT_BITS;
    while ((*found = LOAD(place)) && !is_drafted(*found, draft)) {
        place = &(*found)->children[path % (1 << NAME_CHILD_BITS)];
        path >>= NAME_CHILD_BITS;
    }
    return place;
}

struct etch_name *names_find(unsigned kind, const struct naming *naming) {
    struct etch_name *found = NULL;
    if (LOAD(&name_table.roots)) {
        struct name_draft draft;
        draft_name(&draft, kind, naming);
        find_place(&draft, &found);
    }
    return found;
}

static RARE struct etch_name *make_name(const struct name_draft *draft, const int32_t *sessions) {
    size_t entry_offset = offsetof(struct etch_name, entry);
    char *memory = names_allocate(entry_offset + draft->entry.bytes);
    if (!memory) {
        return NULL;
    }
    memcpy(memory + entry_offset, draft, draft->entry.bytes);
    struct etch_name *name = (struct etch_name *)memory;
    const char *text = name_naming(name).name;
    name->head.sessions = sessions;
    name->async_bit = async_name_bit(text);
    name->hash = draft->hash;
    name->name_hash = checksum(text, strlen(text));
    name->category_bytes = (uint16_t)(strlen(draft->texts) + 1);
    return name;
}

struct etch_name *names_intern(unsigned kind, const struct naming *naming,
                               const int32_t *sessions) {
    if (!LOAD(&name_table.roots) &&
        !pages_allocate_once(&name_table.roots, sizeof(void *) << NAME_ROOT_BITS)) {
        return NULL;
    }
    struct name_draft draft;
    draft_name(&draft, kind, naming);
    struct etch_name *made = NULL;
    for (;;) {
        struct etch_name *found;
        struct etch_name **place = find_place(&draft, &found);
        if (found) {
            return found;
        }
        made = made ? made : make_name(&draft, sessions);
        if (!made || COMPARE_SWAP(place, &found, made)) {
            return made;
        }
    }
}

/* Names that are made at run time leave a quarter of the indexes to those of trace points. */
RARE uint32_t name_take_index(const struct etch_name *name) {
    uint32_t limit = LOAD(&name->is_of_trace_point) ? NAME_INDEX_LIMIT : NAME_INDEX_LIMIT / 4 * 3;
    if (name_index(&name->head) == 0 && LOAD(&name_table.last_index) + 1 < limit) {
        uint32_t index = FETCH_ADD(&name_table.last_index, 1) + 1;
        if (index < NAME_INDEX_LIMIT) {
            COMPARE_SWAP(&((struct etch_name *)name)->head.index, &(uint32_t){0}, index);
        }
    }
    return name_index(&name->head);
}

OUT_OF_LINE struct naming name_naming(const struct etch_name *name) {
    struct naming naming = {.name = ""};
    description_read(&name->entry.description,
                     name->entry.bytes - offsetof(struct name_entry, description), &naming);
    return naming;
}
