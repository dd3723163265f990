/* Accesses that are outside their object, misaligned, or against its flags. */
#include "layer/plan/declared.h"
#include "layer/plan/plan.h"
#include "layer/wording/hints.h"

/* "4 floats", "4 float4s", but "4 elements of type struct point". */
static void label_element(json_t *finding, const struct fault *fault, long long index,
                          long long length)
{
    const char *type = fault->site->type;
    if (strpbrk(type, " *[") || ends_with(type, "s") || ends_with(type, "_t"))
        add_site_source(finding, fault->site, "element %lld of %lld element%s of type %s", index,
                        length, plural(length), type);
    else
        add_site_source(finding, fault->site, "element %lld of %lld %s%s", index, length, type,
                        plural(length));
}

json_t *describe_index(const struct fault *fault, struct subject *subject)
{
    const long long index = (long long)fault->record->where,
                    length = (long long)fault->record->extent;
    json_t *finding = kernel_finding(fault, "%s element %lld of `%s`, which has %lld",
                                     verb_of(fault), index, fault->site->operand, length);
    subject->size = length;
    subject->array = fault->site->operand;
    label_element(finding, fault, index, length);
    SCOPED struct text name = text_new("`%s`", fault->site->operand);
    const struct indexing access = {text_string(&name), index, 1, length,
                                    .is_shared_by_group = fault->site->detail == SPACE_LOCAL};
    if (!hint_at_index(finding, fault, &access) && ends_with(fault->site->operand, "]") &&
        index >= length)
        finding_set(finding, "hint",
                    "%s is one row of %lld element%s, and index %lld runs %lld over its end",
                    access.name, length, plural(length), index, index - length + 1);
    return finding;
}

bool is_on_null_argument(const struct fault *fault)
{
    return fault->argument.parameter && !fault->record->base && !fault->record->extent;
}

/* Through a pointer that leads to no object. NULL if it does lead to one. */
static json_t *describe_stray(const struct fault *fault, const struct subject *subject)
{
    const struct clsan_record *record = fault->record;
    const unsigned object = record->object & CLSAN_OBJECT_MASK;
    const char *through = "a null pointer";
    SCOPED struct text own = {0};
    if (object == CLSAN_UNSET) {
        through = "a pointer that was never set";
    } else if (object == CLSAN_LOST) {
        through = "a pointer into none of the launch's objects";
    } else if (is_on_null_argument(fault)) {
        text_format(&own, "%s, which is a null pointer", text_string(&subject->name));
        through = text_string(&own);
    } else if (object != CLSAN_NULL) {
        return NULL;
    }
    const long long bytes = fault->site->bytes;
    json_t *finding = kernel_finding(fault, "%s %lld byte%s through %s", verb_of(fault), bytes,
                                     plural(bytes), through);
    add_site_source(finding, fault->site, "address %#llx",
                    (unsigned long long)record->base + record->where);
    if (is_on_null_argument(fault))
        finding_set(finding, "hint", "the host set %s to NULL; check that its buffer was made",
                    text_string(&subject->name));
    return finding;
}

static void add_position(struct text *out, long long first, long long bytes, long long size)
{
    const long long gap = first < 0 ? -(first + bytes) : first - size;
    const char *edge = first < 0 ? "before the start" : "past the end";
    text_format(out, "%lld byte%s", bytes, plural(bytes));
    if (gap < 0)
        text_format(out, ", %lld of them %s", first < 0 ? -first : first + bytes - size, edge);
    else if (gap == 0)
        text_format(out, " just %s", edge);
    else
        text_format(out, " that lie%s %lld byte%s %s", bytes == 1 ? "s" : "", gap, plural(gap),
                    edge);
}

/* `first` and `size` are in bytes. */
static void hint_at_outside(json_t *finding, const struct fault *fault,
                            const struct subject *subject, long long first, long long size)
{
    const char *name = text_string(&subject->name), *type = fault->site->type;
    const long long bytes = fault->site->bytes,
                    stride = fault->site->stride ? fault->site->stride : 1;
    const long long length = size / stride, lanes = (bytes + stride - 1) / stride;
    const struct indexing access = {name, first / stride - (first % stride < 0), lanes, length,
                                    .is_shared_by_group = subject->space == SPACE_LOCAL};
    if (!length)
        finding_set(finding, "hint",
                    "%s has %lld byte%s, and one %s takes %lld; sizes are given in bytes", name,
                    size, plural(size), type, stride);
    else if (stride > 1 && first >= 0 && fault->argument.facts.type &&
             (unsigned long long)size == items_in(fault->range) &&
             (uint64_t)access.first == fault->record->item)
        finding_set(finding, "hint",
                    "%s has one byte for each of the %lld work-items, and one %s takes %lld; sizes "
                    "are given in bytes",
                    name, size, type, stride);
    else if (lanes > 1 && first >= 0 && first < size && first % bytes == 0)
        finding_set(finding, "hint",
                    "%s has %lld element%s, which is no multiple of %lld; take the rest one at a "
                    "time, or pad it to %lld",
                    name, length, plural(length), lanes, access.first + lanes);
    else
        hint_at_index(finding, fault, &access);
}

