/* What happens as the library is loaded, and as it is unloaded or the process exits. */
#include "record/control/attach.h"
#include "record/control/calls.h"
#include "record/control/environment.h"
#include "record/control/fork.h"
#include "record/control/housekeeper.h"
#include "record/control/lock.h"
#include "record/control/sessions.h"
#include "record/state/writer.h"

/* Priority 100 is the last that belongs to the implementation. Linked statically, it puts these
 * outside all of the program's own constructors and destructors. */
#pragma GCC diagnostic push
#if !defined(__clang__) && __GNUC__ >= 9 || __clang_major__ >= 20
#pragma GCC diagnostic ignored "-Wprio-ctor-dtor"
#endif

__attribute__((constructor(100))) static RARE void on_load(void) {
    struct control_call call = control_begin();
    environment_apply();
    control_end(call, 0);
}

__attribute__((destructor(100))) static RARE void on_unload(void) {
    if (!fork_knows_this_process() || !control_lock_at_exit()) {
        return;
    }
    sessions_shut_down();
    housekeeper_adjust_and_unlock();
    attach_shut_down();
    writers_stop();
}

#pragma GCC diagnostic pop
