/* Tells from its first bytes whether a file is a JSON trace, and where the trace starts. */
#ifndef ETCH_READ_CHROME_JSON_OPENING_H
#define ETCH_READ_CHROME_JSON_OPENING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* JSON with a key that only a trace has, perhaps after some lines of other output. */
bool opening_is_of_trace(const uint8_t *head, size_t length);
/* JSON that may yet prove to be a trace, which a log of one object a line will not. */
bool opening_is_of_document(const uint8_t *head, size_t length);
/* The length of the lines that come before the JSON. */
size_t opening_other_output_bytes(const uint8_t *head, size_t length);

#endif
