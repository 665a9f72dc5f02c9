/* Looks for libgc among the loaded libraries, whatever its name and however it was opened. */
#include "libgc.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>

#define FIND(libgc, field, handle) (*(void **)&(libgc)->field = dlsym(handle, "GC_" #field))

static const struct libgc *_Atomic found;

/* The library that `name` takes GC_malloc from, opened; or NULL. The adapter has no GC_malloc. */
static void *open_provider(const char *name) {
    void *user = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (!user) {
        return NULL;
    }
    void *symbol = dlsym(user, "GC_malloc");
    Dl_info place;
    void *provider =
        symbol && dladdr(symbol, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    dlclose(user);
    return provider;
}

/* RTLD_NEXT would miss a libgc that a plug-in brought in, so each library is asked in turn. */
static void *open_libgc(void) {
    void *program = dlopen(NULL, RTLD_LAZY);
    struct link_map *library = NULL;
    void *handle = NULL;
    if (program && dlinfo(program, RTLD_DI_LINKMAP, (void *)&library) == 0) {
        for (; library && !handle; library = library->l_next) {
            handle = *library->l_name ? open_provider(library->l_name) : NULL;
        }
    }
    return handle;
}

static struct libgc *load(void) {
    void *handle = open_libgc();
    struct libgc *libgc = handle ? calloc(1, sizeof *libgc) : NULL;
    if (libgc) {
        FIND(libgc, init, handle);
        FIND(libgc, gcollect, handle);
        FIND(libgc, gcollect_and_unmap, handle);
        FIND(libgc, try_to_collect, handle);
        FIND(libgc, set_stop_func, handle);
        FIND(libgc, invoke_finalizers, handle);
        FIND(libgc, get_finalize_on_demand, handle);
        FIND(libgc, set_on_collection_event, handle);
        FIND(libgc, get_on_collection_event, handle);
        FIND(libgc, is_incremental_mode, handle);
        FIND(libgc, get_prof_stats_unsafe, handle);
    }
    dlerror(); /* the look-ups that failed are not the program's */
    return libgc;
}

const struct libgc *libgc_find(void) {
    const struct libgc *known = atomic_load(&found);
    if (known) {
        return known;
    }
    int saved_errno = errno;
    struct libgc *libgc = load();
    if (libgc && !atomic_compare_exchange_strong(&found, &known, libgc)) {
        free(libgc);
    }
    errno = saved_errno;
    return atomic_load(&found);
}
