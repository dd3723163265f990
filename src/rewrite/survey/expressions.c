#include "rewrite/analysis/flow.h"
#include "rewrite/survey/walk.h"

enum { MOST_STEPS = 20000000 };

static const struct value unknown, one = {.kind = VALUE_NUMBER, .number = 1};

/* The number as its type reads it. */
static struct value number_as(const struct type *type, uint64_t bits)
{
    if (type->kind != TYPE_INTEGER || type->size < 1 || type->size > 8)
        return unknown;
    const int spare = 64 - 8 * (int)type->size;
    bits = (type->is_bool ? bits != 0 : bits) << spare;
    return (struct value){.kind = VALUE_NUMBER,
                          .number = type->is_signed ? (long long)bits >> spare
                                                    : (long long)(bits >> spare)};
}

static struct value converted(const struct type *type, struct value value)
{
    if (value.kind == VALUE_NUMBER)
        return number_as(type, (uint64_t)value.number);
    return type->kind == TYPE_POINTER ? value : unknown;
}

static struct value moved(struct value pointer, struct value index, long long stride)
{
    if (pointer.kind != VALUE_POINTER || index.kind != VALUE_NUMBER)
        return unknown;
    pointer.number =
        (int64_t)((uint64_t)pointer.number + (uint64_t)index.number * (uint64_t)stride);
    return pointer;
}

static struct tally *tally(struct walk *walk, struct node *node)
{
    void **slot = slot_at(&walk->tally_of, node);
    if (!*slot)
        list_add(&walk->tallies, *slot = NEW_WITH(struct tally, .node = node));
    struct tally *found = *slot;
    found->count += walk->dry_pass ? 0 : walk->weight;
    return found;
}

static void note_access(struct walk *walk, struct node *node, struct value address, long long bytes,
                        bool writes)
{
    if (address.kind != VALUE_POINTER || walk->dry_pass > FAR_STEPS + 1 ||
        (walk->dry_pass && walk->has_barrier))
        return;
    struct tally *access = tally(walk, node);
    if (walk->dry_pass > 2) {
        access->later = address;
        access->later_pass = walk->dry_pass - 1;
    } else {
        *(walk->dry_pass ? &access->early[walk->dry_pass - 1] : &access->address) = address;
    }
    access->bytes = bytes;
    access->writes = writes;
}

static struct value address_of(struct walk *walk, struct node *node)
{
    node = unparenthesised(node);
    struct node *base = node->count ? node->children[0] : NULL;
    if (base && node->kind == NODE_ELEMENT) {
        const struct value start = walk_expression(walk, base);
        return node->count > 1
                   ? moved(start, walk_expression(walk, node->children[1]), node->type->size)
                   : start;
    }
    if (base && (node->kind == NODE_MEMBER || node->kind == NODE_LANES || node->kind == NODE_LANE))
        return moved(base->type->kind == TYPE_POINTER ? walk_expression(walk, base)
                                                      : address_of(walk, base),
                     one, node->offset);
    if (node->kind != NODE_VARIABLE)
        walk_expression(walk, node);
    return unknown;
}

/* Of a condition with several comparisons, the first counts. */
static void note_gap(struct walk *walk, long long gap)
{
    walk->gap = walk->has_gap ? walk->gap : gap;
    walk->has_gap = true;
}

static struct value combined(struct walk *walk, const struct node *node, const char *sign,
                             struct value left, struct value right)
{
    const uint64_t a = (uint64_t)left.number, b = (uint64_t)right.number;
    if (!left.kind || !right.kind)
        return unknown;
    if (orders_of(sign) && left.kind == right.kind && left.argument == right.argument) {
        note_gap(walk, (long long)(b - a));
        const unsigned order = a == b                       ? ORDER_EQUAL
                               : left.number < right.number ? ORDER_BELOW
                                                            : ORDER_ABOVE;
        return number_as(node->type, (orders_of(sign) & order) != 0);
    }
    if (node->type->kind == TYPE_POINTER && word_in(sign, "+ -")) {
        const long long stride = node->type->element->size * (*sign == '-' ? -1 : 1);
        return left.kind == VALUE_POINTER ? moved(left, right, stride) : moved(right, left, stride);
    }
    if (left.kind != VALUE_NUMBER || right.kind != VALUE_NUMBER ||
        (strchr("/%", *sign) && (!b || left.number == LLONG_MIN)))
        return unknown;
    const char *const signs = "+-*/%<>&|^", *found = *sign ? strchr(signs, *sign) : NULL;
    const long long divisor = b && left.number != LLONG_MIN ? right.number : 1;
    const uint64_t results[] = {a + b,
                                a - b,
                                a * b,
                                (uint64_t)(left.number / divisor),
                                (uint64_t)(left.number % divisor),
                                a << b % 64,
                                (uint64_t)(left.number >> b % 64),
                                a & b,
                                a | b,
                                a ^ b};
    return found ? number_as(node->type, results[found - signs]) : unknown;
}

