/* A stranger's program: three spans called "step". */
#include <etch/etch.h>

int main(void) {
    for (int i = 0; i < 3; i++) {
        ETCH_SCOPE("app", "step", "i", i);
    }
    return 0;
}
