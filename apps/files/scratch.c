#include "files/scratch.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "files/output.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct scratch {
    int descriptor;
    const char *beside;
};

struct scratch *scratch_open(void)
{
    const struct output *output = output_latest();
    char *name = formatted("%s-XXXXXX", output->temporary);
    struct scratch *scratch = allocate(1, sizeof *scratch);
    *scratch = (struct scratch){mkostemp(name, O_CLOEXEC), output->path};
    if (scratch->descriptor < 0 || unlink(name))
        fail("cannot make a temporary file beside %s: %m", output->path);
    free(name);
    return scratch;
}

void scratch_write(struct scratch *scratch, size_t offset, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t now = pwrite(scratch->descriptor, (const char *)data + done, bytes - done,
                                   (off_t)(offset + done));
        if (now <= 0)
            fail("cannot write a temporary copy of the input beside %s: %m", scratch->beside);
        done += (size_t)now;
    }
}

void scratch_read(struct scratch *scratch, size_t offset, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t now =
            pread(scratch->descriptor, (char *)data + done, bytes - done, (off_t)(offset + done));
        if (now <= 0)
            fail("cannot read the temporary file beside %s: %m", scratch->beside);
        done += (size_t)now;
    }
}

void scratch_close(struct scratch *scratch)
{
    if (scratch)
        close(scratch->descriptor);
    free(scratch);
}
