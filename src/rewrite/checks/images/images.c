/* Reads and writes of images that the specification leaves undefined. */
#include "device/records.h"
#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/checks/passes.h"
#include "rewrite/lower/access.h"

#define IMAGE_ERROR .kind = "image-access", .severity = SEVERITY_ERROR, .group = GROUP_BOUNDS
#define WITH_SAMPLER(words)                                                             \
    IMAGE_ERROR, .key = "7", .text = "calls {operation} on image {object} with " words, \
        .label = "the result is undefined"

static const struct fault_message messages[] = {
    {"access-flags", "2", "forbidden", .severity = SEVERITY_ERROR, .group = GROUP_BOUNDS},
    {IMAGE_ERROR, .key = "5", .wording = "coordinate"},
    {IMAGE_ERROR, .key = "6", .wording = "pixels"},
    {WITH_SAMPLER("a repeating sampler whose coordinates are not normalized"),
     .hint = "the repeating modes need CLK_NORMALIZED_COORDS_TRUE"},
    {WITH_SAMPLER("integer coordinates and a linear, normalized or repeating sampler"),
     .hint = "integer coordinates need CLK_FILTER_NEAREST, CLK_NORMALIZED_COORDS_FALSE and no "
             "repeating; else pass float coordinates, with 0.5f added for a pixel's centre"},
    {WITH_SAMPLER("a linear sampler, which is undefined for integer pixels"),
     .hint = "use CLK_FILTER_NEAREST, or a CL_UNORM channel type and read_imagef"},
};

static unsigned pixels_of(const struct node *call)
{
    const char *suffix = strstr(call->name, "image") + strlen("image");
    if (word_in(suffix, "f h"))
        return CLSAN_PIXELS_FLOAT;
    return *suffix == 'i' ? CLSAN_PIXELS_SIGNED : CLSAN_PIXELS_UNSIGNED;
}

static struct ir *coordinate_in(struct ir *coordinates, int axis)
{
    return coordinates->type->kind == TYPE_VECTOR
               ? ir_member(coordinates, arena_format("s%d", axis))
               : coordinates;
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    struct node *node = written_as(ir, NODE_CALL);
    if (!node || !touches_texel(node))
        return ir;
    const bool reads = calls_family(node, "read_image");
    const bool has_sampler = node->children[1]->type->kind == TYPE_SAMPLER;
    const bool is_layered = has_layers(node->children[0]->type);
    const int axes = axes_of_image(node->children[0]->type);

    struct ir *steps = ir_steps(), *call = ir_new(IR_CALL, node->name, 0, NULL), *is_inside = NULL;
    for (int i = 0; i < ir->count; i++)
        ir_add(call, evaluate(steps, unconverted(ir->operands[i])));
    const struct type *type = node->children[1 + has_sampler]->type;
    const bool are_integers = is_made_of(type, TYPE_INTEGER);
    const unsigned mode = reads ? CLSAN_READ : CLSAN_WRITE;
    struct ir *coordinates = ir_cast(type, call->operands[1 + has_sampler]);
    struct ir *image = handle_provenance(body, node->children[0]);
    struct ir *sampler =
        has_sampler
            ? ir_cast(&uint_type, ir_arrow(handle_provenance(body, node->children[1]), "size"))
            : ir_int(0);
    struct ir *site = ir_int(
        ADD_SITE(body, node, messages, .operation = node->name, .mode = mode, .lanes = axes,
                 .detail = has_sampler * CLSAN_IMAGE_SAMPLED | is_layered * CLSAN_IMAGE_LAYERED));
    ir_add(steps, ir_helper("clsan_check_image", ir_here(), image, site, mode, pixels_of(node),
                            sampler, are_integers));

    struct ir *texel = ir_int(0);
    for (int i = axes - 1; i >= 0; i--)
        texel = ir_helper(are_integers ? "clsan_integer_texel" : "clsan_float_texel", texel,
                          is_layered && i == axes - 1 ? ir_device("CLSAN_LAYER") : sampler,
                          coordinate_in(coordinates, i),
                          ir_helper("clsan_axis_length", image, i, axes));
    /* A sampler clamps the number of a layer. */
    for (int i = 0; i < axes - (has_sampler && is_layered); i++)
        is_inside = ir_and(
            is_inside, ir_helper(are_integers ? "clsan_integer_in_image" : "clsan_float_in_image",
                                 ir_here(), image, site, sampler, i, coordinate_in(coordinates, i),
                                 ir_helper("clsan_axis_length", image, i, axes)));
    struct access *access = NEW_WITH(
        struct access, ACCESS_TEXEL, node, {texel, image}, .space = SPACE_GLOBAL, .mode = mode,
        .bytes = 1, .align = 1, .element = reads ? node->type : node->children[2]->type,
        .call = call,
        .regions = shadowed_among(body->twin->program, regions_of_image(node->children[0])));
    if (!reads) {
        access->reach = (struct reach){node, VISIT_TEXEL};
        access->extent = access->element->size;
    }
    struct ir *made = ir_choice(keep(steps, &bool_type, is_inside), call, ir_cast(node->type, 0));
    return ir_then(steps, ir_marker(ROLE_ACCESS, node, access, made));
}

const struct pass images_pass = {.visit = visit};
