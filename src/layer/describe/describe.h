/* Describes a program or a launch as a capture does. */
#pragma once
#include "layer/call/launching.h"

/* Where the bytes of one of a capture's memory objects are. */
struct captured_bytes {
    cl_mem handle; /* NULL for SVM */
    char *start;   /* of SVM */
    size_t offset, size;
    struct memory_facts facts;
};

/* Writes the sources into `folder`, and gives the capture so far. Else NULL, and `refusal` says
 * why. With `is_thorough` it asks the rewriter for what it lacks. */
json_t *describe_program(struct program *program, cl_device_id device, const char *folder,
                         bool is_thorough, struct text *refusal);

/* Adds the range, the arguments and the memory objects, with no data, and appends a `struct
 * captured_bytes` for each of those. */
bool describe_arguments(const struct launching *call, json_t *capture, struct text *places,
                        struct text *refusal);

/* The steps of that, for arguments that are no longer set. `own` has a place for each argument,
 * which is empty unless described_place has made its entry. */
struct captured_bytes place_of_memory(const struct memory *memory);
json_t *described_place(const struct captured_bytes *place, size_t offset);
json_t *described_bytes(struct span bytes);
bool describe_places(const struct launching *call, json_t *arguments,
                     const struct captured_bytes *own, json_t *capture, struct text *places,
                     struct text *refusal);

/* Adds the arguments' names and types, and what a replay cannot have of the launch. */
void describe_types(const struct launching *call, json_t *capture, struct text *refusal);

/* Copies the bytes to a file of the capture, a piece at a time, and blocks until it is done, or
 * until a `deadline` that is not 0. With no folder it only sums them. Gives the file's entry; or
 * NULL, and `refusal` says why. */
json_t *save_contents(cl_command_queue queue, const struct captured_bytes *place,
                      const char *folder, const char *name, double deadline, struct text *refusal);
