/* How long a program's commands took, from the messages of protocol/timing.h. */
#pragma once
#include "base/json.h"
#include "protocol/messages.h"
#include "report/figures.h"

/* Times are in nanoseconds. */
struct activity {
    json_t *facts; /* its message; NULL for a number that is not in use */
    enum activity_class class;
    json_int_t calls, total, shortest, longest, bytes;
    json_int_t like_first; /* the shortest of the launches with the first one's arguments */
    json_int_t rehearsed;  /* or 0 */
    bool has_checks;
    json_int_t after_release; /* calls that came after a release, since the call before */
    json_int_t releases_seen;
};

/* Zero-initialise one to begin. */
struct times {
    struct text activities; /* an array, by number */
    struct text spans, lanes;
    json_t *lane_numbers, *stored_rows;
    json_int_t releases, ended, unkept; /* the last are spans past the limit of a trace */
};

void times_free(struct times *times);

/* Takes in a message, if it is about time. */
void times_hear(struct times *times, const struct message *message);

#define EACH_ACTIVITY(at, times)                                             \
    for (struct activity *at = (struct activity *)(times)->activities.bytes; \
         at && (char *)at < (times)->activities.bytes + (times)->activities.length; at++)

/* The "times" of a JSON report: a row for each kernel and function, the longest first. */
json_t *times_rows(const struct times *times);

json_int_t launches_timed(const struct times *times);

/* Adds a row of a stored report. */
void times_add_row(struct times *times, const json_t *row);

/* Appends a table of those rows. */
void add_times_table(struct text *out, const struct times *times);

/* For the page: {lanes: [name], names: [[name, class]], spans: [[lane, name, start, length]],
 * omitted}. */
json_t *times_timeline(const struct times *times);

/* Appends the timeline in the Trace Event format. */
void add_trace(struct text *out, const struct times *times);

/* The rest is shared with timeline.c. */

enum { MOST_SPANS = 1 << 20 };

struct timed_span {
    unsigned activity, lane, row, flags;
    json_int_t start, length, bytes;
};

struct lane {
    json_int_t process, shift; /* `shift` takes its clock to the host's */
    bool is_host;
};

const char *class_name(enum activity_class class);
