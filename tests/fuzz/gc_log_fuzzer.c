/* Fuzzes the readers of GC logs, and the layer that undoes how they were saved. */
#include "driver.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    return fuzz_reader("*-log", bytes, length);
}
