#include "layer/wording/launch.h"

#include "layer/wording/checks.h"

/* Of the members of a struct, and of the elements of an array. */
enum { MOST_SHOWN = 16 };

static const struct parameter *parameter_at(const struct plan *plan, cl_uint index)
{
    return manifest_parameter(&plan->twin->manifest, plan->signature, index);
}

void keep_values(const struct plan *plan, struct text *values)
{
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const struct text *bytes = &plan->kernel->arguments[i].bytes;
        if (plan->arguments[i].has_word)
            continue;
        /* A byte before each says whether it has its parameter's size, and so is there. */
        const bool fits = bytes->length == parameter_at(plan, i)->size;
        text_add_bytes(values, &fits, 1);
        text_add_bytes(values, bytes->bytes, fits ? bytes->length : 0);
    }
}

static void add_member(struct text *out, const struct argument_member *member, const char *bytes)
{
    const uint64_t sign = member->type == VALUE_SIGNED ? UINT64_C(1) << (8 * member->size - 1) : 0;
    text_format(out, "%s%s%s", member->name, *member->name ? " = " : "",
                member->count > 1 ? "(" : "");
    for (size_t i = 0; i < member->count && i < MOST_SHOWN; i++) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + member->offset + i * member->size, member->size);
        text_add(out, i ? ", " : "");
        add_exact_value(out, (bits ^ sign) - sign, member->type);
    }
    text_add(out, member->count > MOST_SHOWN ? ", ...)" : member->count > 1 ? ")" : "");
}

/* "64", "(1, 2)" or "{side = 64, scale = 0.5}". */
static void add_members(struct text *out, const struct manifest *manifest, size_t parameter,
                        struct span bytes)
{
    size_t count = 0;
    bool is_struct = false;
    for (size_t i = 0; i < manifest->argument_members.count && count <= MOST_SHOWN; i++) {
        const struct argument_member *member = &manifest->argument_members.rows[i];
        if (member->parameter != parameter || !member->size || member->size > sizeof(uint64_t) ||
            member->offset + (size_t)member->count * member->size > bytes.length)
            continue;
        is_struct = *member->name;
        text_add(out, count ? ", " : is_struct ? "{" : "");
        if (count++ < MOST_SHOWN)
            add_member(out, member, bytes.bytes);
        else
            text_add(out, "...");
    }
    text_add(out, is_struct ? "}" : "");
}

/* Appends an object's size, and gives its "kind". */
static const char *add_object(struct text *out, const struct parameter *parameter,
                              const struct launch_argument *argument)
{
    const unsigned long long size = argument->word & CLSAN_LARGEST_SIZE;
    if (parameter->kind == PARAMETER_SAMPLER) {
        text_add(out, "a sampler");
        return "sampler";
    }
    if (parameter->kind == PARAMETER_IMAGE) {
        add_sizes(out, argument->facts.lengths, argument->facts.axes);
        text_add(out, argument->facts.axes ? " pixels" : "an image of unknown size");
        return "image";
    }
    if (flags_of(argument) & CLSAN_TRUSTED)
        text_add(out, "memory of unknown size");
    else if (size)
        text_format(out, "%llu byte%s", size, plural(size));
    else
        text_add(out, "NULL");
    return argument->is_local ? "local" : argument->is_svm ? "svm" : "buffer";
}

static json_t *arguments_of(const struct plan *plan, const char *kept)
{
    json_t *list = json_array();
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const struct parameter *parameter = parameter_at(plan, i);
        const char *kind = NULL;
        SCOPED struct text value = {0};
        if (plan->arguments[i].has_word) {
            kind = add_object(&value, parameter, &plan->arguments[i]);
        } else if (*kept++) {
            add_members(&value, &plan->twin->manifest, plan->signature->first + i,
                        (struct span){kept, parameter->size});
            kept += parameter->size;
        }
        if (value.length)
            json_array_append_new(list, json_pack("{so so ss*}", "name",
                                                  json_textf("%s", parameter->name), "value",
                                                  json_text(span_of(&value)), "kind", kind));
    }
    return list;
}

/* NULL if all are zero. */
static json_t *sizes_of(const size_t sizes[3], size_t count)
{
    json_auto_t *list = json_array();
    size_t any = 0;
    for (size_t i = 0; i < count && i < 3; any |= sizes[i++])
        json_array_append_new(list, json_integer((json_int_t)sizes[i]));
    return any ? json_incref(list) : NULL;
}

void add_launch(json_t *finding, unsigned long long number, const struct plan *plan,
                const struct text *values)
{
    const struct range *range = &plan->range;
    json_t *arguments = values && !values->failed ? arguments_of(plan, text_string(values)) : NULL;
    json_object_set_new(finding, "launch",
                        json_pack("{sI so* so* so* so*}", "number", (json_int_t)number, "global",
                                  sizes_of(range->global, range->dimensions), "local",
                                  sizes_of(range->local, range->dimensions), "offset",
                                  sizes_of(range->offset, range->dimensions), "arguments",
                                  arguments));
}

void add_current_launch(json_t *finding, unsigned long long number, const struct plan *plan)
{
    SCOPED struct text values = {0};
    keep_values(plan, &values);
    add_launch(finding, number, plan, &values);
}
