/* Notices a loader that is linked into the program and knows nothing of layers, when it reads the
 * vendor files. See inject/driver_tables.h. */
#pragma once

/* To be called when the program has opened a vendor file. It does nothing for any other reader. */
void enter_driver_of(const char *vendor_file);
