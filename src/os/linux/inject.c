#include "os/inject.h"

#include "os/file.h"
#include "os/linux/shim.h"

#include <stdio.h>
#include <unistd.h>

#define PRELOAD_FILE "libclsan-preload.so"
#define AUDIT_FILE "libclsan-audit.so"

/* The dynamic linker's lists are split at these. */
#define SEPARATORS " :"

const char *const os_injected_files[] = {LAYER_FILE, SHIM_FILE, PRELOAD_FILE, AUDIT_FILE, NULL};

const char *os_injection_base(void)
{
    return strpbrk(os_temporary_folder(), SEPARATORS) ? "/tmp" : os_temporary_folder();
}

/* Any entry for the same file, as from a clsan that runs this one, is left out. */
static void add_to_list(FILE *out, const char *variable, const char *parts, const char *file,
                        bool goes_first)
{
    const char *given = getenv(variable);
    fprintf(out, "%s=", variable);
    if (goes_first)
        fprintf(out, "%s/%s", parts, file);
    for (char *rest = strdupa(given ? given : ""), *entry; (entry = strsep(&rest, ":"));)
        if (*entry && strcmp(basename(entry), file) != 0)
            fprintf(out, goes_first ? ":%s" : "%s:", entry);
    if (!goes_first)
        fprintf(out, "%s/%s", parts, file);
    fputc('\0', out);
}

/* Of a list of options, the last wins, so the user's own come after. */
static void set_default(FILE *out, const char *variable, const char *option)
{
    const char *own = getenv(variable);
    fprintf(out, "%s=%s%s%s%c", variable, option, own ? ":" : "", own ? own : "", '\0');
}

char *os_inject(const char *parts, const char *scratch)
{
    char link[OS_PATH_BYTES], *variables = NULL;
    size_t length;
    snprintf(link, sizeof link, "%s/parts", scratch);
    const char *usable = strpbrk(parts, SEPARATORS) ? link : parts;
    FILE *out =
        usable == parts || symlink(parts, link) == 0 ? open_memstream(&variables, &length) : NULL;
    if (!out)
        return NULL;
    /* ocl-icd cuts the list at its first colon in place, so children see only the first. */
    add_to_list(out, "OPENCL_LAYERS", usable, LAYER_FILE, true);
    add_to_list(out, "LD_PRELOAD", usable, PRELOAD_FILE, false);
    add_to_list(out, "LD_AUDIT", usable, AUDIT_FILE, false);
    /* AddressSanitizer would abort for not being the first library. */
    set_default(out, "ASAN_OPTIONS", "verify_asan_link_order=0");
    /* It is enough for most programs: see inject/linux/loader/static_tls.c. */
    set_default(out, "GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=4096");
    return fclose(out) == 0 ? variables : NULL;
}

/* The dynamic linker does the work, and says nothing of it. */
void os_each_missed(const char *scratch, os_miss_visitor *visit, void *data)
{
    (void)scratch, (void)visit, (void)data;
}
