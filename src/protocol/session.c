#include "protocol/session.h"

#include "base/files.h"
#include "os/memory.h"
#include "os/process.h"

struct session_state *session;
static char home[OS_PATH_BYTES];

static bool map_state(const char *folder)
{
    SCOPED struct text path = text_new("%s/state", folder);
    const int file = os_open(text_string(&path), OS_TO_UPDATE);
    struct session_state *state = file < 0 ? NULL : os_map(file, sizeof *state, true);
    os_close(file);
    if (!state)
        return false;
    snprintf(home, sizeof home, "%s", folder);
    session = state;
    return true;
}

/* The zeros are really written, since a full disk would else be a crash at the first store. */
bool session_make(const char *folder)
{
    SCOPED struct text path = text_new("%s/state", folder), zeros = {0};
    return text_grow(&zeros, sizeof *session) &&
           replace_file(text_string(&path), span_of(&zeros)) && map_state(folder);
}

bool session_join(void)
{
    char *folder OS_FREED = os_variable(SESSION_VARIABLE);
    return folder && map_state(folder);
}

void session_leave(void)
{
    static struct session_state copy;
    if (!session || session == &copy)
        return;
    memcpy(&copy, session, sizeof copy);
    os_unmap(session, sizeof copy);
    session = &copy;
}

const char *session_folder(void)
{
    return home;
}
