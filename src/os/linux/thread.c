#include "os/thread.h"

#include "os/common/locks.h"
#include "os/file.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

/* The C library's initialisers for both are all zeros. */
_Static_assert(sizeof(pthread_mutex_t) <= sizeof((struct os_lock){0}.native), "a mutex must fit");
_Static_assert(sizeof(pthread_once_t) <= sizeof(struct os_once), "a once flag must fit");

static pthread_mutex_t *mutex_of(struct os_lock *lock)
{
    return (pthread_mutex_t *)lock->native;
}

void os_native_lock(struct os_lock *lock)
{
    pthread_mutex_lock(mutex_of(lock));
}

void os_native_unlock(struct os_lock *lock)
{
    pthread_mutex_unlock(mutex_of(lock));
}

static bool wait_for(struct os_lock *lock, unsigned milliseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const long nanoseconds = now.tv_nsec + milliseconds * 1000000L;
    const struct timespec end = {now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return pthread_mutex_timedlock(mutex_of(lock), &end) == 0;
}

bool os_native_try_lock(struct os_lock *lock, unsigned milliseconds)
{
    return pthread_mutex_trylock(mutex_of(lock)) == 0 ||
           (milliseconds && wait_for(lock, milliseconds));
}

void os_once(struct os_once *once, void (*function)(void))
{
    pthread_once((pthread_once_t *)once, function);
}

uintptr_t os_thread_key(void)
{
    return (uintptr_t)pthread_self();
}

int os_thread_id(void)
{
    return gettid();
}

size_t os_thread_count(void)
{
    size_t count = 0;
    OS_EACH_NAME (name, "/proc/self/task")
        count++;
    return count;
}

static void call(void *function)
{
    ((void (*)(void))function)();
}

static void *run(void *function)
{
    call(function);
    return NULL;
}

bool os_start_thread(void (*function)(void))
{
    pthread_t thread;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool is_started = pthread_create(&thread, NULL, run, (void *)function) == 0;
    if (is_started)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_started;
}

bool os_run_on_stack(void (*function)(void), size_t bytes)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
    const bool has_run = pthread_create(&thread, &attributes, run, (void *)function) == 0 &&
                         pthread_join(thread, NULL) == 0;
    pthread_attr_destroy(&attributes);
    return has_run;
}

void os_at_exit(void (*function)(void))
{
    atexit(function);
}

/* glibc's entry for the destructors of C++'s thread_local objects. */
int add_thread_destructor(void (*function)(void *), void *object,
                          void *in_library) __asm__("__cxa_thread_atexit_impl");

void os_before_exit_handlers(void (*function)(void))
{
    static char in_this_library;
    if (gettid() == getpid())
        add_thread_destructor(call, (void *)function, &in_this_library);
}

void os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    pthread_atfork(before, in_parent, in_child);
}
