#include "supervise/session.h"

#include "base/files.h"
#include "base/store.h"
#include "inject/loader/handover.h"
#include "os/channel.h"
#include "protocol/rewriter_client.h"
#include "protocol/rewriting.h"
#include "report/print.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CACHE_LIMIT = 1 << 30 };

/* The dynamic linker's lists are split at spaces and colons. */
#define SEPARATORS " :"

static struct path inside(const struct meeting *meeting, const char *name)
{
    struct path path;
    snprintf(path.bytes, sizeof path.bytes, "%.*s/%s", PATH_MAX / 2, meeting->folder.bytes, name);
    return path;
}

/* A cache that cannot be written is replaced by one that lasts for this run. */
static void choose_cache(const struct meeting *meeting, char *cache)
{
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (base && *base == '/')
        snprintf(cache, PATH_MAX, "%s/clsan", base);
    else if (home && *home == '/')
        snprintf(cache, PATH_MAX, "%s/.cache/clsan", home);
    struct stat status;
    if (!*cache || !make_folders(cache) || stat(cache, &status) != 0 || !S_ISDIR(status.st_mode) ||
        access(cache, W_OK | X_OK) != 0)
        memcpy(cache, meeting->folder.bytes, PATH_MAX);
}

static bool write_state(const struct meeting *meeting, struct settings settings,
                        const char *rewriter)
{
    struct session_state state = {.settings = settings};
    struct stat status = {0};
    stat(rewriter, &status);
    snprintf(state.stamp, sizeof state.stamp,
             CLSAN_VERSION " " REWRITING_VERSION " %lld %lld.%ld %u", (long long)status.st_size,
             (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
             settings.checks & GROUPS_ON_DEVICE);
    choose_cache(meeting, state.cache);
    return replace_file(inside(meeting, "state").bytes,
                        (struct span){(char *)&state, sizeof state});
}

bool meeting_open(struct meeting *meeting, struct settings settings)
{
    static const char *const needed[] = {LAYER_FILE, SHIM_FILE, PRELOAD_FILE, AUDIT_FILE};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        part_path(needed[i]);
    const struct path rewriter = part_path(REWRITER_FILE), parts = part_path("");
    const char *base = getenv("TMPDIR");
    base = base && *base == '/' && !strpbrk(base, SEPARATORS) ? base : "/tmp";
    *meeting = (struct meeting){.findings = -1, .rewriter = -1};
    snprintf(meeting->folder.bytes, PATH_MAX, "%s/clsan-XXXXXX", base);
    if (!mkdtemp(meeting->folder.bytes)) {
        complain("cannot make a folder in %s: %s; set TMPDIR to another", base, strerror(errno));
        return false;
    }
    if (write_state(meeting, settings, rewriter.bytes) && session_join(meeting->folder.bytes) &&
        (meeting->whereabouts = session) &&
        symlink(parts.bytes, inside(meeting, "parts").bytes) == 0) {
        meeting->whereabouts->command = getpid();
        meeting->findings = os_listen_for_messages(meeting->folder.bytes, MESSAGE_CHANNEL);
        meeting->rewriter = os_listen_for_requests(meeting->folder.bytes, REWRITER_CHANNEL);
    }
    if (meeting->findings >= 0 && meeting->rewriter >= 0)
        return true;
    complain("cannot set up %s: %s; set TMPDIR to another folder", meeting->folder.bytes,
             strerror(errno));
    remove_folder(meeting->folder.bytes);
    return false;
}

void meeting_close(struct meeting *meeting)
{
    close(meeting->findings);
    close(meeting->rewriter);
    if (session->launches)
        store_trim(session->cache, CACHE_LIMIT);
    remove_folder(meeting->folder.bytes);
}

/* Any entry for the same file, as from a clsan that runs this one, is left out. */
static void add_to_list(const struct meeting *meeting, const char *variable, const char *file,
                        bool goes_first)
{
    struct text own = {0}, others = {0}, list = {0};
    const struct path direct = part_path(file);
    if (strpbrk(direct.bytes, SEPARATORS))
        text_format(&own, "%s/%s", inside(meeting, "parts").bytes, file);
    else
        text_add(&own, direct.bytes);
    const char *given = getenv(variable);
    char *old = strdup(given ? given : ""), *rest = old;
    for (const char *entry; (entry = strsep(&rest, ":"));)
        if (*entry && strcmp(basename(entry), file) != 0)
            text_format(&others, goes_first ? ":%s" : "%s:", entry);
    text_format(&list, "%s%s", text_string(goes_first ? &own : &others),
                text_string(goes_first ? &others : &own));
    setenv(variable, text_string(&list), 1);
    free(old);
    text_free(&own);
    text_free(&others);
    text_free(&list);
}

/* Of a list of options, the last wins, so the user's own come after. */
static void set_default(const char *variable, const char *option)
{
    struct text options = {0};
    const char *own = getenv(variable);
    text_format(&options, "%s%s%s", option, own ? ":" : "", own ? own : "");
    setenv(variable, text_string(&options), 1);
    text_free(&options);
}

void meeting_invite(const struct meeting *meeting)
{
    setenv(SESSION_VARIABLE, meeting->folder.bytes, 1);
    /* ocl-icd cuts the list at its first colon in place, so that children see only the first. */
    add_to_list(meeting, "OPENCL_LAYERS", LAYER_FILE, true);
    add_to_list(meeting, "LD_PRELOAD", PRELOAD_FILE, false);
    add_to_list(meeting, "LD_AUDIT", AUDIT_FILE, false);

    /* AddressSanitizer would abort for not being the first library. */
    set_default("ASAN_OPTIONS", "verify_asan_link_order=0");
    /* With an audit library, glibc sizes static TLS before it has seen the program's libraries. One
     * that needs much of it, as jemalloc does, would not load. */
    set_default("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=4096");

    /* These caches may hold binaries from before clsan, whose source it does not know. */
    setenv("PYOPENCL_NO_CACHE", "1", 1);
    setenv("OPENCV_OPENCL_CACHE_ENABLE", "0", 1);
    unsetenv("CLFFT_CACHE_PATH");
}
