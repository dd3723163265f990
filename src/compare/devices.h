/* The devices of this machine. A helper process lists them, since a driver may crash or hang. */
#pragma once
#include "base/json.h"

struct device {
    const char *name, *platform, *version, *driver, *type;
    json_t *entry; /* as a capture has it */
};

struct devices {
    const struct device *items;
    size_t count;
    bool has_failed; /* the listing crashed or hung */
};

/* They are listed once, and kept. */
const struct devices *list_devices(void);

/* The same, but if there is none it says so and exits. */
const struct devices *required_devices(void);

/* A device's number, from that or from a part of its name or its platform's. If not just one
 * matches, it says so and exits. */
int device_named(const char *given);

/* The number of the device with the name and driver of the capture's, or -1. */
int captured_device(const json_t *capture);
