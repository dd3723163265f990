#include "layer/wording/wording.h"

const char *verb_of(const struct fault *fault)
{
    const json_int_t mode = integer_at(fault->site, "mode");
    if (mode == (CLSAN_READ | CLSAN_WRITE))
        return "updates";
    return mode == CLSAN_READ ? "reads" : "writes";
}

json_t *kernel_error(const struct fault *fault, const char *kind, const char *format, ...)
{
    struct text rest = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&rest, format, arguments);
    va_end(arguments);
    json_t *finding =
        finding_new(kind, SEVERITY_ERROR, "kernel `%s` %s",
                    text_string(&fault->launch->plan.kernel->name), text_string(&rest));
    text_free(&rest);
    return finding;
}

static json_t *describe_division(const struct fault *fault)
{
    const char *divisor = string_at(fault->site, "divisor");
    const bool is_remainder = *string_at(fault->site, "operation") == '%';
    json_t *finding = kernel_error(fault, "arithmetic", "%s by zero",
                                   is_remainder ? "takes an integer's remainder on division"
                                                : "divides an integer");
    finding_add_source(finding, fault->site, "`%s` is zero", divisor);
    finding_set(finding, "hint", "the result is undefined; test `%s` before dividing by it",
                divisor);
    return finding;
}

/* The twin folds the ids with their offsets, which are taken off again here. */
void unfold_item(const struct range *range, size_t item, size_t ids[3])
{
    const size_t *size = range->global, *offset = range->offset;
    size_t rest = item - (offset[0] + size[0] * (offset[1] + size[1] * offset[2]));
    for (int i = 0; i < 3; i++) {
        ids[i] = offset[i] + (size[i] ? rest % size[i] : 0);
        rest /= size[i] ? size[i] : 1;
    }
}

void add_ids(struct text *out, const struct range *range, size_t item)
{
    size_t ids[3];
    unfold_item(range, item, ids);
    text_format(out, "%s%zu", range->dimensions > 1 ? "(" : "", ids[0]);
    for (size_t i = 1; i < range->dimensions && i < 3; i++)
        text_format(out, ", %zu", ids[i]);
    text_add(out, range->dimensions > 1 ? ")" : "");
}

void name_item(json_t *finding, const struct range *range, size_t item)
{
    struct text text = {0};
    add_ids(&text, range, item);
    for (size_t i = 0; i < range->dimensions && i < 3; i++)
        text_format(&text, "%s%zu", i ? "x" : " of ", range->global[i]);
    finding_set(finding, "item", "work-item %s", text_string(&text));
    text_free(&text);
}

static json_t *describe(const struct fault *fault, const struct subject *subject)
{
    switch (fault->kind) {
    case CLSAN_OUTSIDE:
        return describe_outside(fault, subject);
    case CLSAN_MISALIGNED:
        return describe_misaligned(fault, subject);
    case CLSAN_FORBIDDEN:
        return describe_forbidden(fault, subject);
    case CLSAN_BY_ZERO:
        return describe_division(fault);
    case CLSAN_UNSET_USE:
        return describe_unset(fault, subject);
    case CLSAN_DIVERGED:
        return describe_divergence(fault);
    case CLSAN_NOT_FINITE:
        return describe_not_finite(fault);
    default:
        return fault->kind >= CLSAN_RACE ? describe_race(fault, subject)
                                         : describe_image_fault(fault, subject);
    }
}

json_t *describe_fault(const struct fault *fault)
{
    struct subject subject = subject_of(fault);
    json_t *finding = describe(fault, &subject);
    if (fault->kind != CLSAN_NOT_FINITE)
        introduce(finding, fault, &subject);
    name_item(finding, &fault->launch->plan.range, fault->record->item);
    add_map(finding, fault, &subject);
    finding_set(finding, "kernel", "%s", text_string(&fault->launch->plan.kernel->name));
    finding_set(finding, "key", "%u %s", fault->kind, verb_of(fault));
    finding_set(finding, "verb", "launched");
    finding_set_stack(finding, &fault->launch->stack);
    text_free(&subject.name);
    return finding;
}
