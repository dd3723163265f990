#include "rewrite/analysis/dataflow.h"

static bool flow_through(struct program *program, struct dataflow rules, struct node *node)
{
    bool changed = rules.at_node && rules.at_node(program, node);
    if ((node->kind == NODE_DECLARATION || node->kind == NODE_RETURN) && node->count)
        changed |= rules.at_copy(program, node->variable, node->children[0]);
    if (node->kind == NODE_ASSIGN && !*node->operation && root_of(node->children[0])->variable)
        changed |= rules.at_copy(program, root_of(node->children[0])->variable, node->children[1]);
    if (node->kind == NODE_CALL && node->function)
        LIST_EACH (struct variable, parameter, node->function->parameters)
            if ((int)parameter_index < node->count)
                changed |= rules.at_copy(program, parameter, node->children[parameter_index]);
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
