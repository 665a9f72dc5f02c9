/* What the readers' fuzz targets share. */
#ifndef ETCH_TESTS_FUZZ_DRIVER_H
#define ETCH_TESTS_FUZZ_DRIVER_H

#include <stddef.h>
#include <stdint.h>

/* Reads the bytes if their format's name matches the glob, and uses the trace as commands do.
 * Aborts if the trace breaks a rule of the model, or does not survive conversion to JSON. */
int fuzz_reader(const char *format_pattern, const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

#endif
