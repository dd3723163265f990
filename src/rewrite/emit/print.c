#include "rewrite/emit/print.h"

#include "rewrite/lower/lower.h"

/* Where an expression stands, which says whether it needs parentheses. Drivers limit how deep those
 * may nest, so none is wasted. */
enum position {
    ANYWHERE, /* even a comma may stand there */
    ARGUMENT, /* of a function or a macro */
    OPERAND,
    SLOT /* among the user's tokens, where its own source node stood */
};

static void print(const struct ir *ir, enum position position, struct text *out);

void copy_tokens(const struct unit *unit, int first, int end, struct text *out)
{
    const struct token *tokens = unit->tokens.at;
    if (end > first)
        text_add_bytes(out, tokens[first].bytes, (size_t)(tokens[end].bytes - tokens[first].bytes));
}

/* The text from the end of token `before` to the end of `last`: directives need their line ends. */
static void copy_after(const struct unit *unit, int before, int last, struct text *out)
{
    const struct token *from = &unit->tokens.at[before], *to = &unit->tokens.at[last];
    if (last > before)
        text_add_bytes(out, from->bytes + from->length,
                       (size_t)(to->bytes + to->length - (from->bytes + from->length)));
}

void print_parameters(const struct declaration *declaration, const struct body *body,
                      struct text *out)
{
    const bool has_own = declaration->function->parameters.count;
    if (has_own && declaration->close == declaration->open + 1)
        give_up("`%s` is declared without its parameters", declaration->function->name);
    if (has_own)
        copy_tokens(declaration->unit, declaration->open + 1, declaration->close, out);
    for (int i = 0; body && i < body->parameters->count; i++) {
        const struct ir *parameter = body->parameters->operands[i];
        const bool is_optional = parameter->kind == IR_ONLY_IF;
        if (is_optional) {
            text_add(out, "\n#if ");
            print(parameter->operands[0], ANYWHERE, out);
        }
        text_add(out, is_optional ? "\n, " : has_own || i ? ", " : "");
        print(is_optional ? parameter->operands[1] : parameter, ANYWHERE, out);
        text_add(out, is_optional ? "\n#endif\n" : "");
    }
}

/* `(float4) f(x).y` must not become `(float4)(...).y`, nor `(float2)(*p)` become `(float2)(step,
 * *p)`: both are vector literals. */
static bool may_become_literal(const struct node *node)
{
    return node->kind == NODE_CAST && !node->is_implicit && node->type->kind == TYPE_VECTOR &&
           node->count &&
           node->children[0]->first == closing_bracket(node->unit->tokens, node->first) + 1;
}

static void print_source(const struct ir *ir, struct text *out)
{
    const struct node *node = ir->source;
    const struct token *tokens = node->unit->tokens.at;
    const bool wraps = may_become_literal(node);
    if (node->kind == NODE_PROTOTYPE && node->function && node->function->body) {
        text_format(out, "%s(", called_name(node->function));
        print_parameters(node->prototype, node->function->called, out);
        text_add(out, ")");
        copy_after(node->unit, node->prototype->close, node->last, out);
        return;
    }
    if (ir->first > ir->last)
        return;
    const char *next = tokens[ir->first].bytes;
    for (int i = 0; i < ir->count; i++) {
        const struct token *first = &tokens[ir->slots[i]->first],
                           *last = &tokens[ir->slots[i]->last];
        if (first->bytes > next)
            text_add_bytes(out, next, (size_t)(first->bytes - next));
        text_add(out, wraps ? "(" : "");
        print(ir->operands[i], SLOT, out);
        text_add(out, wraps ? ")" : "");
        next = last->bytes + last->length;
    }
    const char *end = tokens[ir->last].bytes + tokens[ir->last].length;
    if (end > next)
        text_add_bytes(out, next, (size_t)(end - next));
    if (tokens[ir->last].kind == TOKEN_DIRECTIVE)
        text_add(out, "\n");
}

static const struct ir *unmarked(const struct ir *ir)
{
    while (ir->kind == IR_MARKER || (written_as(ir, NODE_CAST) && ir->source->is_implicit))
        ir = ir->operands[0];
    return ir;
}

/* `t = (a, b)` is printed as `a, t = b`, so that a long chain of checked operations does
 * not nest. */
static void print_step(const struct ir *variable, const struct ir *value, struct text *out)
{
    value = unmarked(value);
    if (value->kind == IR_SEQUENCE) {
        for (int i = 0; i < value->count; i++) {
            text_add(out, i ? ", " : "");
            print_step(i + 1 < value->count ? NULL : variable, value->operands[i], out);
        }
    } else if (variable) {
        text_format(out, "%s = ", variable->text);
        print(value, ARGUMENT, out);
    } else if (value->kind == IR_BINARY && word_in(value->text, "=") &&
               value->operands[0]->kind == IR_VARIABLE) {
        print_step(value->operands[0], value->operands[1], out);
    } else {
        print(value, ANYWHERE, out);
    }
}

static void print_between(const char *before, const struct ir *ir, enum position position,
                          const char *after, struct text *out)
{
    text_add(out, before);
    print(ir, position, out);
    text_add(out, after);
}

static void print_each(const char *before, const struct ir *list, const char *after,
                       struct text *out)
{
    text_add(out, before);
    for (int i = 0; i < list->count; i++) {
        const enum ir_kind kind = unmarked(list->operands[i])->kind;
        print_between("", list->operands[i], ANYWHERE,
                      kind == IR_LIST || kind == IR_ONLY_IF ? "" : ";\n", out);
    }
    text_add(out, after);
}

