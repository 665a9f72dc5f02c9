#include "record/names.h"

#include "record/grace.h"
#include "record/session.h"
#include "record/store.h"
#include "record/system.h"

enum {
    NAME_BUCKETS = 1 << 14,
    NAME_SLAB_BYTES = 256 << 10
};

struct name_slab {
    size_t used_bytes;
    char bytes[NAME_SLAB_BYTES - sizeof(size_t)];
};

struct name_index {
    struct etch_name *buckets[NAME_BUCKETS];
    const struct etch_name *by_site[RECORD_SITE_LIMIT];
};

static struct {
    void *index; /* NULL until the first name */
    struct name_slab *slab;
    uint64_t last_id;
} name_table;

static struct name_index *name_index(void) {
    return LOAD(&name_table.index);
}

/* An entry that is not in the table yet. */
struct name_draft {
    struct name_entry entry;
    char texts[DESCRIPTION_MOST_BYTES];
    size_t description_bytes;
    uint32_t hash;
};

static void *allocate_name(size_t bytes) {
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

static void draft_name(struct name_draft *draft, unsigned kind, const struct naming *naming) {
    struct description *description =
        (struct description *)((char *)draft + offsetof(struct name_entry, description));
    draft->description_bytes = description_write(description, naming);
    draft->hash = checksum(description, draft->description_bytes);
    draft->entry.kind = (uint16_t)kind;
    draft->entry.bytes =
        (uint16_t)(offsetof(struct name_entry, description) + draft->description_bytes);
}

static struct etch_name *find_in_bucket(struct etch_name *name, const struct name_draft *draft) {
    for (; name; name = name->next) {
        if (name->hash == draft->hash && name->entry.kind == draft->entry.kind &&
            name->entry.bytes == draft->entry.bytes &&
            memcmp(&name->entry.description, &draft->entry.description, draft->description_bytes) ==
                0) {
            return name;
        }
    }
    return NULL;
}

struct etch_name *names_find(unsigned kind, const struct naming *naming) {
    if (!name_index()) {
        return NULL;
    }
    struct name_draft draft;
    draft_name(&draft, kind, naming);
    return find_in_bucket(LOAD(&name_index()->buckets[draft.hash % NAME_BUCKETS]), &draft);
}

static struct etch_name *make_name(const struct name_draft *draft, struct category *category) {
    size_t entry_offset = offsetof(struct etch_name, entry);
    char *memory = allocate_name(entry_offset + draft->entry.bytes);
    if (!memory) {
        return NULL;
    }
    memcpy(memory + entry_offset, draft, draft->entry.bytes);
    struct etch_name *name = (struct etch_name *)memory;
    name->category = category;
    name->category_number = category ? category_number(category) : 0;
    name->category_bytes = (uint16_t)(strlen(draft->texts) + 1);
    name->hash = draft->hash;
    name->entry.id =
        draft->entry.kind >= ENTRY_PRIVATE_CATEGORY ? 0 : FETCH_ADD(&name_table.last_id, 1) + 1;
    name->entry.check = name_entry_check(&name->entry);
    if (name_site(name)) {
        STORE_RELEASE(&name_index()->by_site[name_site(name)], name);
    }
    return name;
}

struct etch_name *names_intern(unsigned kind, const struct naming *naming,
                               struct category *category) {
    if (!pages_allocate_once(&name_table.index, sizeof(struct name_index))) {
        return NULL;
    }
    struct name_draft draft;
    draft_name(&draft, kind, naming);
    struct etch_name **bucket = &name_index()->buckets[draft.hash % NAME_BUCKETS];
    struct etch_name *first = LOAD(bucket);
    struct etch_name *made = NULL;
    do {
        struct etch_name *found = find_in_bucket(first, &draft);
        if (found) {
            return found;
        }
        made = made ? made : make_name(&draft, category);
        if (!made) {
            return NULL;
        }
        made->next = first;
    } while (!COMPARE_SWAP(bucket, &first, made));
    return made;
}

static void copy_name(struct store *store, const struct etch_name *name) {
    bool is_needed = name->entry.kind == ENTRY_SITE ? name_site(name) != 0 : name->entry.id != 0;
    if (is_needed && !store_add_name(store, &name->entry) && name->entry.kind == ENTRY_SITE) {
        store_note_missing_site(store, name_site(name));
    }
}

/* This adds to the table and then looks for stores; a new store is published and then looks at the
 * table. So at least one of the two copies the entry. */
const struct etch_name *names_publish(enum entry_kind kind, const struct naming *naming,
                                      struct category *category) {
    struct etch_name *name = names_intern(kind, naming, category);
    if (!name || LOAD_ACQUIRE(&name->is_published)) {
        return name;
    }
    grace_enter();
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        struct session *session = session_in_slot(slot);
        struct store *store = session ? LOAD(&session->store) : NULL;
        if (store) {
            copy_name(store, name);
        }
    }
    grace_leave();
    STORE_RELEASE(&name->is_published, true);
    return name;
}

/* Copies them to the store unless that is NULL. */
static uint64_t visit_names(struct store *store) {
    uint64_t count = 0;
    for (size_t i = 0; name_index() && i < NAME_BUCKETS; i++) {
        for (const struct etch_name *name = LOAD(&name_index()->buckets[i]); name;
             name = name->next) {
            count++;
            if (store) {
                copy_name(store, name);
            }
        }
    }
    return count;
}

uint64_t names_copy_all(struct store *store) {
    return visit_names(store);
}

uint64_t names_count(void) {
    return visit_names(NULL);
}

const struct etch_name *names_of_site(uint32_t site) {
    return site ? LOAD_ACQUIRE(&name_index()->by_site[site]) : NULL;
}

struct naming name_naming(const struct etch_name *name) {
    struct naming naming = {0};
    description_read(&name->entry.description,
                     name->entry.bytes - offsetof(struct name_entry, description), &naming);
    return naming;
}
