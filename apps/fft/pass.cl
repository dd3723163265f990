// One pass of a Stockham FFT. The host defines its shape, all in powers of two:
//
//   ROW      the points of a row, which is seen as LENGTH lines; each column is one transform
//   LENGTH   the points of this pass's transforms
//   DONE     the points of the transforms that the passes before have made
//   POINTS   what a work-item keeps in registers; a team of LENGTH / POINTS shares a transform
//   RADIX    the points of a butterfly, at most 16 and at most POINTS
//   WIDTH    the transforms that a team does side by side
//   TEAMS    the teams in a work-group
//
// With NATIVE, twiddle factors come from the device's fast sine, and otherwise from a table.

#define TEAM (LENGTH / POINTS)
#define BUTTERFLIES (POINTS / RADIX)
#define LINE (ROW / LENGTH)
#define ALONE (LENGTH == ROW)
#define FIRST (DONE == 1)
#define LAST (DONE * LENGTH == ROW)

// The logarithm of a power of two below 2^16, as a constant.
#define BITS(n) (!!((n) & 0xAAAA) + 2 * !!((n) & 0xCCCC) + 4 * !!((n) & 0xF0F0) + 8 * !!((n) & 0xFF00))

// A stage joins transforms of `span` points, RADIX at a time. The last joins as many as are left.
#define LAST_SPAN (1 << (BITS(LENGTH) - 1) / BITS(RADIX) * BITS(RADIX))

// Local memory holds one butterfly of each work-item. The padding spreads them over its banks.
#define PADDED(i) ((i) + (i) / RADIX)
#define PITCH (PADDED(TEAM * RADIX) | (TEAM < 16 && ALONE ? 0 : 1))

// Only once inlined and unrolled do the arrays of points become registers.
#define INLINE static __attribute__((always_inline))

// A `bundle` is the same point of WIDTH neighbouring transforms, which fills a CPU's vectors.
#if WIDTH == 1
typedef float2 bundle;
#define EACH(f) f(0)
#define SWAPPED(a) (a).yx
#define REALS(a) (a).xx
#define IMAGINARIES(a) (a).yy
#else
typedef float8 bundle;
#define EACH(f) f(0), f(1), f(2), f(3)
#define SWAPPED(a) (a).s10325476
#define REALS(a) (a).s00224466
#define IMAGINARIES(a) (a).s11335577
#endif

INLINE bundle spread(float2 point)
{
#define SAME(i) point
    return (bundle)(EACH(SAME));
}

INLINE bundle times_minus_i(bundle a)
{
    return SWAPPED(a) * spread((float2)(1, -1));
}

INLINE bundle times(bundle a, bundle b)
{
    return a * REALS(b) - SWAPPED(a) * (IMAGINARIES(b) * spread((float2)(1, -1)));
}

// exp(-2 pi i k / order), for k below `order`. The table has the roots of order ROW.
INLINE float2 root(global const float2 *table, int order, int k)
{
#if NATIVE
    // As a signed fraction of a turn, the angle is within pi of zero, where it was measured.
    const float angle = (float)as_int(k * (0x80000000u / order * 2)) * (-M_PI_F * 0x1p-31f);
    return (float2)(native_cos(angle), native_sin(angle));
#else
    return table[k * (ROW / order)];
#endif
}

// The small transforms work in place on v[0], v[step], v[2 * step] and so on.
INLINE void transform2(bundle *v, int step)
{
    const bundle a = v[0], b = v[step];
    v[0] = a + b;
    v[step] = a - b;
}

INLINE void transform4(bundle *v, int step)
{
    const bundle a = v[0] + v[2 * step], b = v[0] - v[2 * step];
    const bundle c = v[step] + v[3 * step], d = times_minus_i(v[step] - v[3 * step]);
    v[0] = a + c;
    v[step] = b + d;
    v[2 * step] = a - c;
    v[3 * step] = b - d;
}

INLINE bundle eighth_turn(bundle a)
{
    return (a + times_minus_i(a)) * M_SQRT1_2_F;
}

