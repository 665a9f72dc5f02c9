/* Chunk recycling against a live reader and a kill, for the spin model checker.
 *
 * It follows src/record/store/chunk.c and sequence.c, and src/format/live_copy.h. Each statement, or d_step,
 * is one access to shared memory there. Spin interleaves steps in program order, so each FAULT_
 * either leaves out a check, or swaps two steps as a processor could without their barrier. */

#define BLOCKS 3
#ifndef RECORDS
#define RECORDS 2 /* that fit in a chunk: 1 or 2 */
#define BUSY_EVENTS 5
#define QUIET_EVENTS 2
#define HAS_READER true
#endif

#define UNUSED 0
#define RESETTING 1
#define OWNED 2
#define KEPT 3
#define PARKED 4
#define RETIRED 5
#define CLAIM(serial, state) ((serial) * 8 + (state))
#define SERIAL(claim) ((claim) / 8)
#define STATE(claim) ((claim) % 8)
#define HOLDS_RECORDS(claim) (STATE(claim) >= OWNED)

/* One use of a block. 0 is no chunk, since serials start at 1. */
#define CHUNK(block, serial) ((serial) * BLOCKS + (block))
#define BLOCK(chunk) ((chunk) % BLOCKS)
#define CLAIM_OF(chunk, state) CLAIM((chunk) / BLOCKS, state)

short claim[BLOCKS];
byte used[BLOCKS];   /* these two are the commit word */
byte events[BLOCKS];
byte count_before[BLOCKS];
byte record[BLOCKS * 2]; /* each holds the serial of the chunk that it was written for */
byte fresh_count;
byte last_serial;
byte reuse_cursor = BLOCKS - 1;
byte dropped;

byte emitted; /* not in the file: the truth that the file is held to */

#define IS_WHOLE(b) (!HOLDS_RECORDS(claim[b]) || \
    (events[b] == count_before[b] + used[b] && \
     (used[b] < 1 || record[b * 2] == SERIAL(claim[b])) && \
     (used[b] < 2 || record[b * 2 + 1] == SERIAL(claim[b]))))
#define ACCOUNTS_FOR(b) (HOLDS_RECORDS(claim[b]) -> count_before[b] + used[b] : events[b])

/* The process dies at any step, and the file is read as it lies. */
active proctype kill() {
end:
    d_step {
        !IS_WHOLE(0) || !IS_WHOLE(1) || !IS_WHOLE(2) ||
        ACCOUNTS_FOR(0) + ACCOUNTS_FOR(1) + ACCOUNTS_FOR(2) + dropped != emitted ->
        assert(false)
    }
}

inline chunk_move(chunk, from, to) {
    d_step {
        if
        :: chunk && claim[BLOCK(chunk)] == CLAIM_OF(chunk, from) ->
            claim[BLOCK(chunk)] = CLAIM_OF(chunk, to)
        :: else
        fi
    }
}

/* Leaves the new chunk in `next`, or 0. Its serial is there already. */
inline claim_oldest() {
    do
    :: d_step { step == 3 * BLOCKS -> next = 0 }; break
    :: d_step {
            step < 3 * BLOCKS ->
            step++;
            reuse_cursor = (reuse_cursor + 1) % BLOCKS;
            next = CHUNK(reuse_cursor, next / BLOCKS)
        };
        seen = claim[BLOCK(next)];
        if
        :: STATE(seen) == PARKED -> chunk_move(CHUNK(BLOCK(next), SERIAL(seen)), PARKED, RETIRED)
#ifdef FAULT_TAKES_OWNED_CHUNK
        :: STATE(seen) == RETIRED || (STATE(seen) == OWNED && step > 2 * BLOCKS) ->
#else
        :: STATE(seen) == RETIRED || (STATE(seen) == KEPT && step > 2 * BLOCKS) ->
#endif
            if
#ifdef FAULT_STORES_CLAIM_WITHOUT_SWAP
            :: claim[BLOCK(next)] = CLAIM_OF(next, RESETTING); break
#elif defined(FAULT_RESETS_BEFORE_NEW_SERIAL)
            :: d_step { claim[BLOCK(next)] == seen -> used[BLOCK(next)] = 0 };
                claim[BLOCK(next)] = CLAIM_OF(next, RESETTING); break
#else
            :: d_step { claim[BLOCK(next)] == seen -> claim[BLOCK(next)] = CLAIM_OF(next, RESETTING) };
                break
#endif
            :: claim[BLOCK(next)] != seen
            fi
        :: else
        fi;
        seen = 0
    od
}

inline reset_chunk() {
#ifdef FAULT_OWNS_BEFORE_RESET
    claim[BLOCK(next)] = CLAIM_OF(next, OWNED);
#endif
    used[BLOCK(next)] = 0;
    count_before[BLOCK(next)] = events[BLOCK(next)];
    claim[BLOCK(next)] = CLAIM_OF(next, OWNED)
}

