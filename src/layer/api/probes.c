/* OpenCL has no query for free memory. So a program allocates in a loop until that fails, and gives
 * the memory back with no launch in between. Such a failure is the answer that it was after. */
#include "layer/api/rules.h"

/* After a shorter series an ordinary program may be cleaning up, so that one must also go on. */
enum { FEWEST_IN_A_PROBE = 2, FEWEST_THAT_SUFFICE = 4 };

/* This thread's latest allocations with no contents, all at one call site and since its last
 * launch. */
static _Thread_local struct {
    struct stack site;
    size_t count;
    const struct function *failed;    /* for lack of memory, since they began; or NULL */
    const struct function *to_excuse; /* once the program has gone on; or NULL */
} series;

static bool is_at_site(const struct stack *stack)
{
    return memcmp((const void *)stack->frames, (const void *)series.site.frames,
                  sizeof stack->frames) == 0;
}

#define ALLOCATES                                                                      \
    ((function->makes == HANDLE_MEMORY && !IS(clCreateSubBuffer)) || IS(clSVMAlloc) || \
     IS_USM_ALLOCATION)

SHARED_RULE(FOLLOWS, ALLOCATES, count_allocation)
{
    struct stack here;
    stack_capture(&here);
    if (!is_at_site(&here) || call_pointer_named(call, "host_ptr")) {
        series.site = here;
        series.count = 0;
        series.failed = NULL;
    }
    series.count++;
}

/* A driver may allocate only at the first transfer. */
SHARED_RULE(FOLLOWS, ALLOCATES || function->enqueues || IS(clFinish) || IS(clWaitForEvents),
            note_exhaustion)
{
    if (series.count >= FEWEST_IN_A_PROBE &&
        (call->status == CL_MEM_OBJECT_ALLOCATION_FAILURE || call->status == CL_OUT_OF_RESOURCES ||
         call->status == CL_OUT_OF_HOST_MEMORY))
        series.failed = call->function;
}

SHARED_RULE(FOLLOWS, IS_LAUNCH, end_series)
{
    (void)call;
    series.count = 0;
    series.failed = NULL;
}

SHARED_RULE(FOLLOWS, ALLOCATES || IS_LAUNCH, note_going_on)
{
    if (series.to_excuse && call->status == CL_SUCCESS) {
        excuse_probe(series.to_excuse);
        series.to_excuse = NULL;
    }
}

static void note_given_back(const struct object *object)
{
    if (series.failed && object && is_at_site(&object->made)) {
        if (series.count >= FEWEST_THAT_SUFFICE)
            excuse_probe(series.failed);
        else
            series.to_excuse = series.failed;
        series.failed = NULL;
    }
}

RULE(CHECKS, clReleaseMemObject, note_released_memory)
{
    note_given_back((const struct object *)args->objects.memobj);
}

RULE(CHECKS, clSVMFree, note_freed_allocation)
{
    HELD struct allocation *allocation = svm_find((uintptr_t)args->svm_pointer);
    note_given_back((const struct object *)allocation);
}
