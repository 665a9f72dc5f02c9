/* Lets an interpreter run a function inside a span. */
#include <etch/etch.h>

void run_in_request(int (*function)(void));

void run_in_request(int (*function)(void)) {
    ETCH_SCOPE("app", "request");
    function();
}
