/* Calls, and the kernel as a whole. */
#include "rewrite/analysis/symbolic/executor.h"

/* The least alignment that the specification gives a buffer's start: that of the largest type of
 * the embedded profile. */
enum { BUFFER_ALIGN = 64 };

/* The initial value of a table is in no function that has a body. */
void note_reached(struct executor *executor, const struct node *node, bool with_parts)
{
    if (node->owner->body)
        executor->was_reached[node->index] = true;
    for (int i = 0; with_parts && i < node->count; i++)
        note_reached(executor, node->children[i], true);
}

void note_visit(struct executor *executor, struct visit visit)
{
    if (!executor->state.is_alive || !visit.node->owner->body)
        return;
    const unsigned path = executor->state.path ? executor->state.path->all : 0;
    visit.guard =
        path && visit.guard ? both(executor->terms, path, visit.guard) : path | visit.guard;
    list_add(&executor->visits, COPY_OF(visit));
    executor->varying_visits +=
        visit.address.offset &&
        !is_constant_term(executor->terms, visit.address.offset, &(wide){0});
}

void note_number(struct executor *executor, const struct node *node, enum visit_kind kind,
                 unsigned term)
{
    note_visit(executor, (struct visit){node, kind, .address.offset = term});
}

struct state fork_on(struct executor *executor, unsigned truth)
{
    struct state other = copy_of_state(&executor->state);
    executor->effort += (size_t)other.count / 16;
    pass_condition(executor->terms, &other, negation(executor->terms, truth));
    pass_condition(executor->terms, &executor->state, truth);
    return other;
}

void join_with(struct executor *executor, const struct state *other)
{
    executor->effort += (size_t)executor->state.count / 16;
    executor->state = joined(executor->terms, &executor->state, other);
}

static void resize(struct state *state, int count)
{
    const struct state before = *state;
    state->slots = (const struct contents **)arena_array((size_t)count, sizeof *state->slots);
    state->count = count;
    for (int i = 0; i < count && i < before.count; i++)
        state->slots[i] = before.slots[i];
}

/* A jump may lead anywhere, so a function with one has no variable that is followed. */
static void add_locals(struct executor *executor, const struct function *function)
{
    LIST_EACH (struct variable, variable, function->locals) {
        executor->storages[variable->number] = NULL;
        struct storage *storage = storage_of(executor, variable);
        if (function->has_jumps || variable->is_static ||
            innermost(variable->type)->space != SPACE_PRIVATE) {
            variable->is_set_when_read = false;
            continue;
        }
        storage->slot = (int)executor->live.count;
        list_add(&executor->live, storage);
    }
    executor->effort += function->locals.count + executor->live.count / 8;
    resize(&executor->state, (int)executor->live.count);
}

static struct value run_function(struct executor *executor, struct function *function,
                                 const struct value *arguments)
{
    struct frame frame = {function, .caller = executor->frame};
    const struct state before = executor->state;
    add_locals(executor, function);
    executor->frame = &frame;
    LIST_EACH (struct variable, parameter, function->parameters)
        declare(executor, parameter, &arguments[parameter_index]);
    if (function->has_jumps)
        pass_condition(executor->terms, &executor->state, any_term(executor->terms, truth_type));
    execute(executor, function->body);
    leave_by(executor, &frame.returned, (struct value){0});
    executor->frame = frame.caller;
    executor->state = frame.returned.state.is_alive ? frame.returned.state : before;
    executor->state.path = before.path;
    /* After one that never returns, a jump may still lead to what follows. */
    if (!frame.returned.state.is_alive)
        pass_condition(executor->terms, &executor->state, any_term(executor->terms, truth_type));
    resize(&executor->state, before.count);
    while (executor->live.count > (size_t)before.count)
        ((struct storage *)executor->live.items[--executor->live.count])->is_gone = true;
    return frame.returned.result;
}

static bool can_follow(const struct executor *executor, const struct node *call)
{
    const struct function *function = call->function;
    for (const struct frame *frame = executor->frame; frame; frame = frame->caller)
        if (frame->function == function)
            return false;
    return !function->has_jumps && executor->effort < EFFORT_TO_FOLLOW &&
           (size_t)call->count == function->parameters.count;
}

