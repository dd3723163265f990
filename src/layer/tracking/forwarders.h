/* Stand-ins for the functions of extensions that the dispatcher has no row for. Each passes its
 * arguments on, and first notes what such a function may do out of the layer's sight. So to look a
 * function up costs no checking. */
#pragma once
#include "layer/driver/driver.h"

/* What the program is to get for the driver's function of that name. */
any_function *forwarder_for(const char *name, any_function *function);
