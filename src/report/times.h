/* How long a program's commands took, from the messages of protocol/timing.h. */
#pragma once
#include "protocol/messages.h"
#include "report/figures.h"

/* The sizes of a launch's range, or of its work-groups. There are none if the driver chooses. */
struct sizes {
    size_t count;
    json_int_t sides[3];
};

/* Times are in nanoseconds. */
struct activity {
    json_t *description; /* NULL for a number that is not in use; the strings are its own */
    enum activity_class class;
    const char *name, *program, *sources;
    bool is_mixed;

    struct sizes global, local;
    json_int_t multiple, largest_group;
    struct timed_device {
        const char *name, *identity;
        json_int_t units;
        bool is_cpu;
    } device;

    json_int_t calls, total, shortest, longest, bytes;
    json_int_t like_first;  /* the shortest of the launches with the first one's arguments */
    json_int_t native_time; /* or 0 */
    bool has_checks;
    json_int_t after_release; /* calls that came after a release, since the call before */
    json_int_t releases_seen;
};

/* Zero-initialise one to begin. */
struct times {
    struct text activities; /* an array, by number */
    struct text spans, tracks;
    json_t *track_numbers;
    json_t *stored_rows;                /* an array, from stored reports */
    json_int_t releases, ended, unkept; /* the last are spans past the limit of a trace */
};

void times_free(struct times *times);

/* Takes in a message, if it is about time. */
void times_take(struct times *times, const struct received_message *message);

#define EACH_ACTIVITY(at, times) EACH_IN (struct activity, at, (times)->activities)

/* The "times" of a JSON report: a row for each kernel and function, the longest first. */
json_t *times_rows(const struct times *times);

json_int_t launches_timed(const struct times *times);

/* Prints a table of those rows. */
void print_times(const struct times *times);

/* For the page: {tracks: [name], names: [[name, class]], spans: [[track, name, start, length]],
 * omitted}. */
json_t *times_timeline(const struct times *times);

/* Appends the timeline in the Trace Event format. */
void add_trace(struct text *out, const struct times *times);

/* The rest is shared with timeline.c. */

enum { MOST_SPANS = 1 << 20 };

struct timed_span {
    unsigned activity, track, row, flags;
    json_int_t start, length, bytes;
};

struct track {
    json_int_t process, shift; /* `shift` takes its clock to the host's */
    bool is_host;
};

const char *class_name(enum activity_class class);
