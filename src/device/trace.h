/* The buffer in which a tracing twin records what chosen work-items do. This file is both C and
 * OpenCL C.
 *
 * The buffer is a `struct clsan_trace`, and then a *log* for each of those work-items. A log is a
 * `struct clsan_log`; its first `head` events; a ring of the latest `ring` events; two hash tables
 * of `saved` events each; and a copy of `mirror` bytes of local memory.
 *
 * Before an event drops out of the ring it is saved in a table if it still says something of the
 * stack or of a variable. It replaces the last one of its point and its place. */
#pragma once
#include "device/integers.h"

#define CLSAN_MOST_TRACED 8
#define CLSAN_MOST_WRITERS 4096
#define CLSAN_STEPS_PER_LOOK 64 /* at whether the launch is stopped */
#define CLSAN_POINT_SET_BYTES 4096

/* The kinds of event, with their `where` and their `bytes`. */
#define CLSAN_EVENT_STEP 0u     /* the step's number */
#define CLSAN_EVENT_ENTER 1u    /* the point of the call */
#define CLSAN_EVENT_DECLARE 2u  /* nothing */
#define CLSAN_EVENT_STORE 3u    /* an offset in the point's object, or else an address; the bytes */
#define CLSAN_EVENT_LOAD 4u     /* the same */
#define CLSAN_EVENT_SEEN 5u     /* the same */
#define CLSAN_EVENT_RESULT 6u   /* an offset; the bytes */
#define CLSAN_EVENT_COMPARE 7u  /* the two operands */
#define CLSAN_EVENT_FAULT 8u    /* the record's `where`; the fault. `point` is a site */
#define CLSAN_EVENT_ADDRESS 9u  /* that of the point's object; its size */
#define CLSAN_EVENT_GENERIC 10u /* the same, as a generic pointer has it */

/* An event's tag has its kind, and above that these. */
#define CLSAN_EVENT_KIND 15u
#define CLSAN_EVENT_SIZE_SHIFT 4 /* how many of `bytes` count */
#define CLSAN_EVENT_CONTINUES 0x100u
#define CLSAN_EVENT_TABLE_SHIFT 9   /* 1 + the table that saves it, or 0 */
#define CLSAN_EVENT_OBJECT_SHIFT 16 /* the object number in a pointer's provenance */

/* The first table is for what names its object, and the second for what goes through a pointer. */
#define CLSAN_TABLES 2u
#define CLSAN_ALL_TABLES 3u

struct clsan_event {
    clsan_u32 point, tag;
    clsan_u64 where, bytes;
};

struct clsan_saved_event {
    struct clsan_event event;
    clsan_u64 number; /* counted from 1; 0 while its place is free */
};

struct clsan_log {
    clsan_u64 events; /* that were recorded */
    clsan_u64 saved;  /* of those after the head, how many the ring may lose */
    clsan_u64 steps;  /* recorded or not */
    clsan_u64 limit;  /* on `events`, or 0 */
    clsan_u32 was_stopped;
    clsan_u32 full_tables; /* a bit for each that had no room for an event */
};

struct clsan_writer {
    clsan_u64 item;
    clsan_u64 point;
};

/* The host fills in all but the writers. Work-items are numbered as in a clsan_record. */
struct clsan_trace {
    clsan_u64 items[CLSAN_MOST_TRACED];
    clsan_u64 first_ids[3]; /* of the first of them */
    clsan_u64 log_bytes;
    clsan_u64 kept_after, watched_offset, watched_size; /* see supervise/tracing.h */
    clsan_u32 has_kept_points, watched;
    clsan_u32 item_count;
    clsan_u32 head, ring, saved; /* the last two are powers of two */
    clsan_u32 mirror;
    clsan_u32 constant_bytes; /* the most that are recorded of a variable at file scope */
    unsigned char kept_points[CLSAN_POINT_SET_BYTES];
    clsan_u32 writes, unused;
    struct clsan_writer writers[CLSAN_MOST_WRITERS];
};
