/* --build-options. A link takes other options than a compiler, and is left alone. */
#include "base/options.h"
#include "layer/call/building.h"

static void add_options(struct call *call)
{
    const struct call_parameter *parameter = parameter_named(call->function, "options");
    SCOPED struct text options =
        options_joined(call_pointer(call, parameter), session->settings.build_options);
    call_continue_with_pointer(call, parameter, text_string(&options));
}

void observe_build_options(void)
{
    if (*session->settings.build_options)
        hook_builds(PHASE_AROUND, add_options);
}
