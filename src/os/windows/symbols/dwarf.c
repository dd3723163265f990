#include "os/windows/symbols/dwarf.h"

#include "os/common/compilers.h"
#include "os/file.h"
#include "os/windows/handles.h"
#include "os/windows/symbols/entries.h"
#include "os/windows/wide.h"

#include <fcntl.h>
#include <io.h>
#include <utlist.h>
#include <windows.h>

/* An entry, with the address of a static variable or the base address of a unit. */
struct indexed {
    struct indexed *next;
    Dwarf_Off entry;
    Dwarf_Addr address;
};

struct dwarf {
    Dwarf_Debug debug;
    struct indexed *units, *statics;
    bool has_statics; /* they are listed at the first question */
};

static void add_to_index(struct indexed **list, Dwarf_Die entry, Dwarf_Addr address)
{
    struct indexed *item = malloc(sizeof *item);
    if (item) {
        *item = (struct indexed){*list, offset_of(entry), address};
        *list = item;
    }
}

/* With no handler, libdwarf would abort. */
static void drop_error(Dwarf_Error error, Dwarf_Ptr data)
{
    const struct dwarf *dwarf = data;
    dwarf_dealloc_error(dwarf->debug, error);
}

struct dwarf *read_dwarf(int stream)
{
    struct dwarf *dwarf = calloc(1, sizeof *dwarf);
    const int file = _open_osfhandle((intptr_t)handle_of(stream), _O_RDONLY | _O_BINARY);
    Dwarf_Die unit;
    if (!dwarf ||
        dwarf_init(file, DW_DLC_READ, drop_error, dwarf, &dwarf->debug, NULL) != DW_DLV_OK) {
        free(dwarf);
        _close(file);
        return NULL;
    }
    while (dwarf_next_cu_header(dwarf->debug, NULL, NULL, NULL, NULL, NULL, NULL) == DW_DLV_OK &&
           dwarf_siblingof(dwarf->debug, NULL, &unit, NULL) == DW_DLV_OK) {
        Dwarf_Addr base;
        add_to_index(&dwarf->units, unit, dwarf_lowpc(unit, &base, NULL) == DW_DLV_OK ? base : 0);
        free_entry(&unit);
    }
    return dwarf;
}

/* Visits each entry under `parent`, until `visit` gives true. A class's functions and static
 * variables are defined outside it, unless it is in a function. */
static bool walk(Dwarf_Debug debug, Dwarf_Die parent, bool is_in_function,
                 bool (*visit)(Dwarf_Die entry, void *data), void *data)
{
    EACH_CHILD(child, debug, parent)
    {
        const bool is_inner = is_in_function || tag_of(child) == DW_TAG_subprogram;
        if (visit(child, data) || ((is_inner || tag_of(child) == DW_TAG_namespace) &&
                                   walk(debug, child, is_inner, visit, data)))
            return true;
    }
    return false;
}

enum { MOST_SCOPES = 256 };

/* The entries whose code has an address: the unit, its function, and so on inwards. */
struct scopes {
    Dwarf_Debug debug;
    Dwarf_Addr base, address;
    Dwarf_Off entries[MOST_SCOPES];
    int count;
};

static bool enter_scope(Dwarf_Die entry, void *data)
{
    struct scopes *scopes = data;
    if (scopes->count == MOST_SCOPES ||
        !has_address(scopes->debug, entry, scopes->base, scopes->address))
        return false;
    scopes->entries[scopes->count++] = offset_of(entry);
    walk(scopes->debug, entry, scopes->count > 1, enter_scope, scopes);
    return true;
}

static struct scopes scopes_at(const struct dwarf *dwarf, Dwarf_Addr address)
{
    struct scopes scopes = {dwarf ? dwarf->debug : NULL, .address = address};
    for (const struct indexed *unit = dwarf ? dwarf->units : NULL; unit && !scopes.count;
         unit = unit->next) {
        Dwarf_Die entry ENTRY_FREED = entry_at(dwarf->debug, unit->entry);
        scopes.base = unit->address;
        enter_scope(entry, &scopes);
    }
    return scopes;
}

/* A file's number in its unit's table. */
struct place {
    Dwarf_Unsigned file, line;
};

static struct place place_of(Dwarf_Die unit, Dwarf_Addr address)
{
    struct place place = {0};
    Dwarf_Line_Context table;
    Dwarf_Line *rows;
    Dwarf_Signed count;
    if (!unit ||
        dwarf_srclines_b(unit, &(Dwarf_Unsigned){0}, &(Dwarf_Small){0}, &table, NULL) != DW_DLV_OK)
        return place;
    if (dwarf_srclines_from_linecontext(table, &rows, &count, NULL) != DW_DLV_OK)
        count = 0;
    for (Dwarf_Signed i = 0; i + 1 < count; i++) {
        Dwarf_Addr start = 0, end = 0;
        Dwarf_Bool is_last = true;
        dwarf_lineaddr(rows[i], &start, NULL);
        dwarf_lineaddr(rows[i + 1], &end, NULL);
        dwarf_lineendsequence(rows[i], &is_last, NULL);
        if (!is_last && start <= address && address < end) {
            dwarf_line_srcfileno(rows[i], &place.file, NULL);
            dwarf_lineno(rows[i], &place.line, NULL);
        }
    }
    dwarf_srclines_dealloc_b(table);
    return place;
}

