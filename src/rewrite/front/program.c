/* Parses a program's units, and builds the trees of the functions that a kernel reaches. */
#include "rewrite/front/cursors.h"
#include "rewrite/front/parse.h"
#include "rewrite/source/locate.h"

/* Gives the definitions, in the order of the text. */
static struct list link_declarations(struct program *program)
{
    struct list definitions = {0};
    LIST_EACH (struct unit, unit, program->units) {
        LIST_EACH (struct declaration, declaration, unit->declarations) {
            struct function *function = function_at(program, unit, cursor_of(declaration));
            declaration->function = function;
            if (function) {
                list_add(&function->declarations, declaration);
                function->definition->is_kernel |= declaration->is_kernel;
            }
            if (declaration->body)
                list_add(&definitions, declaration);
        }
    }
    return definitions;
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
            if (found->is_fatal && found->token < 0)
                return found->message;
            if (found->is_error && matters(unit, found->token, found->message))
                return arena_format("%s: %s", line_of(unit, found->token), found->message);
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

static struct program *parse(struct list units, const char *kernel, bool every_builtin,
                             bool all_kernels)
{
    struct program *program = NEW_WITH(struct program, .units = units);
    LIST_EACH (struct unit, unit, units) {
        unit_parse(unit, every_builtin);
        index_unit(program, unit);
    }
    const struct list definitions = link_declarations(program);
    LIST_EACH (const struct declaration, definition, definitions) {
        struct function *function = definition->function;
        if (definition->is_kernel && strcmp(function->name, kernel) == 0)
            program->kernel = function;
        if (definition->is_kernel && (all_kernels || function == program->kernel)) {
            function->is_entry = true;
            reach(program, function);
        }
    }
    unsigned order = 0;
    LIST_EACH (const struct declaration, definition, definitions)
        if (definition->function->body)
            number_nodes(definition->function->body, &order);
    program->parse_error = first_error(program);
    if (!program->kernel && !program->parse_error)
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
    program->checks = (unsigned)strtoul(wanted + length, NULL, 10);
    return program;
}
