/* A callback may run on the very thread of the driver's that a wait would need. */
#include "layer/call/callbacks.h"

#include "layer/api/rules.h"

#define BUILDS (IS_BUILD || IS(clLinkProgram))
#define MAKES_CONTEXT_OR_QUEUE \
    (function->makes == HANDLE_CONTEXT || function->makes == HANDLE_QUEUE)

SHARED_RULE(CHECKS,
            IS(clFinish) || IS(clWaitForEvents) || parameter_with(function, ROLE_BLOCKING) ||
                IS(clSVMFree) || BUILDS || MAKES_CONTEXT_OR_QUEUE,
            check_outside_callback)
{
    const struct function *function = call->function;
    const struct program_callback *callback = running_callback();
    json_t *finding = NULL;
    if (!callback)
        return;
    if (MAKES_CONTEXT_OR_QUEUE)
        finding =
            MISTAKE(0, "make it before the callback is set",
                    "is called in a callback, where making a context or a queue is undefined");
    else if (IS(clFinish) || IS(clWaitForEvents) || call_blocks(call) || is_blocking_free(call) ||
             (BUILDS && !call_callback(call)))
        finding =
            MISTAKE(0,
                    "use the non-blocking form with a callback of its own, or hand the work to "
                    "one of the program's threads",
                    "blocks in a callback, which is undefined and may never return");
    finding_add_note(finding, &callback->object.made, "the callback was given to %s at",
                     callback->setter);
}
