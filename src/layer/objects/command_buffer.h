/* The command buffers of cl_khr_command_buffer, with clsan's own copy of what they have recorded.
 */
#pragma once
#include "layer/objects/kernel.h"

/* Older headers lack these. */
enum {
    INVALID_COMMAND_BUFFER = -1138,
    REVISION_WITH_PROPERTIES = CL_MAKE_VERSION(0, 9, 5), /* of each function that records */
    REVISION_WITHOUT_PENDING = CL_MAKE_VERSION(0, 9, 8)  /* that state is gone */
};

/* The revision of the extension that the platform has, or 0 if it does not say. */
cl_version command_buffer_revision(cl_platform_id platform);

enum { MOST_RECORDED_ARRAYS = 3, LARGEST_RECORDED_ARRAY = sizeof(cl_long16) };

struct recorded_command {
    unsigned function; /* the id of the clEnqueue… that does the same */
    void *args;        /* that function's struct, and then the arrays that it points to */
    size_t queue;      /* its place in the command buffer's */
    struct text after; /* the places of the commands that it must follow, as size_t */
    bool is_barrier, has_sync_point;
    cl_uint sync_point;
    const void *mutable_handle;
    struct kernel *kernel; /* held: one of clsan's own, with the arguments as they were recorded */
};

/* The parent is the context. The program does not record in one from two threads at once. */
struct command_buffer {
    struct object object;
    struct text queues;   /* an array of handles */
    struct text commands; /* an array, in the order of recording */
    struct text kept;     /* held objects, which it keeps alive */
    size_t lost_launches; /* that are recorded, and are not among `commands` */
    cl_version revision;
    atomic_bool is_finalized;
    const char *_Atomic unknown_call; /* a function whose change to it clsan has not, or NULL */
    _Atomic(cl_event) last_run;       /* retained, or NULL */
};

extern const struct object_class command_buffer_class;

/* Keeps a queue, a memory object or a sampler alive for as long as the command buffer is. It takes
 * any word, and ignores what is none of those. */
void command_buffer_keep(struct command_buffer *buffer, const void *handle);

/* Frees what the command owns. */
void recorded_command_free(struct recorded_command *command);
