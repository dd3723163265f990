#include "os/module.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

void *os_find_symbol(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}

struct os_module os_module_around(const void *address)
{
    struct dl_find_object module;
    if (_dl_find_object((void *)address, &module) != 0)
        return (struct os_module){0};
    return (struct os_module){module.dlfo_map_start,
                              (uintptr_t)module.dlfo_map_end - (uintptr_t)module.dlfo_map_start};
}

void os_pin_module(const void *address)
{
    Dl_info module;
    if (dladdr(address, &module))
        dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* A sanitizer's runtime starts the threads and wraps free(). */
static bool is_below_the_call(const char *path)
{
    static const char *const prefixes[] = {"libclsan-", "libOpenCL", "libasan", "libtsan"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(basename(path), prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

char *os_calling_module(const void *address, uint64_t *offset)
{
    Dl_info found;
    struct link_map *module;
    if (!dladdr1(address, &found, (void **)&module, RTLD_DL_LINKMAP) ||
        is_below_the_call(module->l_name))
        return NULL;
    *offset = (uintptr_t)address - module->l_addr;
    char *path = realpath(*module->l_name ? module->l_name : "/proc/self/exe", NULL);
    return path ? path : strdup("");
}
