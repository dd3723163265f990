#include "rewrite/emit/check.h"

#include "device/records.h"

static const char *size_of(const struct access *access)
{
    return access->size ? access->size : code("%lld", access->bytes);
}

json_t *access_facts(const struct access *access)
{
    json_t *facts = json_pack("{si sI sI sI ss sI}", "mode", access->mode, "bytes",
                              access->bytes - access->front - access->back, "front", access->front,
                              "align", access->align, "element", access->element->shown, "stride",
                              access->element->size);
    if (access->node->kind == NODE_CALL)
        json_object_set_new(facts, "builtin", json_string(access->node->name));
    return facts;
}

unsigned access_site(struct frame *frame, const struct access *access)
{
    return add_site(frame->twin, frame->unit, access->node, access_facts(access));
}

void find_origin(struct frame *frame, struct text *steps, struct access *access)
{
    if (!access->pointer.may_be_lost)
        return;
    const struct program *program = frame->twin->program;
    const bool may_be_svm = access->space == SPACE_GLOBAL || access->space == SPACE_GENERIC;
    const bool may_be_unlisted = (program->has_static_pointers || program->shares_variables) &&
                                 (may_be_svm || access->space == SPACE_CONSTANT);
    const char *found = lasting_origin(frame, code("found %u", frame->count), "LOST");
    frame->twin->searches |= may_be_svm;
    add_step(steps, "$find($here, %s, %s, %d, %s | %s, @ADDRESS(%s), %s, %u)", found,
             access->pointer.origin, access->space, may_be_svm ? code("@MAY_BE_SVM") : "0",
             may_be_unlisted ? code("@MAY_BE_UNLISTED") : "0", access->pointer.text,
             size_of(access), access->mode);
    access->pointer = (struct pointer){access->pointer.text, found, false};
}

const char *allows(struct frame *frame, const struct access *access)
{
    const char *check =
        code("$allows($here, %s, %u, @SHAPE(%u, %lld, %lld, %lld), @ADDRESS(%s), %s)",
             access->pointer.origin, access_site(frame, access), access->mode, access->align,
             access->front, access->back, access->pointer.text, size_of(access));
    return access->proved ? code("(%s || %s)", access->proved, check) : check;
}

const char *fits(const struct access *access)
{
    const char *check = code("$fits(%s, @ADDRESS(%s), %s, %u, %lld)", access->pointer.origin,
                             access->pointer.text, size_of(access), access->mode, access->align);
    return access->proved ? code("(%s || %s)", access->proved, check) : check;
}

const char *either(const struct access *access, const char *quick, const char *careful,
                   const char *right, const char *faulty)
{
    return code("@EITHER(%#lxul, (%s), (%s), (%s), (%s))", access->targets, quick, careful, right,
                faulty);
}

void need_bytewise(struct twin *twin, enum space space, unsigned mode)
{
    const char *name = space_name(space), *qualifier = space_qualifier(space);
    if (mode & CLSAN_READ)
        need_helper(twin, code("@GATHER_BYTES($gather%s, %s)", name, qualifier));
    if (mode & CLSAN_WRITE)
        need_helper(twin, code("@SCATTER_BYTES($scatter%s, %s)", name, qualifier));
}

const char *gather(struct frame *frame, const struct access *access, const char *buffer)
{
    need_bytewise(frame->twin, access->space, CLSAN_READ);
    return code("$gather%s(%s, %s, %s, $here->inside)", space_name(access->space),
                as_bytes(SPACE_PRIVATE, buffer), size_of(access),
                as_bytes(access->space, access->pointer.text));
}

const char *scatter(struct frame *frame, const struct access *access, const char *buffer)
{
    need_bytewise(frame->twin, access->space, CLSAN_WRITE);
    const char *text =
        code("$scatter%s(%s, %s, $here->inside)", space_name(access->space),
             as_bytes(SPACE_PRIVATE, buffer), as_bytes(access->space, access->pointer.text));
    return access->targets ? code("(%s, $touch_inside($here, %s, %#lxul, @ADDRESS(%s)))", text,
                                  access->pointer.origin, access->targets, access->pointer.text)
                           : text;
}
