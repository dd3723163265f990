/* Built-ins that also take a private pointer. At a fault they work on a private copy. */
#include "device/records.h"
#include "finding/kinds.h"
#include "rewrite/builtins/arguments.h"
#include "rewrite/builtins/builtins.h"
#include "rewrite/emit/expression.h"
#include "rewrite/emit/marks.h"
#include "rewrite/emit/shadow.h"

#include <stdlib.h>
#include <string.h>

/* `arguments` are the call's own, and `on_copy` the same but for the pointer, which is the last.
 * `watching` is evaluated where the call is made as written. */
static const char *through_copy(struct frame *frame, struct arguments *arguments,
                                struct arguments on_copy, const struct access *access,
                                const char *watching)
{
    const struct type *type = arguments->call->type;
    const char *copy = scratch_bytes(frame), *condition = allows(frame, access);
    struct text cold = {0};
    on_copy.texts[on_copy.call->count - 1] =
        code("(__private %s *)%s", type_of(access->element->clang)->name, copy);
    const char *result = call_with(&on_copy);
    if (access->mode == CLSAN_READ) {
        add_step(&cold, "%s", gather(frame, access, copy));
    } else if (type->kind == TYPE_VOID) {
        add_step(&cold, "%s", result);
        result = scatter(frame, access, copy);
    } else {
        result = keep(frame, &cold, type, result);
        add_step(&cold, "%s", scatter(frame, access, copy));
    }
    return sequence(&arguments->steps, either(access, fits(access), condition,
                                              code("%s, %s", watching, call_with(arguments)),
                                              sequence(&cold, result)));
}

/* Halves are converted on the way, which is a use. `mark` is where a load leaves its own, or the
 * mark of what is stored; or NULL. */
static const char *watching(struct frame *frame, struct arguments *arguments,
                            const struct access *access, const char *mark)
{
    const struct node *call = arguments->call;
    struct touch touch = {.access = access,
                          .targets = access->targets,
                          .how = CLSAN_PLAIN | CLSAN_LOADS,
                          .type = access->element,
                          .count = access->bytes / access->element->size};
    if (!access->targets)
        return "0";
    if (access->mode == CLSAN_WRITE) {
        touch.how = CLSAN_KIND;
        touch.mark = mark;
        touch.taint = mark ? call->children[0]->taint : 0;
        touch.digest =
            digest_of(arguments->types[0],
                      keep(frame, &arguments->steps, arguments->types[0], arguments->texts[0]));
        return touching(frame, &touch);
    }
    const char *loaded = mark ? mark : temporary_mark(frame);
    add_step(&arguments->steps, "%s = 0", loaded);
    const char *text = code("%s = %s", loaded, touching(frame, &touch));
    return !mark && frame->twin->program->checks & GROUP_UNINIT
               ? code("%s, %s", text, using(frame, call, access->targets, loaded))
               : text;
}

/* vloadN, vload_halfN and vloada_halfN, and the stores, which may name a rounding mode. The aligned
 * forms step over 3 halves as over 4. */
const char *checked_vector_load(struct frame *frame, struct node *call, const char *mark)
{
    const bool loads = starts_with(call->name, "vload");
    const int last = loads ? 1 : 2;
    if ((!loads && !starts_with(call->name, "vstore")) || call->count != last + 1 ||
        !has_pointer_at(call, last))
        return NULL;
    const long long digits = strtol(call->name + strcspn(call->name, "123468"), NULL, 10);
    const long long lanes = digits ? digits : 1;
    const bool is_aligned = strstr(call->name, "a_half");
    const long long stride = is_aligned && lanes == 3 ? 4 : lanes;

    struct text steps = {0};
    struct node *stored = stripped(call->children[0]);
    if (!loads && stored->taint && !strstr(call->name, "half")) {
        const struct carried value = carry(frame, &steps, stored);
        stored->settled = value.text;
        mark = value.mark;
    }
    struct arguments arguments = settle_arguments(frame, call), on_copy = arguments;
    stored->settled = NULL;
    struct access access =
        element_access(frame, &arguments, last, loads ? CLSAN_READ : CLSAN_WRITE);
    access.pointer.text =
        code("(%s + (size_t)%s * %lld)", access.pointer.text, arguments.texts[last - 1], stride);
    access.bytes *= lanes;
    access.align *= is_aligned ? stride : 1;
    struct proofs *proofs = &frame->twin->proofs;
    access.reach = reach_beyond(&proofs->terms, access.reach, call->children[last - 1],
                                stride * access.element->size);
    access.extent = access.bytes;
    find_origin(frame, &arguments.steps, &access);
    access.proved = claim_inside(proofs, frame->function, call, access.reach, access.bytes,
                                 access.align, access.mode);
    on_copy.texts[last - 1] = "0";
    const char *watch = watching(frame, &arguments, &access, mark);
    return sequence(&steps, through_copy(frame, &arguments, on_copy, &access, watch));
}

const char *checked_vector_access(struct frame *frame, struct node *call)
{
    return checked_vector_load(frame, call, NULL);
}

const char *checked_second_result(struct frame *frame, struct node *call)
{
    if (!word_in(call->name, "sincos fract modf frexp lgamma_r remquo") ||
        !has_pointer_at(call, call->count - 1))
        return NULL;
    struct arguments arguments = settle_arguments(frame, call);
    struct access access = element_access(frame, &arguments, call->count - 1, CLSAN_WRITE);
    find_origin(frame, &arguments.steps, &access);
    const struct touch touch = {
        .access = &access,
        .targets = access.targets,
        .how = CLSAN_KIND,
        .type = access.element,
        .count = 1,
        .digest = access.targets
                      ? digest_of(arguments.types[0], keep(frame, &arguments.steps,
                                                           arguments.types[0], arguments.texts[0]))
                      : NULL};
    return through_copy(frame, &arguments, arguments, &access,
                        access.targets ? touching(frame, &touch) : "0");
}
