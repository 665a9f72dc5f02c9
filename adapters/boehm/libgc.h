/* The functions of whichever libgc the process has loaded. */
#ifndef ETCH_BOEHM_LIBGC_H
#define ETCH_BOEHM_LIBGC_H

#include <gc/gc.h>

/* Each is NULL in a libgc that lacks it. */
struct libgc {
    void (*init)(void);
    void (*gcollect)(void);
    void (*gcollect_and_unmap)(void);
    int (*try_to_collect)(GC_stop_func stop);
    void (*set_stop_func)(GC_stop_func stop);
    int (*invoke_finalizers)(void);
    int (*get_finalize_on_demand)(void);
    void (*set_on_collection_event)(GC_on_collection_event_proc callback);
    GC_on_collection_event_proc (*get_on_collection_event)(void);
    int (*is_incremental_mode)(void);
    /* Takes no lock: the other form deadlocks in a callback. */
    size_t (*get_prof_stats_unsafe)(struct GC_prof_stats_s *stats, size_t size);
};

/* NULL while no libgc is loaded. Once found, it is kept loaded. */
const struct libgc *libgc_find(void);

#endif
