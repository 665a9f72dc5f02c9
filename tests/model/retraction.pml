/* Spans that are taken back, against a live reader, for the spin model checker.
 *
 * It follows src/record/event/retraction.c and live_read_block() in src/format/live_copy.h, on one
 * chunk. As in chunks.pml, each FAULT_ leaves out a step or swaps two. */

#define ROOM 3
#define EVENTS 5

byte record[ROOM]; /* each holds its event's number */
byte used;         /* the commit word; here every record is an event */
byte stable;
byte retractions;

/* Not in the file: the truth that a copy is held to. */
byte parent[EVENTS + 1]; /* of each event, the one that lay before it when it was written */
byte kept;               /* how many records will never be taken back */

proctype writer() {
    byte number, open; /* how many of the last records may yet be taken back */
    do
    :: d_step { number < EVENTS && used < ROOM -> number++ };
        if
        :: true -> /* a begin that may be taken back */
#ifndef FAULT_LEAVES_STABLE_BEHIND
            if
            :: open == 0 -> stable = used
            :: else
            fi;
#endif
            open++
        :: true -> open = 0 /* an event that is kept, and keeps the spans around it */
        fi;
        record[used] = 0; /* a record is written in more than one store */
        d_step { record[used] = number; parent[number] = (used > 0 -> record[used - 1] : 0) };
        d_step { used++; kept = (open == 0 -> used : kept) }
    :: open > 0 ->
#ifdef FAULT_COUNTS_BEFORE_WINDING_BACK
        retractions++;
        used--;
#else
        used--;
#ifndef FAULT_DOES_NOT_COUNT
        retractions++;
#endif
#endif
        open--
    :: break
    od
}

inline read_records() {
    copy[0] = record[0];
    copy[1] = record[1];
    copy[2] = record[2]
}

proctype live_copy() {
    byte kept_before, seen, copied_used, copy[ROOM];
    kept_before = kept;
    seen = retractions;
    copied_used = used;
    read_records();
    if
    :: retractions != seen ->
        copied_used = stable;
#ifndef FAULT_NO_SECOND_COPY
        read_records()
#endif
    :: else
    fi;
    /* It has all that was kept when it began, and is a run of records that once lay so. */
    d_step {
        assert(copied_used >= kept_before);
        assert(copied_used < 1 || (copy[0] && parent[copy[0]] == 0));
        assert(copied_used < 2 || (copy[1] && parent[copy[1]] == copy[0]));
        assert(copied_used < 3 || (copy[2] && parent[copy[2]] == copy[1]))
    }
}

init {
    atomic {
        run writer();
        run live_copy()
    }
}
