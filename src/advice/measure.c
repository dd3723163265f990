#include "advice/causes.h"
#include "base/files.h"
#include "base/store.h"
#include "protocol/rewriting.h"
#include "protocol/session.h"
#include "report/print.h"
#include "supervise/parts.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define SPEEDS_FILE "clsan-speeds"

enum { LONGEST_PART_S = 30, TEST_NUMBERS = 7 };

static _Noreturn void become_part(const char *path, const char *const *arguments, int input,
                                  int output)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm(LONGEST_PART_S);
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0 && dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(nowhere, STDERR_FILENO) >= 0)
        execv(path, (char *const *)arguments);
    _exit(EXIT_FAILURE);
}

bool run_part(const char *const *arguments, struct span input, struct text *output)
{
    const struct path path = part_path(arguments[0]);
    const int in = memfd_create("input", MFD_CLOEXEC), out = memfd_create("output", MFD_CLOEXEC);
    int status = -1;
    const pid_t child =
        in >= 0 && out >= 0 && write_all(in, input) && lseek(in, 0, SEEK_SET) == 0 ? fork() : -1;
    if (child == 0)
        become_part(path.bytes, arguments, in, out);
    const bool is_done = child > 0 && waitpid(child, &status, 0) == child && status == 0 &&
                         lseek(out, 0, SEEK_SET) == 0 && read_all(out, MESSAGE_LIMIT, output);
    close(in);
    close(out);
    return is_done;
}

struct speeds measure(const struct suspect *suspect, struct test *test)
{
    static bool has_complained;
    const size_t numbers[TEST_NUMBERS] = {test->bytes,    test->struct_bytes, test->range[0],
                                          test->range[1], test->range[2],     test->groups[0],
                                          test->groups[1]};
    char words[TEST_NUMBERS][24];
    const char *arguments[TEST_NUMBERS + 4] = {SPEEDS_FILE, string_at(suspect->device, "name"),
                                               text_string(&test->options)};
    struct text key = {0}, answer = {0};
    text_format(&key, "%s %s %s", CLSAN_VERSION, string_at(suspect->device, "identity"),
                arguments[2]);
    for (size_t i = 0; i < TEST_NUMBERS; i++) {
        snprintf(words[i], sizeof words[i], "%zu", numbers[i]);
        text_format(&key, " %s", arguments[3 + i] = words[i]);
    }
    if (!store_get(session->cache, "speeds", span_of(&key), &answer) &&
        run_part(arguments, (struct span){"", 0}, &answer))
        store_put(session->cache, "speeds", span_of(&key), span_of(&answer));
    char *rest;
    const double items = (double)(test->range[0] * test->range[1] * test->range[2]);
    struct speeds speeds = {.slow = strtod(text_string(&answer), &rest) / items};
    speeds.fast = strtod(rest, NULL) / items;
    if (!(speeds.fast > 0)) {
        if (!has_complained)
            complain("a test of speed did not run on %s, so some advice may be missing",
                     arguments[1]);
        has_complained = true;
        speeds = (struct speeds){0};
    }
    text_free(&key);
    text_free(&answer);
    text_free(&test->options);
    return speeds;
}
