#include "protocol/session.h"

#include "os/memory.h"

#include <stdio.h>

struct session_state *session;
static char home[OS_PATH_BYTES];

static bool map_state(const char *folder, bool makes)
{
    char path[OS_PATH_BYTES];
    if (snprintf(path, sizeof path, "%s/state", folder) >= (int)sizeof path)
        return false;
    struct session_state *state = os_share_memory(path, sizeof *state, makes);
    if (!state)
        return false;
    snprintf(home, sizeof home, "%s", folder);
    session = state;
    return true;
}

bool session_make(const char *folder)
{
    return map_state(folder, true);
}

bool session_join(const char *folder)
{
    return map_state(folder, false);
}

const char *session_folder(void)
{
    return home;
}
