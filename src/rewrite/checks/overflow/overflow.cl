/* Signed overflow, and floating values that do not fit an integer type. Each function takes one
 * lane, and says whether it is right. A record has the lane, and the operands. */

#define CLSAN_OVERFLOW 0u

/* `sign` is '+', '-' or '*'. No signed operation here can itself overflow. */
CLSAN_HOT bool clsan_result_fits(CLSAN_CONTEXT, uint site, uint lane, int bits, int sign, long a,
                                 long b)
{
    const long low = (long)(sign == '+' ? (ulong)a + b : sign == '-' ? (ulong)a - b : (ulong)a * b);
    bool fits;
    if (bits < 64)
        fits = low >> (bits - 1) == low >> 63;
    else if (sign == '*')
        fits = mul_hi(a, b) == low >> 63;
    else
        fits = ((a ^ low) & (sign == '+' ? b ^ low : a ^ b)) >= 0;
    if (!CLSAN_LIKELY(fits))
        clsan_fault(clsan_here, site, CLSAN_OVERFLOW, lane, a, b);
    return fits;
}

/* `mode` is the last letter of a rounding mode, such as 'e' for _rte. The limits are powers of two,
 * and so are exact. A NaN passes neither test. */
#define CLSAN_CONVERSION(name, type, as_bits)                                                    \
    CLSAN_HOT bool name(CLSAN_CONTEXT, uint site, uint lane, int bits, bool is_signed, int mode, \
                        type value)                                                              \
    {                                                                                            \
        const type whole = mode == 'e'   ? rint(value)                                           \
                           : mode == 'p' ? ceil(value)                                           \
                           : mode == 'n' ? floor(value)                                          \
                                         : trunc(value);                                         \
        const type middle = (type)((ulong)1 << (bits - 1));                                      \
        const bool fits =                                                                        \
            whole >= (is_signed ? -middle : 0) && whole < (is_signed ? middle : 2 * middle);     \
        if (!CLSAN_LIKELY(fits))                                                                 \
            clsan_fault(clsan_here, site, CLSAN_OVERFLOW, lane, as_bits(value), 0);              \
        return fits;                                                                             \
    }

CLSAN_CONVERSION(clsan_float_fits, float, as_uint)
CLSAN_CONVERSION(clsan_double_fits, double, as_ulong)
