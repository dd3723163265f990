#include "os/drivers.h"

#include "os/process.h"
#include "os/windows/handles.h"
#include "os/windows/wide.h"

#include <stdio.h>

#define VENDORS_KEY "SOFTWARE\\Khronos\\OpenCL\\Vendors"
#define GRAPHICS_KEY "SYSTEM\\CurrentControlSet\\Control\\GraphicsDrivers"

typedef void visitor(const char *entry, const char *library, const char *reason);

const struct os_driver_advice os_driver_advice = {
    .no_device = "install your device's driver, or Intel's CPU runtime for OpenCL",
    .hiding = "set its value under HKLM\\" VENDORS_KEY " to 1",
    .no_layer = "let clsan load its libraries into other programs; a virus scanner or a "
                "policy on code integrity may forbid that"};

static void try_library(const char *entry, const wchar_t *library, visitor *visit)
{
    wchar_t message[512] = L"";
    char *name OS_FREED = os_narrow(library);
    HMODULE driver = LoadLibraryW(library);
    if (driver && GetProcAddress(driver, "clGetExtensionFunctionAddress"))
        return;
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, GetLastError(),
                   0, message, ARRAYSIZE(message), NULL);
    message[wcscspn(message, L".\r\n")] = L'\0';
    char *reason OS_FREED = os_narrow(message);
    if (name && reason)
        visit(entry, name, driver ? "it is not an OpenCL driver" : reason);
}

/* A driver is a value whose name is its library, and which is 0 while it is in use. The drivers of
 * most GPUs are named with their adapters instead, where Windows itself keeps them right. */
void os_try_drivers(visitor *visit)
{
    wchar_t library[OS_PATH_BYTES];
    HKEY key;
    char *listed OS_FREED = os_variable("OCL_ICD_FILENAMES");
    wchar_t *list WIDE_FREED = listed ? os_wide(listed) : NULL;
    for (wchar_t *rest, *at = list ? wcstok_s(list, L";", &rest) : NULL; at;
         at = wcstok_s(NULL, L";", &rest))
        try_library("OCL_ICD_FILENAMES", at, visit);
    if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, L"" VENDORS_KEY, 0, KEY_READ, &key) != ERROR_SUCCESS)
        return;
    for (DWORD i = 0;; i++) {
        DWORD type, value = 1;
        const LSTATUS status = RegEnumValueW(key, i, library, &(DWORD){ARRAYSIZE(library)}, NULL,
                                             &type, (BYTE *)&value, &(DWORD){sizeof value});
        if (status != ERROR_SUCCESS && status != ERROR_MORE_DATA)
            break;
        if (status == ERROR_SUCCESS && type == REG_DWORD && !value)
            try_library("HKLM\\" VENDORS_KEY, library, visit);
    }
    RegCloseKey(key);
}

double os_watchdog_seconds(void)
{
    DWORD seconds = 0;
    return RegGetValueW(HKEY_LOCAL_MACHINE, L"" GRAPHICS_KEY, L"TdrDelay", RRF_RT_DWORD, NULL,
                        &seconds, &(DWORD){sizeof seconds}) == ERROR_SUCCESS
               ? seconds
               : 0;
}
