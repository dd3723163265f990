/* Getting in under a loader that is linked into the program, and knows nothing of layers.
 *
 * Such a loader reads the vendor files, and then makes each call through the table that a driver's
 * objects begin with. So the layer's functions are written into that table, and the layer is given
 * a table that leads to the driver's own. */
#pragma once

/* To be called when the program has opened a vendor file. It does nothing for any other reader. */
void enter_driver_of(const char *vendor_file);
