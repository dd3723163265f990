#include "compare/devices.h"

#include "report/print.h"
#include "supervise/child.h"
#include "supervise/parts.h"

enum { LISTING_SECONDS = 120 };

const json_t *list_devices(void)
{
    static json_t *list;
    static bool has_listed;
    if (has_listed)
        return list;
    has_listed = true;
    const struct path replayer = part_path(REPLAY_FILE);
    SCOPED struct text folder = {0}, log = {0};
    make_scratch(&folder);
    struct child child = {.arguments = (const char *[]){replayer.bytes, NULL},
                          .folder = folder.bytes,
                          .seconds = LISTING_SECONDS};
    if (run_child(&child) && child.ending.status == 0)
        read_in(folder.bytes, "log", &log);
    const char *start = strstr(text_string(&log), "\n[{");
    if (log.length)
        list = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : json_array();
    return list;
}

void require_device(void)
{
    if (device_count())
        return;
    if (interruption())
        exit(os_status_for_signal(interruption()));
    exit_with(EXIT_SETUP, "%s; try `clsan doctor`",
              list_devices() ? "there is no OpenCL device"
                             : "a driver crashed or hung while the devices were listed");
}

static bool is_named(const json_t *device, size_t number, const char *given)
{
    if (!given[strspn(given, "0123456789")])
        return *given && strtoul(given, NULL, 10) == number;
    return find_any_case(string_at(device, "name"), given) ||
           find_any_case(string_at(device, "platform"), given) ||
           find_any_case(string_at(device, "version"), given);
}

int device_named(const char *given)
{
    int found = -1, count = 0;
    require_device();
    EACH_ITEM (device, list_devices()) {
        if (is_named(device, device_index, given)) {
            found = (int)device_index;
            count++;
        }
    }
    if (count != 1)
        exit_with(EXIT_USAGE, "%s device matches `%s`; `clsan devices` gives their numbers",
                  count ? "more than one" : "no", given);
    return found;
}

int captured_device(const json_t *capture)
{
    const json_t *own = json_object_get(capture, "device");
    EACH_ITEM (device, list_devices())
        if (strcmp(string_at(device, "name"), string_at(own, "name")) == 0 &&
            strcmp(string_at(device, "driver"), string_at(own, "driver")) == 0)
            return (int)device_index;
    return -1;
}
