/* OpenCL has no query for free memory. So a program allocates in a loop until that fails, and gives
 * the memory back with no launch in between. Such a failure is the answer that it was after. */
#include "layer/api/rules.h"

/* Fewer may be an ordinary program's, which cleans up after a failure. */
enum { FEWEST_IN_A_PROBE = 4 };

/* This thread's latest allocations with no contents, all at one call site and since its last
 * launch. */
static _Thread_local struct {
    struct stack site;
    size_t count;
    const struct function *failed; /* for lack of memory, since they began; or NULL */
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

static void note_given_back(const struct object *object)
{
    if (series.failed && object && is_at_site(&object->made)) {
        excuse_probe(series.failed);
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
