#include "inject/windows/imports.h"

#include "inject/windows/images.h"
#include "inject/windows/loaders.h"
#include "os/windows/injection.h"

#include <psapi.h>

enum { MOST_HOOKS = 64, MOST_MODULES_AT_START = 2048 };

static const struct hook *hooks[MOST_HOOKS];
static size_t hook_count;

void hook_imports(const struct hook *list)
{
    for (; list->name && hook_count < MOST_HOOKS; list++) {
        void *original = (void *)GetProcAddress(GetModuleHandleW(L"kernel32.dll"), list->name);
        if (list->original)
            *list->original = original;
        if (original)
            hooks[hook_count++] = list;
    }
}

static const struct hook *hook_named(const char *name)
{
    for (size_t i = 0; i < hook_count; i++)
        if (strcmp(name, hooks[i]->name) == 0)
            return hooks[i];
    return NULL;
}

static bool is_core(HMODULE module)
{
    return module == GetModuleHandleW(L"kernel32.dll") ||
           module == GetModuleHandleW(L"kernelbase.dll") ||
           module == GetModuleHandleW(L"ntdll.dll");
}

static FARPROC WINAPI look_up(HMODULE module, const char *name)
{
    void *found = (void *)GetProcAddress(module, name);
    const DWORD error = GetLastError();
    const struct hook *hook = found && !IS_INTRESOURCE(name) ? hook_named(name) : NULL;
    if (hook && hook->is_also_looked_up && is_core(module))
        found = hook->replacement;
    else if (found && !IS_INTRESOURCE(name))
        notice_lookup(name, found, __builtin_return_address(0));
    found = through_layer(found);
    SetLastError(error);
    return (FARPROC)found;
}

/* An import table may share its page with code. */
static void write_import(void **import, void *function)
{
    MEMORY_BASIC_INFORMATION page;
    DWORD protection;
    const DWORD runnable = PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    if (!VirtualQuery((void *)import, &page, sizeof page) ||
        !VirtualProtect((void *)import, sizeof *import,
                        page.Protect & runnable ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE,
                        &protection))
        return;
    *import = function;
    VirtualProtect((void *)import, sizeof *import, protection, &protection);
}

static bool is_of_system(const char *library)
{
    return _strnicmp(library, "kernel", strlen("kernel")) == 0 ||
           _strnicmp(library, "api-ms-win-", strlen("api-ms-win-")) == 0 ||
           _stricmp(library, "advapi32.dll") == 0;
}

static void patch_library(char *base, const IMAGE_IMPORT_DESCRIPTOR *library, bool is_loader)
{
    const bool has_names = library->OriginalFirstThunk && is_of_system(base + library->Name);
    const IMAGE_THUNK_DATA *entry = (void *)(base + library->OriginalFirstThunk);
    for (void **import = (void **)(base + library->FirstThunk); *import; import++, entry++) {
        const struct hook *hook = NULL;
        if (has_names && !IMAGE_SNAP_BY_ORDINAL(entry->u1.Ordinal))
            hook = hook_named(((IMAGE_IMPORT_BY_NAME *)(base + entry->u1.AddressOfData))->Name);
        void *function = hook ? hook->replacement : is_loader ? *import : through_layer(*import);
        /* What a loader looks up is a driver's, or the real loader's that it stands in for. */
        if (function != *import && !(is_loader && function == (void *)look_up))
            write_import(import, function);
    }
}

static void patch(HMODULE module)
{
    if (is_core(module) || is_named(module, L"" INJECTED_FILE) || is_named(module, L"" LAYER_FILE))
        return;
    const bool is_loader = notice_module(module);
    for (const IMAGE_IMPORT_DESCRIPTOR *library =
             directory_of(module, IMAGE_DIRECTORY_ENTRY_IMPORT);
         library && library->Name && library->FirstThunk; library++)
        patch_library((char *)module, library, is_loader);
}

/* The start of LDR_DLL_NOTIFICATION_DATA, which no header has. */
struct notification {
    ULONG flags;
    const void *path, *name;
    HMODULE module;
};

/* Since Windows 8 this comes once a module's imports are bound, and before it is started. Those
 * that it imports from come first. */
static void CALLBACK note_change(ULONG reason, const struct notification *change, void *unused)
{
    enum { LOADED = 1 };
    const DWORD error = GetLastError();
    (void)unused;
    if (reason == LOADED)
        patch(change->module);
    else
        forget_module(change->module);
    SetLastError(error);
}

void patch_modules(void)
{
    static const struct hook own[] = {{"GetProcAddress", (void *)look_up, NULL, true}, {0}};
    static HMODULE modules[MOST_MODULES_AT_START];
    DWORD size = 0;
    void *cookie;
    LONG(NTAPI * watch)(ULONG, __typeof__(note_change) *, void *, void **) =
        export_of(GetModuleHandleW(L"ntdll.dll"), "LdrRegisterDllNotification");
    hook_imports(own);
    EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size);
    const size_t count = min(size, sizeof modules) / sizeof(HMODULE);
    notice_first_modules(modules, count);
    for (size_t i = 0; i < count; i++)
        patch(modules[i]);
    if (watch)
        watch(0, note_change, NULL, &cookie);
}
