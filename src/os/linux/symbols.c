#include "os/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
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

typedef void visitor(const struct os_position *position, void *data);

static Dwarf_Word number_in(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

/* Visits each function that was inlined at the address, and leaves `at` in the one that
 * was not. */
static void visit_inlined(Dwarf_Die *unit, Dwarf_Addr address, struct os_position *at,
                          visitor *visit, void *data)
{
    Dwarf_Die *innermost = NULL, *scopes = NULL;
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    const int count = dwarf_getscopes(unit, address, &innermost) > 0
                          ? dwarf_getscopes_die(innermost, &scopes)
                          : 0;
    for (int i = 0; i < count; i++) {
        const int tag = dwarf_tag(&scopes[i]);
        const char *name = dwarf_diename(&scopes[i]);
        if (tag == DW_TAG_subprogram) {
            at->function = name ? name : at->function;
            break;
        }
        if (tag == DW_TAG_inlined_subroutine) {
            visit(&(struct os_position){name, at->file, at->line, at->compiled_in}, data);
            at->file = dwarf_filesrc(files, number_in(&scopes[i], DW_AT_call_file), NULL, NULL);
            at->line = (int)number_in(&scopes[i], DW_AT_call_line);
        }
    }
    free(innermost);
    free(scopes);
}

/* Clang writes no index of addresses, so each unit is asked. */
void os_symbolise(const char *module, uint64_t offset, visitor *visit, void *data)
{
    if (strncmp(basename(module), "libc.so", strlen("libc.so")) == 0)
        return;
    /* A return address is just past its call. */
    const Dwarf_Addr address = offset - 1;
    Dwfl_Module *contents = module_at(module);
    struct os_position at = {contents ? dwfl_module_addrname(contents, address) : NULL, NULL, 0,
                             NULL};
    Dwarf_Addr bias;
    Dwarf_Die *unit = NULL;
    while (contents && (unit = dwfl_module_nextcu(contents, unit, &bias)))
        if (dwarf_haspc(unit, address - bias) > 0)
            break;
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    if (line) {
        at.file = dwarf_linesrc(line, NULL, NULL);
        at.compiled_in = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &(Dwarf_Attribute){0}));
        dwarf_lineno(line, &at.line);
        visit_inlined(unit, address - bias, &at, visit, data);
    }
    visit(&at, data);
}
