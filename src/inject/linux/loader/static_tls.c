/* With an audit library, glibc sizes static thread-local storage before it has seen the program's
 * libraries. One that needs much of it, as ThreadSanitizer's runtime does, would not load. So the
 * process is started again with enough, before any of its own code has run. */
#include <link.h>
#include <linux/limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define VARIABLE "GLIBC_TUNABLES"
#define TUNABLE "glibc.rtld.optional_static_tls="

enum { SPARE_BYTES = 4096 };

static char **arguments;
static bool has_started;

__attribute__((constructor)) static void keep_arguments(int count, char **given)
{
    (void)count;
    arguments = given;
}

/* Linkers put a library's headers at its address 0. */
static size_t static_bytes_of(const struct link_map *library)
{
    const ElfW(Dyn) *entry = library->l_ld;
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != DT_FLAGS)
        entry++;
    if (!entry || entry->d_tag != DT_FLAGS || !(entry->d_un.d_val & DF_STATIC_TLS) ||
        !library->l_addr)
        return 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the dynamic linker gives it as a number */
    const ElfW(Ehdr) *file = (const void *)library->l_addr;
    const ElfW(Phdr) *segments = (const void *)((const char *)file + file->e_phoff);
    for (int i = 0; i < file->e_phnum; i++)
        if (segments[i].p_type == PT_TLS)
            return segments[i].p_memsz + segments[i].p_align;
    return 0;
}

/* Of several values, the last counts. */
static void start_again_with(size_t needed)
{
    const char *given = getenv(VARIABLE), *last = NULL;
    char program[PATH_MAX] = "", *tunables;
    for (const char *at = given; at && (at = strstr(at, TUNABLE));)
        last = at += strlen(TUNABLE);
    if (!last || strtoull(last, NULL, 0) >= needed || !getauxval(AT_BASE) ||
        readlink("/proc/self/exe", program, sizeof program - 1) < 0 ||
        asprintf(&tunables, "%s:" TUNABLE "%zu", given, needed + SPARE_BYTES) < 0)
        return;
    setenv(VARIABLE, tunables, 1);
    free(tunables);
    execv(program, arguments);
}

EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
    static size_t needed;
    (void)cookie;
    const size_t own =
        has_started || lmid != LM_ID_BASE || !*map->l_name ? 0 : static_bytes_of(map);
    if (own)
        start_again_with(needed += own);
    return 0;
}

EXPORTED void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    has_started |= flag == LA_ACT_CONSISTENT;
}
