#include "record/store/index.h"

#include "format/index_page.h"
#include "record/store/chunk.h"

static void copy_headers(const struct store *store, struct index_page *page) {
    for (size_t i = 0; i < INDEX_PAGE_ENTRIES; i++) {
        const struct block_header *block = store_block(store, page->first_block + i);
        enum block_state state = claim_state(LOAD(&block->claim));
        if (state == BLOCK_RETIRED || state == BLOCK_INDEX) {
            memcpy(&page->entries[i], block, sizeof *block);
        }
    }
}

RARE void index_extend(struct store *store, uint64_t end) {
    struct file_header *header = store_header(store);
    for (; 1 + store->indexed_blocks + INDEX_PAGE_ENTRIES <= end;
         store->indexed_blocks += INDEX_PAGE_ENTRIES) {
        struct index_page *page = (struct index_page *)chunk_claim_index_page(store);
        if (!page) {
            return;
        }
        page->own_block = (uint64_t)((char *)page - store->blocks) / BLOCK_BYTES;
        page->previous_page = header->last_index_page;
        page->first_block = 1 + store->indexed_blocks;
        copy_headers(store, page);
        index_page_seal(page);
        STORE_RELEASE(&header->last_index_page, page->own_block);
    }
}
