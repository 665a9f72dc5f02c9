/* The span name of each instrumented function, by its address. It never calls malloc, which may be
 * the very function that is being entered. */
#ifndef ETCH_AUTO_FUNCTION_TABLE_H
#define ETCH_AUTO_FUNCTION_TABLE_H

#include <etch/etch.h>

#include <stdatomic.h>

#define FUNCTION_CATEGORY "auto.function"

struct function {
    void *_Atomic address;
    const etch_name *_Atomic name; /* NULL until it is looked up */
    atomic_bool is_left_out;
};

/* NULL if the table is full. An entry is never freed. */
struct function *function_table_find(void *address);

#endif