/* A compiler that runs on Windows writes paths in the system's code page. */
static char *as_path(const char *written)
{
    wchar_t wide[OS_PATH_BYTES];
    return written && (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, written, -1, wide,
                                           OS_PATH_BYTES) ||
                       MultiByteToWideChar(CP_ACP, 0, written, -1, wide, OS_PATH_BYTES))
               ? os_path_of(wide)
               : NULL;
}

/* Files count from 0 since DWARF 5, and before that from 1. */
static char *file_of(Dwarf_Debug debug, Dwarf_Die unit, Dwarf_Unsigned number)
{
    Dwarf_Half version = 0;
    Dwarf_Signed count;
    char **files, *path = NULL;
    if (dwarf_srcfiles(unit, &files, &count, NULL) != DW_DLV_OK)
        return NULL;
    dwarf_get_version_of_die(unit, &version, &(Dwarf_Half){0});
    for (Dwarf_Signed i = 0; i < count; i++) {
        if ((Dwarf_Unsigned)i + (version < 5) == number)
            path = as_path(files[i]);
        dwarf_dealloc(debug, files[i], DW_DLA_STRING);
    }
    dwarf_dealloc(debug, (void *)files, DW_DLA_LIST);
    return path;
}

/* Assembly has lines, but no entry for a function. */
bool visit_dwarf(struct dwarf *dwarf, uint64_t address, const char *symbol, os_visitor *visit,
                 void *data)
{
    const struct scopes scopes = scopes_at(dwarf, address);
    Dwarf_Debug debug = scopes.debug;
    Dwarf_Die unit ENTRY_FREED = entry_at(debug, scopes.entries[0]);
    struct place place = place_of(unit, address);
    if (!place.line)
        return false;
    char *folder OS_FREED = as_path(string_in(debug, unit, DW_AT_comp_dir));
    for (int i = scopes.count - 1;; i--) {
        Dwarf_Die scope ENTRY_FREED = i ? entry_at(debug, scopes.entries[i]) : NULL;
        const bool is_inlined = tag_of(scope) == DW_TAG_inlined_subroutine;
        if (scope && !is_inlined && tag_of(scope) != DW_TAG_subprogram)
            continue;
        const char *name =
            best_name(string_in(debug, scope, DW_AT_linkage_name),
                      string_in(debug, scope, DW_AT_name), is_inlined ? NULL : symbol);
        char *file OS_FREED = file_of(debug, unit, place.file);
        visit(&(struct os_position){source_name(name, false), file, (int)place.line, folder}, data);
        if (!is_inlined)
            return true;
        place = (struct place){number_in(debug, scope, DW_AT_call_file),
                               number_in(debug, scope, DW_AT_call_line)};
    }
}

/* Of the variables that hold the byte, it keeps the one with most room after it. */
static void consider(Dwarf_Debug debug, Dwarf_Die variable, uint64_t offset,
                     struct os_variable *found)
{
    const uint64_t size = size_of(debug, variable);
    if (offset < size && size - offset > found->size - found->offset)
        *found = (struct os_variable){string_in(debug, variable, DW_AT_name), size, offset};
}

static bool list_static(Dwarf_Die entry, void *data)
{
    struct dwarf *dwarf = data;
    const struct location location = location_in(entry, DW_AT_location);
    if (tag_of(entry) == DW_TAG_variable && location.operation == DW_OP_addr)
        add_to_index(&dwarf->statics, entry, location.operand);
    return false;
}

struct os_variable static_in_dwarf(struct dwarf *dwarf, uint64_t address)
{
    struct os_variable found = {0};
    const struct indexed *item;
    Dwarf_Addr nearest = 0;
    if (!dwarf)
        return found;
    for (item = dwarf->has_statics ? NULL : dwarf->units; item; item = item->next) {
        Dwarf_Die unit ENTRY_FREED = entry_at(dwarf->debug, item->entry);
        walk(dwarf->debug, unit, false, list_static, dwarf);
    }
    dwarf->has_statics = true;
    LL_FOREACH (dwarf->statics, item)
        nearest = nearest < item->address && item->address <= address ? item->address : nearest;
    LL_FOREACH (dwarf->statics, item) {
        Dwarf_Die entry ENTRY_FREED =
            item->address == nearest ? entry_at(dwarf->debug, item->entry) : NULL;
        if (entry)
            consider(dwarf->debug, entry, address - nearest, &found);
    }
    return found;
}

/* Clang counts from the stack pointer, whose place in a frame DWARF does not give on Windows. */
struct os_variable local_in_dwarf(struct dwarf *dwarf, uint64_t address, int64_t place)
{
    struct os_variable found = {0};
    const struct scopes scopes = scopes_at(dwarf, address);
    Dwarf_Die unit ENTRY_FREED = entry_at(scopes.debug, scopes.entries[0]);
    Dwarf_Die function ENTRY_FREED = entry_at(scopes.debug, scopes.entries[1]);
    if (!is_unoptimised_gcc(string_in(scopes.debug, unit, DW_AT_producer)) ||
        location_in(function, DW_AT_frame_base).operation != DW_OP_call_frame_cfa)
        return found;
    for (int i = 1; i < scopes.count; i++) {
        Dwarf_Die scope ENTRY_FREED = entry_at(scopes.debug, scopes.entries[i]);
        EACH_CHILD(child, scopes.debug, scope)
        {
            const struct location location = location_in(child, DW_AT_location);
            if (location.operation == DW_OP_fbreg)
                consider(scopes.debug, child, (uint64_t)place - location.operand, &found);
        }
    }
    return found;
}
