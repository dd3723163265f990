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

enum { CACHE_LIMIT = 1 << 30, REWRITER_SECONDS = 120 };

static struct path rewriter;
static char folder[OS_PATH_BYTES / 2]; /* empty if there is no session */
static int64_t cache_changed_at;       /* before the program started */

/* A cache that cannot be written is replaced by one that lasts for this run. */
static void choose_cache(void)
{
    char *cache OS_FREED = os_cache_folder("clsan");
    const bool is_usable =
        cache && make_folders(cache) && os_path_is(cache, OS_FOLDER | OS_WRITABLE | OS_RUNNABLE);
    snprintf(session->cache, sizeof session->cache, "%s", is_usable ? cache : folder);
    cache_changed_at = store_last_change(session->cache);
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

static bool list_variables(struct text *list)
{
    SCOPED struct text joining = text_new(SESSION_VARIABLE "=%s", folder);
    char *injecting OS_FREED = os_inject(parts_folder().bytes, folder);
    fields_add(list, span_of(&joining));
    /* These caches may hold binaries from before clsan, whose source it does not know. */
    if (!getenv("PYOPENCL_NO_CACHE"))
        fields_add_string(list, "PYOPENCL_NO_CACHE=1");
    fields_add_string(list, "OPENCV_OPENCL_CACHE_ENABLE=0");
    fields_add_string(list, "CLFFT_CACHE_PATH");
    for (const char *entry = injecting; entry && *entry; entry += strlen(entry) + 1)
        fields_add_string(list, entry);
    return injecting && !list->failed;
}

bool server_open(struct server *server, const struct settings *settings)
{
    for (const char *const *file = os_injected_files; *file; file++)
        part_path(*file);
    rewriter = part_path(REWRITER_FILE);
    *server = (struct server){.messages = -1, .requests = -1};
    snprintf(folder, sizeof folder, "%s/clsan-XXXXXX", os_injection_base());
    if (!os_make_unique_folder(folder)) {
        complain("cannot make a folder in %s: %s; set %s to another", os_injection_base(),
                 strerror(errno), os_temporary_variable);
        *folder = '\0';
        return false;
    }
    if (make_state(settings) && list_variables(&server->variables) &&
        (server->messages = os_listen(folder, MESSAGE_CHANNEL, OS_MESSAGES)) >= 0 &&
        (server->requests = os_listen(folder, REWRITER_CHANNEL, OS_REQUESTS)) >= 0)
        return true;
    complain("cannot set up %s: %s; set %s to another folder", folder, strerror(errno),
             os_temporary_variable);
    server_close(server);
    session_remove();
    return false;
}

/* As helpers, they are spared by a Ctrl-C that the program survives. */
void server_answer(const struct server *server)
{
    for (int request; (request = os_accept(server->requests)) >= 0; os_close(request)) {
        const struct os_command command = {.arguments = (const char *[]){rewriter.bytes, NULL},
                                           .variables = rewriter_variables,
                                           .streams = {request, request, -1},
                                           .is_helper = true,
                                           .seconds = REWRITER_SECONDS * 5,
                                           .processor_seconds = REWRITER_SECONDS};
        if (os_start(&command) < 0)
            complain("cannot start %s: %s", rewriter.bytes, strerror(errno));
    }
}

void server_close(struct server *server)
{
    os_stop_listening(server->messages, OS_MESSAGES);
    os_stop_listening(server->requests, OS_REQUESTS);
    text_free(&server->variables);
}

void session_remove(void)
{
    if (!*folder)
        return;
    if (session && store_last_change(session->cache) != cache_changed_at)
        store_trim(session->cache, CACHE_LIMIT);
    session_leave();
    os_remove_folder(folder);
    *folder = '\0';
}
