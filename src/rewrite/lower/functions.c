/* Lowers whole functions: what they are given beside their own parameters, and how they begin. */
#include "device/records.h"
#include "finding/kinds.h"
#include "protocol/rewriting.h"
#include "rewrite/analysis/acquire.h"
#include "rewrite/analysis/hand_offs.h"
#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/size.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/analysis/uniform.h"
#include "rewrite/lower/lower.h"
#include "rewrite/lower/pointers.h"
#include "rewrite/source/locate.h"

const char *companion_name(size_t index)
{
    return arena_format(OURS "given%zu", index);
}

/* The context, the provenance of each pointer, image and sampler, and a place for the result's. */
static void begin_call(struct body *body)
{
    ir_add(body->parameters,
           declared(pointer_into(SPACE_PRIVATE, device_type("clsan_context")), ir_here()->text));
    LIST_EACH (struct variable, parameter, body->function->parameters) {
        const char *given = companion_name(parameter_index);
        if (has_provenance(parameter->type))
            ir_add(body->parameters, declared(named_type(device_name("CLSAN_PROVENANCE")), given));
        if (keeps_provenance(parameter))
            ir_add(body->prologue,
                   ir_helper("clsan_copy", provenance_of(body, parameter), ir_name(given)));
    }
    if (body->function->result->kind == TYPE_POINTER)
        ir_add(body->parameters,
               declared(pointer_into(SPACE_PRIVATE, device_type("clsan_provenance")),
                        device_name("clsan_result")));
}

static struct ir *word_at(size_t index)
{
    return ir_index(ir_member(ir_device("clsan_words"), "word"), index);
}

static void begin_argument(struct body *body, struct variable *parameter, size_t index)
{
    const size_t word = body->words++;
    const struct type *element = parameter->type->element;
    const unsigned number = CLSAN_FIRST_ARGUMENT + (unsigned)index;
    const struct pointer start = {ir_name(parameter->name), provenance_of(body, parameter)};
    struct object *object = NEW_WITH(struct object, start.provenance, parameter, true, index, word);
    struct ir *set = ir_helper("clsan_set_argument", start.provenance,
                               element ? ir_address(start.value) : ir_int(0), word_at(word),
                               element ? element->align : 1, number);
    ir_add(body->prologue, ir_marker(ROLE_OBJECT, NULL, object, set));
    if (element)
        make_known(body, body->prologue, number, element->space, start);
}

/* A buffer that holds the fault buffer, and a struct with a word for each pointer, image and
 * sampler. One more word is the fault buffer's offset. */
static void begin_launch(struct body *body)
{
    struct ir *context = add_variable(body, device_type("clsan_context"), NULL, NULL);
    add_variable(body, pointer_into(SPACE_PRIVATE, device_type("clsan_context")), ir_here()->text,
                 ir_prefix("&", context));
    const struct type *list = named_type(device_name("clsan_known_list"));
    if (body->twin->program->lost_spaces)
        ir_add(body->prologue,
               ir_helper("clsan_know_nothing", ir_here(), add_variable(body, list, NULL, NULL)));
    for (size_t i = 0; i < body->twin->listings.count; i++)
        ir_add(body->prologue, ir_new(IR_CALL, listing_name(i), OPERANDS(ir_here())));
    LIST_EACH (struct variable, parameter, body->function->parameters)
        if (has_provenance(parameter->type))
            begin_argument(body, parameter, parameter_index);
    const size_t words = body->words;

    const struct type *layout = device_type(arena_format("clsan_words%zu", words + 1));
    DEFINE_STRUCT(body->twin, layout, declared(array_of(&ulong_type, words + 1), "word"));
    ir_add(body->parameters,
           declared(pointer_into(SPACE_GLOBAL, named_type("uchar")), device_name("clsan_slab")));
    ir_add(body->parameters, declared(layout, device_name("clsan_words")));
    ir_add(body->start, ir_helper("clsan_begin", ir_here(),
                                  ir_binary(ir_device("clsan_slab"), "+", word_at(words))));
}

/* Pragmas about floating point must come first in a body, and those that enable a type must come
 * before the temporaries of that type. A loop's hint must stay with its loop. */
static int after_leading_pragmas(struct tokens tokens, int at)
{
    while (token_in(directive_word(&tokens.at[at], 1), "OPENCL STDC float_control") ||
           token_is(directive_word(&tokens.at[at], 2), "fp"))
        at++;
    return at;
}

static struct body *lower_body(struct twin *twin, struct function *function, bool is_launched)
{
    struct body *body = body_new(twin, function, is_launched);
    struct node *block = function->body;
    if (is_launched)
        begin_launch(body);
    else
        begin_call(body);
    body->first = after_leading_pragmas(block->unit->tokens, block->first + 1);
    ir_add(body->statements, ir_slice(lower(body, block)->operands[0], 0, block->count, body->first,
                                      block->last - 1));
    list_add(&twin->bodies, body);
    return body;
}

