#include "layer/shadows/annotate.h"

#include "layer/shadows/init_state.h"

enum { LONGEST_NAME = 200 };

/* A buffer or an image, or an allocation from some byte on. */
struct target {
    struct object *object, *storage;
    struct init_slice bytes; /* it has their size even if it has no state */
    struct annotations annotations;
};

/* Commands that are in flight keep the bitmap that they have. */
static void unset(struct init_slice slice, size_t offset, size_t size, const struct stack *made)
{
    struct init_state *state = slice.state;
    if (!state || offset >= slice.size)
        return;
    size = size < slice.size - offset ? size : slice.size - offset;
    OS_HOLD(&init_lock);
    if (state->is_shared || order_is_in_doubt())
        return;
    /* The ranges are exact only without a bitmap. In doubt, a byte counts as written. */
    if (state->bitmap || (slice.size == state->size && made))
        init_set_all(state);
    byte_set_add(&state->unset,
                 (struct byte_range){slice.offset + offset, slice.offset + offset + size});
    state->generation++;
    if (made && slice.size == state->size) {
        state->object.made = *made;
        state->writer.length = 0;
        state->element = 1;
    }
}

/* Only the frames are kept, so that the same place gives the same copy. */
static const struct stack *lasting_place(const struct stack *stack, const char *name)
{
    struct stack place;
    memset(&place, 0, sizeof place);
    memcpy((void *)place.frames, (const void *)stack->frames, sizeof place.frames);
    place.count = stack->count;
    place.has_script = stack->has_script;
    place.name = name;
    return lasting_copy(&place, sizeof place);
}

/* Each of these is what some finding says was made there. */
static void name_all(const struct target *target, const char *name)
{
    struct init_state *state = target->bytes.state;
    target->object->made.name = name;
    if (target->storage)
        target->storage->made.name = name;
    if (state && state->size == target->bytes.size)
        state->object.made.name = name;
}

static void set_name(struct target *target, const char *given)
{
    SCOPED struct text text = text_new("%.*s", LONGEST_NAME, given ? given : "");
    const char *name = text.length ? lasting_copy(text.bytes, text.length + 1) : NULL;
    if (target->annotations.since)
        target->annotations.since = lasting_place(target->annotations.since, name);
    if (target->annotations.pool == POOL_NONE || target->object->class == &memory_class)
        name_all(target, name);
}

static void apply(struct target *target, const struct clsan_annotation *given)
{
    const size_t size = given->size < target->bytes.size ? given->size : target->bytes.size;
    struct stack here;
    stack_capture(&here);
    switch (given->request) {
    case CLSAN_HANDED_OUT:
        target->annotations =
            (struct annotations){POOL_HANDED_OUT, size, .since = lasting_place(&here, NULL)};
        unset(target->bytes, 0, size, target->object->class == &memory_class ? &here : NULL);
        set_name(target, NULL);
        break;
    case CLSAN_TAKEN_BACK:
        target->annotations = (struct annotations){
            POOL_TAKEN_BACK, .since = lasting_place(&here, target->annotations.since
                                                               ? target->annotations.since->name
                                                               : NULL)};
        break;
    case CLSAN_UNSET_BYTES:
        unset(target->bytes, given->offset, given->size, NULL);
        break;
    case CLSAN_NAME:
        set_name(target, given->name);
        break;
    case CLSAN_ALLOW_RACES:
        target->annotations.allows_races = true;
        break;
    }
}

static void annotate_memory(struct memory *memory, const struct clsan_annotation *given)
{
    const struct init_slice slice = init_slice_of(memory);
    struct target target = {&memory->object,
                            memory->storage,
                            {slice.state, slice.offset, memory->facts.size},
                            memory->facts.annotations};
    if (memory->facts.type != CL_MEM_OBJECT_BUFFER && given->request < CLSAN_NAME)
        return;
    apply(&target, given);
    memory->facts.annotations = target.annotations;
}

static void annotate_allocation(struct allocation *allocation, const struct clsan_annotation *given)
{
    const size_t offset = (uintptr_t)given->pointer - allocation->base;
    struct target target = {
        &allocation->object,
        allocation->storage,
        {init_slice_of_svm(allocation).state, offset, allocation->size - offset},
        annotations_at(allocation, offset)};
    apply(&target, given);
    annotate_block(allocation, offset, target.annotations);
}

void annotate(const struct clsan_annotation *given)
{
    const int saved = errno;
    HELD struct memory *memory = object_find(&memory_class, given->buffer);
    HELD struct allocation *allocation = given->buffer ? NULL : allocation_around(given->pointer);
    if (memory)
        annotate_memory(memory, given);
    else if (allocation)
        annotate_allocation(allocation, given);
    /* A kernel's plan is made anew, though its arguments have not been set again. */
    svm_changes++;
    errno = saved;
}
