#include "inject/opened.h"

#include "os/module.h"
#include "os/preloaded/opened.h"

#include <string.h>

OS_EXPORTED struct opened clsan_opened;

bool ends_in(const char *path, const char *ending)
{
    const size_t length = strlen(path);
    return length >= strlen(ending) && !strcmp(path + length - strlen(ending), ending);
}

/* Drivers and interpreters open many of these, which would push the kernels out. Two slashes and a
 * dot begin the name of a device or a pipe on Windows. */
static bool is_no_source(const char *path)
{
    static const char *const endings[] = {".pyc", ".so", ".dll", ".pyd", ".icd", ".bc"};
    static const char *const folders[] = {"/sys/", "/proc/", "/dev/", "//./"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (ends_in(path, endings[i]))
            return true;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (!strncmp(path, folders[i], strlen(folders[i])))
            return true;
    return false;
}

void note_opened(const char *path)
{
    const size_t length = strlen(path);
    if (length < OPENED_LONGEST && !is_no_source(path))
        memcpy(clsan_opened.paths[clsan_opened.count++ % OPENED_KEPT], path, length + 1);
}
