#include "protocol/session.h"

#include "os/memory.h"

#include <stdio.h>

struct session_state *session;
static char home[OS_PATH_BYTES];

bool session_join(const char *folder)
{
    char path[OS_PATH_BYTES];
    if (snprintf(path, sizeof path, "%s/" STATE_FILE, folder) >= (int)sizeof path)
        return false;
    struct session_state *state = os_share_memory(path, sizeof *state, false);
    if (!state)
        return false;
    snprintf(home, sizeof home, "%s", folder);
    session = state;
    return true;
}

const char *session_folder(void)
{
    return home;
}
