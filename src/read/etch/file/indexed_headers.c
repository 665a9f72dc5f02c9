#include "read/etch/file/indexed_headers.h"

#include "base/vector.h"
#include "format/index_page.h"

#include <unistd.h>

struct indexed_headers {
    int descriptor;
    uint64_t offset;
    uint32_t stream_tag;
    uint64_t first_reused;  /* from this block on, the index may be out of date */
    VECTOR(uint64_t) pages; /* their blocks, the last page first */
    size_t page_number;     /* of the one in `page`, or SIZE_MAX */
    bool is_page_whole;
    struct index_page page;
};

static bool read_page(struct indexed_headers *index, uint64_t block, size_t bytes) {
    const struct index_page *page = &index->page;
    off_t offset = (off_t)(index->offset + block * BLOCK_BYTES);
    return pread(index->descriptor, &index->page, bytes, offset) == (ssize_t)bytes &&
           claim_state(page->header.claim) == BLOCK_INDEX &&
           page->header.stream_tag == index->stream_tag && page->own_block == block;
}

static void list_pages(struct indexed_headers *index, uint64_t last_page) {
    for (uint64_t block = last_page; block != 0; block = index->page.previous_page) {
        if (!read_page(index, block, offsetof(struct index_page, entries)) ||
            index->page.previous_page >= block) {
            index->pages.count = 0;
            return;
        }
        VECTOR_PUSH(&index->pages, block);
    }
}

struct indexed_headers *indexed_headers_open(int descriptor, uint64_t offset,
                                             const struct file_header *header) {
    struct indexed_headers *index = memory_allocate(1, sizeof *index);
    index->descriptor = descriptor;
    index->offset = offset;
    index->stream_tag = (uint32_t)header->stream_id;
    index->first_reused = ~header->not_first_reused;
    index->page_number = SIZE_MAX;
    list_pages(index, header->last_index_page);
    return index;
}

static void load_page(struct indexed_headers *index, size_t number) {
    const struct index_page *page = &index->page;
    index->page_number = number;
    index->is_page_whole =
        read_page(index, index->pages.items[index->pages.count - 1 - number], sizeof *page) &&
        page->header.seal == chunk_seal(&page->header, sizeof *page) &&
        page->first_block == 1 + number * INDEX_PAGE_ENTRIES;
}

const struct block_header *indexed_headers_read(struct indexed_headers *index, uint64_t block) {
    size_t number = (block - 1) / INDEX_PAGE_ENTRIES;
    if (number >= index->pages.count || block >= index->first_reused) {
        return NULL;
    }
    if (number != index->page_number) {
        load_page(index, number);
    }
    const struct block_header *entry = &index->page.entries[(block - 1) % INDEX_PAGE_ENTRIES];
    return index->is_page_whole && entry->claim != 0 ? entry : NULL;
}

void indexed_headers_close(struct indexed_headers *index) {
    VECTOR_FREE(&index->pages);
    memory_free(index);
}