struct value call_function(struct executor *executor, struct node *call)
{
    struct value *arguments = arena_array((size_t)call->count, sizeof *arguments);
    const bool follows = can_follow(executor, call);
    for (int i = 0; i < call->count; i++) {
        const struct operand given = {evaluate_node(executor, call->children[i]),
                                      call->children[i]->type};
        const struct variable *parameter = follows ? call->function->parameters.items[i] : NULL;
        if (parameter)
            arguments[i] = converted_value(executor->terms, given, parameter->type);
    }
    if (!executor->state.is_alive)
        return (struct value){0};
    if (follows)
        return run_function(executor, call->function, arguments);
    expose_variables(executor);
    list_add(&executor->unfollowed, call->function);
    return (struct value){0};
}

static unsigned argument_term(struct terms *terms, const struct scalar *scalar, long long index)
{
    const struct number_type type = number_type_of(scalar->type);
    if (scalar->offset + scalar->type->size > GIVEN_BYTES || scalar->type->is_bool)
        return any_term(terms, type);
    return add_term(
        terms, (struct term){TERM_ARGUMENT, type, .value = index * GIVEN_BYTES + scalar->offset});
}

static struct value argument_value(struct terms *terms, const struct variable *parameter)
{
    const struct type *type = parameter->type;
    if (type->kind != TYPE_POINTER)
        return each_number(terms, type, parameter->parameter_index, argument_term);
    const long long align =
        type->element->space == SPACE_LOCAL ? type->element->align : BUFFER_ALIGN;
    struct storage *storage =
        NEW_WITH(struct storage, parameter->parameter_index, .align = align, .slot = NO_SLOT);
    return pointer_value(type, (struct address){storage, .offset = constant_term(terms, 0)});
}

static void run_launch(struct executor *executor, struct function *kernel)
{
    struct value *arguments = arena_array(kernel->parameters.count, sizeof *arguments);
    LIST_EACH (const struct variable, parameter, kernel->parameters)
        arguments[parameter_index] = argument_value(executor->terms, parameter);
    executor->state = (struct state){.is_alive = true};
    run_function(executor, kernel, arguments);
    struct map done = {0};
    LIST_EACH (struct function, function, executor->unfollowed) {
        if (*slot_at(&done, function))
            continue;
        *slot_at(&done, function) = function;
        executor->state = (struct state){.is_alive = true};
        pass_condition(executor->terms, &executor->state, any_term(executor->terms, truth_type));
        run_function(executor, function,
                     arena_array(function->parameters.count, sizeof *arguments));
    }
}

struct execution *execute_kernel(const struct program *program)
{
    struct execution *execution = NEW(struct execution);
    struct executor executor = {
        program, &execution->terms,
        .storages = (struct storage **)arena_array(program->variables.count, sizeof(void *)),
        .was_reached = arena_array(program->indexed.count, sizeof(bool))};
    offset_type = (struct number_type){
        program->kernel->definition->unit->dialect.narrow_addresses ? 32 : 64, true, true};
    LIST_EACH (struct variable, variable, program->variables)
        variable->is_set_when_read = true;
    run_launch(&executor, program->kernel);
    LIST_EACH (struct variable, variable, program->variables)
        variable->is_set_when_read &= executor.effort < MOST_EFFORT;
    if (executor.effort >= MOST_EFFORT)
        return NULL;
    execution->was_reached = executor.was_reached;
    execution->visits = arena_array(program->indexed.count * VISIT_KINDS, sizeof(struct list));
    LIST_EACH (const struct visit, visit, executor.visits)
        list_add(&execution->visits[visit->node->index * VISIT_KINDS + visit->kind], visit);
    return execution;
}

bool visits_of(const struct execution *execution, const struct node *node, enum visit_kind kind,
               struct list *visits)
{
    if (!execution || !node)
        return false;
    *visits = execution->visits[node->index * VISIT_KINDS + kind];
    return visits->count || !execution->was_reached[node->index];
}
