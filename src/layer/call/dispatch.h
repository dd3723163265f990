/* Puts the observers' hooks in order, and takes each call through them. For layer/entry.c and the
 * generated entry points; an observer needs only call.h. */
#pragma once
#include "layer/call/call.h"

/* Observers of LEVEL_PROGRAM see the program's calls, and pass them on to `driver`. Those of
 * LEVEL_DRIVER see all that goes through `driver`, clsan's own calls too, with no `objects`, and
 * pass it on to `native_driver`. */
enum level { LEVEL_PROGRAM, LEVEL_DRIVER, LEVEL_COUNT };

typedef void observer(void);

/* Runs the observers, outermost first, for the hooks that they add. Then fills `table`: with an
 * entry point for each function that has a hook, and from `below` for the rest. False if memory ran
 * out. `below` must last. */
bool dispatch_attach(enum level level, observer *const *observers, size_t count,
                     const cl_icd_dispatch *below, cl_icd_dispatch *table);

struct outcome {
    cl_int status;
    void *result;
};

struct outcome dispatch(enum level level, enum function_id id, void *args);

extern const cl_icd_dispatch entry_points[LEVEL_COUNT];
