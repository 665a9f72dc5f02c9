#include "record/state/category.h"

#include "record/state/epoch.h"
#include "record/state/filter.h"
#include "record/state/names.h"

enum {
    CATEGORY_UNRESOLVED = -1
};

static struct {
    struct category *newest;
    struct filters *filters[SESSION_SLOTS];
    struct category stand_in;
} category_table;

bool category_is_stand_in(const struct category *category) {
    return category == &category_table.stand_in;
}

RARE struct filters *filters_create(const char *categories, const char *cpu_time) {
    size_t categories_bytes = strlen(categories) + 1;
    size_t bytes = sizeof(struct filters) + categories_bytes + strlen(cpu_time) + 1;
    struct filters *filters = pages_allocate(bytes);
    if (filters) {
        filters->deferred.bytes = bytes;
        memcpy(filters->categories, categories, categories_bytes);
        if (*cpu_time) {
            filters->cpu_time =
                memcpy(filters->categories + categories_bytes, cpu_time, strlen(cpu_time) + 1);
        }
    }
    return filters;
}

struct filters *categories_exchange_filters(unsigned slot, struct filters *filters) {
    return EXCHANGE(&category_table.filters[slot], filters);
}

static const char *tags_of(struct slice member) {
    char name[256];
    if (member.length >= sizeof name) {
        return "";
    }
    memcpy(name, member.start, member.length);
    name[member.length] = '\0';
    const struct etch_name *found =
        names_find(ENTRY_KEY_OF_CATEGORY, &(struct naming){.category = name});
    const char *tags = found ? LOAD(&category_of(&found->head)->tags) : NULL;
    return tags ? tags : "";
}

struct listeners {
    int32_t sessions;
    int32_t cpu_sessions;
};

/* A group is on if any member is. */
static RARE struct listeners find_listeners(const char *group) {
    struct listeners listeners = {0};
    struct slice member;
    list_take(&group, &member);
    do {
        const char *tags = NULL;
        for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
            const struct filters *filters = LOAD(&category_table.filters[slot]);
            if (!filters) {
                continue;
            }
            tags = tags ? tags : tags_of(member);
            if (filter_allows(filters->categories, member, tags)) {
                listeners.sessions |= 1 << slot;
            }
            if (filters->cpu_time && filter_allows(filters->cpu_time, member, tags)) {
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
    epoch_reader_enter();
    struct listeners listeners = find_listeners(name);
    epoch_reader_leave();
    COMPARE_SWAP(&category->cpu_sessions, &(int32_t){CATEGORY_UNRESOLVED}, listeners.cpu_sessions);
    COMPARE_SWAP(&category->sessions, &(int32_t){CATEGORY_UNRESOLVED}, listeners.sessions);
}

/* If threads race, the loser's stays in the list, with no name. */
static RARE const struct etch_name *add_category(const struct naming *naming) {
    struct category *category = names_allocate(sizeof *category);
    if (!category) {
        return NULL;
    }
    category->sessions = CATEGORY_UNRESOLVED;
    category->cpu_sessions = CATEGORY_UNRESOLVED;
    category->older = LOAD(&category_table.newest);
    while (!COMPARE_SWAP(&category_table.newest, &category->older, category)) {
    }
    return names_intern(ENTRY_KEY_OF_CATEGORY, naming, &category->sessions);
}

struct category *category_get(const char *name) {
    struct naming naming = {.category = name};
    const struct etch_name *key = names_find(ENTRY_KEY_OF_CATEGORY, &naming);
    key = key ? key : add_category(&naming);
    if (!key) {
        return &category_table.stand_in;
    }
    struct category *category = (struct category *)category_of(&key->head);
    if (LOAD(&category->sessions) == CATEGORY_UNRESOLVED) {
        resolve_category(category, name_naming(key).category);
    }
    return category;
}

RARE void categories_switch_off(void) {
    uint64_t epoch = epoch_next();
    for (struct category *each = LOAD(&category_table.newest); each; each = each->older) {
        const char *name = LOAD(&each->name);
        if (!name) {
            continue;
        }
        struct listeners listeners = find_listeners(name);
        int32_t before = CATEGORY_UNRESOLVED;
        if (COMPARE_SWAP(&each->sessions, &before, listeners.sessions)) {
            before = listeners.sessions;
        }
        each->starting_sessions = listeners.sessions & ~before;
        STORE(&each->cpu_sessions, listeners.cpu_sessions);
        STORE(&each->sessions, before & listeners.sessions);
        FOR_EACH_SLOT(slot, (unsigned)(before ^ listeners.sessions)) {
            STORE(&each->changed_epoch[slot], epoch);
        }
    }
}

RARE void categories_switch_on(void) {
    for (struct category *each = LOAD(&category_table.newest); each; each = each->older) {
        if (each->starting_sessions) {
            FETCH_OR(&each->sessions, each->starting_sessions);
            each->starting_sessions = 0;
        }
    }
}
