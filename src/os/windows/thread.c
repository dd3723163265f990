#include "os/thread.h"

#include "os/clock.h"
#include "os/common/locks.h"
#include "os/module.h"
#include "os/windows/injection.h"

#include <process.h>
#include <tlhelp32.h>

/* The system's initialisers for both are all zeros. */
_Static_assert(sizeof(SRWLOCK) <= sizeof((struct os_lock){0}.native), "a lock must fit");
_Static_assert(sizeof(INIT_ONCE) <= sizeof(struct os_once), "a once flag must fit");

void os_native_lock(struct os_lock *lock)
{
    AcquireSRWLockExclusive((SRWLOCK *)lock->native);
}

void os_native_unlock(struct os_lock *lock)
{
    ReleaseSRWLockExclusive((SRWLOCK *)lock->native);
}

/* Such a lock has no wait with a limit. */
bool os_native_try_lock(struct os_lock *lock, unsigned milliseconds)
{
    enum { POLL_US = 100 };
    const double deadline = milliseconds ? os_seconds() + milliseconds / 1e3 : 0;
    while (!TryAcquireSRWLockExclusive((SRWLOCK *)lock->native)) {
        if (os_seconds() >= deadline)
            return false;
        os_sleep(POLL_US);
    }
    return true;
}

static unsigned WINAPI run(void *function)
{
    ((void (*)(void))function)();
    return 0;
}

static BOOL CALLBACK run_once(INIT_ONCE *once, void *function, void **context)
{
    (void)once, (void)context;
    run(function);
    return TRUE;
}

void os_once(struct os_once *once, void (*function)(void))
{
    InitOnceExecuteOnce((INIT_ONCE *)once, run_once, (void *)function, NULL);
}

uintptr_t os_thread_key(void)
{
    return GetCurrentThreadId();
}

int os_thread_id(void)
{
    return (int)GetCurrentThreadId();
}

size_t os_thread_count(void)
{
    THREADENTRY32 thread = {.dwSize = sizeof thread};
    size_t count = 0;
    HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    if (all == INVALID_HANDLE_VALUE)
        return 0;
    for (BOOL has_one = Thread32First(all, &thread); has_one; has_one = Thread32Next(all, &thread))
        count += thread.th32OwnerProcessID == GetCurrentProcessId();
    CloseHandle(all);
    return count;
}

/* It goes by the C library, where the injected library counts it as not the program's. */
static HANDLE start(void (*function)(void), size_t stack_bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives a handle as a number */
    return (HANDLE)_beginthreadex(NULL, (unsigned)stack_bytes, run, (void *)function,
                                  STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
}

/* The size of a stack would else be the program's choice. */
bool os_start_thread(void (*function)(void))
{
    enum { STACK_BYTES = 8 << 20 };
    HANDLE thread = start(function, STACK_BYTES);
    return thread && CloseHandle(thread);
}

bool os_run_on_stack(void (*function)(void), size_t bytes)
{
    HANDLE thread = start(function, bytes);
    return thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && CloseHandle(thread);
}

/* A library's own exit handlers run only after all other threads have been ended. */
void os_at_exit(void (*function)(void))
{
    at_exit_function *add = (at_exit_function *)os_find_symbol(AT_EXIT_SYMBOL);
    if (add)
        add(function);
}

/* The handlers of os_at_exit already run before those of any driver. */
void os_before_exit_handlers(void (*function)(void))
{
    os_at_exit(function);
}

/* No process forks. */
void os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    (void)before, (void)in_parent, (void)in_child;
}
