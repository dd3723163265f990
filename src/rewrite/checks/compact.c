#include "rewrite/checks/compact.h"

#include "protocol/rewriting.h"
#include "rewrite/analysis/repetition.h"

bool may_be_compact(struct body *body, const struct node *node)
{
    return body->twin->program->checks & REWRITE_FOR_CPU && !may_be_in_loop(node);
}
