#include "rewrite/analysis/dataflow.h"

static bool flow_through(struct program *program, struct dataflow rules, struct node *node)
{
    bool changed = rules.at_node && rules.at_node(program, node);
    if ((node->kind == NODE_DECLARATION || node->kind == NODE_RETURN) && node->count)
        return rules.at_copy(program, node->variable, node->children[0]) | changed;
    if (node->kind == NODE_ASSIGN && !*node->operation && root_of(node->children[0])->variable)
        return rules.at_copy(program, root_of(node->children[0])->variable, node->children[1]) |
               changed;
    for (int i = 0; node->kind == NODE_CALL && node->function && i < node->count; i++)
        if ((size_t)i < node->function->parameters.count)
            changed |=
                rules.at_copy(program, node->function->parameters.items[i], node->children[i]);
    return changed;
}

void solve_dataflow(struct program *program, struct dataflow rules)
{
    for (bool changed = true; changed;) {
        changed = false;
        LIST_EACH (struct node, node, program->nodes)
            changed |= flow_through(program, rules, node);
    }
}
