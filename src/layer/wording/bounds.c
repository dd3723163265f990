/* Accesses that are outside their object, misaligned, or against its flags. */
#include "layer/plan/declared.h"
#include "layer/wording/checks.h"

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

static void hint_at_guard(json_t *finding, long long length)
{
    if (length == 1)
        finding_set(finding, "hint",
                    "only element 0 is valid; check the test that guards this access");
    else
        finding_set(finding, "hint",
                    "valid elements are 0 to %lld; check the test that guards this access",
                    length - 1);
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
    hint_at_guard(finding, length);
    return finding;
}

/* Through a pointer that leads to no object. NULL if it does lead to one. */
static json_t *describe_stray(const struct fault *fault, const struct subject *subject)
{
    const struct clsan_record *record = fault->record;
    const unsigned object = record->object & CLSAN_OBJECT_MASK;
    const char *through = "a null pointer",
               *hint = "give the pointer an object, or test it for NULL";
    SCOPED struct text own = {0};
    if (object == CLSAN_UNSET) {
        through = "a pointer that was never set";
        hint = "give the pointer a value on every path that leads here";
    } else if (object == CLSAN_LOST) {
        through = "a pointer into none of the launch's objects";
        hint = "a host's pointer means nothing to a kernel, nor does a buffer's address from an "
               "earlier launch; pass a buffer and an offset";
    } else if (fault->argument.parameter && !record->base && !record->extent) {
        text_format(&own, "%s, which is a null pointer", text_string(&subject->name));
        through = text_string(&own);
        hint = "the argument was set to NULL; check that its buffer was made";
    } else if (object != CLSAN_NULL) {
        return NULL;
    }
    const long long bytes = fault->site->bytes;
    json_t *finding = kernel_finding(fault, "%s %lld byte%s through %s", verb_of(fault), bytes,
                                     plural(bytes), through);
    add_site_source(finding, fault->site, "address %#lx", record->base + record->where);
    finding_set(finding, "hint", "%s", hint);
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

json_t *describe_outside(const struct fault *fault, struct subject *subject)
{
    subject->size = (int64_t)(fault->record->extent & CLSAN_LARGEST_SIZE);
    json_t *finding = describe_stray(fault, subject);
    if (finding)
        return finding;
    const char *name = text_string(&subject->name), *element = fault->site->type;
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

    if (!length)
        finding_set(finding, "hint",
                    "%s has %lld byte%s, and one %s takes %lld; sizes are given in bytes", name,
                    size, plural(size), element, stride);
    else if (bytes > stride && first >= 0 && first < size)
        finding_set(finding, "hint",
                    "valid elements are 0 to %lld; take the last few one at a time, or pad %s",
                    length - 1, name);
    else
        hint_at_guard(finding, length);
    return finding;
}

json_t *describe_misaligned(const struct fault *fault, struct subject *subject)
{
    const long long align = fault->site->align, bytes = fault->site->bytes;
    subject->size = (int64_t)(fault->record->extent & CLSAN_LARGEST_SIZE);
    const unsigned long past = (fault->record->base + fault->record->where) % (unsigned long)align;
    json_t *finding = kernel_finding(
        fault, "%s %lld byte%s at byte %ld of %s, which is not aligned to %lld bytes",
        verb_of(fault), bytes, plural(bytes), (long)fault->record->where,
        text_string(&subject->name), align);
    add_site_source(finding, fault->site, "%lu byte%s past a multiple of %lld", past, plural(past),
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
    finding_set(finding, "hint",
                "the flags say what kernels may do, not the host; make it with CL_MEM_READ_WRITE");
    return finding;
}
