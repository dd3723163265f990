#include "supervise/parts.h"

#include "os/process.h"
#include "report/print.h"

#define PARTS "/lib/clsan"

/* The running program is the command, in bin/, or one of its parts. */
static struct path in_installation(const char *tail)
{
    struct path self, path;
    if (!os_own_program(self.bytes, sizeof self.bytes))
        exit_with(EXIT_SETUP, "/proc is not mounted");
    for (int i = 0, levels = 2; i < levels; i++) {
        const size_t name_at = (size_t)(os_file_name(self.bytes) - self.bytes);
        self.bytes[name_at ? name_at - 1 : 0] = '\0';
        levels += !i && ends_with(self.bytes, PARTS);
    }
    snprintf(path.bytes, sizeof path.bytes, "%.*s%s", OS_PATH_BYTES - 16, self.bytes, tail);
    return path;
}

struct path command_path(void)
{
    struct path self;
    const bool is_command = os_own_program(self.bytes, sizeof self.bytes) &&
                            strcmp(os_file_name(self.bytes), DEBUGGER_FILE) != 0;
    return is_command ? self : in_installation("/bin/clsan" OS_PROGRAM_SUFFIX);
}

struct path parts_folder(void)
{
    return in_installation(PARTS);
}

struct path part_path(const char *file)
{
    struct path path;
    if (snprintf(path.bytes, sizeof path.bytes, "%s/%s", parts_folder().bytes, file) < 0 ||
        !os_path_is(path.bytes, OS_READABLE))
        exit_with(EXIT_SETUP, "%s is missing; build or install clsan again", path.bytes);
    return path;
}
