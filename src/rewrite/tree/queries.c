/* Questions about a finished tree. */
#include "rewrite/source/assembly.h"
#include "rewrite/tree/tree.h"

struct node *unparenthesised(struct node *node)
{
    while (node->kind == NODE_PARENTHESES)
        node = node->children[0];
    return node;
}

struct node *stripped(struct node *node)
{
    while (node->kind == NODE_PARENTHESES || (node->kind == NODE_CAST && node->is_implicit))
        node = node->children[0];
    return node;
}

bool holds(const struct node *outer, const struct node *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner;
}

bool is_lvalue(const struct node *node)
{
    switch (node->kind) {
    case NODE_VARIABLE:
    case NODE_ELEMENT:
        return true;
    case NODE_PARENTHESES:
    case NODE_MEMBER:
    case NODE_LANES:
    case NODE_LANE:
        return (node->kind != NODE_PARENTHESES && node->children[0]->type->kind == TYPE_POINTER) ||
               is_lvalue(node->children[0]);
    default:
        return false;
    }
}

bool constant_value(const struct node *node, long long *value)
{
    if (node->has_effect || !node->is_constant || node->type->kind != TYPE_INTEGER)
        return false;
    *value = node->integer;
    return true;
}

bool is_null_pointer(struct node *node)
{
    long long value;
    while (node->type->kind == TYPE_POINTER &&
           (node->kind == NODE_PARENTHESES || node->kind == NODE_CAST))
        node = node->children[0];
    if (node->type->kind == TYPE_POINTER)
        return node->kind == NODE_OTHER && node->name;
    return constant_value(node, &value) && value == 0;
}

bool keeps_provenance(const struct variable *variable)
{
    if (variable->type->kind == TYPE_POINTER)
        return !variable->is_address_taken && !variable->is_static &&
               variable->type->space == SPACE_PRIVATE;
    return has_provenance(variable->type) && variable->is_parameter;
}

struct node *indexed_array(const struct node *node)
{
    struct node *base = unparenthesised(node->children[0]);
    if (node->kind == NODE_LANE)
        return stripped(base);
    if (node->kind != NODE_ELEMENT || base->kind != NODE_DECAY)
        return NULL;
    struct node *array = unparenthesised(base->children[0]);
    const bool limits = array->kind == NODE_MEMBER ? array->is_bounded : is_lvalue(array);
    return limits && array->type->length ? array : NULL;
}

bool is_expression(const struct node *node)
{
    return node->kind == NODE_OTHER || node->kind >= NODE_PARENTHESES;
}

bool is_form(const struct node *node, enum node_form form)
{
    return node && node->form == form;
}

bool is_loop(const struct node *node)
{
    return is_form(node, FORM_FOR) || is_form(node, FORM_WHILE) || is_form(node, FORM_DO);
}

struct loop loop_of(const struct node *statement)
{
    if (!is_form(statement, FORM_FOR)) {
        const bool tests_first = is_form(statement, FORM_WHILE);
        return (struct loop){.condition = statement->children[!tests_first],
                             .body = statement->children[tests_first]};
    }
    const struct tokens tokens = statement->unit->tokens;
    const int open = statement->first + 1, close = closing_bracket(tokens, open);
    struct node *parts[4] = {0};
    for (int i = 0, part = 0, at = open; i < statement->count; i++) {
        struct node *child = statement->children[i];
        for (; at < child->first && at < close; at++)
            part +=
                tokens.at[at].depth == tokens.at[open].depth + 1 && token_is(&tokens.at[at], ";");
        parts[child->first > close ? 3 : part] = child;
    }
    return (struct loop){parts[0], parts[1], parts[2], parts[3]};
}

struct node *root_of(struct node *lvalue)
{
    lvalue = unparenthesised(lvalue);
    if (lvalue->kind == NODE_ELEMENT || lvalue->kind == NODE_LANE)
        return indexed_array(lvalue) ? root_of(indexed_array(lvalue)) : lvalue;
    if (lvalue->kind == NODE_MEMBER || lvalue->kind == NODE_LANES)
        return lvalue->children[0]->type->kind == TYPE_POINTER ? lvalue
                                                               : root_of(lvalue->children[0]);
    return lvalue;
}

