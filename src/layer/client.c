/* What the package `clsan` calls, through ctypes: see python/clsan/_session.py. It may do so before
 * any loader has the layer. */
#include "layer/driver/driver.h"
#include "layer/launch/in_flight.h"
#include "layer/objects/handles.h"
#include "layer/python/origins.h"
#include "os/clock.h"
#include "os/module.h"
#include "os/process.h"
#include "protocol/python.h"

static bool has_session(void)
{
    return session || session_join();
}

OS_EXPORTED bool clsan_is_attached(void)
{
    return driver.clGetPlatformIDs;
}

OS_EXPORTED void clsan_enter_scope(uint64_t scope)
{
    stack_scope = scope;
}

OS_EXPORTED void clsan_add_source(const char *path)
{
    add_possible_source(path);
}

OS_EXPORTED void clsan_note_opened(const char *path)
{
    note_opened_file(path);
}

/* Whether the findings of all launches so far have gone out. It does not wait. */
OS_EXPORTED bool clsan_collect(void)
{
    return collect_all();
}

/* Whether a launch may be waiting for the program. */
OS_EXPORTED bool clsan_has_open_user_events(void)
{
    return has_open_user_events();
}

/* Whether the command has written TAKEN_FINDINGS_FILE, which the caller removes. */
OS_EXPORTED bool clsan_take_findings(bool takes_unscoped)
{
    enum { POLL_US = 200 };
    if (!has_session() || !send_take_findings(takes_unscoped))
        return false;
    SCOPED struct text path = text_new(TAKEN_FINDINGS_FILE, session_folder(), os_process_id());
    while (!os_path_is(text_string(&path), OS_EXISTS)) {
        if (!os_is_alive(session->command) || !os_path_is(session_folder(), OS_FOLDER))
            return false;
        os_sleep(POLL_US);
    }
    return true;
}

OS_EXPORTED void clsan_set_aside(int64_t number)
{
    if (has_session())
        send_set_aside(number);
}