inline move_to_next_chunk() {
    chunk_move(previous, KEPT, RETIRED);
    d_step { last_serial++; next = CHUNK(0, last_serial) };
    if
    :: d_step {
            fresh_count < BLOCKS ->
            next = next + fresh_count;
            fresh_count++;
            claim[BLOCK(next)] = CLAIM_OF(next, RESETTING)
        }
    :: fresh_count == BLOCKS -> claim_oldest()
    fi;
    if
    :: d_step { next -> step = 0; seen = 0 };
        reset_chunk();
        d_step { previous = current; current = next; next = 0; filled = 0 };
        chunk_move(previous, OWNED, KEPT)
    :: d_step { !next -> step = 0 }
    fi
}

inline commit() {
    d_step {
        /* A chunk has one writer, who keeps it for as long as its thread lives. */
        assert(claim[BLOCK(current)] == CLAIM_OF(current, OWNED));
#ifndef FAULT_COUNTS_APART_FROM_LENGTH
        events[BLOCK(current)]++;
#endif
        used[BLOCK(current)]++;
        emitted++
    }
#ifdef FAULT_COUNTS_APART_FROM_LENGTH
    events[BLOCK(current)]++
#endif
}

inline append() {
#ifdef FAULT_COMMITS_BEFORE_RECORD
    commit();
#endif
    d_step { record[BLOCK(current) * 2 + filled] = current / BLOCKS; filled++ };
#ifndef FAULT_COMMITS_BEFORE_RECORD
    commit()
#endif
}

/* The thread ends, and another adopts its sequence. */
inline park_and_unpark() {
    chunk_move(previous, KEPT, RETIRED);
    chunk_move(current, OWNED, PARKED);
    d_step {
        if
#ifdef FAULT_UNPARKS_WITHOUT_SERIAL
        :: current && HOLDS_RECORDS(claim[BLOCK(current)]) ->
#else
        :: claim[BLOCK(current)] == CLAIM_OF(current, PARKED) ||
           claim[BLOCK(current)] == CLAIM_OF(current, RETIRED) ->
#endif
            claim[BLOCK(current)] = CLAIM_OF(current, OWNED)
        :: else -> current = 0
        fi
    }
}

proctype sequence(byte events_left; bool changes_thread) {
    byte current, previous, next, filled, step;
    short seen;
    do
    :: events_left == 0 -> break
    :: d_step { events_left > 0 -> events_left-- };
        if
        :: !current || filled == RECORDS -> move_to_next_chunk()
        :: else
        fi;
        if
        :: current && filled < RECORDS -> append()
        :: else -> d_step { dropped++; emitted++ }
        fi;
        if
        :: changes_thread && events_left > 0 -> park_and_unpark()
        :: true
        fi
    od
}

inline read_block() {
#ifdef FAULT_READS_RECORDS_BEFORE_COMMIT
    second = record[b * 2 + 1];
#endif
    d_step { copied_used = used[b]; copied_events = events[b] };
    copied_before = count_before[b];
    first = record[b * 2];
#ifndef FAULT_READS_RECORDS_BEFORE_COMMIT
    second = record[b * 2 + 1];
#endif
}

inline copy_chunk() {
    seen = claim[b];
    if
    :: HOLDS_RECORDS(seen) && SERIAL(seen) <= newest ->
        read_block();
        d_step {
#ifdef FAULT_NO_SECOND_LOOK
            is_copied = true;
#else
            is_copied = SERIAL(claim[b]) == SERIAL(seen);
#endif
            if
            :: is_copied ->
                assert(copied_events == copied_before + copied_used);
                assert(copied_used < 1 || first == SERIAL(seen));
                assert(copied_used < 2 || second == SERIAL(seen));
                accounted = accounted + copied_events
            :: else
            fi;
            copied_used = 0; copied_events = 0; copied_before = 0; first = 0; second = 0
        }
    :: else
    fi;
#ifndef FAULT_FORGETS_WHAT_IT_LEFT_OUT
    if
    :: !is_copied && STATE(seen) != UNUSED ->
        seen = claim[b];
        accounted = accounted +
            (HOLDS_RECORDS(seen) && SERIAL(seen) > newest -> count_before[b] : events[b])
    :: else
    fi;
#endif
    d_step { is_copied = false; seen = 0 }
}

/* A snapshot, or a reader of the live file. */
proctype live_copy() {
    byte emitted_before, accounted, newest, b, i;
    byte copied_used, copied_events, copied_before, first, second;
    bool is_copied;
    short seen;
    emitted_before = emitted;
    do
    :: d_step {
            i < BLOCKS ->
            if
            :: HOLDS_RECORDS(claim[i]) && SERIAL(claim[i]) > newest ->
                newest = SERIAL(claim[i]);
                b = i
            :: else
            fi;
            i++
        }
    :: i == BLOCKS -> break
    od;
    do
    :: i > 0 -> copy_chunk(); d_step { i--; b = (b + BLOCKS - 1) % BLOCKS }
    :: else -> break
    od;
    assert(emitted_before <= accounted + dropped && accounted + dropped <= emitted)
}

init {
    atomic {
        run sequence(BUSY_EVENTS, false);
        run sequence(QUIET_EVENTS, true);
        if
        :: HAS_READER -> run live_copy()
        :: else
        fi
    }
}
