#include "files/scratch.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "common/system.h"
#include "files/output.h"

#include <stdlib.h>

struct scratch {
    FILE *stream;
    const char *beside;
};

struct scratch *scratch_open(void)
{
    const struct output *output = output_latest();
    char *name = formatted("%s-XXXXXX", output->temporary);
    struct scratch *scratch = allocate(1, sizeof *scratch);
    *scratch = (struct scratch){create_unique(name), output->path};
    if (!scratch->stream || remove(name))
        fail_with_errno("cannot make a temporary file beside %s", output->path);
    setvbuf(scratch->stream, NULL, _IONBF, 0);
    free(name);
    return scratch;
}

void scratch_write(struct scratch *scratch, size_t offset, const void *data, size_t bytes)
{
    if (fseeko(scratch->stream, (off_t)offset, SEEK_SET) ||
        fwrite(data, 1, bytes, scratch->stream) != bytes)
        fail_with_errno("cannot write a temporary copy of the input beside %s", scratch->beside);
}

void scratch_read(struct scratch *scratch, size_t offset, void *data, size_t bytes)
{
    if (fseeko(scratch->stream, (off_t)offset, SEEK_SET) ||
        fread(data, 1, bytes, scratch->stream) != bytes)
        fail_with_errno("cannot read the temporary file beside %s", scratch->beside);
}

void scratch_close(struct scratch *scratch)
{
    if (scratch)
        fclose(scratch->stream);
    free(scratch);
}
