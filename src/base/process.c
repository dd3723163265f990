#include "base/process.h"

#include "base/files.h"

static int finish(int child, int reader, size_t limit, struct text *output)
{
    struct os_ending ending = {.status = -1};
    const bool is_read = read_all(reader, limit, output);
    const int reason = errno;
    if (!is_read)
        os_end_tree(child);
    os_wait(child, true, &ending);
    errno = is_read ? errno : reason;
    return is_read ? ending.status : -1;
}

int run_for_output(struct os_command command, struct span input, size_t limit, struct text *output,
                   struct text *errors)
{
    int ends[2] = {-1, -1};
    const int source = os_open_temporary(input.bytes, input.length);
    const int log = errors ? os_open_temporary("", 0) : -1;
    const bool is_ready = source >= 0 && (log >= 0 || !errors) && os_make_pipe(ends);
    command.streams[OS_INPUT] = source;
    command.streams[OS_OUTPUT] = ends[1];
    command.streams[OS_ERRORS] = log;
    const int child = is_ready ? os_start(&command) : -1;
    os_close(ends[1]);
    const int status = child < 0 ? -1 : finish(child, ends[0], limit, output);
    if (status >= 0 && errors && os_rewind(log))
        read_all(log, limit, errors);
    os_close(ends[0]);
    os_close(source);
    os_close(log);
    return status;
}
