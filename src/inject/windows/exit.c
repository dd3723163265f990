/* Lets the layer collect its last results. Once ExitProcess has begun, all other threads are gone,
 * and a driver's with them. */
#include "inject/windows/imports.h"
#include "inject/windows/own.h"

#include <stdatomic.h>

enum { MOST_HANDLERS = 64, LONGEST_WAIT_MS = 15000 };

static void (*_Atomic handlers[MOST_HANDLERS])(void);

/* This is AT_EXIT_SYMBOL of os/windows/injection.h. A handler runs once, however often it is added.
 */
EXPORTED void clsan_at_exit(void (*function)(void))
{
    for (size_t i = 0; i < MOST_HANDLERS; i++) {
        void (*there)(void) = NULL;
        if (atomic_compare_exchange_strong(&handlers[i], &there, function) || there == function)
            return;
    }
}

static DWORD WINAPI run_handlers(void *unused)
{
    (void)unused;
    for (size_t i = MOST_HANDLERS; i--;) {
        void (*handler)(void) = atomic_exchange(&handlers[i], NULL);
        if (handler)
            handler();
    }
    return 0;
}

/* An abort comes here too, on a thread that may hold a lock of the driver's. So the handlers get a
 * thread of their own, which is not waited for for ever. */
static void WINAPI exit_process(UINT status)
{
    HANDLE thread = handlers[0] ? CreateThread(NULL, 0, run_handlers, NULL, 0, NULL) : NULL;
    if (thread)
        WaitForSingleObject(thread, LONGEST_WAIT_MS);
    ExitProcess(status);
}

void hook_exit(void)
{
    static const struct hook hooks[] = {{"ExitProcess", (void *)exit_process, NULL, true}, {0}};
    hook_imports(hooks);
}