static void add_parameter(struct manifest *manifest, const struct variable *variable)
{
    const struct type *type = variable->type;
    const bool is_pointer = type->kind == TYPE_POINTER;
    const enum space space = is_pointer ? type->element->space : SPACE_PRIVATE;
    const struct parameter parameter = {
        .name = variable->name,
        .type = is_pointer ? arena_format("%s %s *", space_word(space), type->element->shown)
                           : arena_format("%s ", type->shown),
        /* Pipes and device-side queues are values to the twin, and handles to the host. */
        .size = type->kind == TYPE_OTHER || has_provenance(type) ? 0 : (uint64_t)type->size,
        .kind = is_pointer                   ? PARAMETER_POINTER
                : type->kind == TYPE_IMAGE   ? PARAMETER_IMAGE
                : type->kind == TYPE_SAMPLER ? PARAMETER_SAMPLER
                                             : PARAMETER_VALUE,
        .space = space};
    add_argument_members(manifest, ADD_ROW(manifest->parameters, &parameter), type);
}

static void add_kernel(struct manifest *manifest, const struct function *kernel)
{
    struct twin_facts *facts = &manifest->facts;
    const struct signature signature = {kernel->name, (uint32_t)manifest->parameters.count,
                                        (uint32_t)kernel->parameters.count};
    const uint64_t words = (uint64_t)private_words(kernel);
    ADD_ROW(manifest->kernels, &signature);
    LIST_EACH (const struct variable, parameter, kernel->parameters)
        add_parameter(manifest, parameter);
    facts->private_words = words > facts->private_words ? words : facts->private_words;
    if (CLSAN_FIRST_ARGUMENT + signature.count > facts->first_variable)
        facts->first_variable = CLSAN_FIRST_ARGUMENT + signature.count;
}

static void add_function(struct manifest *manifest, const struct function *function)
{
    const struct node *call = function->calls.count == 1 ? function->calls.items[0] : NULL;
    struct debug_function row = {.name = function->name, .is_launched = function->is_entry};
    if (call) {
        row.call = locate(call->unit, call->first, call->last);
        row.caller = call->owner->index;
    }
    ADD_ROW(manifest->functions, &row);
}

static void describe_regions(struct twin *twin)
{
    const struct program *program = twin->program;
    struct twin_facts *facts = &twin->manifest.facts;
    const uint64_t global = program->regions[SPACE_GLOBAL] | program->regions[SPACE_CONSTANT];
    facts->buffers = global & ((UINT64_C(1) << CLSAN_REGION_FIRST_VARIABLE) - 1);
    const struct reached_regions reached = reached_regions(program);
    facts->local_regions = program->regions[SPACE_LOCAL];
    facts->read = reached.read;
    facts->written = reached.written;
    LIST_EACH (const struct node, node, program->nodes)
        facts->asks_for_range |=
            node->kind == NODE_ASSEMBLY || node->is_foreign ||
            calls_builtin(node, "get_global_size get_num_groups get_global_linear_id");
    facts->node_count = program->indexed.count;
    facts->shares_variables = program->shares_variables;
    facts->escaped_taint = program->escaped_grain ? program->escaped_taint : 0;
    for (size_t i = 0; i < CLSAN_REGIONS; i++)
        facts->regions[i].shift = CLSAN_LARGEST_GRANULE;
    LIST_EACH (const struct variable, variable, program->shadowed) {
        const struct shadowed_variable row = {(uint64_t)variable->type->size,
                                              (uint32_t)__builtin_ctzll(variable->region),
                                              variable->type->space == SPACE_LOCAL};
        ADD_ROW(twin->manifest.shadowed, &row);
    }
    define_macro(twin, "CLSAN_ESCAPED_GRAIN", ir_int(program->escaped_grain));
    define_macro(twin, "CLSAN_LOCAL_REGIONS", ir_bits(program->regions[SPACE_LOCAL]));
    define_macro(twin, "CLSAN_GLOBAL_REGIONS", ir_bits(global));
    define_macro(twin, "CLSAN_BUFFER_REGIONS", ir_bits(facts->buffers));
}

struct twin *lower_program(struct program *program)
{
    struct twin *twin = NEW(struct twin);
    twin->program = program;
    twin->definitions = ir_statements(IR_LIST);
    find_pointer_facts(program);
    twin->proofs = start_proofs(program);
    find_taints(program);
    find_swaps_and_fences(program);
    find_hand_offs(program);
    find_uniformity(program);
    describe_regions(twin);
    LIST_EACH (const struct function, function, program->reached) {
        add_function(&twin->manifest, function);
        if (function->is_entry)
            add_kernel(&twin->manifest, function);
    }
    list_pointees(twin);
    LIST_EACH (const struct unit, unit, program->units) {
        LIST_EACH (const struct declaration, declaration, unit->declarations) {
            struct function *function = declaration->body ? declaration->function : NULL;
            if (function && function->definition == declaration && function->calls.count)
                function->called = lower_body(twin, function, false);
            if (function && function->definition == declaration && function->is_entry)
                function->launched = lower_body(twin, function, true);
        }
    }
    define_macro(twin, "CLSAN_KNOWN_COUNT", ir_int(twin->known_count + !twin->known_count));
    return twin;
}
