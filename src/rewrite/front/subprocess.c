#include "rewrite/front/subprocess.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int memory_descriptor(struct span contents)
{
    const int descriptor = memfd_create("clsan", 0);
    if (descriptor < 0 || !write_all(descriptor, contents) || lseek(descriptor, 0, SEEK_SET) != 0)
        give_up("the rewriter could not make a file: %s", strerror(errno));
    return descriptor;
}

const char *memory_file(struct span contents)
{
    return arena_format("/proc/self/fd/%d", memory_descriptor(contents));
}

bool run_process(struct list arguments, struct span input, size_t limit, struct span *output)
{
    const int errors = memory_descriptor((struct span){"", 0});
    int ends[2], status;
    pid_t child;
    posix_spawn_file_actions_t actions;
    if (pipe2(ends, O_CLOEXEC) != 0)
        give_up("the rewriter could not make a pipe: %s", strerror(errno));
    list_add(&arguments, NULL);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, memory_descriptor(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    const char *program = arguments.items[0];
    const int error =
        posix_spawn(&child, program, &actions, NULL, (char **)arguments.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        give_up("%s could not be run: %s", program, strerror(error));
    close(ends[1]);

    struct text text = {0};
    if (!read_all(ends[0], limit, &text)) {
        kill(child, SIGKILL);
        give_up("its source is past the limit of %zu MiB once preprocessed", limit >> 20);
    }
    const bool succeeded = waitpid(child, &status, 0) == child && status == 0;
    if (!succeeded) {
        text_free(&text);
        lseek(errors, 0, SEEK_SET);
        read_all(errors, limit, &text);
    }
    *output = arena_keep(&text);
    return succeeded;
}
