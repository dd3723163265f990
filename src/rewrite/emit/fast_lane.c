#include "rewrite/emit/fast_lane.h"

#include "rewrite/emit/expression.h"

enum { LONGEST_COPY = 1 << 20 };

/* Whether it can be written twice, and in an inner block. */
static bool can_repeat(const struct node *node)
{
    const struct variable *variable = node->kind == NODE_DECLARATION ? node->variable : NULL;
    if (node->kind == NODE_ASSEMBLY || is_statement(node, CXCursor_LabelStmt))
        return false;
    if (variable && (variable->is_static || variable->type->space != SPACE_PRIVATE ||
                     variable->type->kind == TYPE_SAMPLER))
        return false;
    for (int i = 0; i < node->count; i++)
        if (!can_repeat(node->children[i]))
            return false;
    return true;
}

void emit_with_fast_lane(struct frame *frame, const struct node *statements, const char *ending,
                         struct text *out)
{
    struct node once = *statements, twice = *statements;
    struct text text = {0};
    while (once.count && can_repeat(once.children[once.count - 1]))
        once.count--;
    once.last = once.count ? once.children[once.count - 1]->last : once.first - 1;
    once.last += token_is(&frame->unit->tokens.at[once.last + 1], ";");
    twice.first = once.last + 1;
    twice.children += once.count;
    twice.count -= once.count;
    splice(frame, &once, out);
    splice(frame, &twice, &text);
    text_add(&text, ending);
    const struct span rest = arena_keep(&text);
    if (twice.count && rest.length <= LONGEST_COPY) {
        add_code(out, "\n#if @FAST_LANE\nif ($here->slot < 0) {\n$leave_sample($here);\n");
        text_format(out, "%s\nreturn;\n}\n#endif", rest.bytes);
    }
    text_format(out, "\n%s", rest.bytes);
}