INLINE void transform8(bundle *v, int step)
{
    transform4(v, 2 * step);
    transform4(v + step, 2 * step);
    const bundle even[4] = {v[0], v[2 * step], v[4 * step], v[6 * step]};
    const bundle odd[4] = {v[step], eighth_turn(v[3 * step]), times_minus_i(v[5 * step]),
                           times_minus_i(eighth_turn(v[7 * step]))};
#pragma unroll
    for (int k = 0; k < 4; k++) {
        v[k * step] = even[k] + odd[k];
        v[(k + 4) * step] = even[k] - odd[k];
    }
}

INLINE void transform16(bundle *v, int step)
{
    const bundle one = spread((float2)(0.92387953251f, -0.38268343237f)), three = -SWAPPED(one);
    bundle t[16];
#pragma unroll
    for (int k = 0; k < 16; k++)
        t[k] = v[k * step];
#pragma unroll
    for (int k = 0; k < 4; k++)
        transform4(t + k, 4);
    bundle u[16] = {
        t[0], t[4], t[8], t[12],
        t[1], times(t[5], one), eighth_turn(t[9]), times(t[13], three),
        t[2], eighth_turn(t[6]), times_minus_i(t[10]), times_minus_i(eighth_turn(t[14])),
        t[3], times(t[7], three), times_minus_i(eighth_turn(t[11])), times(t[15], -one),
    };
#pragma unroll
    for (int k = 0; k < 4; k++)
        transform4(u + k, 4);
#pragma unroll
    for (int k = 0; k < 16; k++)
        v[k * step] = u[k];
}

INLINE void transform(bundle *v, int radix, int step)
{
    if (radix == 2)
        transform2(v, step);
#if RADIX >= 4
    if (radix == 4)
        transform4(v, step);
#endif
#if RADIX >= 8
    if (radix == 8)
        transform8(v, step);
#endif
#if RADIX == 16
    if (radix == 16)
        transform16(v, step);
#endif
}

// Multiplies v[q * step] by root((start + q * stride) * k), where k grows by `slope` along a bundle.
// Few roots are fetched, and no factor is more than three products from them, which keeps errors low.
INLINE void twiddle(bundle *v, int radix, int step, global const float2 *table, int order,
                    bool from_zero, int start, int stride, int k, int slope)
{
#define ONE(i) root(table, order, stride * (k + i * slope))
    const bundle one = (bundle)(EACH(ONE)), two = times(one, one);
    const bundle powers[4] = {0, one, two, times(two, one)};
#pragma unroll
    for (int q = 0; q < RADIX; q += 4) {
        if (q >= radix)
            continue;
        const bool plain = from_zero && q == 0;
#define BASE(i) root(table, order, (start + q * stride) * (k + i * slope))
        const bundle base = plain ? powers[0] : (bundle)(EACH(BASE));
        if (!plain)
            v[q * step] = times(v[q * step], base);
#pragma unroll
        for (int i = 1; i < 4; i++)
            if (i < radix)
                v[(q + i) * step] = times(v[(q + i) * step], plain ? powers[i] : times(base, powers[i]));
    }
}

// A work-item's team, and its rank in that team. Its v[p] is point rank + p * TEAM of a transform.
typedef struct {
    int team, rank;
} role;

// Neighbouring work-items take neighbouring addresses: along a transform, or across transforms.
INLINE role role_for(bool along)
{
    const uint me = get_local_id(0);
    const role taken = {along ? me / TEAM : me % TEAMS, along ? me % TEAM : me / TEAMS};
    return taken;
}

// Butterfly `m` of a work-item, in the stage that joins transforms of `span` points.
INLINE void butterfly(bundle *v, int m, int radix, int span, int rank, global const float2 *table)
{
    const int step = POINTS / radix, k = (rank + m * TEAM) & (span - 1);
    twiddle(v + m, radix, step, table, span * radix, true, 0, 1, k, 0);
    transform(v + m, radix, step);
}

