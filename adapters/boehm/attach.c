/* Hooks into libgc, in a program that may know nothing of etch, or may have no libgc.
 *
 * libgc has one slot for a collection callback. The adapter takes it, and stands in front of the
 * functions that set and get it, so the program still has a slot of its own. It stands in front of
 * those that ask for a collection to tell forced cycles, of GC_invoke_finalizers to time them, and
 * of GC_init for a libgc loaded late. */
#include "cycles.h"

#include <etch/boehm.h>

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))

static pthread_once_t once = PTHREAD_ONCE_INIT;
static atomic_bool is_attached;
static _Atomic GC_on_collection_event_proc program_callback;
static atomic_bool has_stop_function; /* so a collection may give up without an event */
static _Thread_local bool is_asking __attribute__((tls_model("initial-exec")));

static void on_collection_event(GC_EventType event) {
    cycles_take_event(event, is_asking);
    if (event == GC_EVENT_START && !atomic_load(&has_stop_function)) {
        cycles_begin_preparing();
    }
    /* Finalizers run before the request returns, and a collection that they cause is not forced. */
    is_asking = is_asking && event != GC_EVENT_END;
    GC_on_collection_event_proc callback = atomic_load(&program_callback);
    if (callback) {
        callback(event);
    }
}

static void attach(void) {
    const struct libgc *libgc = libgc_find();
    if (cycles_start(libgc)) {
        atomic_store(&program_callback, libgc->get_on_collection_event());
        libgc->set_on_collection_event(on_collection_event);
        atomic_store(&is_attached, true);
    }
}

int etch_boehm_start(void) {
    const struct libgc *libgc = libgc_find();
    if (!libgc || !libgc->set_on_collection_event || !libgc->get_on_collection_event) {
        return -ENOENT;
    }
    pthread_once(&once, attach);
    return atomic_load(&is_attached) ? 0 : -ENOMEM;
}

__attribute__((constructor)) static void start_if_loaded(void) {
    etch_boehm_start();
}

__attribute__((destructor)) static void finish(void) {
    if (atomic_load(&is_attached)) {
        cycles_finish();
    }
}

/* Attaches if that has not happened yet. Never NULL, though it may have no functions. */
static const struct libgc *real_libgc(void) {
    static const struct libgc absent;
    etch_boehm_start();
    const struct libgc *libgc = libgc_find();
    return libgc ? libgc : &absent;
}

EXPORTED void GC_init(void) {
    const struct libgc *libgc = real_libgc();
    if (libgc->init) {
        libgc->init();
    }
}

EXPORTED void GC_set_on_collection_event(GC_on_collection_event_proc callback) {
    const struct libgc *libgc = real_libgc();
    if (atomic_load(&is_attached)) {
        atomic_store(&program_callback, callback);
    } else if (libgc->set_on_collection_event) {
        libgc->set_on_collection_event(callback);
    }
}

EXPORTED GC_on_collection_event_proc GC_get_on_collection_event(void) {
    const struct libgc *libgc = real_libgc();
    if (atomic_load(&is_attached) || !libgc->get_on_collection_event) {
        return atomic_load(&program_callback);
    }
    return libgc->get_on_collection_event();
}

static void ask(void (*collect)(void)) {
    if (collect) {
        is_asking = true;
        collect();
        is_asking = false;
    }
}

EXPORTED void GC_gcollect(void) {
    ask(real_libgc()->gcollect);
}

EXPORTED void GC_gcollect_and_unmap(void) {
    ask(real_libgc()->gcollect_and_unmap);
}

EXPORTED int GC_try_to_collect(GC_stop_func stop) {
    const struct libgc *libgc = real_libgc();
    atomic_store(&has_stop_function, true);
    is_asking = true;
    int has_collected = libgc->try_to_collect ? libgc->try_to_collect(stop) : 0;
    is_asking = false;
    return has_collected;
}

EXPORTED void GC_set_stop_func(GC_stop_func stop) {
    const struct libgc *libgc = real_libgc();
    atomic_store(&has_stop_function, true);
    if (libgc->set_stop_func) {
        libgc->set_stop_func(stop);
    }
}

/* libgc calls this from an allocation, unless the program runs its finalizers when it chooses. */
EXPORTED int GC_invoke_finalizers(void) {
    const struct libgc *libgc = real_libgc();
    if (!libgc->invoke_finalizers) {
        return 0;
    }
    bool holds_up_allocation = atomic_load(&is_attached) && libgc->get_finalize_on_demand &&
                               !libgc->get_finalize_on_demand();
    return holds_up_allocation ? cycles_run_finalizers() : libgc->invoke_finalizers();
}
