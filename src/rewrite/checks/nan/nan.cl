/* Finding the first NaN or infinity. It looks at bits, since fast math may fold isfinite away.
 *
 * Fault 0 is an infinity, and 1 a NaN. A record has the lane, and the operands' bits. */

/* Defines a function that gives a bit for each lane that is not finite, and two for one lane. */
#define CLSAN_FLOATS(name, type, lanes, word, exponent)                           \
    CLSAN_HOT ulong name##_bits(type value, uint lane)                            \
    {                                                                             \
        union {                                                                   \
            type whole;                                                           \
            word lane[lanes == 3 ? 4 : lanes];                                    \
        } both;                                                                   \
        both.whole = value;                                                       \
        return both.lane[lanes == 1 ? 0 : lane];                                  \
    }                                                                             \
    CLSAN_HOT bool name##_is_nan(type value, uint lane)                           \
    {                                                                             \
        return (word)((name##_bits(value, lane) & ~exponent) << 1);               \
    }                                                                             \
    CLSAN_HOT uint name(type value)                                               \
    {                                                                             \
        uint found = 0;                                                           \
        for (uint i = 0; i < lanes; i++)                                          \
            found |= (uint)((name##_bits(value, i) & exponent) == exponent) << i; \
        return lanes == 1 ? -found : found;                                       \
    }

#define CLSAN_FLOATS_16(name, type, lanes) CLSAN_FLOATS(name, type, lanes, ushort, 0x7c00)
#define CLSAN_FLOATS_32(name, type, lanes) CLSAN_FLOATS(name, type, lanes, uint, 0x7f800000u)
#define CLSAN_FLOATS_64(name, type, lanes) \
    CLSAN_FLOATS(name, type, lanes, ulong, 0x7ff0000000000000ul)

#define CLSAN_FIRST_LANE(lanes) (31 - clz((lanes) & -(lanes)))
