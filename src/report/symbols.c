#include "report/symbols.h"

#include "base/json.h"
#include "report/paths.h"
#include "supervise/parts.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct module {
    char *path;
    Dwfl *session;
    Dwfl_Module *contents; /* NULL if it could not be read */
    struct module *next;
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
    module = calloc(1, sizeof *module);
    if (!module || !(module->path = strdup(path))) {
        free(module);
        return NULL;
    }
    /* Else libdw would hold up the report while it asks servers for the drivers' symbols. */
    unsetenv("DEBUGINFOD_URLS");
    module->session = dwfl_begin(&callbacks);
    module->contents = dwfl_report_elf(module->session, path, path, -1, 0, true);
    dwfl_report_end(module->session, NULL, NULL);
    LL_PREPEND(modules, module);
    return module->contents;
}

void symbols_close(void)
{
    struct module *module, *next;
    LL_FOREACH_SAFE (modules, module, next) {
        dwfl_end(module->session);
        free(module->path);
        free(module);
    }
    modules = NULL;
}

struct position {
    const char *function, *file;
    int line;
    const char *compiled_in;
};

static void add_frame(json_t *frames, const char *module, struct position at)
{
    json_array_append_new(frames,
                          json_pack("{so so si so}", "function",
                                    json_textf("%s", at.function ? at.function : ""), "file",
                                    shown_path(at.compiled_in, at.file ? at.file : ""), "line",
                                    at.line, "module", json_textf("%s", basename(module))));
}

static Dwarf_Word number_in(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

/* Adds a frame for each function that was inlined at the address, and leaves `at` in the one that
 * was not. */
static void add_inlined(json_t *frames, const char *module, Dwarf_Die *unit, Dwarf_Addr address,
                        struct position *at)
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
            add_frame(frames, module, (struct position){name, at->file, at->line, at->compiled_in});
            at->file = dwarf_filesrc(files, number_in(&scopes[i], DW_AT_call_file), NULL, NULL);
            at->line = (int)number_in(&scopes[i], DW_AT_call_line);
        }
    }
    free(innermost);
    free(scopes);
}

/* Clang writes no index of addresses, so each unit is asked. */
static void add_address(json_t *frames, const char *path, Dwarf_Addr address)
{
    Dwfl_Module *module = module_at(path);
    struct position at = {module ? dwfl_module_addrname(module, address) : NULL, NULL, 0, NULL};
    Dwarf_Addr bias;
    Dwarf_Die *unit = NULL;
    while (module && (unit = dwfl_module_nextcu(module, unit, &bias)))
        if (dwarf_haspc(unit, address - bias) > 0)
            break;
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    if (line) {
        at.file = dwarf_linesrc(line, NULL, NULL);
        at.compiled_in = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &(Dwarf_Attribute){0}));
        dwarf_lineno(line, &at.line);
        add_inlined(frames, path, unit, address - bias, &at);
    }
    add_frame(frames, path, at);
}

bool is_the_replayer(const char *module)
{
    return strcmp(basename(module), REPLAY_FILE) == 0;
}

json_t *symbolise(const json_t *stack)
{
    json_t *frames = json_array();
    size_t index;
    const json_t *entry;
    json_array_foreach (stack, index, entry) {
        const char *module = string_at(entry, "module");
        if (starts_with(basename(module), "libc.so"))
            continue;
        if (is_the_replayer(module)) {
            add_frame(frames, module, (struct position){0});
            break;
        }
        /* A return address is just past its call. */
        add_address(frames, module, (Dwarf_Addr)integer_at(entry, "offset") - 1);
        if (strcmp(string_at(json_array_get(frames, json_array_size(frames) - 1), "function"),
                   "main") == 0)
            break;
    }
    return frames;
}
