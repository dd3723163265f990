#include "inject/linux/loader/inspect.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool contains(const void *bytes, size_t size, const char *word)
{
    return memmem(bytes, size, word, strlen(word));
}

/* A loader that takes layers has to look the layers' entry point up by name. */
bool ignores_layers(const char *path, const char *name)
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
                         contains(file, size, name) && !contains(file, size, "clInitLayer");
    munmap((void *)file, size);
    return ignores;
}

char *beside_self(char *path, const char *file)
{
    Dl_info self;
    *path = '\0';
    if (dladdr((void *)beside_self, &self))
        snprintf(path, PATH_MAX, "%.*s%s", (int)(basename(self.dli_fname) - self.dli_fname),
                 self.dli_fname, file);
    return path;
}
