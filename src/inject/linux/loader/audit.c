/* See os/linux/shim.h, and rtld-audit(7). It runs in every process, in its own namespace. */
#include "inject/linux/loader/inspect.h"
#include "os/linux/shim.h"

#include <link.h>
#include <linux/limits.h>
#include <stdio.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static char original[PATH_MAX];

EXPORTED unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    static char shim[PATH_MAX], layer[PATH_MAX];
    (void)cookie, (void)flag;
    if (strcmp(name, ORIGINAL_LOADER) == 0)
        return original;
    if (strcmp(name, OWN_LAYER) == 0)
        return beside_self(layer, LAYER_FILE);
    const char *file = strrchr(name, '/');
    if (!file || strncmp(file, "/libOpenCL", strlen("/libOpenCL")) != 0 ||
        !ignores_layers(name, "clGetPlatformIDs"))
        return (char *)name;
    if (!*original)
        snprintf(original, sizeof original, "%s", name);
    return beside_self(shim, SHIM_FILE);
}
