#include "os/windows/symbols/pe.h"

#include "os/file.h"
#include "os/memory.h"

#include <windows.h>
/* After windows.h, which it needs. */
#include <dbghelp.h>

/* NULL unless the file has all of those bytes. */
static const void *part_of(const struct pe *pe, uint64_t start, uint64_t size)
{
    return pe->bytes && start <= pe->size && size <= pe->size - start ? pe->bytes + start : NULL;
}

struct pe read_pe(int stream)
{
    struct os_status status;
    char *bytes = os_stream_status(stream, &status) ? os_map(stream, status.size, false) : NULL;
    const IMAGE_NT_HEADERS *headers = bytes ? ImageNtHeader(bytes) : NULL;
    return headers ? (struct pe){bytes, status.size, headers->OptionalHeader.ImageBase,
                                 headers->OptionalHeader.AddressOfEntryPoint}
                   : (struct pe){0};
}

/* Each function that calls another is in the table that exceptions use. */
uint32_t function_start(const struct pe *pe, uint64_t offset)
{
    ULONG size = 0;
    const char *table =
        pe->bytes
            ? ImageDirectoryEntryToData(pe->bytes, false, IMAGE_DIRECTORY_ENTRY_EXCEPTION, &size)
            : NULL;
    const RUNTIME_FUNCTION *functions = table ? part_of(pe, table - pe->bytes, size) : NULL;
    for (size_t i = 0; functions && i < size / sizeof *functions; i++)
        if (functions[i].BeginAddress <= offset && offset < functions[i].EndAddress)
            return functions[i].BeginAddress;
    return 0;
}

/* A name that is too long for its symbol is among the strings that follow the symbols. */
static const char *name_of(const struct pe *pe, const IMAGE_SYMBOL *symbol, uint64_t strings)
{
    static char brief[sizeof symbol->N + 1];
    if (symbol->N.Name.Short)
        return memcpy(brief, &symbol->N, sizeof symbol->N);
    const char *name = part_of(pe, strings + symbol->N.Name.Long, 1);
    return name && memchr(name, '\0', pe->size - (size_t)(name - pe->bytes)) ? name : NULL;
}

const char *function_symbol(const struct pe *pe, uint32_t start)
{
    IMAGE_NT_HEADERS *headers = start ? ImageNtHeader(pe->bytes) : NULL;
    const IMAGE_SECTION_HEADER *section =
        headers ? ImageRvaToSection(headers, pe->bytes, start) : NULL;
    if (!section)
        return NULL;
    const uint64_t first = headers->FileHeader.PointerToSymbolTable;
    const uint64_t count = headers->FileHeader.NumberOfSymbols;
    const IMAGE_SYMBOL *symbols = part_of(pe, first, count * sizeof *symbols);
    for (size_t i = 0; symbols && i < count; i += 1 + symbols[i].NumberOfAuxSymbols)
        if (ISFCN(symbols[i].Type) && symbols[i].Value == start - section->VirtualAddress &&
            symbols[i].SectionNumber == section - IMAGE_FIRST_SECTION(headers) + 1)
            return name_of(pe, &symbols[i], first + count * sizeof *symbols);
    return NULL;
}
