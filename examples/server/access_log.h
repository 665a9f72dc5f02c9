/* The server's access log. Workers add lines to a buffer, and a thread named "janitor" compresses
 * it into a file whenever it is half full. */
#ifndef SERVER_ACCESS_LOG_H
#define SERVER_ACCESS_LOG_H

#include "queue.h"

#include <stddef.h>

void access_log_open(void);
/* For any thread. */
void access_log_add(const struct job *job, size_t sent_bytes);
/* Writes what is left. */
void access_log_close(void);

#endif
