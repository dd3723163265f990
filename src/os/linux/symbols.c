#include "os/symbols.h"

#include "os/common/compilers.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

/* Each is read once, and kept. */
struct module {
    struct module *next;
    Dwfl_Module *contents; /* NULL if it could not be read */
    Dwfl *session;
    char path[];
};

static struct module *modules;

static Dwfl_Module *module_at(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct module *module;
    LL_FOREACH (modules, module)
        if (strcmp(module->path, path) == 0)
            return module->contents;
    module = malloc(sizeof *module + strlen(path) + 1);
    if (!module)
        return NULL;
    memcpy(module->path, path, strlen(path) + 1);
    /* Else libdw would hold up the report while it asks servers for the drivers' symbols. */
    unsetenv("DEBUGINFOD_URLS");
    module->session = dwfl_begin(&callbacks);
    module->contents = dwfl_report_elf(module->session, path, path, -1, 0, true);
    dwfl_report_end(module->session, NULL, NULL);
    LL_PREPEND(modules, module);
    return module->contents;
}

static const char *function_name(Dwarf_Die *function, const char *symbol)
{
    const char *linked =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &(Dwarf_Attribute){0}));
    return best_name(linked, dwarf_diename(function), symbol);
}

static Dwarf_Word number_in(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

/* Clang writes no index of addresses, so each unit is asked. This takes the unit's bias off the
 * address. */
static Dwarf_Die *unit_at(Dwfl_Module *contents, Dwarf_Addr *address)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = NULL;
    while (contents && (unit = dwfl_module_nextcu(contents, unit, &bias)))
        if (dwarf_haspc(unit, *address - bias) > 0)
            break;
    *address -= bias;
    return unit;
}

/* Gives their count. They are innermost first, and the caller's to free. */
static int scopes_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die **scopes)
{
    Dwarf_Die *innermost = NULL;
    const int count =
        dwarf_getscopes(unit, address, &innermost) > 0 ? dwarf_getscopes_die(innermost, scopes) : 0;
    free(innermost);
    return count;
}

/* Visits each function that was inlined at the address, and leaves `at` in the one that
 * was not. */
static void visit_inlined(Dwarf_Die *unit, Dwarf_Addr address, struct os_position *at,
                          os_visitor *visit, void *data)
{
    Dwarf_Die *scopes = NULL;
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    const int count = scopes_at(unit, address, &scopes);
    for (int i = 0; i < count; i++) {
        const int tag = dwarf_tag(&scopes[i]);
        if (tag == DW_TAG_subprogram) {
            at->function = function_name(&scopes[i], at->function);
            break;
        }
        if (tag == DW_TAG_inlined_subroutine) {
            const char *name = source_name(function_name(&scopes[i], NULL), false);
            visit(&(struct os_position){name, at->file, at->line, at->compiled_in}, data);
            at->file = dwarf_filesrc(files, number_in(&scopes[i], DW_AT_call_file), NULL, NULL);
            at->line = (int)number_in(&scopes[i], DW_AT_call_line);
        }
    }
    free(scopes);
}

void os_symbolise(const char *module, uint64_t offset, os_visitor *visit, void *data)
{
    if (strncmp(basename(module), "libc.so", strlen("libc.so")) == 0)
        return;
    /* A return address is just past its call. */
    Dwarf_Addr address = offset - 1;
    Dwfl_Module *contents = module_at(module);
    struct os_position at = {contents ? dwfl_module_addrname(contents, address) : NULL, NULL, 0,
                             NULL};
    Dwarf_Die *unit = unit_at(contents, &address);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address) : NULL;
    if (line) {
        at.file = dwarf_linesrc(line, NULL, NULL);
        at.compiled_in = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &(Dwarf_Attribute){0}));
        dwarf_lineno(line, &at.line);
        visit_inlined(unit, address, &at, visit, data);
    }
    at.function = source_name(at.function, false);
    visit(&at, data);
}

struct os_variable os_static_variable(const char *module, uint64_t offset)
{
    Dwfl_Module *contents = module_at(module);
    GElf_Off inside;
    GElf_Sym symbol;
    const char *name =
        contents ? dwfl_module_addrinfo(contents, offset, &inside, &symbol, NULL, NULL, NULL)
                 : NULL;
    return name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && inside < symbol.st_size
               ? (struct os_variable){source_name(name, true), symbol.st_size, inside}
               : (struct os_variable){0};
}

/* The location in an attribute, if it is one operation; or else zeros. */
static Dwarf_Op location_in(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    return dwarf_getlocation(dwarf_attr(die, name, &attribute), &operations, &count) == 0 &&
                   count == 1
               ? *operations
               : (Dwarf_Op){0};
}

/* Where an unoptimised function's variables count from, in its frame; false for any other.
 * Clang lists calls only if it optimises, and counts from x86-64's rbp. */
static bool find_frame_base(Dwarf_Die *unit, Dwarf_Die *function, int64_t *base)
{
    const char *producer =
        dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &(Dwarf_Attribute){0}));
    const unsigned operation = location_in(function, DW_AT_frame_base).atom;
    if (producer && strstr(producer, "clang")) {
        *base = -2 * (int64_t)sizeof(void *);
        return operation == DW_OP_reg6 && !dwarf_hasattr(function, DW_AT_call_all_calls) &&
               !dwarf_hasattr(function, DW_AT_GNU_all_call_sites);
    }
    *base = 0;
    return is_unoptimised_gcc(producer) && operation == DW_OP_call_frame_cfa;
}

/* Of those that hold the byte at `place`, it keeps the one with most room after it. */
static void search_scope(Dwarf_Die *scope, int64_t place, struct os_variable *found)
{
    Dwarf_Die child, type;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        const Dwarf_Op location = location_in(&child, DW_AT_location);
        const uint64_t offset = (uint64_t)place - location.number;
        Dwarf_Attribute attribute;
        Dwarf_Word size;
        if (location.atom == DW_OP_fbreg &&
            dwarf_formref_die(dwarf_attr_integrate(&child, DW_AT_type, &attribute), &type) &&
            dwarf_aggregate_size(&type, &size) == 0 && offset < size &&
            size - offset > found->size - found->offset)
            *found = (struct os_variable){dwarf_diename(&child), size, offset};
    }
}

struct os_variable os_local_variable(const char *module, uint64_t offset, int64_t in_frame)
{
    struct os_variable found = {0};
    Dwarf_Addr address = offset - 1;
    Dwarf_Die *unit = unit_at(module_at(module), &address), *scopes = NULL;
    const int count = unit ? scopes_at(unit, address, &scopes) : 0;
    int function = 0;
    int64_t base;
    while (function < count && dwarf_tag(&scopes[function]) != DW_TAG_subprogram)
        function++;
    if (function < count && find_frame_base(unit, &scopes[function], &base))
        for (int i = 0; i <= function; i++)
            search_scope(&scopes[i], in_frame - base, &found);
    free(scopes);
    return found;
}
