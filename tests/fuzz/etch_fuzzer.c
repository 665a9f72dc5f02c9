/* Fuzzes the .etch reader. */
#include "driver.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    return fuzz_reader("etch", bytes, length);
}
