/* The OpenCL drivers that are installed. A loader passes in silence over one that does not load. */
#pragma once

/* Loads each into this process, and calls `visit` for those that fail. `entry` is what names it. */
void os_try_drivers(void (*visit)(const char *entry, const char *library, const char *reason));

/* What the user can do, in this system's terms. */
extern const struct os_driver_advice {
    const char *no_device; /* to get a device */
    const char *hiding;    /* to leave a driver out */
    const char *no_layer;  /* to let clsan into a program */
} os_driver_advice;

/* After how long the system resets a GPU that is busy; or 0 if that is not set. */
double os_watchdog_seconds(void);
