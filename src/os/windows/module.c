#include "os/module.h"

#include "os/file.h"
#include "os/windows/image.h"
#include "os/windows/wide.h"

#include <psapi.h>

void *os_find_symbol(const char *name)
{
    enum { MOST_MODULES = 1024 };
    HMODULE modules[MOST_MODULES];
    DWORD bytes = 0;
    FARPROC found = NULL;
    K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes);
    for (size_t i = 0; !found && i < MOST_MODULES && i < bytes / sizeof *modules; i++)
        found = GetProcAddress(modules[i], name);
    return (void *)found;
}

static char *image_around(const void *address)
{
    void *image;
    return RtlPcToFileHeader((void *)address, &image);
}

struct os_module os_module_around(const void *address)
{
    const char *image = image_around(address);
    return (struct os_module){image, image ? image_header(image)->SizeOfImage : 0};
}

void os_pin_module(const void *address)
{
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       address, &(HMODULE){0});
}

/* The offset counts from the module's start. */
char *os_calling_module(const void *address, uint64_t *offset)
{
    char *image = image_around(address);
    wchar_t path[OS_PATH_BYTES];
    if (!image || image_is_opencl(image) || image_is(image, "clsan-inject.dll") ||
        !GetModuleFileNameW((HMODULE)image, path, OS_PATH_BYTES))
        return NULL;
    *offset = (uintptr_t)address - (uintptr_t)image;
    return os_path_of(path);
}
