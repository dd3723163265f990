/* The sizes of images, and where they are written. A launch gives each image as a `given_image`.
 *
 * Reads are not followed, since a sampler may take them anywhere. */
#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/symbolic/executor.h"

enum { NO_ARGUMENT = -1 };

/* The kernel's argument that a call's first operand is, if it can only be one. */
static int image_of(const struct node *call)
{
    const uint64_t regions = call->count ? regions_of_image(call->children[0]) : 0;
    return __builtin_popcountll(regions) == 1 && regions < argument_region(SIZE_MAX)
               ? __builtin_ctzll(regions)
               : NO_ARGUMENT;
}

static unsigned member_term(struct terms *terms, int argument, size_t offset)
{
    return add_term(terms,
                    (struct term){TERM_ARGUMENT,
                                  {32, true, false},
                                  .value = (int64_t)argument * GIVEN_BYTES + (int64_t)offset});
}

static unsigned length_term(struct terms *terms, int argument, int axis)
{
    return member_term(terms, argument,
                       offsetof(struct given_image, lengths) + (size_t)axis * sizeof(int32_t));
}

struct value evaluate_image_query(struct terms *terms, const struct node *call)
{
    const int argument = image_of(call);
    unsigned lanes[MOST_LANES] = {0};
    if (argument == NO_ARGUMENT || call->count != 1 || call->is_foreign)
        return (struct value){0};
    const int first = calls_builtin(call, "get_image_width get_image_dim") ? 0
                      : calls_builtin(call, "get_image_height")            ? 1
                      : calls_builtin(call, "get_image_depth")             ? 2
                                                                           : 3;
    for (int lane = 0; lane < most(call->type->length, 1) && first + lane < 3; lane++)
        lanes[lane] = length_term(terms, argument, first + lane);
    return *lanes ? lanes_value(call->type, lanes) : (struct value){0};
}

/* A twin drops a write that is outside the image. */
void note_texel_write(struct executor *executor, const struct node *call, struct operand at)
{
    struct terms *terms = executor->terms;
    const int argument = image_of(call), axes = axes_of_image(call->children[0]->type);
    const unsigned zero = constant_term(terms, 0);
    unsigned texel = zero, is_inside = constant_term(terms, 1);
    if (argument == NO_ARGUMENT || !is_number(lane_type(at.type)) ||
        lane_type(at.type)->size != sizeof(int32_t) || most(at.type->length, 1) < axes)
        return;
    for (int axis = axes - 1; axis >= 0; axis--) {
        const unsigned length = length_term(terms, argument, axis),
                       coordinate = lane_in(terms, at.value, at.type, axis);
        is_inside =
            both(terms, is_inside,
                 both(terms, at_most(terms, zero, coordinate), less(terms, coordinate, length)));
        texel = make_term(terms, TERM_ADD, exact_type, coordinate,
                          make_term(terms, TERM_MULTIPLY, exact_type, texel, length));
    }
    const unsigned size = member_term(terms, argument, offsetof(struct given_image, texel_size));
    const struct address address = {NEW_WITH(struct storage, argument, .slot = NO_SLOT),
                                    .offset =
                                        make_term(terms, TERM_MULTIPLY, exact_type, texel, size)};
    note_visit(executor, (struct visit){call, VISIT_TEXEL, address, .guard = is_inside});
}
