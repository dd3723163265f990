/* Lowers Intel's block reads and writes to the plain accesses that cl_intel_subgroups defines them
 * by: lane i of a work-item's value is p[get_sub_group_local_id() + i * get_max_sub_group_size()].
 */
#include "rewrite/lower/access.h"
#include "rewrite/lower/lower.h"

static struct ir *lane_of(struct ir *value, int lanes, int lane)
{
    return lanes > 1 ? ir_member(value, arena_format("s%x", lane)) : value;
}

static struct ir *address_of_lane(const struct access *block, int lane)
{
    struct ir *start = ir_cast(block->node->children[0]->type, block->pointer.value);
    struct ir *row = ir_binary(lane, "*", ir_new(IR_CALL, "get_max_sub_group_size", 0, NULL));
    return ir_binary(start, "+",
                     ir_binary(row, "+", ir_new(IR_CALL, "get_sub_group_local_id", 0, NULL)));
}

struct ir *lower_block_io(struct body *body, struct node *node)
{
    const int lanes = block_lanes(node);
    const bool writes = node->count > 1;
    struct ir *steps = ir_steps();
    const struct access block = element_at(body, steps, node->children[0]);
    struct ir *value = writes ? lower_value(body, steps, node->children[1]) : temporary(node->type);
    for (int i = 0; i < lanes; i++) {
        struct access *access = COPY_OF(block);
        struct ir *own = ir_steps(), *lane = lane_of(value, lanes, i);
        access->kind = ACCESS_VECTOR;
        access->mode = writes ? CLSAN_WRITE : CLSAN_READ;
        access->block_lane = i;
        access->reach = (struct reach){0};
        access->pointer.value = keep(steps, node->children[0]->type, address_of_lane(&block, i));
        access->call = writes ? ir_helper("CLSAN_STORE_ONE", keep(steps, block.element, lane), 0,
                                          access->pointer.value)
                              : ir_helper("CLSAN_LOAD_ONE", 0, access->pointer.value);
        struct ir *made = marked_access(body, own, access, access->call);
        ir_add(steps, writes ? made : ir_assign(lane, made));
    }
    return ir_then(steps, writes ? ir_nothing() : value);
}
