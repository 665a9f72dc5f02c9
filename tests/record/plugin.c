/* A traced plugin, for plugin_host.c. */
#include <etch/etch.h>
#include <etch/gc.h>

#include <stdlib.h>

static void use_fiber_and_collector(void) {
    etch_fiber *fiber = etch_fiber_create(NULL);
    etch_fiber_switch(fiber);
    ETCH_INSTANT("plugin", "on_fiber");
    etch_fiber_switch(NULL);
    etch_fiber_destroy(fiber);

    etch_gc *gc = etch_gc_create("heap", 0);
    etch_gc_cycle_end(etch_gc_cycle_begin(gc, "full", "asked", 0));
    etch_gc_destroy(gc);
}

void plugin_run(void (*inside)(void)) {
    ETCH_SCOPE("plugin", "run", "text", "from the plugin");
    if (inside) {
        inside();
    }
    if (getenv("WITH_RUNTIME")) {
        use_fiber_and_collector();
    }
}
