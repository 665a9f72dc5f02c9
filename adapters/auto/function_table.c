#include "function_table.h"

#include "libc_function.h"
#include "symbol_index.h"

#include <dlfcn.h>
#include <errno.h>
#include <libiberty/demangle.h>
#include <stdio.h>
#include <string.h>

enum {
    SLOT_BITS = 18,
    SLOT_COUNT = 1 << SLOT_BITS,
    MOST_PROBES = 256,
    NAME_BYTES = 256,
    /* The demangler takes about 100 bytes of the host's stack for each byte of a name. */
    LONGEST_DEMANGLED_BYTES = 400,
};

struct name {
    char text[NAME_BYTES];
    size_t length;
};

/* Only the pages that are touched take memory. */
static struct function functions[SLOT_COUNT];
static atomic_bool has_functions;

static void name_append(const char *bytes, size_t length, void *context) {
    struct name *name = context;
    size_t room = sizeof name->text - 1 - name->length;
    length = length < room ? length : room;
    memcpy(name->text + name->length, bytes, length);
    name->length += length;
    name->text[name->length] = '\0';
}

/* A demangler that fails may have written something already. */
static void name_set_from_symbol(struct name *name, const char *symbol) {
    if (strlen(symbol) <= LONGEST_DEMANGLED_BYTES) {
        if (rust_demangle_callback(symbol, 0, name_append, name)) {
            return;
        }
        name->length = 0;
        if (cplus_demangle_v3_callback(symbol, 0, name_append, name)) {
            return;
        }
        name->length = 0;
    }
    name_append(symbol, strlen(symbol), name);
}

static const etch_name *look_up_name(void *address) {
    struct name name = {0};
    struct module_address place = module_address_of(address);
    const char *symbol = symbol_index_find(place);
    if (symbol) {
        name_set_from_symbol(&name, symbol);
    } else {
        const char *module = *place.path ? basename(place.path) : program_invocation_short_name;
        snprintf(name.text, sizeof name.text, "%s+0x%zx", module, (size_t)place.offset);
    }
    return etch_intern(FUNCTION_CATEGORY, name.text);
}

static struct function *find_slot(void *address) {
    size_t first = (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        struct function *function = &functions[(first + probe) % SLOT_COUNT];
        void *held = atomic_load(&function->address);
        if (!held && atomic_compare_exchange_strong(&function->address, &held, address)) {
            atomic_store(&has_functions, true);
            return function;
        }
        if (held == address) {
            return function;
        }
    }
    return NULL;
}

struct function *function_table_find(void *address) {
    struct function *function = find_slot(address);
    if (function && !atomic_load(&function->name)) {
        int saved_errno = errno;
        atomic_store(&function->name, look_up_name(address));
        errno = saved_errno;
    }
    return function;
}

LIBC_FUNCTION(dlclose, NULL)

/* Another library may come to the same addresses, so every name is looked up afresh. */
INTERPOSER int dlclose(void *library) {
    int result = REAL(dlclose)(library);
    if (atomic_load(&has_functions)) {
        symbol_index_forget_unloaded();
        for (size_t i = 0; i < SLOT_COUNT; i++) {
            if (atomic_load(&functions[i].name)) {
                atomic_store(&functions[i].name, NULL);
            }
        }
    }
    return result;
}
