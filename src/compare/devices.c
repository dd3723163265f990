#include "compare/devices.h"

#include "report/print.h"
#include "supervise/child.h"
#include "supervise/parts.h"

#include <stdlib.h>
#include <string.h>

enum { LISTING_SECONDS = 120 };

/* NULL if it failed. */
static json_t *ask_replayer(void)
{
    const struct path replayer = part_path(REPLAY_FILE);
    struct text folder = {0}, log = {0};
    make_scratch(&folder);
    struct child child = {.arguments = (const char *[]){replayer.bytes, NULL},
                          .folder = folder.bytes,
                          .seconds = LISTING_SECONDS};
    if (run_child(&child) && child.ending.status == 0)
        read_in(folder.bytes, "log", &log);
    const char *start = strstr(text_string(&log), "\n[{");
    json_t *list = start        ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL)
                   : log.length ? json_array()
                                : NULL;
    text_free(&folder);
    text_free(&log);
    return list;
}

const struct devices *list_devices(void)
{
    static struct devices devices;
    static struct text items;
    static json_t *list;
    if (list || devices.has_failed)
        return &devices;
    json_t *entry;
    size_t index;
    list = ask_replayer();
    json_array_foreach (list, index, entry) {
        const struct device device = {string_at(entry, "name"),    string_at(entry, "platform"),
                                      string_at(entry, "version"), string_at(entry, "driver"),
                                      string_at(entry, "type"),    entry};
        text_add_bytes(&items, &device, sizeof device);
    }
    devices = (struct devices){(void *)items.bytes, items.length / sizeof *devices.items, !list};
    return &devices;
}

const struct devices *required_devices(void)
{
    const struct devices *devices = list_devices();
    if (devices->count)
        return devices;
    if (!interruption())
        complain("%s; try `clsan doctor`",
                 devices->has_failed ? "a driver crashed or hung while the devices were listed"
                                     : "there is no OpenCL device");
    exit(interruption() ? 128 + interruption() : EXIT_SETUP);
}

int device_named(const char *given)
{
    const struct devices *devices = required_devices();
    const bool is_number = !given[strspn(given, "0123456789")];
    int found = -1, count = 0;
    for (size_t i = 0; *given && i < devices->count; i++) {
        const struct device *device = &devices->items[i];
        if (is_number
                ? strtoul(given, NULL, 10) == i
                : find_any_case(device->name, given) || find_any_case(device->platform, given) ||
                      find_any_case(device->version, given)) {
            found = (int)i;
            count++;
        }
    }
    if (count == 1)
        return found;
    complain("%s device matches `%s`; `clsan devices` gives their numbers",
             count ? "more than one" : "no", given);
    exit(EXIT_USAGE);
}

int captured_device(const json_t *capture)
{
    const struct devices *devices = list_devices();
    const json_t *own = json_object_get(capture, "device");
    for (size_t i = 0; i < devices->count; i++)
        if (strcmp(devices->items[i].name, string_at(own, "name")) == 0 &&
            strcmp(devices->items[i].driver, string_at(own, "driver")) == 0)
            return (int)i;
    return -1;
}
