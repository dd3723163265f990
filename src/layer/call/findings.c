#include "layer/call/findings.h"

#include "protocol/messages.h"

void send_at_call(json_t *finding, const char *verb)
{
    struct stack stack;
    stack_capture(&stack);
    finding_set_stack(finding, &stack);
    if (verb)
        finding_set(finding, "verb", "%s", verb);
    session_send(finding);
}
