/* Finds the functions that are called where nothing runs: in sizeof, typeof, vec_step and the like.
 * The tree has no nodes there, so these are the calls in the text that no node accounts for. */
#include "rewrite/front/cursors.h"

static void mark_known(const struct program *program, const struct unit *unit, bool *is_known)
{
    LIST_EACH (const struct declaration, declaration, unit->declarations) {
        const bool is_left_out = !declaration->function || !declaration->function->body;
        is_known[declaration->name] = true;
        for (int i = declaration->body; is_left_out && i < declaration->last; i++)
            is_known[i] = true;
    }
    LIST_EACH (const struct node, node, program->nodes)
        if (node->unit == unit && node->function)
            is_known[node->first] = true;
}

void find_unevaluated_calls(const struct program *program)
{
    struct map names = {0};
    LIST_EACH (const struct unit, unit, program->units) {
        const struct token *tokens = unit->tokens.at;
        bool *is_known = arena_array((size_t)unit->tokens.count + 1, sizeof *is_known);
        mark_known(program, unit, is_known);
        for (int i = 0; i < unit->tokens.count; i++)
            if (!is_known[i] && tokens[i].kind == TOKEN_WORD && token_is(&tokens[i + 1], "("))
                *map_slot(&names, tokens[i].bytes, tokens[i].length) = &names;
    }
    LIST_EACH (struct function, function, program->reached)
        function->has_unevaluated_calls =
            !function->definition->is_kernel && map_has(&names, function->name);
}