int walk_condition(struct walk *walk, struct node *condition)
{
    const struct value value = walk_expression(walk, condition);
    if (value.kind != VALUE_NUMBER)
        return value.kind == VALUE_POINTER ? 1 : -1;
    note_gap(walk, value.number);
    return value.number != 0;
}

static struct value binary(struct walk *walk, struct node *node)
{
    if (word_in(node->operation, "&& ||")) {
        const int deciding = *node->operation == '|',
                  first = walk_condition(walk, node->children[0]);
        const int second = first == deciding ? first : walk_condition(walk, node->children[1]);
        const bool is_known = second == deciding || (first >= 0 && second >= 0);
        return is_known ? number_as(node->type, (unsigned)second) : unknown;
    }
    const struct value left = walk_expression(walk, node->children[0]);
    const struct value right = walk_expression(walk, node->children[1]);
    return *node->operation == ',' ? right : combined(walk, node, node->operation, left, right);
}

static struct value assigned(struct walk *walk, struct node *node)
{
    const bool is_step = node->kind == NODE_STEP;
    struct node *lvalue = unparenthesised(node->children[0]);
    struct value value = is_step ? one : walk_expression(walk, node->children[1]);
    if (lvalue->kind != NODE_VARIABLE) {
        note_access(walk, lvalue, address_of(walk, lvalue), lvalue->type->size, true);
        return unknown;
    }
    const struct value old = *walk_variable(walk, lvalue->variable);
    if (*node->operation)
        value = combined(walk, node, node->operation + is_step, old, value);
    *walk_variable(walk, lvalue->variable) = converted(lvalue->type, value);
    return node->is_postfix ? old : *walk_variable(walk, lvalue->variable);
}

static struct value work_item_value(const struct walk *walk, const struct node *call,
                                    long long axis)
{
    const enum term_kind kind = operation_named(call->name, 1);
    if (kind == TERM_ANY || axis < 0 || axis > 2)
        return unknown;
    const long long id = walk->id[axis], global = walk->global[axis], local = walk->local[axis];
    const long long values[] = {[TERM_GLOBAL_ID] = id,
                                [TERM_GLOBAL_SIZE] = global,
                                [TERM_GLOBAL_OFFSET] = 0,
                                [TERM_LOCAL_ID] = id % local,
                                [TERM_LOCAL_SIZE] = local,
                                [TERM_GROUP_ID] = id / local,
                                [TERM_GROUP_COUNT] = (global - 1) / local + 1};
    return number_as(call->type, (uint64_t)values[kind]);
}

/* `given` has room for three. */
static struct value built_in(struct walk *walk, struct node *call, const struct value *given)
{
    const char *name = call->name;
    const bool stores = starts_with(name, "vstore");
    if ((stores || starts_with(name, "vload")) && call->count == 2 + stores &&
        call->children[1 + stores]->type->kind == TYPE_POINTER) {
        const long long lanes = strtol(name + strcspn(name, "12348"), NULL, 10);
        const long long bytes =
            call->children[1 + stores]->type->element->size * (lanes ? lanes : 1);
        note_access(walk, call, moved(given[1 + stores], given[stores], bytes), bytes, stores);
    }
    for (int i = 0; i < call->count; i++)
        if (given[i].kind != VALUE_NUMBER)
            return unknown;
    const long long a = given[0].number, b = given[1].number, c = given[2].number;
    if (word_in(name, "mul24 mad24"))
        return number_as(call->type, (uint64_t)a * (uint64_t)b + (uint64_t)c);
    if (word_in(name, "min max"))
        return (a < b) == (name[1] == 'i') ? given[0] : given[1];
    if (strcmp(name, "clamp") == 0)
        return given[a < b ? 1 : a > c ? 2 : 0];
    return starts_with(name, "convert_") ? converted(call->type, given[0])
                                         : work_item_value(walk, call, a);
}

