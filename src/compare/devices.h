/* The devices of this machine. A helper process lists them, since a driver may crash or hang. */
#pragma once
#include "base/json.h"

/* An array of {name, platform, version, driver, type}, as a capture has its device; or NULL if the
 * listing crashed or hung. They are listed once, and kept. */
const json_t *list_devices(void);

#define device_count() json_array_size(list_devices())
#define device_at(number) json_array_get(list_devices(), number)
#define device_name(number) string_at(device_at(number), "name")

/* If there is none, it says so and exits. */
void require_device(void);

/* A device's number, from that or from a part of its name or its platform's. If not just one
 * matches, it says so and exits. */
int device_named(const char *given);

/* The number of the device with the name and driver of the capture's, or -1. */
int captured_device(const json_t *capture);
