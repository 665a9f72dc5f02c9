#include "analyze/sql/tables/views.h"

#define SLICE "s.id, s.ts, s.dur, s.category, s.name, s.track_id, k.name AS track_name, "
#define THREAD "t.name AS thread_name, t.utid, t.tid, "
#define NO_THREAD "NULL, NULL, NULL, "
#define PROCESS "p.name AS process_name, p.upid, p.pid, s.depth, s.parent_id, s.arg_set_id"
#define THREAD_TIME ", NULL AS thread_ts, s.thread_dur"

#define FROM_THREADS                                         \
    " FROM slice s JOIN thread_track k ON k.id = s.track_id" \
    " JOIN thread t ON t.utid = k.utid LEFT JOIN process p ON p.upid = t.upid"
#define FROM_PROCESSES \
    " FROM slice s JOIN process_track k ON k.id = s.track_id JOIN process p ON p.upid = k.upid"

const struct sql_view *sql_views(void) {
    static const struct sql_view views[] = {
        {"thread_slice",
         "SELECT " SLICE THREAD "t.is_main_thread, " PROCESS THREAD_TIME FROM_THREADS},
        {"process_slice", "SELECT " SLICE PROCESS THREAD_TIME FROM_PROCESSES},
        {"thread_or_process_slice", "SELECT " SLICE THREAD PROCESS FROM_THREADS
                                    " UNION ALL SELECT " SLICE NO_THREAD PROCESS FROM_PROCESSES},
        {0},
    };
    return views;
}
