/* Defines the touches of memcpy and memmove, `step` bytes at a time; and of memset, which has a
 * `fill` that is not -1 and no `from_regions`. Where the two sides overlap, each byte is read
 * before it is written. */
#define CLSAN_TOUCH_BYTES(name, source_type)                                                     \
    CLSAN_HOT void name(CLSAN_CONTEXT, ulong count, uint step, volatile source_type source,      \
                        int fill, CLSAN_PROVENANCE to, ulong to_regions, uint to_how,            \
                        ulong to_address, CLSAN_PROVENANCE from, ulong from_regions,             \
                        uint from_how, ulong from_address)                                       \
    {                                                                                            \
        const ulong shadowed = CLSAN_RACE_SHADOWS | CLSAN_INIT_SHADOWS;                          \
        for (ulong done = 0; shadowed & (to_regions | from_regions) && done < count;             \
             done += step) {                                                                     \
            const ulong at = to_address > from_address ? count - step - done : done;             \
            uchar value[8];                                                                      \
            for (uint i = 0; CLSAN_RACE_SHADOWS & to_regions && i < step; i++)                   \
                value[i] = fill < 0 ? source[at + i] : fill;                                     \
            const ulong init_mask =                                                              \
                CLSAN_TOUCH(from, from_regions, from_how, CLSAN_OFFSET(from, from_address + at), \
                            step, step, 1, 0, 0);                                                \
            (void)CLSAN_TOUCH(to, to_regions, to_how, CLSAN_OFFSET(to, to_address + at), step,   \
                              step, 1, CLSAN_INIT_SHADOWS &from_regions ? init_mask : 0,         \
                              clsan_digest_struct(value, step, ~0ul));                           \
        }                                                                                        \
    }
