#include "record/store/name_pages.h"

#include "record/store/chunk.h"

/* Takes room in the page, or returns NULL. */
static struct name_entry *take_room(struct block_header *page, size_t bytes) {
    uint64_t commit = LOAD(&page->commit);
    do {
        if (commit_used(commit) < sizeof *page || commit_used(commit) + bytes > BLOCK_BYTES) {
            return NULL;
        }
    } while (!COMPARE_SWAP(&page->commit, &commit, commit + bytes));
    return (struct name_entry *)((char *)page + commit_used(commit));
}

/* A reader knows a finished entry by its check. */
static RARE bool add_entry(struct store *store, const struct name_entry *entry, uint64_t id,
                           uint64_t most_pages) {
    if (LOAD(&store->is_halted)) {
        return false;
    }
    struct block_header *page = LOAD(&store->names_page);
    struct name_entry *copy = page ? take_room(page, entry->bytes) : NULL;
    if (!copy && LOAD(&store->name_blocks) < most_pages && (page = chunk_claim_names_page(store))) {
        copy = take_room(page, entry->bytes);
        STORE(&store->names_page, page);
    }
    if (copy) {
        memcpy(copy, entry, entry->bytes);
        copy->id = id;
        /* Not name_entry_check(): after a stop, the copy's own length may read as zero. */
        copy->check = checksum(&copy->bytes, entry->bytes - sizeof copy->check);
    }
    return copy != NULL;
}

bool name_pages_add(struct store *store, const struct name_entry *entry, uint64_t id) {
    return add_entry(store, entry, id, MOST_NAME_BLOCKS);
}

/* 0 if there are none left. */
static uint32_t take_site_number(struct store *store, uint32_t short_limit) {
    uint32_t last = LOAD(&store->short_sites);
    while (last + 1 < short_limit) {
        if (COMPARE_SWAP(&store->short_sites, &last, last + 1)) {
            return last + 1;
        }
    }
    uint32_t number = SHORT_SITE_LIMIT + LOAD(&store->long_sites);
    return number < RECORD_SITE_LIMIT ? SHORT_SITE_LIMIT + FETCH_ADD(&store->long_sites, 1) : 0;
}

/* Threads that race here each add the site, under numbers of their own, and either will do. */
RARE bool name_pages_add_site(struct store *store, const struct name_entry *entry, uint32_t index,
                              bool is_of_trace_point) {
    unsigned quarters = is_of_trace_point ? 4 : 3;
    uint64_t most_pages = (uint64_t)MOST_NAME_BLOCKS / 4 * quarters;
    if (LOAD(&store->name_blocks) > most_pages) {
        return false;
    }
    uint32_t number = take_site_number(store, SHORT_SITE_LIMIT / 4 * quarters);
    if (number == 0 || number >= RECORD_SITE_LIMIT ||
        !add_entry(store, entry, number, most_pages)) {
        return false;
    }
    /* Release: a record that has the number is committed after the entry is in the file. */
    struct site_heads *heads = &store->sites->heads[index];
    STORE_RELEASE(&heads->second_half, second_half_of(number, 0));
    if (number < SHORT_SITE_LIMIT) {
        STORE_RELEASE(&heads->short_head, (int32_t)head_of(CODE_BEGIN + number, 0));
    }
    return true;
}
