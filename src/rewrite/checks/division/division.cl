/* Integer division and remainder. A divisor of zero gives zero, and a quotient that overflows wraps
 * round. `least` is the type's least value, or 0 if it has no sign. */

#define CLSAN_BY_ZERO 0u
#define CLSAN_LEAST_BY_MINUS_ONE 1u

/* The quick test looks only at the divisor, which many divisions share. A compact variant has none. */
#define CLSAN_DIVIDE_SCALARS(name, type, sign, least)                                             \
    CLSAN_STATIC __attribute__((noinline)) type name##_apart(                                     \
        __global struct clsan_fault_buffer *faults, ulong item, uint site, type left, type right) \
    {                                                                                             \
        if (right && !(least && right == -1 && left == least))                                    \
            return left sign right;                                                               \
        clsan_record_fault(faults, item, site, right ? CLSAN_LEAST_BY_MINUS_ONE : CLSAN_BY_ZERO,  \
                           0, 0, 0, 0);                                                           \
        return right ? left sign 1 : 0;                                                           \
    }                                                                                             \
    CLSAN_HOT type name(CLSAN_CONTEXT, uint site, bool is_proved, bool may_be_compact,            \
                        type left, type right)                                                    \
    {                                                                                             \
        if ((is_proved && !least) ||                                                              \
            (!(CLSAN_COMPACT && may_be_compact) &&                                                \
             CLSAN_LIKELY((is_proved || right) && !(least && right == -1))))                      \
            return left sign right;                                                               \
        return name##_apart(clsan_here->faults, clsan_here->item, site, left, right);             \
    }

/* Leaves a bit for each lane of the first fault in the context, and above those of the second. */
#define CLSAN_DIVIDE_VECTORS(name, type, lane, lanes, sign, least)                          \
    CLSAN_HOT type name(CLSAN_CONTEXT, type left, type right)                               \
    {                                                                                       \
        const type zero = (type)(0), ones = ~zero;                                          \
        const type is_zero = select(zero, ones, right == zero);                             \
        const type overflows =                                                              \
            least ? select(zero, ones, (right == ones) & (left == (type)(least))) : zero;   \
        clsan_here->spoilt = 0;                                                             \
        if (!CLSAN_LIKELY(all((is_zero | overflows) == zero))) {                            \
            union {                                                                         \
                type whole;                                                                 \
                lane one[lanes == 3 ? 4 : lanes];                                           \
            } first = {is_zero}, second = {overflows};                                      \
            for (uint i = 0; i < lanes; i++)                                                \
                clsan_here->spoilt |= (first.one[i] & 1u) << i | (second.one[i] & 1u) << (16 + i); \
            left &= ~is_zero;                                                               \
            right = bitselect(right, (type)(1), is_zero | overflows);                       \
        }                                                                                   \
        return left sign right;                                                             \
    }
