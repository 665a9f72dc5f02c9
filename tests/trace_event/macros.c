/* Uses every macro of <etch/trace_event.h>, and prints how often the trace points that are off by
 * default evaluated anything. */
#include "every_macro.h"

int main(void) {
    use_every_macro();
    return 0;
}
