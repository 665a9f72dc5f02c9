/* A program that uses libgc and knows nothing of etch. */
#include <gc/gc.h>

int main(void) {
    GC_INIT();
    GC_gcollect();
    GC_gcollect();
    return 0;
}
