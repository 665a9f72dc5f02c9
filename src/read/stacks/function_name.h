/* Turns a symbol into the name that people know its function by. */
#ifndef ETCH_READ_STACKS_FUNCTION_NAME_H
#define ETCH_READ_STACKS_FUNCTION_NAME_H

#include "base/text.h"

/* Demangles C++ and Rust. It leaves out parameters, C++ template arguments, symbol versions and the
 * endings of a compiler's copies, such as ".part.0", so that all of these count as one function. */
void function_name_add(struct text *text, const char *symbol);

#endif
