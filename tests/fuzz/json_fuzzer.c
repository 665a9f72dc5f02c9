/* Fuzzes the Chrome JSON reader. */
#include "driver.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    return fuzz_reader("chrome-json", bytes, length);
}
