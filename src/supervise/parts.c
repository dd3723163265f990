#include "supervise/parts.h"

#include "cli/options.h"
#include "report/print.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct path command_path(void)
{
    struct path self = {0};
    if (readlink("/proc/self/exe", self.bytes, sizeof self.bytes - 1) < 0) {
        complain("/proc is not mounted");
        exit(EXIT_SETUP);
    }
    return self;
}

struct path part_path(const char *file)
{
    struct path self = command_path(), path;
    snprintf(path.bytes, sizeof path.bytes, "%s/lib/clsan/%s", dirname(dirname(self.bytes)), file);
    if (access(path.bytes, R_OK) != 0) {
        complain("%s is missing; build or install clsan again", path.bytes);
        exit(EXIT_SETUP);
    }
    return path;
}
