/* Which bytes of a buffer, an image or a coarse-grained SVM allocation nothing has written.
 *
 * The host follows commands in the order in which they are enqueued. It knows the unset ranges
 * exactly until a kernel writes into them in a way that cannot be foreseen. From then on the init
 * shadow, a bitmap on the device, is exact, and the ranges hold at least what is unset. In doubt, a
 * byte counts as written.
 *
 * Whoever looks into a state, or calls a function that changes one, has `init_lock`. */
#pragma once
#include "layer/call/call.h"
#include "layer/objects/svm.h"
#include "layer/objects/unseen.h"
#include "layer/shadows/byte_set.h"
#include "os/thread.h"

struct init_state {
    struct object object; /* never published; it was made where its memory was */
    cl_context context;
    size_t size;
    struct byte_set unset;
    bool is_shared; /* with an image or a buffer, through which it may be written unseen */

    cl_mem bitmap;
    cl_device_id device;   /* the one that uses the bitmap */
    struct byte_set stale; /* bytes of the bitmap that are yet to be cleared */
    cl_event ready;        /* of the last command that changed the bitmap for the host; or NULL */
    unsigned launches;     /* that have written with the bitmap */
    unsigned generation;   /* counts the times that unset ranges were added */

    /* Of the last kernel argument that could write it. */
    struct text writer;
    size_t element, first_element;

    /* See init_copies.h. */
    bool began_unset;
    uint64_t copiers_begun, copiers_ended;
    json_t *copy;
    struct byte_range copied;
};

/* Some bytes of one state. */
struct init_slice {
    struct init_state *state; /* NULL where all counts as written */
    size_t offset, size;
};

/* Where a command of the program's goes. */
struct command_order {
    cl_command_queue queue;
    struct wait_list waits;
};

/* Appends the program's events to clsan's own, and gives them all as a list. */
struct wait_list joined_waits(struct text *own, struct wait_list given);

extern struct os_lock init_lock;

struct init_state *init_state_new(cl_context context, size_t size, bool is_written);

/* Both take NULL. */
struct init_slice init_slice_of(const struct memory *memory);
struct init_slice init_slice_of_svm(const struct allocation *allocation);

/* These count bytes as written. Both take NULL. */
void init_set(struct init_state *state, struct byte_range range);
void init_set_all(struct init_state *state);

/* For a copy command that has not been enqueued yet. */
void init_copy(struct init_slice to, struct init_slice from, const struct command_order *order);

/* Brings the bitmap up to date for a command, making it if need be, and appends the event that the
 * command must wait for, if any, which the state keeps. False if all now counts as written. */
bool init_update_bitmap(struct init_state *state, const struct command_order *order,
                        struct text *waits);

/* Whether commands may run in another order than that in which they were enqueued. For that, the
 * streams of commands are counted: an in-order queue is one, and any other queue is many. */
bool order_is_in_doubt(void);
extern atomic_uint command_streams;
