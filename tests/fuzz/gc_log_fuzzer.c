/* Fuzzes the readers of JVM and Android GC logs. */
#include "driver.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    return fuzz_reader("*-log", bytes, length);
}
