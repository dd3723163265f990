#include "files/output.h"

#include "common/messages.h"
#include "common/sizes.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct output *volatile outputs;

static void remove_temporaries(void)
{
    for (const struct output *output = outputs; output; output = output->next)
        unlink(output->temporary);
}

static void on_signal(int number)
{
    remove_temporaries();
    signal(number, SIG_DFL);
    raise(number);
}

static void arrange_removal(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (signal(fatal[i], on_signal) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    atexit(remove_temporaries);
}

// The permissions of the file that is there, or of a new one.
static mode_t mode_for(const char *path)
{
    struct stat about;
    if (stat(path, &about)) {
        const mode_t mask = umask(0);
        umask(mask);
        return 0666 & ~mask;
    }
    if (!S_ISREG(about.st_mode))
        fail("cannot write %s: it is not a regular file", path);
    if (access(path, W_OK))
        fail("cannot write %s: %m", path);
    return about.st_mode & 0777;
}

struct output *output_open(const char *path)
{
    if (!outputs)
        arrange_removal();
    const mode_t mode = mode_for(path);
    struct output *output = allocate(1, sizeof *output);
    output->path = formatted("%s", path);
    // A symbolic link stays, and the file that it names is replaced.
    if (!(output->target = realpath(path, NULL)))
        output->target = formatted("%s", path);
    const int folder = (int)(basename(output->target) - output->target);
    output->temporary = formatted("%.*s.partial-XXXXXX", folder, output->target);

    const int descriptor = mkostemp(output->temporary, O_CLOEXEC);
    if (descriptor < 0)
        fail("cannot write %s: %m", path);
    output->next = outputs;
    outputs = output;
    fchmod(descriptor, mode); // not every file system has permissions
    if (!(output->stream = fdopen(descriptor, "wb")))
        fail("cannot write %s: %m", path);
    return output;
}

void output_write(struct output *output, const void *data, size_t bytes)
{
    if (fwrite(data, 1, bytes, output->stream) != bytes)
        fail("cannot write %s: %m", output->path);
}

void output_seek(struct output *output, size_t offset)
{
    if (fseeko(output->stream, (off_t)offset, SEEK_SET))
        fail("cannot write %s: %m", output->path);
}

const struct output *output_latest(void)
{
    return outputs;
}

void outputs_commit(void)
{
    for (struct output *output = outputs; output; output = output->next)
        if (fclose(output->stream))
            fail("cannot write %s: %m", output->path);
    for (struct output *output; (output = outputs);) {
        if (rename(output->temporary, output->target))
            fail("cannot write %s: %m", output->path);
        outputs = output->next;
        free(output->path);
        free(output->target);
        free(output->temporary);
        free(output);
    }
}
