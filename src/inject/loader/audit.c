/* See handover.h, and rtld-audit(7). It runs in a namespace of its own, in every process. */
#include "os/linux/handover.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static char original[PATH_MAX];

EXPORTED unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

static bool contains(const void *bytes, size_t size, const char *word)
{
    return memmem(bytes, size, word, strlen(word));
}

/* A loader that takes layers has to look the layers' entry point up by name. */
static bool ignores_layers(const char *path)
{
    struct stat status;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const size_t size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    const ElfW(Ehdr) *file =
        size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    close(descriptor);
    if (file == MAP_FAILED)
        return false;
    const bool ignores = size > sizeof *file && file->e_ident[EI_CLASS] == ELFCLASS64 &&
                         contains(file, size, "clGetPlatformIDs") &&
                         !contains(file, size, "clInitLayer");
    munmap((void *)file, size);
    return ignores;
}

static char *beside_self(char *path, const char *file)
{
    Dl_info self;
    if (dladdr(original, &self))
        snprintf(path, PATH_MAX, "%.*s%s", (int)(basename(self.dli_fname) - self.dli_fname),
                 self.dli_fname, file);
    return path;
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
    if (!file || strncmp(file, "/libOpenCL", strlen("/libOpenCL")) != 0 || !ignores_layers(name))
        return (char *)name;
    if (!*original)
        snprintf(original, sizeof original, "%s", name);
    return beside_self(shim, SHIM_FILE);
}
