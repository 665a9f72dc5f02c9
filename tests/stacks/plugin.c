/* A library that is loaded, used and unloaded. */
#include "subject.h"

void plugin_work(void) {
    burn_us(100000);
}
