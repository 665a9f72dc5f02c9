/* Has no libgc until it opens the plug-in that its first argument names. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*plugin_main)(int argc, char **argv) = NULL;
    if (plugin) {
        *(void **)&plugin_main = dlsym(plugin, "plugin_main");
    }
    if (!plugin_main) {
        fputs("usage: boehm_late_host PLUGIN STEP...\n", stderr);
        return EXIT_FAILURE;
    }
    return plugin_main(argc - 1, argv + 1);
}
