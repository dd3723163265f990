#include "files/output.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "common/system.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct output *volatile outputs;

static void remove_temporaries(void)
{
    for (const struct output *output = outputs; output; output = output->next)
        unlink(output->temporary);
}

static void require_replaceable(const char *path)
{
    struct stat about;
    if (stat(path, &about))
        return;
    if (!S_ISREG(about.st_mode))
        fail("cannot write %s: it is not a regular file", path);
    if (access(path, W_OK))
        fail_with_errno("cannot write %s", path);
}

struct output *output_open(const char *path)
{
    if (!outputs) {
        before_fatal_signals(remove_temporaries);
        atexit(remove_temporaries);
    }
    require_replaceable(path);
    struct output *output = allocate(1, sizeof *output);
    output->path = formatted("%s", path);
    // A symbolic link stays, and the file that it names is replaced.
    if (!(output->target = real_path(path)))
        output->target = formatted("%s", path);
    const int folder = (int)(file_name(output->target) - output->target);
    output->temporary = formatted("%.*s.partial-XXXXXX", folder, output->target);
    if (!(output->stream = create_unique(output->temporary)))
        fail_with_errno("cannot write %s", path);
    output->next = outputs;
    outputs = output;
    inherit_permissions(output->stream, path);
    return output;
}

void output_write(struct output *output, const void *data, size_t bytes)
{
    if (fwrite(data, 1, bytes, output->stream) != bytes)
        fail_with_errno("cannot write %s", output->path);
}

void output_seek(struct output *output, size_t offset)
{
    if (fseeko(output->stream, (off_t)offset, SEEK_SET))
        fail_with_errno("cannot write %s", output->path);
}

const struct output *output_latest(void)
{
    return outputs;
}

void outputs_commit(void)
{
    for (struct output *output = outputs; output; output = output->next)
        if (fclose(output->stream))
            fail_with_errno("cannot write %s", output->path);
    for (struct output *output; (output = outputs);) {
        if (!replace_file(output->temporary, output->target))
            fail_with_errno("cannot write %s", output->path);
        outputs = output->next;
        free(output->path);
        free(output->target);
        free(output->temporary);
        free(output);
    }
}
