#include "protocol/session.h"

#include "base/files.h"
#include "os/memory.h"

struct session_state *session;
static char home[OS_PATH_BYTES];

bool session_join(const char *folder)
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
           replace_file(text_string(&path), span_of(&zeros)) && session_join(folder);
}

const char *session_folder(void)
{
    return home;
}
