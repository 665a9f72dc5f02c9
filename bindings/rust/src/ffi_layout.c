/* Stops the build if the library's structs are no longer as ffi.rs declares them. */
#include <etch/etch.h>

#define IS_AT(type, field, offset) \
    _Static_assert(offsetof(type, field) == (offset), "ffi.rs must follow " #type "." #field)

IS_AT(struct etch_site, own.index, 8);
IS_AT(struct etch_site, own.unregistered, 12);
IS_AT(struct etch_site, head, 16);
IS_AT(struct etch_site, name, 24);
IS_AT(struct etch_site, texts, 32);
IS_AT(struct etch_site, types, 40);
_Static_assert(sizeof(struct etch_site) == 48, "ffi.rs must follow struct etch_site");

IS_AT(etch_options, trigger, 40);
IS_AT(etch_options, min_duration_ns, 48);
IS_AT(etch_arg, value, 16);
