/* Getting the layer into a program that knows nothing of it, and into that program's children. */
#pragma once

/* The layer's way in where no loader gives it one. It takes a table that leads to the drivers, and
 * gives the table to put in front of them; or NULL, if a loader has the layer already. */
#define DRIVER_ENTRY "clsan_attach_to_drivers"

/* The libraries that it takes. It ends in NULL. */
extern const char *const os_injected_files[];

/* A folder for temporary files in which os_inject's `scratch` may be. */
const char *os_injection_base(void);

/* Gives each NAME=VALUE that the program must be started with, in a list like os_list_folder's. The
 * libraries are in `parts`. `scratch` is a private folder that lasts as long as the program. */
char *os_inject(const char *parts, const char *scratch);

/* Calls `visit` for each process of that run that clsan is known not to have got into. */
typedef void os_miss_visitor(const char *program, const char *reason, void *data);
void os_each_missed(const char *scratch, os_miss_visitor *visit, void *data);
