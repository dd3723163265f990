#include "inject/windows/images.h"

#include "os/file.h"

static const IMAGE_NT_HEADERS *headers_of(HMODULE module)
{
    return (const void *)((const char *)module + ((const IMAGE_DOS_HEADER *)module)->e_lfanew);
}

/* A .NET assembly for any processor has the headers of 32 bits, and nothing for clsan. */
static IMAGE_DATA_DIRECTORY entry_of(HMODULE module, unsigned entry)
{
    const IMAGE_OPTIONAL_HEADER *header = &headers_of(module)->OptionalHeader;
    return header->Magic == IMAGE_NT_OPTIONAL_HDR_MAGIC && entry < header->NumberOfRvaAndSizes
               ? header->DataDirectory[entry]
               : (IMAGE_DATA_DIRECTORY){0};
}

void *directory_of(HMODULE module, unsigned entry)
{
    const DWORD offset = entry_of(module, entry).VirtualAddress;
    return offset ? (char *)module + offset : NULL;
}

void *export_of(HMODULE module, const char *name)
{
    char *base = (char *)module;
    const IMAGE_DATA_DIRECTORY entry = entry_of(module, IMAGE_DIRECTORY_ENTRY_EXPORT);
    const IMAGE_EXPORT_DIRECTORY *exports = directory_of(module, IMAGE_DIRECTORY_ENTRY_EXPORT);
    /* The names are sorted. */
    for (DWORD low = 0, high = exports ? exports->NumberOfNames : 0; low < high;) {
        const DWORD middle = (low + high) / 2;
        const int order = strcmp(name, base + ((DWORD *)(base + exports->AddressOfNames))[middle]);
        if (order == 0) {
            const WORD number = ((WORD *)(base + exports->AddressOfNameOrdinals))[middle];
            const DWORD offset = ((DWORD *)(base + exports->AddressOfFunctions))[number];
            return offset - entry.VirtualAddress < entry.Size ? NULL : base + offset;
        }
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

bool has_text(HMODULE module, const char *text)
{
    const DWORD kind = IMAGE_SCN_MEM_READ | IMAGE_SCN_MEM_EXECUTE | IMAGE_SCN_MEM_DISCARDABLE;
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers_of(module));
    const size_t length = strlen(text);
    for (int left = headers_of(module)->FileHeader.NumberOfSections; left--; section++) {
        const char *at = (const char *)module + section->VirtualAddress;
        const char *end = at + min(section->Misc.VirtualSize, section->SizeOfRawData);
        if ((section->Characteristics & kind) != IMAGE_SCN_MEM_READ)
            continue;
        for (; (at = memchr(at, *text, (size_t)(end - at))); at++)
            if ((size_t)(end - at) >= length && memcmp(at, text, length) == 0)
                return true;
    }
    return false;
}

bool is_named(HMODULE module, const wchar_t *name)
{
    wchar_t path[OS_PATH_BYTES];
    const wchar_t *last =
        GetModuleFileNameW(module, path, ARRAYSIZE(path)) ? wcsrchr(path, L'\\') : NULL;
    return last && _wcsicmp(last + 1, name) == 0;
}
