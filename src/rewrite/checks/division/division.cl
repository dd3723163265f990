/* Integer division and remainder, which give zero where the divisor is zero. */

#define CLSAN_BY_ZERO 0u

#define CLSAN_DIVIDE_SCALARS(name, type, sign)                                           \
    CLSAN_HOT type name(CLSAN_CONTEXT, uint site, bool is_proved, type left, type right) \
    {                                                                                    \
        if (is_proved || CLSAN_LIKELY(right))                                            \
            return left sign right;                                                      \
        clsan_fault(clsan_here, site, CLSAN_BY_ZERO, 0, 0, 0);                           \
        return 0;                                                                        \
    }

#define CLSAN_DIVIDE_VECTORS(name, type, sign)                                           \
    CLSAN_HOT type name(CLSAN_CONTEXT, uint site, bool is_proved, type left, type right) \
    {                                                                                    \
        const type zero = (type)(0);                                                     \
        if (!is_proved && !CLSAN_LIKELY(all(right != zero))) {                           \
            clsan_fault(clsan_here, site, CLSAN_BY_ZERO, 0, 0, 0);                       \
            left = select(left, zero, right == zero);                                    \
            right = select(right, (type)(1), right == zero);                             \
        }                                                                                \
        return left sign right;                                                          \
    }
