#include "rewrite/survey/survey.h"
#include "rewrite/analysis/uniform.h"
#include "rewrite/front/parse.h"
#include "rewrite/source/locate.h"
#include "rewrite/survey/walk.h"

#include <math.h>

enum { SMALLEST_STRUCT = 128, USUAL_GROUP = 64 };

/* The built-ins of one operand that cost more than an operator. */
static const char slow_functions[] =
    "sqrt rsqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p sin "
    "cos tan asin acos atan sinh cosh tanh erf erfc";

static void add_entry(json_t *survey, const char *list, struct source_place place, double count,
                      json_t *more)
{
    json_t *entry =
        json_pack("{so sf}", "place", place_json(&place), "count", isfinite(count) ? count : 0);
    json_object_update_new(entry, more);
    json_array_append_new(json_object_get(survey, list), entry);
}

/* From `one` to `next`, unless `far`, which is `steps` on, is known and does not bear it out. */
static json_t *step_between(struct value one, struct value next, struct value far, int steps)
{
    const uint64_t start = (uint64_t)one.number, step = (uint64_t)next.number - start;
    if (!one.kind || !next.kind || one.argument != next.argument ||
        (far.kind && (uint64_t)far.number != start + step * (unsigned)steps))
        return NULL;
    return json_integer((json_int_t)step);
}

static struct value address_in(const struct walk *walk, const struct tally *own)
{
    const struct tally *same = map_get(&walk->tally_of, (const void *)&own->node, sizeof own->node);
    return same ? same->address : (struct value){0};
}

static void add_access(json_t *survey, const struct function *kernel, const struct tally *own,
                       const struct walk *neighbour, const struct walk *far)
{
    const struct variable *parameter = kernel->parameters.items[own->address.argument];
    add_entry(
        survey, "accesses", locate(own->node->unit, own->node->first, own->node->last), own->count,
        json_pack(
            "{si so sI sb sI so* so*}", "argument", own->address.argument, "name",
            json_textf("%s", parameter->name), "bytes", own->bytes, "writes", own->writes, "offset",
            own->address.number, "item_step",
            step_between(own->address, address_in(neighbour, own), address_in(far, own), FAR_STEPS),
            "loop_step", step_between(own->early[0], own->early[1], own->later, own->later_pass)));
}

static bool is_double(const struct type *type)
{
    return is_made_of(type, TYPE_FLOAT) && lane_type(type)->size == sizeof(double);
}

static bool is_finite_constant(const struct node *node)
{
    return node->is_constant && isfinite(node->real);
}

/* NULL if it is not worth counting. */
static const char *operation_of(const struct node *node)
{
    if (node->kind != NODE_CALL)
        return word_in(node->operation, "+ - *") ? "+" : word_in(node->operation, "/") ? "/" : NULL;
    if (node->function || !*node->name)
        return NULL;
    if (word_in(node->name, "pow powr pown") || word_in(node->name, slow_functions))
        return node->name;
    return word_in(node->name, "fma mad") ? "+" : NULL;
}

static void add_operation(json_t *survey, const struct tally *own)
{
    const struct node *node = own->node;
    const char *name = operation_of(node);
    if (!name || !node->count || is_finite_constant(node))
        return;
    const struct node *last = node->children[node->count - 1];
    const bool is_power = starts_with(name, "pow");
    const bool is_wide = is_double(node->type) || is_double(last->type);
    const double lanes = node->type->kind == TYPE_VECTOR ? (double)node->type->length : 1;
    if (is_wide || is_power)
        add_entry(survey, "operations", locate(node->unit, node->first, node->last),
                  own->count * lanes,
                  json_pack("{ss sb so*}", "name", name, "is_double", is_wide, "exponent",
                            is_power && is_finite_constant(last) ? json_real(last->real) : NULL));
}

/* A compiler can often do without the copy of a struct that is only read. */
static bool may_change(const struct variable *parameter)
{
    LIST_EACH (const struct node, node, parameter->function->nodes) {
        if (node->kind != NODE_ASSIGN && node->kind != NODE_STEP && node->kind != NODE_ADDRESS)
            continue;
        const struct node *root = node;
        while (root->count)
            root = root->children[0];
        if (root->variable == parameter)
            return true;
    }
    return false;
}

static void add_structs(json_t *survey, const struct function *function, double count,
                        bool is_argument)
{
    LIST_EACH (const struct variable, parameter, function->parameters)
        if (parameter->type->kind == TYPE_RECORD && parameter->type->size >= SMALLEST_STRUCT &&
            parameter->token >= 0)
            add_entry(survey, "structs",
                      locate(parameter->unit, parameter->token, parameter->token), count,
                      json_pack("{so sI sb sb}", "name", json_textf("%s", parameter->name), "bytes",
                                parameter->type->size, "is_argument", is_argument, "is_changed",
                                may_change(parameter)));
}

/* A work-item a third of the way in is clear of the edges, and of a range that was rounded up. Its
 * neighbour is along the first axis that its work-group extends on. */
static void place_work_items(const json_t *launch, struct walk *own, struct walk *neighbour,
                             struct walk *far)
{
    size_t along = 0;
    for (size_t axis = 3; axis-- > 0;) {
        const long long size = json_integer_value(item_at(launch, "global", axis));
        long long group = json_integer_value(item_at(launch, "local", axis));
        own->global[axis] = size > 0 ? size : 1;
        if (group < 1)
            for (group = axis ? 1 : USUAL_GROUP; own->global[axis] % group;)
                group--;
        own->local[axis] = group;
        own->id[axis] = own->global[axis] / 3 / group * group + (group - 1) / 3;
        along = (json_object_get(launch, "local") ? group : size) > 1 ? axis : along;
    }
    own->arguments = json_object_get(launch, "arguments");
    *neighbour = *far = *own;
    neighbour->id[along]++;
    far->id[along] += FAR_STEPS;
}

void write_survey(struct span launch, struct span units, struct text *reply)
{
    const json_t *facts = json_loadb(launch.bytes, launch.length, 0, NULL);
    struct program *program = program_open(units, string_at(facts, "name"));
    const struct function *kernel = program->kernel;
    struct walk own = {0}, neighbour, far;
    find_uniformity(program);
    place_work_items(facts, &own, &neighbour, &far);
    walk_kernel(&own, program);
    walk_kernel(&neighbour, program);
    walk_kernel(&far, program);

    const struct declaration *definition = kernel->definition;
    const struct source_place name = locate(definition->unit, definition->name, definition->name);
    json_t *survey =
        json_pack("{so sf s[] s[] s[]}", "kernel", place_json(&name), "rounds",
                  isfinite(own.rounds) ? own.rounds : 0, "accesses", "operations", "structs");
    add_structs(survey, kernel, 1, true);
    LIST_EACH (const struct tally, tally, own.tallies) {
        if (tally->address.kind)
            add_access(survey, kernel, tally, &neighbour, &far);
        else if (tally->node->kind == NODE_CALL && tally->node->function)
            add_structs(survey, tally->node->function, tally->count, false);
        else if (!tally->bytes)
            add_operation(survey, tally);
    }
    fields_add(reply, arena_json(survey));
}
