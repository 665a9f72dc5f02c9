/* A traced plugin, for plugin_host.c. */
#include <etch/etch.h>

void plugin_run(void (*inside)(void)) {
    ETCH_SCOPE("plugin", "run", "text", "from the plugin");
    if (inside) {
        inside();
    }
}