// Brings the results of the stage of `span` to the work-items that need them next. The team's m-th
// butterflies make up the m-th part of the transform, so the parts can go through local memory in
// turn, and a group can hold several times more points than fit there.
INLINE void exchange(bundle *v, int span, role from, role to, local bundle *shared)
{
    const int k = from.rank & (span - 1);
    const int target = from.team * PITCH + PADDED((from.rank - k) * RADIX + k);
    const int source = to.team * PITCH + PADDED(to.rank);
    bundle next[POINTS];
#pragma unroll
    for (int m = 0; m < BUTTERFLIES; m++) {
        if (span > 1 || m > 0)
            barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int q = 0; q < RADIX; q++)
            shared[target + PADDED(q * span)] = v[m + q * BUTTERFLIES];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int q = 0; q < RADIX; q++)
            next[m * RADIX + q] = shared[source + PADDED(q * TEAM)];
    }
#pragma unroll
    for (int p = 0; p < POINTS; p++)
        v[p] = next[p];
}

// The same from a span of TEAM up, where each work-item needs only its own results.
INLINE void reorder(bundle *v, int span)
{
    const int apart = span / TEAM;
    bundle next[POINTS];
#pragma unroll
    for (int p = 0; p < POINTS; p++) {
        const int m = p % BUTTERFLIES, q = p / BUTTERFLIES, k = m % apart;
        next[(m - k) * RADIX + k + q * apart] = v[p];
    }
#pragma unroll
    for (int p = 0; p < POINTS; p++)
        v[p] = next[p];
}

// `before` scales the real and imaginary parts in the first pass, and `after` in the last, which
// makes an inverse transform of the forward one.
kernel __attribute__((reqd_work_group_size(TEAM * TEAMS, 1, 1)))
void pass(int first, int end, global const float2 *restrict in, global float2 *restrict out,
          int columns, global const float2 *restrict table, float2 before, float2 after)
{
    (void)end, (void)table; // `columns` limits the range, and not every build has twiddles
    const int first_team = first / TEAM + get_group_id(0) * TEAMS;
    const role reader = role_for(ALONE), writer = role_for(FIRST);
    bundle v[POINTS];

    // Teams past the end must still reach the barriers, so they repeat the last columns.
    int column = min(first_team + reader.team, (columns - 1) / WIDTH) * WIDTH;
    const int in_row = column & (LINE - 1), more = columns - 1 - column;
    const int source = (column - in_row) * LENGTH + in_row + reader.rank * LINE;
#define LOAD(i) in[source + p * TEAM * LINE + (ALONE && i ? min(i, more) * LENGTH : i)]
#pragma unroll
    for (int p = 0; p < POINTS; p++)
        v[p] = (bundle)(EACH(LOAD)) * spread(FIRST ? before : 1);
#pragma unroll
    for (int m = 0; m < BUTTERFLIES; m++) {
#if !FIRST
        twiddle(v + m, RADIX, BUTTERFLIES, table, DONE * LENGTH, false, reader.rank + m * TEAM,
                LENGTH / RADIX, column & (DONE - 1), 1);
#endif
        transform(v + m, RADIX, BUTTERFLIES);
    }

#if LENGTH > RADIX
    local bundle shared[TEAMS * PITCH];
    exchange(v, 1, reader, writer, shared);
#pragma unroll
    for (int span = RADIX; span < LAST_SPAN; span *= RADIX) {
#pragma unroll
        for (int m = 0; m < BUTTERFLIES; m++)
            butterfly(v, m, RADIX, span, writer.rank, table);
        if (span < TEAM)
            exchange(v, span, writer, writer, shared);
        else
            reorder(v, span);
    }
#pragma unroll
    for (int m = 0; m < LAST_SPAN / TEAM; m++)
        butterfly(v, m, LENGTH / LAST_SPAN, LAST_SPAN, writer.rank, table);
#endif

    column = (first_team + writer.team) * WIDTH;
    const int place = column & (DONE - 1);
    const int target = (column - place) * LENGTH + place + writer.rank * DONE;
#define STORE(i, part)                                                  \
    if (column + i < columns) {                                         \
        _Pragma("unroll") for (int p = 0; p < POINTS; p++)              \
            out[target + p * TEAM * DONE + (FIRST ? i * LENGTH : i)] =  \
                v[p].part * (LAST ? after : 1);                         \
    }
    STORE(0, s01)
#if WIDTH > 1
    STORE(1, s23)
    STORE(2, s45)
    STORE(3, s67)
#endif
}

// For the host to compare the private memory of `pass` with.
kernel void empty(void)
{
}
