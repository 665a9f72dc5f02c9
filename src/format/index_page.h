/* A page of a stream's index: copies of block headers, packed together so that a reader need not
 * visit every block. It is only a shortcut, and a stream is whole without it. */
#ifndef ETCH_FORMAT_INDEX_PAGE_H
#define ETCH_FORMAT_INDEX_PAGE_H

#include "format/seal.h"

enum {
    INDEX_PAGE_ENTRIES = 84
};

/* The first page starts at block 1, and each goes on from the one before. */
struct index_page {
    struct block_header header; /* it is sealed as a chunk is */
    uint64_t own_block;
    uint64_t previous_page; /* its block, or 0 */
    uint64_t first_block;
    struct block_header entries[INDEX_PAGE_ENTRIES]; /* zeroes for a block that might yet change */
};

_Static_assert(sizeof(struct index_page) <= BLOCK_BYTES, "it takes one block");

static inline void index_page_seal(struct index_page *page) {
    __atomic_store_n(&page->header.commit, sizeof *page, __ATOMIC_RELAXED);
    page->header.seal = chunk_seal(&page->header, sizeof *page);
}

#endif
