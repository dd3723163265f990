#include "rewrite/analysis/touches.h"

bool add_touch(struct proofs *proofs, struct function *function, const struct node *node,
               struct reach reach, long long bytes, unsigned mode, bool is_whole)
{
    if (proofs->is_off || !reach.is_known || reach.argument < 0 || bytes <= 0 || bytes > INT32_MAX)
        return false;
    bool are_all;
    struct touch_claim touch = {.term = reach.offset,
                                .argument = (uint32_t)reach.argument,
                                .length = (uint32_t)bytes,
                                .mode = mode,
                                .guards = guards_at(proofs, function, node, &are_all)};
    touch.is_certain = is_whole && are_all && function->is_entry && !function->calls.count;
    text_add_bytes(&proofs->touches, &touch, sizeof touch);
    return true;
}
