/* Parses a program's units, and builds the trees of the functions that a kernel reaches. */
#include "rewrite/front/cursors.h"
#include "rewrite/front/foreign.h"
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

static void find_errors(struct program *program, struct unit *unit)
{
    const struct list diagnostics = unit_diagnostics(unit);
    LIST_EACH (const struct diagnostic, found, diagnostics) {
        if (found->is_fatal && found->token < 0 && !program->parse_error)
            program->parse_error = found->message;
        /* The parse alone sees as_type() as a function. */
        if (found->is_error && found->token >= 0 &&
            !strstr(found->message, "not a compile-time constant"))
            list_add(&unit->errors, found);
    }
}

/* Notes the first error in a definition, or at file scope if that is NULL. */
static void note_error(struct program *program, const struct unit *unit,
                       const struct declaration *definition)
{
    LIST_EACH (const struct diagnostic, error, unit->errors)
        if (!program->parse_error && definition_around(unit, error->token) == definition)
            program->parse_error =
                arena_format("%s: %s", line_of(unit, error->token), error->message);
}

/* An error matters unless it is in a function that the twin leaves out. No tree is built after one,
 * since Clang's nodes may then have any shape. */
static void reach(struct program *program, struct function *function)
{
    if (function->body)
        return;
    note_error(program, function->definition->unit, function->definition);
    if (program->parse_error)
        return;
    build_body(program, function);
    function->index = (unsigned)program->reached.count;
    list_add(&program->reached, function);
    LIST_EACH (const struct node, node, function->nodes)
        if (node->kind == NODE_CALL && node->function)
            reach(program, node->function);
}

static void number_body(const struct function *function, unsigned *next);

/* Clang evaluates the right side of an assignment first. A function comes at its first call. */
static void number_nodes(struct node *node, unsigned *next)
{
    for (int i = 0; i < node->count; i++)
        number_nodes(node->children[node->kind == NODE_ASSIGN ? 1 - i : i], next);
    if (node->kind == NODE_CALL && node->function)
        number_body(node->function, next);
    node->order = ++*next;
}

static void number_body(const struct function *function, unsigned *next)
{
    if (!function->body || function->body->order)
        return;
    function->body->order = ++*next; /* so that a recursive call finds it begun */
    number_nodes(function->body, next);
}

/* The nodes that one holds come right before it. */
static void index_nodes(struct node *node, struct list *indexed)
{
    for (int i = 0; i < node->count; i++)
        index_nodes(node->children[i], indexed);
    node->index = (unsigned)indexed->count;
    list_add(indexed, node);
}

static struct program *parse(struct list units, const char *kernel, bool every_builtin,
                             bool all_kernels)
{
    struct program *program = NEW_WITH(struct program, .units = units);
    LIST_EACH (struct unit, unit, units) {
        unit_parse(unit, every_builtin);
        index_unit(program, unit);
        find_errors(program, unit);
        note_error(program, unit, NULL);
    }
    const struct list definitions = link_declarations(program);
    struct list entries = {0};
    LIST_EACH (const struct declaration, definition, definitions) {
        struct function *function = definition->function;
        if (definition->is_kernel && strcmp(function->name, kernel) == 0)
            program->kernel = function;
        if (definition->is_kernel && (all_kernels || function == program->kernel)) {
            function->is_entry = true;
            list_add(&entries, function);
            reach(program, function);
        }
    }
    unsigned order = 0;
    LIST_EACH (const struct function, function, program->reached)
        number_body(function, &order);
    LIST_EACH (struct function, function, program->reached)
        index_nodes(function->body, &program->indexed);
    /* A call may fit the answer for other types, and have another result for its own. */
    if (every_builtin && find_questions(program, entries) && !program->parse_error)
        program->parse_error = "the driver has not told the type of one of its built-ins";
    if (!program->kernel && !program->parse_error)
        give_up("the kernel is not in its program's source as clsan preprocessed it");
    return program;
}

static struct program *parse_wanted(struct span units, const char *wanted)
{
    const char *kernel = arena_string(wanted, strcspn(wanted, " "));
    struct list opened = {0};
    for (struct span unit; fields_take(&units, &unit);)
        list_add(&opened, unit_open(unit));
    /* Starting afresh gives each kernel that shares variables the very same twin. */
    for (bool every_builtin = false, all_kernels = false;;) {
        struct program *program = parse(opened, kernel, every_builtin, all_kernels);
        bool has_new_names = false;
        LIST_EACH (struct unit, unit, opened)
            has_new_names |= note_undeclared(unit);
        if (program->shares_variables && !all_kernels)
            all_kernels = true;
        else if (program->parse_error && (!every_builtin || has_new_names))
            every_builtin = true;
        else
            return program;
    }
}

struct program *program_open(struct span units, const char *wanted)
{
    struct program *program = parse_wanted(units, wanted);
    if (program->parse_error)
        give_up("Clang does not accept its source: %s", program->parse_error);
    program->checks = (unsigned)strtoul(wanted + strcspn(wanted, " "), NULL, 10);
    find_unevaluated_calls(program);
    return program;
}

void write_questions(struct span units, const char *wanted, struct text *reply)
{
    const struct program *program = parse_wanted(units, wanted);
    LIST_EACH (const struct unit, unit, program->units) {
        struct text questions = {0};
        LIST_EACH (const char, question, unit->questions)
            fields_add_string(&questions, question);
        fields_add(reply, arena_keep(&questions));
    }
}
