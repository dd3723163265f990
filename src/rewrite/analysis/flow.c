#include "rewrite/analysis/flow.h"

bool is_plain_block(const struct node *node)
{
    return node && is_form(node, FORM_BLOCK) && !is_form(node->parent, FORM_SWITCH);
}

int changes_in(const struct variable *variable, const struct node *node)
{
    int count = 0;
    LIST_EACH (const struct node, change, variable->changes)
        count += node && change->first >= node->first && change->last <= node->last;
    return count;
}

unsigned orders_of(const char *sign)
{
    if (!word_in(sign, "< <= > >= == !="))
        return 0;
    return (strpbrk(sign, "<!") ? ORDER_BELOW : 0) | (strpbrk(sign, ">!") ? ORDER_ABOVE : 0) |
           (word_in(sign, "<= >= ==") ? ORDER_EQUAL : 0);
}

enum term_kind operation_named(const char *name, int operands)
{
    static const char *const names[][3] = {/* by the number of operands */
                                           [TERM_GLOBAL_ID][1] = "get_global_id",
                                           [TERM_GLOBAL_SIZE][1] = "get_global_size",
                                           [TERM_GLOBAL_OFFSET][1] = "get_global_offset",
                                           [TERM_LOCAL_ID][1] = "get_local_id",
                                           [TERM_LOCAL_SIZE][1] = "get_local_size",
                                           [TERM_GROUP_ID][1] = "get_group_id",
                                           [TERM_GROUP_COUNT][1] = "get_num_groups",
                                           [TERM_LEADING_ZEROS][1] = "clz",
                                           [TERM_ADD][2] = "+",
                                           [TERM_SUBTRACT][2] = "-",
                                           [TERM_MULTIPLY][2] = "*",
                                           [TERM_DIVIDE][2] = "/",
                                           [TERM_REMAINDER][2] = "%",
                                           [TERM_SHIFT_LEFT][2] = "<<",
                                           [TERM_SHIFT_RIGHT][2] = ">>",
                                           [TERM_AND][2] = "&",
                                           [TERM_OR][2] = "|",
                                           [TERM_XOR][2] = "^",
                                           [TERM_MIN][2] = "min",
                                           [TERM_MAX][2] = "max"};
    for (size_t i = 0; operands < 3 && i < COUNT_OF(names); i++)
        if (names[i][operands] && strcmp(name, names[i][operands]) == 0)
            return (enum term_kind)i;
    return TERM_ANY;
}
