#include "os/windows/symbols/pdb.h"

#include "os/file.h"
#include "os/windows/wide.h"

#include <windows.h>
/* After windows.h, which it needs. */
#include <dbghelp.h>

/* MinGW's headers lack these. */
DWORD IMAGEAPI SymAddrIncludeInlineTrace(HANDLE process, DWORD64 address);
BOOL IMAGEAPI SymQueryInlineTrace(HANDLE process, DWORD64 start, DWORD start_context,
                                  DWORD64 start_return, DWORD64 address, DWORD *context,
                                  DWORD *index);
BOOL IMAGEAPI SymFromInlineContextW(HANDLE process, DWORD64 address, ULONG context, DWORD64 *inside,
                                    SYMBOL_INFOW *symbol);
BOOL IMAGEAPI SymGetLineFromInlineContextW(HANDLE process, DWORD64 address, ULONG context,
                                           DWORD64 base, DWORD *inside, IMAGEHLP_LINEW64 *line);

/* Of DIA's SymTagEnum. */
enum { TAG_DATA = 7, TAG_RECORD = 11 };

union symbol {
    SYMBOL_INFOW info;
    char room[sizeof(SYMBOL_INFOW) + MAX_SYM_NAME * sizeof(WCHAR)];
};

#define NO_SYMBOL                                                                   \
    {                                                                               \
        .info = {.SizeOfStruct = sizeof(SYMBOL_INFOW), .MaxNameLen = MAX_SYM_NAME } \
    }

/* Each module has a session of its own, whose handle may be any number that is not in use. A PDB is
 * looked for where the linker put it, and beside the module: a server would hold up the report. */
void *read_pdb(const char *module, uint64_t base)
{
    wchar_t *path = os_wide(module), *folder = os_wide(module), *name = NULL;
    for (size_t i = 0; path && folder && path[i]; i++) {
        if (path[i] == '/' || path[i] == '\\')
            path[i] = *(name = &folder[i]) = '\\';
    }
    if (name)
        *name = '\0';
    SymSetOptions(SYMOPT_UNDNAME | SYMOPT_LOAD_LINES | SYMOPT_FAIL_CRITICAL_ERRORS |
                  SYMOPT_NO_PROMPTS | SYMOPT_IGNORE_NT_SYMPATH);
    if (name && SymInitializeW(path, folder, false))
        SymLoadModuleExW(path, NULL, path, NULL, base, 0, NULL, 0);
    free(folder);
    return path;
}

/* It lasts until the next. */
static const char *name_of(const union symbol *symbol)
{
    static char *name;
    free(name);
    return name = os_narrow(symbol->info.Name);
}

/* Microsoft's C runtime, where it is linked into the program. */
static bool is_of_runtime(const char *file)
{
    return file && (strstr(file, "minkernel/crts/") || strstr(file, "/vctools/crt/"));
}

static void visit_line(const union symbol *symbol, const IMAGEHLP_LINEW64 *line, os_visitor *visit,
                       void *data)
{
    char *file OS_FREED = os_path_of(line->FileName);
    if (!is_of_runtime(file))
        visit(&(struct os_position){name_of(symbol), file, (int)line->LineNumber, NULL}, data);
}

bool visit_pdb(void *pdb, uint64_t address, os_visitor *visit, void *data)
{
    union symbol symbol = NO_SYMBOL;
    IMAGEHLP_LINEW64 line = {.SizeOfStruct = sizeof line};
    DWORD inlined = SymAddrIncludeInlineTrace(pdb, address), context, unused;
    DWORD64 inside;
    if (inlined && SymQueryInlineTrace(pdb, address, 0, address, address, &context, &unused))
        for (; inlined; inlined--, context++)
            if (SymFromInlineContextW(pdb, address, context, &inside, &symbol.info) &&
                SymGetLineFromInlineContextW(pdb, address, context, 0, &unused, &line))
                visit_line(&symbol, &line, visit, data);
    if (!SymFromAddrW(pdb, address, &inside, &symbol.info) || inside >= symbol.info.Size ||
        !SymGetLineFromAddrW64(pdb, address, &unused, &line))
        return false;
    visit_line(&symbol, &line, visit, data);
    return true;
}

const char *name_in_pdb(void *pdb, uint64_t address)
{
    union symbol symbol = NO_SYMBOL;
    DWORD64 inside;
    return SymFromAddrW(pdb, address, &inside, &symbol.info) && !inside ? name_of(&symbol) : NULL;
}

static DWORD fact_of(void *pdb, DWORD64 base, DWORD item, IMAGEHLP_SYMBOL_TYPE_INFO fact)
{
    DWORD value = 0;
    return SymGetTypeInfo(pdb, base, item, fact, &value) ? value : 0;
}

/* 0 if it ends in a flexible array, to which an initialiser may give elements. */
static uint64_t size_of(void *pdb, DWORD64 base, DWORD type)
{
    const DWORD count = fact_of(pdb, base, type, TI_GET_SYMTAG) == TAG_RECORD
                            ? fact_of(pdb, base, type, TI_GET_CHILDRENCOUNT)
                            : 0;
    TI_FINDCHILDREN_PARAMS *members = calloc(1, sizeof *members + count * sizeof(ULONG));
    ULONG64 size = 0;
    DWORD last = 0;
    if (members && (members->Count = count) &&
        SymGetTypeInfo(pdb, base, type, TI_FINDCHILDREN, members))
        for (const ULONG *member = members->ChildId; member < members->ChildId + count; member++)
            if (SymGetTypeInfo(pdb, base, *member, TI_GET_OFFSET, &(DWORD){0}))
                last = *member;
    free(members);
    if (!last || size_of(pdb, base, fact_of(pdb, base, last, TI_GET_TYPEID)))
        SymGetTypeInfo(pdb, base, type, TI_GET_LENGTH, &size);
    return size;
}

struct os_variable static_in_pdb(void *pdb, uint64_t address)
{
    union symbol symbol = NO_SYMBOL;
    DWORD64 inside;
    if (!SymFromAddrW(pdb, address, &inside, &symbol.info) || symbol.info.Tag != TAG_DATA)
        return (struct os_variable){0};
    const uint64_t size = size_of(pdb, symbol.info.ModBase, symbol.info.TypeIndex);
    return inside < size ? (struct os_variable){name_of(&symbol), size, inside}
                         : (struct os_variable){0};
}
