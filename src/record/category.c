#include "record/category.h"

#include "record/filter.h"
#include "record/grace.h"
#include "record/names.h"
#include "record/session.h"
#include "record/system.h"

enum {
    MOST_CATEGORIES = 1 << 16
};

struct category_pages {
    struct category all[MOST_CATEGORIES];
    uint8_t wanted[MOST_CATEGORIES]; /* scratch for categories_update() */
};

static struct {
    void *pages;         /* there before any number is given out */
    struct category off; /* number 0, which is always off */
    uint64_t last_number;
} category_table;

static struct category_pages *category_pages(void) {
    return LOAD_ACQUIRE(&category_table.pages);
}

uint16_t category_number(const struct category *category) {
    return category == &category_table.off ? 0 : (uint16_t)(category - category_pages()->all);
}

struct category *category_of_number(uint16_t number) {
    return number ? &category_pages()->all[number] : &category_table.off;
}

static const char *tags_of(struct slice member) {
    char name[256];
    if (member.length >= sizeof name) {
        return "";
    }
    memcpy(name, member.start, member.length);
    name[member.length] = '\0';
    const struct etch_name *found =
        names_find(ENTRY_PRIVATE_CATEGORY, &(struct naming){.category = name});
    const char *tags = found ? LOAD(&found->category->tags) : NULL;
    return tags ? tags : "";
}

struct listeners {
    int32_t sessions;
    int32_t cpu_sessions;
};

/* A group is on if any member is. */
static struct listeners find_listeners(const char *group) {
    struct listeners listeners = {0};
    struct slice member;
    list_take(&group, &member);
    do {
        const char *tags = NULL;
        for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
            const struct session *session = session_in_slot(slot);
            if (!session || !LOAD(&session->is_listening)) {
                continue;
            }
            tags = tags ? tags : tags_of(member);
            if (filter_allows(LOAD(&session->categories)->text, member, tags)) {
                listeners.sessions |= 1 << slot;
            }
            if (session->cpu_time && filter_allows(session->cpu_time->text, member, tags)) {
                listeners.cpu_sessions |= 1 << slot;
            }
        }
    } while (list_take(&group, &member));
    return listeners;
}

/* The name is stored before the filters are read, and a control call stores a filter before it
 * reads the names. If it has seen this category, its answer is the newer, and the swaps fail. */
static RARE void resolve_category(struct category *category, const char *name) {
    STORE(&category->name, name);
    grace_enter();
    struct listeners listeners = find_listeners(name);
    grace_leave();
    COMPARE_SWAP(&category->cpu_sessions, &(int32_t){CATEGORY_UNRESOLVED}, listeners.cpu_sessions);
    COMPARE_SWAP(&category->sessions, &(int32_t){CATEGORY_UNRESOLVED}, listeners.sessions);
}

struct category *category_get(const char *name) {
    struct naming naming = {.category = name};
    const struct etch_name *entry = names_find(ENTRY_PRIVATE_CATEGORY, &naming);
    if (!entry && pages_allocate_once(&category_table.pages, sizeof(struct category_pages))) {
        uint64_t number = FETCH_ADD(&category_table.last_number, 1) + 1;
        if (number < MOST_CATEGORIES) {
            struct category *fresh = &category_pages()->all[number];
            fresh->sessions = CATEGORY_UNRESOLVED;
            fresh->cpu_sessions = CATEGORY_UNRESOLVED;
            entry = names_intern(ENTRY_PRIVATE_CATEGORY, &naming, fresh);
        }
    }
    if (!entry) {
        return &category_table.off;
    }
    if (LOAD(&entry->category->sessions) == CATEGORY_UNRESOLVED) {
        resolve_category(entry->category, name_naming(entry).category);
    }
    return entry->category;
}

/* Bits go off before the epoch starts and on after it. So a thread that missed a begin or an end
 * always sees a new epoch, and a span begun under a new bit is never taken for an old one. */
void categories_update(void) {
    uint64_t epoch = epoch_next();
    uint64_t last = lesser(LOAD(&category_table.last_number), MOST_CATEGORIES - 1);
    for (uint64_t number = 1; number <= last; number++) {
        struct category *category = &category_pages()->all[number];
        const char *name = LOAD(&category->name);
        category_pages()->wanted[number] = 0;
        if (!name) {
            continue;
        }
        struct listeners listeners = find_listeners(name);
        int32_t before = CATEGORY_UNRESOLVED;
        if (COMPARE_SWAP(&category->sessions, &before, listeners.sessions)) {
            before = listeners.sessions;
        }
        category_pages()->wanted[number] = (uint8_t)(listeners.sessions & ~before);
        STORE(&category->cpu_sessions, listeners.cpu_sessions);
        STORE(&category->sessions, before & listeners.sessions);
        for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
            if ((before ^ listeners.sessions) >> slot & 1) {
                STORE(&category->changed_epoch[slot], epoch);
            }
        }
    }
    epoch_advance();
    for (uint64_t number = 1; number <= last; number++) {
        if (category_pages()->wanted[number]) {
            FETCH_OR(&category_pages()->all[number].sessions, category_pages()->wanted[number]);
        }
    }
}
