/* Fuzzes the .etch reader. A file is mostly zeroes, and parts of it have checksums, so blind
 * mutation would reach little: this mutates the used part of one block, and repairs its checksums.
 */
#include "driver.h"

#include "format/layout.h"
#include "format/records.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t max_bytes);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t max_bytes, unsigned seed);

enum {
    BLIND_ONE_IN = 16,
    SPARE_BYTES = 64
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    return fuzz_reader("etch", bytes, length);
}

static void seal_header(struct file_header *header) {
    header->check = file_header_check(header);
    header->calibrations[0].check = calibration_check(&header->calibrations[0]);
    header->calibrations[1].check = calibration_check(&header->calibrations[1]);
}

static void seal_names(uint8_t *block) {
    size_t offset = sizeof(struct block_header);
    while (offset + sizeof(struct name_entry) <= BLOCK_BYTES) {
        struct name_entry *entry = (struct name_entry *)(block + offset);
        if (entry->bytes < sizeof *entry || offset + entry->bytes > BLOCK_BYTES) {
            return;
        }
        entry->check = name_entry_check(entry);
        offset += round_to_words(entry->bytes);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t max_bytes, unsigned seed) {
    if (length < BLOCK_BYTES || seed % BLIND_ONE_IN == 0) {
        return LLVMFuzzerMutate(bytes, length, max_bytes);
    }
    uint8_t *block = bytes + seed / BLIND_ONE_IN % (length / BLOCK_BYTES) * BLOCK_BYTES;
    size_t used = BLOCK_BYTES - SPARE_BYTES;
    while (used > 0 && block[used - 1] == 0) {
        used--;
    }
    LLVMFuzzerMutate(block, used + SPARE_BYTES, used + SPARE_BYTES);
    if (has_file_magic(block)) {
        seal_header((struct file_header *)block);
    } else if (claim_state(((const struct block_header *)block)->claim) == BLOCK_NAMES) {
        seal_names(block);
    } else if (((const struct file_header *)bytes)->version > 1) {
        ((struct block_header *)block)->seal = 0; /* as in a chunk that a crash left open */
    }
    return length;
}
