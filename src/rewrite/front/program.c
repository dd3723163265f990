
#include "rewrite/front/cursors.h"
#include "rewrite/front/parse.h"
#include "rewrite/source/locate.h"

#include <stdlib.h>
#include <string.h>

static void link_declarations(struct program *program)
{
    LIST_EACH (struct unit, unit, program->units) {
        LIST_EACH (struct declaration, declaration, unit->declarations) {
            struct function *function = function_at(program, unit, cursor_of(declaration));
            declaration->function = function;
            if (function) {
                list_add(&function->declarations, declaration);
                function->definition->is_kernel |= declaration->is_kernel;
            }
        }
    }
}

static void reach(struct program *program, struct function *function)
{
    if (function->body)
        return;
    build_body(program, function);
    list_add(&program->reached, function);
    LIST_EACH (const struct node, node, function->nodes)
        if (node->kind == NODE_CALL && node->function)
            reach(program, node->function);
}

/* Makes entries of the kernels called `name`, or of all. */
static bool reach_kernels(struct program *program, const char *name)
{
    bool found = false;
    LIST_EACH (struct unit, unit, program->units) {
        LIST_EACH (struct declaration, declaration, unit->declarations) {
            if (declaration->body && declaration->is_kernel &&
                (!name || strcmp(declaration->function->name, name) == 0)) {
                declaration->function->is_entry = found = true;
                reach(program, declaration->function);
            }
        }
    }
    return found;
}

static void examine_static_variables(struct program *program)
{
    LIST_EACH (const struct variable, variable, program->variables) {
        if (!variable->is_static)
            continue;
        const struct type *type = innermost(variable->type);
        program->has_static_pointers |= variable->holds_address;
        program->shares_variables |=
            type->space == SPACE_GLOBAL && type->kind != TYPE_SAMPLER &&
            (!type->is_const || type->kind == TYPE_POINTER || type->kind == TYPE_RECORD);
    }
}

/* An error matters unless it is in a function that the twin leaves out. */
static bool matters(const struct unit *unit, int token, const char *message)
{
    /* The parse alone sees as_type() as a function. */
    if (token < 0 || strstr(message, "not a compile-time constant"))
        return false;
    LIST_EACH (const struct declaration, declaration, unit->declarations)
        if (declaration->body && token >= declaration->first && token <= declaration->last)
            return declaration->function && declaration->function->body;
    return true;
}

static const char *first_error(const struct program *program)
{
    LIST_EACH (const struct unit, unit, program->units) {
        const struct list diagnostics = unit_diagnostics(unit);
        LIST_EACH (const struct diagnostic, found, diagnostics) {
            const int token = found->token;
            if (found->is_fatal && token < 0)
                return found->message;
            if (found->is_error && matters(unit, token, found->message))
                return arena_format("%s: %s", line_of(unit, token), found->message);
        }
    }
    return NULL;
}

/* Clang evaluates the right side of an assignment first. */
static void number_nodes(struct node *node, unsigned *next)
{
    for (int i = 0; i < node->count; i++)
        number_nodes(node->children[node->kind == NODE_ASSIGN ? 1 - i : i], next);
    node->order = (*next)++;
}

static void number_program(struct program *program)
{
    unsigned next = 0;
    LIST_EACH (const struct unit, unit, program->units)
        LIST_EACH (const struct declaration, declaration, unit->declarations)
            if (declaration->body && declaration->function->body)
                number_nodes(declaration->function->body, &next);
}

static struct program *parse(struct list units, const char *kernel, bool every_builtin,
                             bool all_kernels)
{
    struct program *program = NEW(struct program);
    program->units = units;
    LIST_EACH (struct unit, unit, units) {
        unit_parse(unit, every_builtin);
        index_unit(program, unit);
    }
    link_declarations(program);
    const bool found = reach_kernels(program, all_kernels ? NULL : kernel);
    examine_static_variables(program);
    program->parse_error = first_error(program);
    if (!found && !program->parse_error)
        give_up("the kernel is not in its program's source as clsan preprocessed it");
    return program;
}

struct program *program_open(struct span units, const char *wanted)
{
    const size_t length = strcspn(wanted, " ");
    const char *kernel = arena_string(wanted, length);
    struct list opened = {0};
    for (struct span unit; fields_take(&units, &unit);)
        list_add(&opened, unit_open(unit));
    struct program *program = parse(opened, kernel, false, false);
    /* Starting afresh gives each kernel that shares variables the very same twin. */
    if (program->shares_variables)
        program = parse(opened, kernel, false, true);
    if (program->parse_error)
        program = parse(opened, kernel, true, program->shares_variables);
    if (program->parse_error)
        give_up("Clang does not accept its source: %s", program->parse_error);
    number_program(program);
    program->checks = (unsigned)strtoul(wanted + length, NULL, 10);
    return program;
}
