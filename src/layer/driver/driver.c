#include "layer/driver/driver.h"

#include <stdatomic.h>

enum { MOST_DRIVERS = 16 };

cl_icd_dispatch native_driver, driver;

/* A handle begins with the address of its driver's dispatch table. */
static struct {
    _Atomic(void *) table;
    _Atomic(any_function *) extensions[EXTENSION_KEYS];
} drivers[MOST_DRIVERS];

bool driver_keep_extension(cl_platform_id platform, unsigned key, any_function *function)
{
    for (size_t i = 0; platform && i < MOST_DRIVERS; i++) {
        void *const table = *(void *const *)platform, *found = NULL;
        if (atomic_compare_exchange_strong(&drivers[i].table, &found, table) || found == table) {
            drivers[i].extensions[key] = function;
            return true;
        }
    }
    return false;
}

any_function *driver_extension(const void *handle, unsigned key)
{
    any_function *found = NULL;
    for (size_t i = 0; i < MOST_DRIVERS && drivers[i].table; i++) {
        any_function *function = drivers[i].extensions[key];
        if (!function || (handle && drivers[i].table != *(void *const *)handle))
            continue;
        if (found)
            return NULL;
        found = function;
    }
    return found;
}
