/* A module as it lies in memory. None of this takes the system loader's lock, which a DllMain may
 * be holding. It is all here because clsan-inject.dll uses it too. */
#pragma once
#include <stdbool.h>
#include <string.h>
#include <windows.h>

/* The module with the function that has this return address, or NULL. */
static inline const char *image_of_code(const void *address)
{
    DWORD64 start;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the system gives it as a number */
    return RtlLookupFunctionEntry((DWORD64)address, &start, NULL) ? (const char *)start : NULL;
}

static inline const IMAGE_OPTIONAL_HEADER64 *image_header(const char *image)
{
    const LONG offset = ((const IMAGE_DOS_HEADER *)image)->e_lfanew;
    return &((const IMAGE_NT_HEADERS64 *)(image + offset))->OptionalHeader;
}

/* Whether a DLL was linked under that name, whatever its file is now called. It takes NULL too. */
static inline bool image_is(const char *image, const char *name)
{
    const DWORD exports =
        image ? image_header(image)->DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress : 0;
    return exports &&
           _stricmp(image + ((const IMAGE_EXPORT_DIRECTORY *)(image + exports))->Name, name) == 0;
}

/* Whether it is an OpenCL loader or the layer. */
static inline bool image_is_opencl(const char *image)
{
    return image_is(image, "OpenCL.dll") || image_is(image, "clsan-layer.dll");
}
