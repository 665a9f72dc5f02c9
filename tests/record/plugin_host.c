/* A host that knows nothing of etch. It loads the plugins that its arguments name, has a thread run
 * each inside the one before, and unloads them while that thread still lives. Then once more. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_PLUGINS = 2,
    ROUNDS = 2
};

static void *plugins[MOST_PLUGINS];
static int plugin_count;
static int next_plugin;
static pthread_barrier_t barrier;

static void run_next_plugin(void) {
    void (*run)(void (*)(void)) =
        (void (*)(void (*)(void)))dlsym(plugins[next_plugin++], "plugin_run");
    run(next_plugin < plugin_count ? run_next_plugin : NULL);
}

static void *use_plugins(void *unused) {
    next_plugin = 0;
    run_next_plugin();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void load_use_and_unload(char **paths) {
    for (int i = 0; i < plugin_count; i++) {
        plugins[i] = dlopen(paths[i], RTLD_NOW);
        if (!plugins[i]) {
            fprintf(stderr, "%s\n", dlerror());
            exit(1);
        }
    }
    pthread_t thread;
    pthread_create(&thread, NULL, use_plugins, NULL);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < plugin_count; i++) {
        dlclose(plugins[i]);
    }
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    plugin_count = argc - 1;
    if (plugin_count < 1 || plugin_count > MOST_PLUGINS) {
        return 2;
    }
    pthread_barrier_init(&barrier, NULL, 2);
    for (int round = 0; round < ROUNDS; round++) {
        load_use_and_unload(argv + 1);
    }
    return 0;
}
