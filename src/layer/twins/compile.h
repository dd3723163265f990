/* Has the driver build a twin's source. */
#pragma once
#include "layer/twins/twin.h"

/* Each unit gets `prefix` and `extra_option`. On failure the result is NULL, and `refusal` has the
 * driver's first complaint. */
cl_program compile_twin(const struct twin *twin, const char *prefix, const char *extra_option,
                        struct text *refusal);

/* Set by whoever wants to know when the compiler is at work on a twin, in case it crashes. They are
 * called on the launching thread. `begin` gives false if this twin has crashed it before. */
extern struct compile_listener {
    bool (*begin)(void);
    void (*end)(void);
} compile_listener;
