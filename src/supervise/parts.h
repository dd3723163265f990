/* Where the command and its other files are. If one is missing, these say so and exit. */
#pragma once
#include "os/file.h"
#include "protocol/programs.h"

struct path {
    char bytes[OS_PATH_BYTES];
};

struct path command_path(void);
struct path parts_folder(void);
struct path part_path(const char *file);
