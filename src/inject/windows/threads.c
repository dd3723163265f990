#include "os/preloaded/threads.h"

#include "inject/windows/imports.h"
#include "inject/windows/own.h"
#include "os/module.h"
#include "os/windows/image.h"

#include <stdlib.h>

OS_EXPORTED struct threads clsan_threads;

/* A slot of fiber-local storage, which is set in the driver's threads. Unlike a thread-local one,
 * it has a function for when its thread ends. */
static DWORD is_drivers;

struct start {
    LPTHREAD_START_ROUTINE routine;
    void *argument;
};

static void WINAPI count_out(void *value)
{
    if (value)
        clsan_threads.running--;
}

static DWORD WINAPI run_counted(void *data)
{
    const struct start start = *(struct start *)data;
    free(data);
    if (FlsSetValue(is_drivers, &clsan_threads))
        clsan_threads.running++;
    return start.routine(start.argument);
}

static bool is_inside_opencl(void)
{
    enum { MOST_FRAMES = 256 };
    void *frames[MOST_FRAMES];
    for (int i = CaptureStackBackTrace(0, MOST_FRAMES, frames, NULL); i-- > 0;)
        if (image_is_opencl(image_of_code(frames[i])))
            return true;
    return false;
}

/* The C runtimes' _beginthreadex ends here too. */
static HANDLE WINAPI create_thread(SECURITY_ATTRIBUTES *security, SIZE_T stack,
                                   LPTHREAD_START_ROUTINE routine, void *argument, DWORD flags,
                                   DWORD *id)
{
    struct start *start =
        FlsGetValue(is_drivers) || is_inside_opencl() ? malloc(sizeof *start) : NULL;
    if (!start)
        return CreateThread(security, stack, routine, argument, flags, id);
    *start = (struct start){routine, argument};
    clsan_threads.ever_started++;
    HANDLE thread = CreateThread(security, stack, run_counted, start, flags, id);
    if (!thread)
        free(start);
    return thread;
}

void hook_threads(void)
{
    static const struct hook hooks[] = {{"CreateThread", .replacement = create_thread}, {0}};
    is_drivers = FlsAlloc(count_out);
    hook_imports(hooks);
}
