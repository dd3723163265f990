#include "supervise/parts.h"

#include "os/process.h"
#include "report/print.h"

struct path command_path(void)
{
    struct path self;
    if (!os_own_program(self.bytes, sizeof self.bytes))
        exit_with(EXIT_SETUP, "/proc is not mounted");
    return self;
}

struct path parts_folder(void)
{
    struct path self = command_path(), folder;
    for (int i = 0; i < 2; i++) {
        const size_t name_at = (size_t)(os_file_name(self.bytes) - self.bytes);
        self.bytes[name_at ? name_at - 1 : 0] = '\0';
    }
    snprintf(folder.bytes, sizeof folder.bytes, "%.*s/lib/clsan", OS_PATH_BYTES - 16, self.bytes);
    return folder;
}

struct path part_path(const char *file)
{
    struct path path;
    if (snprintf(path.bytes, sizeof path.bytes, "%s/%s", parts_folder().bytes, file) < 0 ||
        !os_path_is(path.bytes, OS_READABLE))
        exit_with(EXIT_SETUP, "%s is missing; build or install clsan again", path.bytes);
    return path;
}
