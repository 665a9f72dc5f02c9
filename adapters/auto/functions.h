/* Spans for the functions of a program built with -finstrument-functions. */
#ifndef ETCH_AUTO_FUNCTIONS_H
#define ETCH_AUTO_FUNCTIONS_H

/* How many of the thread's open spans are functions. */
int functions_open_count(void);
/* The open functions hold an event loop's wait, so their spans would cross its passes. From now on
 * they get none. */
void functions_leave_out_open(void);

#endif
