/* Links the sampler, and starts it and a session itself. */
#include "subject.h"

#include <etch/stacks.h>

NOT_INLINED void before_session(void) {
    burn_us(50000);
}

NOT_INLINED void in_session(void) {
    burn_us(200000);
}

int main(void) {
    REQUIRE(etch_stacks_start() == 0);
    before_session();
    etch_session *session;
    REQUIRE(etch_start(&ETCH_OPTIONS(.path = "t.etch"), &session) == 0);
    in_session();
    return etch_stop(session);
}
