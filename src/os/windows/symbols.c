#include "os/symbols.h"

#include "os/common/compilers.h"
#include "os/file.h"
#include "os/stack.h"
#include "os/windows/symbols/dwarf.h"
#include "os/windows/symbols/pdb.h"
#include "os/windows/symbols/pe.h"
#include "os/windows/wide.h"

#include <utlist.h>

/* Each is read once, and kept. One module may have both sorts of debug information. */
struct module {
    struct module *next;
    struct pe file;
    struct dwarf *dwarf;
    void *pdb; /* read when it is first needed */
    char path[];
};

static struct module *modules;

/* NULL if there is no memory. */
static struct module *module_at(const char *path)
{
    struct module *module;
    LL_FOREACH (modules, module)
        if (strcmp(module->path, path) == 0)
            return module;
    module = calloc(1, sizeof *module + strlen(path) + 1);
    if (!module)
        return NULL;
    memcpy(module->path, path, strlen(path) + 1);
    const int stream = os_open(path, OS_TO_READ);
    module->file = stream < 0 ? (struct pe){0} : read_pe(stream);
    module->dwarf = stream < 0 ? NULL : read_dwarf(stream);
    LL_PREPEND(modules, module);
    return module;
}

static void *pdb_of(struct module *module)
{
    if (!module->pdb)
        module->pdb = read_pdb(module->path, module->file.base);
    return module->pdb;
}

static bool is_c_library(const char *path)
{
    static const char *const names[] = {"ntdll.dll",  "kernel32.dll", "kernelbase.dll",
                                        "msvcrt.dll", "ucrtbase.dll", "ucrtbased.dll"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (_stricmp(os_file_name(path), names[i]) == 0)
            return true;
    return false;
}

/* What MinGW's runtime and Microsoft's link into a program, to call its `main` or `WinMain`. */
static bool starts_program(const char *function)
{
    return function && (strstr(function, "CRTStartup") || strstr(function, "__scrt_common_main") ||
                        strcmp(function, "invoke_main") == 0);
}

struct visit {
    os_visitor *visit;
    void *data;
};

/* A compiler may write a path in lower case, or without its drive. A server is not asked. */
static void visit_position(const struct os_position *position, void *data)
{
    const struct visit *outer = data;
    struct os_position real = *position;
    if (starts_program(real.function))
        return;
    char *whole OS_FREED = !real.file ? NULL
                           : real.compiled_in && !os_is_absolute(real.file)
                               ? os_format("%s/%s", real.compiled_in, real.file)
                               : strdup(real.file);
    char *path OS_FREED =
        whole && os_is_absolute(whole) && strspn(whole, "/\\") < 2 ? os_real_path(whole) : NULL;
    real.file = path ? path : real.file;
    outer->visit(&real, outer->data);
}

void os_symbolise(const char *module, uint64_t offset, os_visitor *visit, void *data)
{
    struct visit outer = {visit, data};
    struct module *read = is_c_library(module) ? NULL : module_at(module);
    if (!read)
        return;
    /* A return address is just past its call. */
    const uint64_t address = read->file.base + offset - 1;
    const uint32_t start = function_start(&read->file, offset - 1);
    const char *symbol = function_symbol(&read->file, start);
    if (visit_dwarf(read->dwarf, address, symbol, visit_position, &outer) ||
        visit_pdb(pdb_of(read), address, visit_position, &outer))
        return;
    /* DbgHelp may make up a name for the entry point. */
    if (!symbol && start && start != read->file.entry)
        symbol = name_in_pdb(pdb_of(read), read->file.base + start);
    visit_position(&(struct os_position){.function = source_name(symbol, false)}, &outer);
}

/* A symbol of a PE file has no size, so it takes debug information. */
struct os_variable os_static_variable(const char *module, uint64_t offset)
{
    struct module *read = module_at(module);
    if (!read)
        return (struct os_variable){0};
    const struct os_variable found = static_in_dwarf(read->dwarf, read->file.base + offset);
    return found.name ? found : static_in_pdb(pdb_of(read), read->file.base + offset);
}

/* DbgHelp does not tell whether a function was optimised. */
struct os_variable os_local_variable(const char *module, uint64_t offset, int64_t in_frame)
{
    const struct module *read = module_at(module);
    return read ? local_in_dwarf(read->dwarf, read->file.base + offset - 1,
                                 in_frame + STACK_HOME_BYTES)
                : (struct os_variable){0};
}
