/* The start of the injected library: see os/windows/injection.h. */
#include "inject/driver_tables.h"
#include "inject/windows/imports.h"
#include "inject/windows/loaders.h"
#include "inject/windows/own.h"
#include "os/file.h"
#include "os/process.h"

static HMODULE self;
static char *missed;

void tell_missed(const char *reason)
{
    note_own_miss(missed, reason);
}

void *layer_export(const char *name)
{
    wchar_t path[OS_PATH_BYTES + sizeof LAYER_FILE];
    wchar_t *last = GetModuleFileNameW(self, path, OS_PATH_BYTES) ? wcsrchr(path, L'\\') : NULL;
    if (!last)
        return NULL;
    memcpy(last + 1, L"" LAYER_FILE, sizeof L"" LAYER_FILE);
    HMODULE layer = LoadLibraryW(path);
    return layer ? (void *)GetProcAddress(layer, name) : NULL;
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved)
{
    (void)reserved;
    if (reason != DLL_PROCESS_ATTACH)
        return TRUE;
    self = module;
    missed = os_variable(MISSED_VARIABLE);
    hook_children();
    hook_exit();
    hook_heap();
    hook_opened_files();
    hook_threads();
    patch_modules();
    tell_missed(is_too_late() ? "one of its DLLs used OpenCL as it was loaded, before clsan was"
                              : NULL);
    return TRUE;
}
