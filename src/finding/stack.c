#include "finding/stack.h"

#include "base/json.h"
#include "os/module.h"

#include <stdlib.h>

json_t *stack_json(const struct stack *stack)
{
    json_t *frames = json_array();
    for (int i = 0; i < stack->count; i++) {
        uint64_t offset;
        char *path = os_calling_module(stack->frames[i], &offset);
        if (path)
            json_array_append_new(frames, json_pack("{so sI}", "module", json_textf("%s", path),
                                                    "offset", (json_int_t)offset));
        free(path);
    }
    return frames;
}
