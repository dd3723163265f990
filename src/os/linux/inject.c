#include "os/inject.h"

#include "os/file.h"
#include "os/linux/handover.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD_FILE "libclsan-preload.so"
#define AUDIT_FILE "libclsan-audit.so"

/* The dynamic linker's lists are split at these. */
#define SEPARATORS " :"

const char *const os_injected_files[] = {LAYER_FILE, SHIM_FILE, PRELOAD_FILE, AUDIT_FILE, NULL};

struct injection {
    const char *parts;
    void (*set)(const char *name, const char *value, void *data);
    void *data;
};

const char *os_injection_base(void)
{
    return strpbrk(os_temporary_folder(), SEPARATORS) ? "/tmp" : os_temporary_folder();
}

/* Any entry for the same file, as from a clsan that runs this one, is left out. */
static bool add_to_list(const struct injection *injection, const char *variable, const char *file,
                        bool goes_first)
{
    const char *given = getenv(variable);
    char *old = strdup(given ? given : ""), *list = NULL;
    size_t length;
    FILE *out = old ? open_memstream(&list, &length) : NULL;
    if (out && goes_first)
        fprintf(out, "%s/%s", injection->parts, file);
    for (char *rest = old, *entry; out && (entry = strsep(&rest, ":"));)
        if (*entry && strcmp(basename(entry), file) != 0)
            fprintf(out, goes_first ? ":%s" : "%s:", entry);
    if (out && !goes_first)
        fprintf(out, "%s/%s", injection->parts, file);
    const bool is_made = out && fclose(out) == 0;
    if (is_made)
        injection->set(variable, list, injection->data);
    free(old);
    free(list);
    return is_made;
}

/* Of a list of options, the last wins, so the user's own come after. */
static bool set_default(const struct injection *injection, const char *variable, const char *option)
{
    const char *own = getenv(variable);
    char *options;
    if (asprintf(&options, "%s%s%s", option, own ? ":" : "", own ? own : "") < 0)
        return false;
    injection->set(variable, options, injection->data);
    free(options);
    return true;
}

bool os_inject(const char *parts, const char *scratch,
               void (*set)(const char *name, const char *value, void *data), void *data)
{
    char link[OS_PATH_BYTES];
    snprintf(link, sizeof link, "%s/parts", scratch);
    const struct injection injection = {strpbrk(parts, SEPARATORS) ? link : parts, set, data};
    return (injection.parts == parts || symlink(parts, link) == 0) &&
           /* ocl-icd cuts the list at its first colon in place, so children see only the first. */
           add_to_list(&injection, "OPENCL_LAYERS", LAYER_FILE, true) &&
           add_to_list(&injection, "LD_PRELOAD", PRELOAD_FILE, false) &&
           add_to_list(&injection, "LD_AUDIT", AUDIT_FILE, false) &&
           /* AddressSanitizer would abort for not being the first library. */
           set_default(&injection, "ASAN_OPTIONS", "verify_asan_link_order=0") &&
           /* It is enough for most programs: see inject/loader/static_tls.c. */
           set_default(&injection, "GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=4096");
}