static struct value called(struct walk *walk, struct node *call)
{
    struct value given[call->count + 3];
    memset(given, 0, sizeof given);
    for (int i = 0; i < call->count; i++)
        given[i] = walk_expression(walk, call->children[i]);
    if (!call->function || !call->function->body)
        return built_in(walk, call, given);
    LIST_EACH (const struct variable, parameter, call->function->parameters)
        if ((int)parameter_index < call->count)
            *walk_variable(walk, parameter) = given[parameter_index];
    const bool has_gap = walk->has_gap;
    const long long gap = walk->gap;
    walk->returned = unknown;
    walk_statement(walk, call->function->body);
    walk->flow = FLOW_ON;
    walk->has_gap = has_gap;
    walk->gap = gap;
    return walk->returned;
}

/* What is of no kind of its own: constants, `!`, `~` and lists. */
static struct value unary_or_constant(struct walk *walk, struct node *node)
{
    long long constant;
    struct value last = unknown;
    if (constant_value(node, &constant))
        return number_as(node->type, (uint64_t)constant);
    for (int i = 0; i < node->count; i++)
        last = walk_expression(walk, node->children[i]);
    if (last.kind != VALUE_NUMBER || !node->operation)
        return unknown;
    const uint64_t bits = (uint64_t)last.number;
    const char sign = *node->operation;
    return number_as(node->type, sign == '!'   ? !bits
                                 : sign == '~' ? ~bits
                                 : sign == '-' ? -bits
                                               : bits);
}

struct value walk_expression(struct walk *walk, struct node *node)
{
    int truth;
    if (++walk->steps > MOST_STEPS)
        give_up("it is too long to follow");
    if (!walk->dry_pass &&
        (node->kind == NODE_CALL || node->kind == NODE_BINARY || node->kind == NODE_ASSIGN) &&
        !(node->kind == NODE_CALL &&
          (starts_with(node->name, "vload") || starts_with(node->name, "vstore"))))
        tally(walk, node);
    switch (node->kind) {
    case NODE_PARENTHESES:
    case NODE_CAST:
        return converted(node->type, walk_expression(walk, node->children[0]));
    case NODE_VARIABLE:
        return node->variable->is_static ? unary_or_constant(walk, node)
                                         : *walk_variable(walk, node->variable);
    case NODE_ELEMENT:
    case NODE_MEMBER:
    case NODE_LANES:
    case NODE_LANE:
        note_access(walk, node, address_of(walk, node), node->type->size, false);
        return unknown;
    case NODE_ADDRESS:
    case NODE_DECAY:
        return address_of(walk, node->children[0]);
    case NODE_ASSIGN:
    case NODE_STEP:
        return assigned(walk, node);
    case NODE_BINARY:
        return binary(walk, node);
    case NODE_CHOICE:
        if ((truth = walk_condition(walk, node->children[0])) >= 0 && node->count == 3)
            return walk_expression(walk, node->children[2 - truth]);
        forget_changed(walk, node);
        return unknown;
    case NODE_CALL:
        return called(walk, node);
    default:
        return unary_or_constant(walk, node);
    }
}

void walk_kernel(struct walk *walk, const struct program *program)
{
    walk->value_count = program->variables.count;
    walk->values = arena_array(walk->value_count, sizeof *walk->values);
    walk->weight = 1;
    LIST_EACH (const struct variable, parameter, program->kernel->parameters) {
        const struct type *type = parameter->type;
        const json_t *given = json_array_get(walk->arguments, parameter_index);
        if (type->kind == TYPE_POINTER && type->element->space == SPACE_GLOBAL)
            *walk_variable(walk, parameter) =
                (struct value){.kind = VALUE_POINTER, .argument = (int)parameter_index};
        else if (json_object_get(given, "value"))
            *walk_variable(walk, parameter) = number_as(type, (uint64_t)integer_at(given, "value"));
    }
    walk_statement(walk, program->kernel->body);
}