json_t *describe_outside(const struct fault *fault, struct subject *subject)
{
    subject->size = (int64_t)(fault->record->extent & CLSAN_LARGEST_SIZE);
    json_t *finding = describe_stray(fault, subject);
    if (finding)
        return finding;
    const char *name = text_string(&subject->name);
    const long long first = (int64_t)(fault->record->where + fault->site->front);
    const long long bytes = fault->site->bytes, size = (long long)fault->record->extent;
    const long long stride = fault->site->stride ? fault->site->stride : 1;
    const long long length = size / stride;
    SCOPED struct text position = {0};
    add_position(&position, first, bytes, size);
    finding = kernel_finding(fault, "%s %s of %s", verb_of(fault), text_string(&position), name);

    if (bytes > stride && first % stride == 0)
        add_site_source(finding, fault->site, "elements %lld to %lld of %lld", first / stride,
                        first / stride + bytes / stride - 1, length);
    else if (length && (bytes < stride || first % stride == 0))
        label_element(finding, fault, first / stride - (first % stride < 0), length);
    else
        add_site_source(finding, fault->site, "bytes %lld to %lld of %lld", first,
                        first + (bytes - 1), size);
    hint_at_outside(finding, fault, subject, first, size);
    return finding;
}

json_t *describe_misaligned(const struct fault *fault, struct subject *subject)
{
    const long long align = fault->site->align, bytes = fault->site->bytes;
    subject->size = (int64_t)(fault->record->extent & CLSAN_LARGEST_SIZE);
    const unsigned long long past = (fault->record->base + fault->record->where) % (uint64_t)align;
    json_t *finding = kernel_finding(
        fault, "%s %lld byte%s at byte %lld of %s, which is not aligned to %lld bytes",
        verb_of(fault), bytes, plural(bytes), (long long)fault->record->where,
        text_string(&subject->name), align);
    add_site_source(finding, fault->site, "%llu byte%s past a multiple of %lld", past, plural(past),
                    align);
    if (*fault->site->operation)
        finding_set(finding, "hint", "%s needs an address that is aligned to %lld bytes",
                    fault->site->operation, align);
    else
        finding_set(
            finding, "hint",
            "a pointer to %s must be aligned to %lld bytes; vloadN and vstoreN on a pointer to a "
            "smaller type need only that type's alignment",
            fault->site->type, align);
    return finding;
}

static bool is_in_undeclared_svm(const struct fault *fault)
{
    const struct clsan_record *records = (const struct clsan_record *)(fault->buffer + 1);
    const struct clsan_range *ranges = (const void *)(records + fault->buffer->capacity);
    for (size_t i = 0; i < fault->buffer->ranges; i++)
        if (fault->record->base - ranges[i].base < ranges[i].size)
            return ranges[i].flags == RANGE_UNDECLARED;
    return false;
}

static json_t *describe_undeclared(const struct fault *fault)
{
    static const char *const nouns[] = {"an SVM allocation", "unified shared memory", "a buffer"};
    static const char *const settings[] = {"SVM_PTRS", "USM_PTRS_INTEL", "DEVICE_PTRS_EXT"};
    HELD struct allocation *allocation = allocation_on_device(fault->record->base);
    const enum allocation_kind kind = allocation ? allocation->kind : ALLOCATION_SVM;
    json_t *finding = kernel_finding(fault,
                                     "%s %s that is not one of its arguments, and "
                                     "was not declared with clSetKernelExecInfo",
                                     verb_of(fault), nouns[kind]);
    finding_set(finding, "kind", "kernel-argument");
    add_site_source(finding, fault->site, "a driver need not bring this memory to the device");
    finding_set(finding, "hint",
                "list a pointer to each such allocation under CL_KERNEL_EXEC_INFO_%s, all in "
                "one call, since each call replaces the list",
                settings[kind]);
    return finding;
}

json_t *describe_forbidden(const struct fault *fault, struct subject *subject)
{
    if ((fault->record->object & CLSAN_OBJECT_MASK) == CLSAN_SVM && is_in_undeclared_svm(fault))
        return describe_undeclared(fault);
    subject->size = (int64_t)fault->argument.facts.size;
    const bool writes = fault->record->extent & CLSAN_WRITE;
    const char *flag = writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY";
    json_t *finding = kernel_finding(fault, "%s %s, which was made %s", writes ? "writes" : "reads",
                                     text_string(&subject->name), flag);
    add_site_source(finding, fault->site, "a %s memory",
                    writes ? "write to read-only" : "read of write-only");
    return finding;
}
