#include "rewrite/builtins/arguments.h"

#include "rewrite/analysis/provenance.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/emit/expression.h"

struct arguments settle_arguments(struct frame *frame, const struct node *call)
{
    struct arguments arguments = {.call = call};
    for (int i = 0; i < call->count; i++) {
        struct node *node = stripped(call->children[i]);
        if (call->children[i]->type->kind != TYPE_POINTER) {
            arguments.texts[i] = call->children[i]->type->kind == TYPE_SAMPLER
                                     ? written(frame->unit, node)
                                     : settle(frame, &arguments.steps, node);
        } else {
            if (node->type->kind != TYPE_POINTER || !node->type->element->size)
                node = call->children[i];
            arguments.pointers[i] = pointer_of(frame, &arguments.steps, node);
            arguments.texts[i] = arguments.pointers[i].text;
        }
        arguments.types[i] = node->type;
    }
    return arguments;
}

bool has_pointer_at(const struct node *call, int index)
{
    return index >= 0 && index < call->count && call->count <= MOST_ARGUMENTS &&
           call->children[index]->type->kind == TYPE_POINTER;
}

struct access element_access(struct frame *frame, const struct arguments *arguments, int index,
                             unsigned mode)
{
    struct node *pointer = arguments->call->children[index];
    const struct type *element = pointer->type->element;
    const struct program *program = frame->twin->program;
    const uint64_t targets =
        targets_of(program, pointer) & program->targets[arguments->types[index]->element->space];
    return (struct access){.node = arguments->call,
                           .pointer = arguments->pointers[index],
                           .space = arguments->types[index]->element->space,
                           .mode = mode,
                           .bytes = element->size,
                           .align = element->align,
                           .element = element,
                           .targets = watched_among(program, targets),
                           .reach = reach_of(&frame->twin->proofs.terms, pointer),
                           .extent = element->size};
}

const char *call_with(const struct arguments *arguments)
{
    struct text text = {0};
    text_format(&text, "%s(", arguments->call->name);
    for (int i = 0; i < arguments->call->count; i++)
        text_format(&text, "%s%s", i ? ", " : "", arguments->texts[i]);
    text_add(&text, ")");
    return arena_keep(&text).bytes;
}
