#include "inject/linux/preload/drivers.h"

#include "inject/driver_tables.h"
#include "inject/linux/loader/inspect.h"
#include "inject/linux/preload/callers.h"
#include "os/linux/shim.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* This library, a sanitizer's runtime and the C++ library may come between a loader and open(). */
enum { NEAREST_MODULES = 4 };

void *layer_export(const char *name)
{
    char path[PATH_MAX];
    void *layer = dlopen(beside_self(path, LAYER_FILE), RTLD_LAZY | RTLD_LOCAL);
    return layer ? dlsym(layer, name) : NULL;
}

bool make_writable(void *start, size_t size)
{
    const size_t skipped = (uintptr_t)start % (size_t)getpagesize();
    return mprotect((char *)start - skipped, skipped + size, PROT_READ | PROT_WRITE) == 0;
}

static void enter_library(const char *library)
{
    void *driver = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *look_up = driver ? dlsym(driver, "clGetExtensionFunctionAddress") : NULL;
    if (look_up)
        enter_driver(look_up);
}

static bool is_a_linked_loader(const char *path)
{
    return !strstr(path, "/libclsan-") &&
           ignores_layers(*path ? path : "/proc/self/exe", LIST_PLATFORMS);
}

/* A driver that reads the vendor files itself is left alone. */
void enter_driver_of(const char *vendor_file)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static _Thread_local bool is_entering __attribute__((tls_model("initial-exec")));
    const int saved = errno;
    if (!is_entering && !is_inside_opencl() && has_caller(is_a_linked_loader, NEAREST_MODULES)) {
        char library[PATH_MAX] = "";
        is_entering = true;
        FILE *file = fopen(vendor_file, "re");
        if (file && fgets(library, sizeof library, file) && strtok_r(library, "\n", &(char *){0})) {
            pthread_mutex_lock(&lock);
            enter_library(library);
            pthread_mutex_unlock(&lock);
        }
        if (file)
            fclose(file);
        is_entering = false;
    }
    errno = saved;
}
