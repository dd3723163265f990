#include "os/module.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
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

/* A stack has many frames in few modules, and a real path costs a system call for each folder. */
static const char *real_path_of(const char *name)
{
    static struct known {
        struct known *next;
        char *path;
        char name[];
    } *_Atomic list;
    struct known *known = list;
    while (known && strcmp(known->name, name) != 0)
        known = known->next;
    if (!known && (known = malloc(sizeof *known + strlen(name) + 1))) {
        memcpy(known->name, name, strlen(name) + 1);
        known->path = realpath(*name ? name : "/proc/self/exe", NULL);
        known->next = list;
        while (!atomic_compare_exchange_weak(&list, &known->next, known))
            continue;
    }
    return known && known->path ? known->path : "";
}

char *os_calling_module(const void *address, uint64_t *offset)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0 ||
        is_below_the_call(found.dlfo_link_map->l_name))
        return NULL;
    *offset = (uintptr_t)address - found.dlfo_link_map->l_addr;
    return strdup(real_path_of(found.dlfo_link_map->l_name));
}
