/* Facts about a trace in the words and keys that `info` and `top` share. */
#ifndef ETCH_CLI_INFO_FACTS_H
#define ETCH_CLI_INFO_FACTS_H

#include "analyze/open_spans.h"
#include "base/json_writer.h"

/* "clean", "cut", "crashed" or "live". */
const char *source_state_name(enum source_state state);
/* "2025-01-31 12:00:00 UTC", or "-". */
struct label format_date(int64_t unix_ns);

/* These append words for people, and nothing where there is nothing to tell. */

/* "server (4100)" */
void describe_process(const struct catalog *catalog, process_id process, struct text *text);
/* "killed by signal 11 (Segmentation fault)" */
void describe_ending(const struct process *process, struct text *text);
/* "blocked in read (socket:[42]) for 7.01 s". `wait` may be NULL. */
void describe_wait(const struct catalog *catalog, const struct thread_state *wait,
                   struct text *text);
/* "worker (4107)", and "job (async)". They give "-" for NONE and for NULL. */
void describe_thread(const struct catalog *catalog, track_id thread, struct text *text);
void describe_open_span(const struct catalog *catalog, const struct open_span *span,
                        struct text *text);
/* "Deadlock: a waits for a lock held by b, which waits for a". `first` is one of open->deadlocks.
 */
void describe_deadlock(const struct catalog *catalog, const struct open_spans *open, track_id first,
                       struct text *text);
/* "server.c:120" */
void describe_place(const struct catalog *catalog, string_id file, uint32_t line,
                    struct text *text);
/* "id=7 path=/a", cut to fit a line. */
void describe_values(const struct catalog *catalog, struct arg_list args, struct text *text);

/* The text, or null for id 0. */
void write_optional_text(struct json_writer *json, const char *key, const struct catalog *catalog,
                         string_id text);
/* Writes the members "thread" and "tid", which are null for NONE. */
void write_thread(struct json_writer *json, const struct catalog *catalog, track_id id);
/* Writes the members "open", "waiting" and "deadlocks". */
void write_open_spans(struct json_writer *json, const struct catalog *catalog,
                      const struct open_spans *open);

#endif
