#include "protocol/session.h"

#include "base/files.h"
#include "base/json.h"
#include "finding/kinds.h"
#include "protocol/rewriting.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

struct session_state *session;
void (*session_watcher)(const json_t *message);
atomic_bool session_has_error;
static atomic_bool owes_stop;
static char home[PATH_MAX];

bool session_join(const char *folder)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/state", folder) >= (int)sizeof path)
        return false;
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    void *state = mmap(NULL, sizeof *session, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (state == MAP_FAILED)
        return false;
    snprintf(home, sizeof home, "%s", folder);
    session = state;
    return true;
}

/* A socket's path has room for 107 bytes, so it goes through the folder's descriptor. */
int session_socket(const char *name, int type, bool binds)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const int folder = open(home, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
    int descriptor = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
    if (descriptor >= 0 &&
        TEMP_FAILURE_RETRY(binds ? bind(descriptor, (void *)&address, sizeof address)
                                 : connect(descriptor, (void *)&address, sizeof address))) {
        close(descriptor);
        descriptor = -1;
    }
    close(folder);
    return descriptor;
}

static bool send_all(int descriptor, struct span data)
{
    for (size_t done = 0; done < data.length;) {
        const ssize_t put = TEMP_FAILURE_RETRY(
            send(descriptor, data.bytes + done, data.length - done, MSG_NOSIGNAL));
        if (put < 0)
            return false;
        done += (size_t)put;
    }
    return true;
}

static bool send_message(const json_t *message)
{
    struct text text = {0};
    text_add_json(&text, message, JSON_COMPACT);
    const int descriptor = text.failed ? -1 : session_socket("findings", SOCK_DGRAM, false);
    const bool is_sent = descriptor >= 0 && send_all(descriptor, span_of(&text));
    if (descriptor >= 0)
        close(descriptor);
    text_free(&text);
    return is_sent;
}

static bool is_traced(void)
{
    struct text status = {0};
    const bool is_alone = !read_file("/proc/self/status", 1 << 20, &status) ||
                          strstr(text_string(&status), "\nTracerPid:\t0\n");
    text_free(&status);
    return !is_alone;
}

/* Only the command knows whether an error is new and not suppressed. Its answer to a later message
 * shows that it has judged the error, and printed it. */
static void await_verdict(json_t *error)
{
    enum { LONGEST_WAIT_MS = 10000 };
    struct reporting_state *state = &session->reporting;
    const unsigned long long ticket = ++state->pauses_asked;
    const bool can_stop = is_traced();
    json_t *pause = json_pack("{sb sO*}", "pause", can_stop, "failure",
                              json_object_get(error, "trial") ? error : NULL);
    const bool is_sent = send_message(pause);
    json_decref(pause);
    state->pauses_answered += !is_sent;
    for (int i = 0; i < LONGEST_WAIT_MS && state->pauses_answered < ticket; i++)
        nanosleep(&(struct timespec){0, 1000000}, NULL);
    if (atomic_exchange(&state->stops_owed, 0) && can_stop)
        owes_stop = true;
}

void session_stop_if_owed(void)
{
    sigset_t blocked;
    if (owes_stop && pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 &&
        !sigismember(&blocked, SIGTRAP) && atomic_exchange(&owes_stop, false))
        raise(SIGTRAP);
}

/* The names of a kernel's files count from it, in a finding and in the advice on a launch. */
static void add_folder(json_t *message)
{
    char *folder = realpath(".", NULL);
    if (folder)
        json_object_set_new(message, "folder", json_textf("%s", folder));
    free(folder);
}

void session_send(json_t *message)
{
    const int saved = errno;
    if (json_object_get(message, "source") || json_object_get(message, "activity"))
        add_folder(message);
    if (session_watcher)
        session_watcher(message);
    send_message(message);
    if (severity_named(string_at(message, "severity")) == SEVERITY_ERROR) {
        session_has_error |= !json_object_get(message, "trial");
        if (session->settings.reporting.breaks)
            await_verdict(message);
        session_stop_if_owed();
    }
    json_decref(message);
    errno = saved;
}

bool session_ask(struct span request, struct text *reply)
{
    const int descriptor = session_socket("rewriter", SOCK_STREAM, false);
    if (descriptor < 0)
        return false;
    const bool answered = send_all(descriptor, request) && shutdown(descriptor, SHUT_WR) == 0 &&
                          read_all(descriptor, MESSAGE_LIMIT, reply) && reply->length;
    close(descriptor);
    return answered;
}
