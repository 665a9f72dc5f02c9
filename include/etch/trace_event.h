/* The TRACE_EVENT macros of Chromium, Skia and Perfetto, recorded by etch. Include this in place of
 * their header; <etch/etch.h> alone defines none of these names.
 *
 * Names, keys and strings may be made at run time, and are copied, so TRACE_STR_COPY is never
 * needed. A trace point's category is read at its first hit only. Values are those that the ETCH_
 * macros take, and like names and ids they are evaluated only if the category is on. */
#ifndef ETCH_TRACE_EVENT_H
#define ETCH_TRACE_EVENT_H

#include "detail/trace_event.h"

#define TRACE_DISABLED_BY_DEFAULT(category) "disabled-by-default-" category
#define TRACE_STR_COPY(text) (text)
#define TRACE_STR_STATIC(text) (text)
#define TRACE_ID_LOCAL(id) (id)
#define TRACE_FUNC (__extension__ __PRETTY_FUNCTION__)

/* ---- Perfetto: (category, name, ...), with 0 to 8 key, value pairs ---- */

#define TRACE_EVENT(category, ...) ETCH_TRACE_SCOPE_(__COUNTER__, category, __VA_ARGS__)
#define TRACE_EVENT_BEGIN(category, ...) ETCH_TRACE_NAMED_(etch_begin, category, __VA_ARGS__)
#define TRACE_EVENT_INSTANT(category, ...) ETCH_TRACE_NAMED_(etch_instant, category, __VA_ARGS__)
/* (category, ...) */
#define TRACE_EVENT_END(...) ETCH_TRACE_END_(ETCH_FIRST_(__VA_ARGS__, ~), "", __VA_ARGS__)
#define TRACE_COUNTER(category, name, value) \
    ETCH_TRACE_COUNTERS_(category, name, ETCH_NULL_, ETCH_NULL_, value)
#define TRACE_EVENT_CATEGORY_ENABLED(category) ETCH_TRACE_ENABLED_(category)

/* ---- Chromium and Skia: the digit is the number of key, value pairs ---- */

#define TRACE_EVENT_CATEGORY_GROUP_ENABLED(category, result) \
    ((void)(*(result) = ETCH_TRACE_ENABLED_(category)))

/* (category, name, ...) */
#define TRACE_EVENT0 TRACE_EVENT
#define TRACE_EVENT1 TRACE_EVENT
#define TRACE_EVENT2 TRACE_EVENT
#define TRACE_EVENT_BEGIN0 TRACE_EVENT_BEGIN
#define TRACE_EVENT_BEGIN1 TRACE_EVENT_BEGIN
#define TRACE_EVENT_BEGIN2 TRACE_EVENT_BEGIN

/* These end the innermost span of the category that was begun by hand, whatever its name. */
#define TRACE_EVENT_END0(category, ...) \
    ETCH_TRACE_END_(category, ETCH_FIRST_(__VA_ARGS__, ~), __VA_ARGS__)
#define TRACE_EVENT_END1 TRACE_EVENT_END0
#define TRACE_EVENT_END2 TRACE_EVENT_END0

/* (category, name, scope, ...), or without the scope, as older code has them. Every instant belongs
 * to its thread, whatever the scope. */
#define TRACE_EVENT_INSTANT0 ETCH_TRACE_INSTANT_
#define TRACE_EVENT_INSTANT1 ETCH_TRACE_INSTANT_
#define TRACE_EVENT_INSTANT2 ETCH_TRACE_INSTANT_
#define TRACE_EVENT_SCOPE_GLOBAL 0
#define TRACE_EVENT_SCOPE_PROCESS 1
#define TRACE_EVENT_SCOPE_THREAD 2

/* (category, name, id, ...) */
#define TRACE_EVENT_ASYNC_BEGIN0(...) ETCH_TRACE_IDENTIFIED_(etch_async_begin, __VA_ARGS__)
#define TRACE_EVENT_ASYNC_BEGIN1 TRACE_EVENT_ASYNC_BEGIN0
#define TRACE_EVENT_ASYNC_BEGIN2 TRACE_EVENT_ASYNC_BEGIN0
#define TRACE_EVENT_ASYNC_END0(...) ETCH_TRACE_IDENTIFIED_(etch_async_end, __VA_ARGS__)
#define TRACE_EVENT_ASYNC_END1 TRACE_EVENT_ASYNC_END0
#define TRACE_EVENT_ASYNC_END2 TRACE_EVENT_ASYNC_END0
#define TRACE_EVENT_NESTABLE_ASYNC_BEGIN0 TRACE_EVENT_ASYNC_BEGIN0
#define TRACE_EVENT_NESTABLE_ASYNC_BEGIN1 TRACE_EVENT_ASYNC_BEGIN0
#define TRACE_EVENT_NESTABLE_ASYNC_BEGIN2 TRACE_EVENT_ASYNC_BEGIN0
#define TRACE_EVENT_NESTABLE_ASYNC_END0 TRACE_EVENT_ASYNC_END0
#define TRACE_EVENT_NESTABLE_ASYNC_END1 TRACE_EVENT_ASYNC_END0
#define TRACE_EVENT_NESTABLE_ASYNC_END2 TRACE_EVENT_ASYNC_END0

/* (category, name, id, step, ...): an instant with the values "id" and "step". */
#define TRACE_EVENT_ASYNC_STEP_INTO0(category, name, id, ...) \
    TRACE_EVENT_INSTANT(category, name, "id", ETCH_ID_(id), "step", __VA_ARGS__)
#define TRACE_EVENT_ASYNC_STEP_INTO1 TRACE_EVENT_ASYNC_STEP_INTO0
#define TRACE_EVENT_ASYNC_STEP_PAST0 TRACE_EVENT_ASYNC_STEP_INTO0
#define TRACE_EVENT_ASYNC_STEP_PAST1 TRACE_EVENT_ASYNC_STEP_INTO0

/* The counters are called "name", "name.key", "name.0xid" and "name.0xid.key". */
#define TRACE_COUNTER1 TRACE_COUNTER
#define TRACE_COUNTER2(category, name, key1, value1, key2, value2) \
    ETCH_TRACE_COUNTERS_(category, name, ETCH_NULL_, key1, value1, key2, value2)
#define TRACE_COUNTER_ID1(category, name, id, value) \
    ETCH_TRACE_COUNTERS_(category, name, ETCH_TRACE_ID_TEXT_(id), ETCH_NULL_, value)
#define TRACE_COUNTER_ID2(category, name, id, key1, value1, key2, value2) \
    ETCH_TRACE_COUNTERS_(category, name, ETCH_TRACE_ID_TEXT_(id), key1, value1, key2, value2)

#define TRACE_EVENT_OBJECT_CREATED_WITH_ID(category, type, id) \
    ETCH_TRACE_OBJECT_(etch_object_created, category, type, id)
#define TRACE_EVENT_OBJECT_SNAPSHOT_WITH_ID(category, type, id, snapshot) \
    ETCH_TRACE_IDENTIFIED_(etch_object_snapshot, category, type, id, "snapshot", snapshot)
#define TRACE_EVENT_OBJECT_DELETED_WITH_ID(category, type, id) \
    ETCH_TRACE_OBJECT_(etch_object_deleted, category, type, id)

#endif
