/* How thread states, losses, triggers and the like travel in Perfetto's two formats, which have no
 * place for them: as notes, each a name and some values on a track. The values named `*_offset_ns`
 * count from the note's own time. A value that is absent is 0, false or empty. */
#ifndef ETCH_FORMAT_CONTEXT_NOTES_H
#define ETCH_FORMAT_CONTEXT_NOTES_H

/* too_short, dropped_parts, missed_triggers, stopped_early */
#define NOTE_RECORDING "etch_recording"
/* context, ending, exit_status, stopped_early, is_seen_alive, alive_offset_ns: of the track's
 * process */
#define NOTE_PROCESS_CONTEXT "etch_process_context"
/* start_offset_ns, end_offset_ns */
#define NOTE_LOSS "etch_loss"
/* category, name, start_offset_ns, is_open, duration_ns, limit_ns, is_async */
#define NOTE_FIRING "etch_firing"
/* category, name, file, line */
#define NOTE_LOCATION "etch_location"
/* category, description, tags */
#define NOTE_CATEGORY "etch_category"

/* A thread state has the values reason, duration_ns, call, target, holder_tid, page_faults,
 * throttled and ongoing. These are the reasons, in the order of enum thread_activity. */
#define STATE_REASONS \
    { "running", "cpu_wait", "lock", "io", "sleep", "blocked", "off_cpu" }

#endif
