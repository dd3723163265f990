/* The OpenCL drivers that are installed. A loader passes in silence over one that does not load. */
#pragma once

/* Loads each into this process, and calls `visit` for those that fail. `entry` is what names it. */
void os_try_drivers(void (*visit)(const char *entry, const char *library, const char *reason));