static void print_declaration(const struct ir *variable, struct text *out)
{
    text_add(out, spell(variable->type, variable->text));
    if (variable->align)
        text_format(out, " __attribute__((aligned(%lld)))", variable->align);
    if (variable->count)
        print_between(" = ", variable->operands[0], ARGUMENT, "", out);
}

static void print_statement(const struct ir *ir, struct text *out)
{
    struct ir *const *operands = ir->operands;
    switch (ir->kind) {
    case IR_DECLARATION:
        print_declaration(operands[0], out);
        break;
    case IR_BLOCK:
    case IR_FOREVER:
        print_each(ir->kind == IR_BLOCK ? "{\n" : "for (;;) {\n", ir, "}", out);
        break;
    case IR_ONCE:
        print_each("do {\n", ir, "} while (0)", out);
        break;
    case IR_IF:
        print_between("if (", operands[0], ANYWHERE, ") ", out);
        print_between("{ ", operands[1], ANYWHERE, "; }", out);
        if (ir->count > 2)
            print_between(" else ", operands[2], ANYWHERE, "", out);
        break;
    case IR_JUMP:
        text_add(out, ir->text);
        if (ir->count)
            print_between(" ", operands[0], ANYWHERE, "", out);
        break;
    case IR_LABEL:
        text_format(out, "%s:", ir->text);
        break;
    case IR_ONLY_IF:
        print_between("\n#if ", operands[0], ANYWHERE, "\n", out);
        print_between("", operands[1], ANYWHERE, ";\n#endif\n", out);
        break;
    case IR_DEFINE:
        print_between(arena_format("#define %s ", ir->text), operands[0], OPERAND, "", out);
        break;
    case IR_STRUCT:
        print_each(arena_format("%s {\n", ir->type->name), ir, "};", out);
        break;
    case IR_PRAGMA:
        text_format(out, "#pragma OPENCL EXTENSION %s : enable", ir->text);
        break;
    default:
        print_each("", ir, "", out);
    }
}

static void print_bare(const struct ir *ir, struct text *out)
{
    struct ir *const *operands = ir->operands;
    switch (ir->kind) {
    case IR_SOURCE:
        print_source(ir, out);
        break;
    case IR_NAME:
    case IR_VARIABLE:
        text_add(out, ir->text);
        break;
    case IR_TYPE:
        text_add(out, spell(ir->type, ""));
        break;
    case IR_CALL:
        text_format(out, "%s(", ir->text);
        for (int i = 0; i < ir->count; i++)
            print_between(i ? ", " : "", operands[i], ARGUMENT, "", out);
        text_add(out, ")");
        break;
    case IR_PREFIX:
        print_between(ir->text, operands[0], OPERAND, "", out);
        break;
    case IR_POSTFIX:
        print_between("", operands[0], OPERAND, ir->text, out);
        break;
    case IR_INDEX:
        print(operands[0], OPERAND, out);
        print_between("[", operands[1], ANYWHERE, "]", out);
        break;
    case IR_BINARY:
        print(operands[0], OPERAND, out);
        text_format(out, " %s ", ir->text);
        print(operands[1], word_in(ir->text, "=") ? ARGUMENT : OPERAND, out);
        break;
    case IR_CHOICE:
        print_between("", operands[0], OPERAND, " ? ", out);
        print_between("", operands[1], ANYWHERE, " : ", out);
        print(operands[2], OPERAND, out);
        break;
    case IR_CAST:
        text_format(out, "(%s)", spell(ir->type, ""));
        print_between("(", operands[0], ARGUMENT, ")", out);
        break;
    case IR_SEQUENCE:
        print_step(NULL, ir, out);
        break;
    default:
        print_statement(ir, out);
    }
}

/* The user's own text may hold a comma between braces, which would part a macro's arguments. */
static bool needs_parentheses(const struct ir *ir, enum position position)
{
    switch (ir->kind) {
    case IR_SOURCE:
        return (position == ARGUMENT || position == OPERAND) &&
               ir->source->kind != NODE_PARENTHESES && (ir->count || ir->first != ir->last);
    case IR_SEQUENCE:
        return position != ANYWHERE;
    case IR_PREFIX:
    case IR_BINARY:
    case IR_CHOICE:
    case IR_CAST:
        return position >= OPERAND;
    default:
        return false;
    }
}

static void print(const struct ir *ir, enum position position, struct text *out)
{
    ir = unmarked(ir);
    const bool wraps = needs_parentheses(ir, position);
    /* As in `return*p`, a slot may follow a word with no space between. */
    text_add(out, wraps ? "(" : position == SLOT && ir->kind != IR_SOURCE ? " " : "");
    print_bare(ir, out);
    text_add(out, wraps ? ")" : "");
}

void print_ir(const struct ir *ir, struct text *out)
{
    print(ir, ANYWHERE, out);
}

void print_body(struct body *body, struct text *out)
{
    const struct node *block = body->function->body;
    const struct ir *const parts[] = {body->declarations, body->start, body->prologue,
                                      body->statements};
    name_temporaries(body);
    copy_tokens(block->unit, block->first, body->first, out);
    text_add(out, "\n");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        print_ir(parts[i], out);
    text_add(out, "}");
}
