#include "os/preloaded/threads.h"

#include "inject/linux/preload/callers.h"
#include "inject/linux/preload/next.h"

#include <pthread.h>
#include <stdlib.h>

EXPORTED struct threads clsan_threads;

static _Thread_local bool is_drivers __attribute__((tls_model("initial-exec")));

struct start {
    void *(*routine)(void *);
    void *argument;
};

static void count_out(void *unused)
{
    (void)unused;
    clsan_threads.running--;
}

static void *run_counted(void *data)
{
    const struct start start = *(struct start *)data;
    void *result;
    free(data);
    is_drivers = true;
    clsan_threads.running++;
    pthread_cleanup_push(count_out, NULL);
    result = start.routine(start.argument);
    pthread_cleanup_pop(true);
    return result;
}

EXPORTED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                            void *(*start_routine)(void *), void *arg)
{
    struct start *start = is_drivers || is_inside_opencl() ? malloc(sizeof *start) : NULL;
    if (!start)
        return NEXT(pthread_create)(newthread, attr, start_routine, arg);
    *start = (struct start){start_routine, arg};
    clsan_threads.ever_started++;
    const int error = NEXT(pthread_create)(newthread, attr, run_counted, start);
    if (error)
        free(start);
    return error;
}

static void forget_after_fork(void)
{
    clsan_threads.running = is_drivers;
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(NULL, NULL, forget_after_fork);
}
