#include "layer/call/findings.h"

#include "protocol/repeats.h"

void send_at_call(json_t *finding, const char *verb)
{
    struct stack stack;
    stack_capture(&stack);
    if (verb)
        finding_set(finding, "verb", "%s", verb);
    send_with_stack(finding, &stack);
}
