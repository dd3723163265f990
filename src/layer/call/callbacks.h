/* Which of the program's callbacks this thread is in. */
#pragma once
#include "layer/objects/handles.h"

struct program_callback {
    struct object object; /* never published; made where it was set */
    const char *setter;   /* the function that it was given to */
    struct event *event;  /* held; NULL for a memory object's destructor */
    any_function *function;
    void *data;
};

/* The innermost, or NULL. It knows those of events and of memory objects. */
const struct program_callback *running_callback(void);
