/* Only a module's file tells the sizes of its variables, and only the command reads those files. So
 * it is asked about each range on the stack or in static memory, once for each call site. */
#include "layer/api/rules.h"
#include "os/file.h"
#include "os/memory.h"
#include "os/module.h"

#include <xxhash.h>

enum { MOST_QUESTIONS = 4096 };

static bool is_new_question(const struct stack *stack, const void *start, size_t size)
{
    static _Atomic uint64_t asked[2 * MOST_QUESTIONS];
    static atomic_uint count;
    const uint64_t seed = (uintptr_t)start ^ (uint64_t)size << 40;
    const uint64_t key =
        XXH3_64bits_withSeed((const void *)stack->frames, sizeof stack->frames, seed) | 1;
    for (size_t at = key >> 1; count < MOST_QUESTIONS; at++) {
        uint64_t found = asked[at % COUNT_OF(asked)];
        if (!found && atomic_compare_exchange_strong(&asked[at % COUNT_OF(asked)], &found, key))
            return ++count;
        if (found == key)
            break;
    }
    return false;
}

void check_variable(struct call *call, const char *kind, const void *start, size_t size)
{
    struct stack stack;
    if (size < 2 || call->verdict->finding)
        return;
    const bool is_local = os_is_in_frames(start, 1);
    if (!is_local && !os_room_in_module(start))
        return;
    stack_capture(&stack);
    if (!is_new_question(&stack, start, size))
        return;
    ptrdiff_t in_frame = 0;
    uint64_t offset;
    char *module OS_FREED =
        os_calling_module(is_local ? stack_frame_of(start, &in_frame) : start, &offset);
    if (!module)
        return;
    json_t *finding = finding_new(kind, SEVERITY_ERROR, "%s", call->function->name);
    json_object_set_new(finding, "range",
                        json_pack("{so sI sI sI}", "module", json_textf("%s", module), "offset",
                                  (json_int_t)offset, "in_frame", (json_int_t)in_frame, "size",
                                  (json_int_t)size));
    if (call->function->id == CALL_clSetKernelArg)
        add_signature(finding, call_first_object(call));
    finding_set_stack(finding, &stack);
    send_range_to_check(finding);
}
