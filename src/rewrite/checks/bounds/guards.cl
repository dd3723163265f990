/* The tests in front of an access. A site has all of its forms in the text, and the variant's
 * macros choose one.
 *
 * A *regular* access is wholly inside its object or wholly outside, and can be at fault in no other
 * way. That is so where it is aligned to its own size, which divides the object's, and the object's
 * flags forbid nothing that the kernel does. Its test is one comparison, and needs no verdict. An
 * object with more than 1 << 31 elements has no such accesses, so that 32 bits can count them. */

/* Whether the access can be made as written. If not, the context has the verdict. */
CLSAN_HOT bool clsan_allows(CLSAN_CONTEXT, CLSAN_PROVENANCE provenance, uint site, uint shape,
                            ulong address, uint bytes)
{
    if (CLSAN_LIKELY(clsan_fits(provenance, address, bytes, shape & 3, shape >> 16)))
        return true;
    clsan_here->inside =
        clsan_check_slowly(clsan_here->faults, clsan_here->item, site, shape, bytes, address,
                           provenance->base, provenance->size, clsan_tag(provenance));
    return clsan_here->inside == CLSAN_WHOLE;
}

/* The same for a regular access. */
CLSAN_HOT bool clsan_in_object(CLSAN_CONTEXT, uint site, CLSAN_PROVENANCE provenance, ulong address)
{
    const ulong offset = address - provenance->base;
    if (CLSAN_LIKELY(offset < provenance->size))
        return true;
    clsan_fault_with(clsan_here, site, CLSAN_OUTSIDE, provenance->object, offset, provenance->size,
                     provenance->base);
    return false;
}

/* And for one at an `int` or a `uint` index from the start of its object. */
CLSAN_HOT bool clsan_is_element(CLSAN_PROVENANCE provenance, uint index, uint stride)
{
    return index < (uint)(provenance->size / stride);
}

CLSAN_HOT bool clsan_in_elements(CLSAN_CONTEXT, uint site, CLSAN_PROVENANCE provenance, long index,
                                 uint stride)
{
    if (CLSAN_LIKELY(clsan_is_element(provenance, (uint)index, stride)))
        return true;
    clsan_fault_with(clsan_here, site, CLSAN_OUTSIDE, provenance->object, index * stride,
                     provenance->size, provenance->base);
    return false;
}

CLSAN_HOT bool clsan_in_array(CLSAN_CONTEXT, uint site, long index, ulong length)
{
    if (CLSAN_LIKELY((ulong)index < length))
        return true;
    clsan_fault(clsan_here, site, CLSAN_OUTSIDE, 0, index, length);
    return false;
}

/* Defines a load of one type, which checks itself. `read` is that of the pointer's space. */
#define CLSAN_LOAD(name, type, pointer_type, bytes_type, read)                                     \
    CLSAN_STATIC __attribute__((noinline)) type name##_apart(                                      \
        __global struct clsan_fault_buffer *faults, ulong item, volatile pointer_type pointer,     \
        ulong base, ulong size, ulong tag, ulong site_and_shape)                                   \
    {                                                                                              \
        struct clsan_provenance provenance;                                                        \
        clsan_set(&provenance, base, size, 1, 0);                                                  \
        provenance.flags = tag >> 32;                                                              \
        if (clsan_fits(&provenance, CLSAN_ADDRESS(pointer), sizeof(type), CLSAN_READ,              \
                       sizeof(type)))                                                              \
            return *pointer;                                                                       \
        const ulong inside =                                                                       \
            clsan_check_slowly(faults, item, site_and_shape >> 32, site_and_shape, sizeof(type),   \
                               CLSAN_ADDRESS(pointer), base, size, tag);                           \
        if (inside == CLSAN_WHOLE)                                                                 \
            return *pointer;                                                                       \
        type copy;                                                                                 \
        read((__private uchar *)&copy, sizeof copy, (bytes_type)pointer, inside);                  \
        return copy;                                                                               \
    }                                                                                              \
    CLSAN_HOT type name(CLSAN_CONTEXT, CLSAN_PROVENANCE provenance, uint site, uint shape,         \
                        pointer_type pointer)                                                      \
    {                                                                                              \
        return name##_apart(clsan_here->faults, clsan_here->item, pointer, provenance->base,       \
                            provenance->size, clsan_tag(provenance), (ulong)site << 32 | shape);   \
    }

#define CLSAN_FITS(provenance, shape, address, bytes) \
    CLSAN_LIKELY(clsan_fits(provenance, address, bytes, (shape) & 3, (shape) >> 16))

/* The forms. `right` is the access as written; `in_object` and `nothing` are the test and the faulty
 * form of a regular one; `partial` follows a verdict; and `load` is a call of a CLSAN_LOAD. */
#define CLSAN_UNGUARDED(provenance, site, shape, address, bytes, right, in_object, nothing, partial, load) \
    (right)
#define CLSAN_AS_CALL(provenance, site, shape, address, bytes, right, in_object, nothing, partial, load) \
    (load)
#define CLSAN_AS_REGULAR(provenance, site, shape, address, bytes, right, in_object, nothing, partial, load) \
    ((in_object) ? (right) : (nothing))
#define CLSAN_OR_CALL(provenance, site, shape, address, bytes, right, in_object, nothing, partial, load) \
    (CLSAN_FITS(provenance, shape, address, bytes) ? (right) : (load))
#define CLSAN_BY_VERDICT(provenance, site, shape, address, bytes, right, in_object, nothing, partial, load) \
    (clsan_allows(clsan_here, provenance, site, shape, address, bytes) ? (right) : (partial))

/* NVIDIA's compiler would keep both a branch for each test in clsan_allows and one for its result.
 * So there the access is written twice, unless that would double the code of its shadows too. */
#define CLSAN_WRITTEN_TWICE(provenance, site, shape, address, bytes, right, in_object, nothing, partial, load) \
    (CLSAN_FITS(provenance, shape, address, bytes)                       ? (right) \
     : clsan_allows(clsan_here, provenance, site, shape, address, bytes) ? (right) \
                                                                         : (partial))

/* Gives `form`, or CLSAN_UNGUARDED. The last two arguments only have those two macros printed. */
#define CLSAN_UNLESS_0(form) form
#define CLSAN_UNLESS_1(form) CLSAN_UNGUARDED
#define CLSAN_PASTED(stem, digit, if_zero, if_one) stem##digit
#define CLSAN_UNLESS(is_proved, form) \
    CLSAN_PASTED(CLSAN_UNLESS_, is_proved, CLSAN_UNLESS_0, CLSAN_UNLESS_1)(form)
