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
static void print_form(const struct ir *ir, const char *form, struct text *out);

void copy_tokens(const struct unit *unit, int first, int end, struct text *out)
{
    const struct token *tokens = unit->tokens.at;
    if (end > first)
        text_add_bytes(out, tokens[first].bytes, (size_t)(tokens[end].bytes - tokens[first].bytes));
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
        struct ir *parameter = body->parameters->operands[i];
        if (parameter->kind == IR_ONLY_IF)
            print_form(parameter, "\n#if $0\n, $0\n#endif\n", out);
        else
            print_form(ir_list(parameter), has_own || i ? ", $0" : "$0", out);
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
        copy_tokens(node->unit, node->prototype->close + 1, node->last + 1, out);
        return;
    }
    if (ir->first > ir->last)
        return;
    const char *next = tokens[ir->first].bytes;
    text_add(out, tokens[ir->first].kind == TOKEN_DIRECTIVE ? "\n" : "");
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
    text_add(out, tokens[ir->last].kind == TOKEN_DIRECTIVE ? "\n" : "");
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
    } else if (value->kind == IR_ASSIGN && value->operands[0]->kind == IR_VARIABLE) {
        print_step(value->operands[0], value->operands[1], out);
    } else {
        print(value, ANYWHERE, out);
    }
}

static void print_declaration(const struct ir *variable, struct text *out)
{
    text_add(out, spell(variable->type, variable->text));
    if (variable->align)
        text_format(out, " __attribute__((aligned(%lld)))", variable->align);
    if (variable->count) {
        text_add(out, " = ");
        print(variable->operands[0], ARGUMENT, out);
    }
}

/* $N is the node's text, and $T its type. $0 to $2 are its next operand, in that `enum position`.
 * $A is all its operands as arguments, and $S as statements. Only parentheses hide a comma from a
 * macro, so an index and a choice's middle stand as arguments. */
static const char *const forms[] = {[IR_NAME] = "$N",
                                    [IR_VARIABLE] = "$N",
                                    [IR_TYPE] = "$T",
                                    [IR_CALL] = "$N($A)",
                                    [IR_PREFIX] = "$N$2",
                                    [IR_MEMBER] = "$2.$N",
                                    [IR_ARROW] = "$2->$N",
                                    [IR_INDEX] = "$2[$1]",
                                    [IR_BINARY] = "$2 $N $2",
                                    [IR_ASSIGN] = "$2 = $1",
                                    [IR_CHOICE] = "$2 ? $1 : $2",
                                    [IR_CAST] = "($T)($1)",
                                    [IR_LIST] = "$S",
                                    [IR_BLOCK] = "{\n$S}",
                                    [IR_ONCE] = "do {\n$S} while (0)",
                                    [IR_FOREVER] = "for (;;) {\n$S}",
                                    [IR_IF] = "if ($0) { $0; }",
                                    [IR_IF_ELSE] = "if ($0) { $0; } else $0",
                                    [IR_JUMP] = "$N $0",
                                    [IR_LABEL] = "$N:",
                                    [IR_JOINED] = "$0 $0",
                                    [IR_ONLY_IF] = "\n#if $0\n$0;\n#endif\n",
                                    [IR_DEFINE] = "#define $N $2",
                                    [IR_STRUCT] = "$T {\n$S};",
                                    [IR_PRAGMA] = "#pragma OPENCL EXTENSION $N : enable"};

static void print_form(const struct ir *ir, const char *form, struct text *out)
{
    struct ir *const *next = ir->operands;
    for (const char *field; (field = strchr(form, '$')); form = field + 2) {
        text_add_bytes(out, form, (size_t)(field - form));
        if (field[1] == 'N' || field[1] == 'T')
            text_add(out, field[1] == 'N' ? ir->text : spell(ir->type, ""));
        else if (field[1] != 'A' && field[1] != 'S')
            print(*next++, field[1] - '0', out);
        for (int i = 0; field[1] == 'A' && i < ir->count; i++) {
            text_add(out, i ? ", " : "");
            print(next[i], ARGUMENT, out);
        }
        for (int i = 0; field[1] == 'S' && i < ir->count; i++) {
            const enum ir_kind kind = unmarked(next[i])->kind;
            print(next[i], ANYWHERE, out);
            text_add(out, kind == IR_LIST || kind == IR_ONLY_IF ? "" : ";\n");
        }
    }
    text_add(out, form);
}

/* The user's own text may hold a comma between braces, which would part a macro's arguments. */
static bool needs_parentheses(const struct ir *ir, enum position position)
{
    if (ir->kind == IR_SOURCE)
        return (position == ARGUMENT || position == OPERAND) &&
               ir->source->kind != NODE_PARENTHESES && (ir->count || ir->first != ir->last);
    if (ir->kind == IR_SEQUENCE)
        return position != ANYWHERE;
    return position >= OPERAND && ir->kind >= IR_PREFIX && ir->kind < IR_SEQUENCE;
}

static void print(const struct ir *ir, enum position position, struct text *out)
{
    ir = unmarked(ir);
    const bool wraps = needs_parentheses(ir, position);
    /* As in `return*p`, a slot may follow a word with no space between. */
    text_add(out, wraps ? "(" : position == SLOT && ir->kind != IR_SOURCE ? " " : "");
    if (ir->kind == IR_SOURCE)
        print_source(ir, out);
    else if (ir->kind == IR_SEQUENCE)
        print_step(NULL, ir, out);
    else if (ir->kind == IR_DECLARATION)
        print_declaration(ir->operands[0], out);
    else
        print_form(ir, forms[ir->kind], out);
    text_add(out, wraps ? ")" : "");
}

void print_ir(const struct ir *ir, struct text *out)
{
    print(ir, ANYWHERE, out);
}

void print_body(struct body *body, struct text *out)
{
    const struct node *block = body->function->body;
    name_temporaries(body);
    copy_tokens(block->unit, block->first, body->first, out);
    text_add(out, "\n");
    print_ir(ir_list(body->declarations, body->start, body->prologue, body->statements), out);
    text_add(out, "}");
}