bool is_discarded(const struct node *node)
{
    const struct node *parent = node->parent;
    if (parent->kind == NODE_PARENTHESES)
        return is_discarded(parent);
    if (parent->kind == NODE_CAST)
        return parent->type->kind == TYPE_VOID || (parent->is_implicit && is_discarded(parent));
    if (parent->kind == NODE_BINARY && *parent->operation == ',')
        return node == parent->children[0] || is_discarded(parent);
    if (is_loop(parent))
        return node != loop_of(parent).condition;
    if (is_form(parent, FORM_IF) || is_form(parent, FORM_SWITCH))
        return node != parent->children[0];
    return parent->kind == NODE_STATEMENT;
}

bool calls_builtin(const struct node *node, const char *names)
{
    return node->kind == NODE_CALL && !node->function && word_in(node->name, names);
}

bool calls_family(const struct node *node, const char *prefix)
{
    return node->kind == NODE_CALL && !node->function && starts_with(node->name, prefix);
}

bool has_layers(const struct type *image)
{
    return strstr(image->plain->name, "_array");
}

int axes_of_image(const struct type *image)
{
    return strstr(image->plain->name, "image")[strlen("image")] - '0' + has_layers(image);
}

bool touches_texel(const struct node *node)
{
    const bool reads = calls_family(node, "read_image");
    if ((!reads && !calls_family(node, "write_image")) || node->count < 2)
        return false;
    const struct type *kind = node->children[0]->type->plain;
    return kind->kind == TYPE_IMAGE && !strstr(kind->name, "msaa") &&
           word_in(strstr(node->name, "image") + strlen("image"), "f h i ui") &&
           node->count == (reads ? 2 + (node->children[1]->type->kind == TYPE_SAMPLER) : 3);
}

bool has_second_result(const struct node *node)
{
    return calls_builtin(node, "sincos fract modf frexp lgamma_r remquo") ||
           (calls_family(node, "__builtin_") && ends_with(node->name, "_overflow"));
}

bool is_memory_call(const struct node *node)
{
    return calls_builtin(node, "__builtin_memcpy __builtin_memmove __builtin_memset "
                               "__builtin_memcpy_inline __builtin_memset_inline") &&
           node->count == 3 && is_discarded(node);
}

struct vector_access vector_access_of(const struct node *call)
{
    const long long digits = strtol(call->name + strcspn(call->name, "123468"), NULL, 10);
    const long long lanes = digits ? digits : 1;
    const bool is_aligned = strstr(call->name, "a_half");
    /* The aligned forms step over 3 halves as over 4. */
    return (struct vector_access){lanes, is_aligned && lanes == 3 ? 4 : lanes, is_aligned};
}

int block_lanes(const struct node *node)
{
    const bool writes = calls_family(node, "intel_sub_group_block_write");
    if ((!writes && !calls_family(node, "intel_sub_group_block_read")) ||
        node->count != 1 + writes || node->children[0]->type->kind != TYPE_POINTER)
        return 0;
    const struct type *value = writes ? node->children[1]->type : node->type,
                      *element = node->children[0]->type->element;
    const long digits = strtol(node->name + strcspn(node->name, "1248"), NULL, 10);
    const bool fits = element->kind == TYPE_INTEGER && is_made_of(value, TYPE_INTEGER) &&
                      lane_type(value)->size == element->size && value->length == digits;
    return fits ? (int)(digits ? digits : 1) : 0;
}

bool is_in_place(const struct node *operand)
{
    return is_output_operand(operand->unit->tokens, operand->first) ||
           is_memory_operand(operand->unit->tokens, operand->first);
}

bool is_literal(const struct node *node)
{
    for (int i = 0; i < node->count; i++)
        if (!is_literal(node->children[i]))
            return false;
    return node->kind != NODE_VARIABLE && node->kind != NODE_CALL;
}

struct node *product_in(struct node *node)
{
    for (node = unparenthesised(node); node->kind == NODE_NEGATE;)
        node = unparenthesised(node->children[0]);
    const bool multiplies = node->kind == NODE_BINARY && *node->operation == '*';
    return multiplies && is_made_of(node->type, TYPE_FLOAT) ? node : NULL;
}

const char *shown_text(const struct node *node)
{
    enum { LONGEST = 60 };
    struct text text = {0};
    for (int i = node->first; i <= node->last && text.length <= LONGEST; i++) {
        const struct token *token = &node->unit->tokens.at[i];
        if (i > node->first && token[-1].bytes + token[-1].length != token->bytes)
            text_add(&text, " ");
        text_add_bytes(&text, token->bytes, token->length);
    }
    const struct span whole = arena_keep(&text);
    return arena_format("%.*s%s", LONGEST, whole.bytes, whole.length > LONGEST ? "..." : "");
}
