// Filtered back-projection. A filtered row has `pitch` values, a multiple of 8. It reaches past the
// sinogram's row as far as the picture does, and the axis falls on its value number `axis`.

// An item is 8 values of a filtered row. Column c weighs taps[side - 1 + v - c] in value v.
kernel void convolve(int first, int end, global const float *restrict sinogram, int side,
                     global const float *restrict taps, global float8 *restrict filtered, int pitch)
{
    const int item = first + get_global_id(0);
    if (item >= end)
        return;
    const int angle = item / (pitch / 8), at = side + item % (pitch / 8) * 8 - 1;
    float8 sum = 0, other = 0;
    int column = 0;
    for (; column + 1 < side; column += 2) {
        sum += sinogram[angle * side + column] * vload8(0, taps + at - column);
        other += sinogram[angle * side + column + 1] * vload8(0, taps + at - column - 1);
    }
    if (column < side)
        sum += sinogram[angle * side + column] * vload8(0, taps + at - column);
    filtered[item] = sum + other;
}

#if IMAGES
#define FILTERED read_only image2d_t
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE |
                            CLK_FILTER_LINEAR;
#else
#define FILTERED global const float *restrict
#endif

float4 sample4(FILTERED filtered, int pitch, int angle, float4 x)
{
#if IMAGES
    const float y = angle + 0.5f;
    x += 0.5f;
    return (float4)(read_imagef(filtered, linear, (float2)(x.s0, y)).x,
                    read_imagef(filtered, linear, (float2)(x.s1, y)).x,
                    read_imagef(filtered, linear, (float2)(x.s2, y)).x,
                    read_imagef(filtered, linear, (float2)(x.s3, y)).x);
#else
    x = min(max(x, 0.0f), (float)(pitch - 2));
    const int4 column = convert_int4(x), at = angle * pitch + column;
    const float8 pairs = (float8)(vload2(0, filtered + at.s0), vload2(0, filtered + at.s1),
                                  vload2(0, filtered + at.s2), vload2(0, filtered + at.s3));
    return pairs.even + (pairs.odd - pairs.even) * (x - convert_float4(column));
#endif
}

// An item is 4 pixels, one above the other, of a strip that has `rows` rows from `top` on. Pixels
// further than `radius` from the centre are 0. With `adding`, the strip has earlier angles' sums.
kernel void back_project(int first, int end, FILTERED filtered, int pitch, float axis,
                         global const float2 *restrict directions, int angles,
                         global float *restrict strip, int side, int top, int rows, int radius,
                         int adding)
{
    const int item = first + get_global_id(0);
    if (item >= end)
        return;
    const int row = item / side * 4, column = item % side, x = column - side / 2;
    const int4 y = top + row - side / 2 + (int4)(0, 1, 2, 3);
    const int4 inside = x * x + y * y <= radius * radius;

    float4 sum = 0;
    const int used = inside.s0 | inside.s1 | inside.s2 | inside.s3 ? angles : 0;
    for (int angle = 0; angle < used; angle++) {
        const float2 direction = directions[angle];
        sum += sample4(filtered, pitch, angle,
                       axis + x * direction.x - convert_float4(y) * direction.y);
    }
    sum = inside ? sum : 0.0f;

    const float sums[4] = {sum.s0, sum.s1, sum.s2, sum.s3};
    for (int i = 0; i < min(4, rows - row); i++) {
        const int at = (row + i) * side + column;
        strip[at] = adding ? strip[at] + sums[i] : sums[i];
    }
}
