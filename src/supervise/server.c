#include "supervise/server.h"

#include "base/files.h"
#include "base/store.h"
#include "os/channel.h"
#include "os/inject.h"
#include "os/process.h"
#include "protocol/rewriter_client.h"
#include "protocol/rewriting.h"
#include "report/print.h"
#include "supervise/parts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LIMIT = 1 << 30, REWRITER_SECONDS = 120 };

static struct path rewriter;
static char folder[OS_PATH_BYTES / 2]; /* empty if there is no session */

/* A cache that cannot be written is replaced by one that lasts for this run. */
static void choose_cache(void)
{
    char *cache = os_cache_folder("clsan");
    struct os_status status;
    const bool is_usable = cache && make_folders(cache) && os_path_status(cache, &status) &&
                           status.is_folder && os_path_is(cache, OS_WRITABLE | OS_RUNNABLE);
    snprintf(session->cache, sizeof session->cache, "%s", is_usable ? cache : folder);
    free(cache);
}

static bool make_state(const struct settings *settings)
{
    struct os_status status;
    if (!session_make(folder))
        return false;
    session->settings = *settings;
    session->command = os_process_id();
    os_path_status(rewriter.bytes, &status);
    snprintf(session->stamp, sizeof session->stamp,
             CLSAN_VERSION " " REWRITING_VERSION " %llu %lld %u", (unsigned long long)status.size,
             (long long)status.modified, settings->checks & GROUPS_ON_DEVICE);
    choose_cache();
    return true;
}

static void set_variable(const char *name, const char *value, void *list)
{
    SCOPED struct text entry = text_new("%s=%s", name, value);
    fields_add(list, span_of(&entry));
}

static bool list_variables(struct text *list)
{
    set_variable(SESSION_VARIABLE, folder, list);
    /* These caches may hold binaries from before clsan, whose source it does not know. */
    set_variable("PYOPENCL_NO_CACHE", "1", list);
    set_variable("OPENCV_OPENCL_CACHE_ENABLE", "0", list);
    fields_add_string(list, "CLFFT_CACHE_PATH");
    return os_inject(parts_folder().bytes, folder, set_variable, list) && !list->failed;
}

bool server_open(struct server *server, const struct settings *settings)
{
    for (const char *const *file = os_injected_files; *file; file++)
        part_path(*file);
    rewriter = part_path(REWRITER_FILE);
    *server = (struct server){.messages = -1, .requests = -1};
    snprintf(folder, sizeof folder, "%s/clsan-XXXXXX", os_injection_base());
    if (!os_make_unique_folder(folder)) {
        complain("cannot make a folder in %s: %s; set TMPDIR to another", os_injection_base(),
                 strerror(errno));
        *folder = '\0';
        return false;
    }
    if (make_state(settings) && list_variables(&server->variables) &&
        (server->messages = os_listen_for_messages(folder, MESSAGE_CHANNEL)) >= 0 &&
        (server->requests = os_listen_for_requests(folder, REWRITER_CHANNEL)) >= 0)
        return true;
    complain("cannot set up %s: %s; set TMPDIR to another folder", folder, strerror(errno));
    server_close(server);
    session_remove();
    return false;
}

/* As helpers, they are spared by a Ctrl-C that the program survives. */
void server_answer(const struct server *server)
{
    for (int request; (request = os_accept(server->requests)) >= 0; os_close(request))
        os_start(&(struct os_command){.arguments = (const char *[]){rewriter.bytes, NULL},
                                      .streams = {request, request, -1},
                                      .is_helper = true,
                                      .seconds = REWRITER_SECONDS * 5,
                                      .processor_seconds = REWRITER_SECONDS});
}

void server_close(struct server *server)
{
    os_close(server->messages);
    os_close(server->requests);
    text_free(&server->variables);
}

void session_remove(void)
{
    if (!*folder)
        return;
    if (session && session->launches)
        store_trim(session->cache, CACHE_LIMIT);
    os_remove_folder(folder);
    *folder = '\0';
}
