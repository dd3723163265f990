// The Radon transform of a strip of a picture's rows. The strip has a border of zeros: one pixel on
// the left and the top, and two on the right and the bottom.

#if IMAGES
#define STRIP read_only image2d_t
constant sampler_t bilinear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE |
                              CLK_FILTER_LINEAR;
#else
#define STRIP global const float *restrict
#endif

// The sum of the strip at four places. `last` is where the far border begins.
float sample4(STRIP strip, int pitch, float2 last, float4 x, float4 y)
{
#if IMAGES
    x += 0.5f;
    y += 0.5f;
    return (read_imagef(strip, bilinear, (float2)(x.s0, y.s0)).x +
            read_imagef(strip, bilinear, (float2)(x.s1, y.s1)).x) +
           (read_imagef(strip, bilinear, (float2)(x.s2, y.s2)).x +
            read_imagef(strip, bilinear, (float2)(x.s3, y.s3)).x);
#else
    // Clamping into the border needs no branch, and leaves no way to read outside.
    x = min(max(x, 0.0f), last.x);
    y = min(max(y, 0.0f), last.y);
    const int4 column = convert_int4(x), row = convert_int4(y), at = row * pitch + column;
    const float8 upper = (float8)(vload2(0, strip + at.s0), vload2(0, strip + at.s1),
                                  vload2(0, strip + at.s2), vload2(0, strip + at.s3));
    const int4 below = at + pitch;
    const float8 lower = (float8)(vload2(0, strip + below.s0), vload2(0, strip + below.s1),
                                  vload2(0, strip + below.s2), vload2(0, strip + below.s3));
    const float4 across = x - convert_float4(column), down = y - convert_float4(row);
    const float4 left = upper.even + (lower.even - upper.even) * down;
    const float4 right = upper.odd + (lower.odd - upper.odd) * down;
    const float4 value = left + (right - left) * across;
    return (value.s0 + value.s1) + (value.s2 + value.s3);
#endif
}

// The range of t in which `middle + t * slope` may lie between 0 and `last`.
float2 crossing(float middle, float slope, float last)
{
    const float steep = fabs(slope) < 1e-6f ? 1e-6f : slope;
    const float a = (-1 - middle) / steep, b = (last + 1 - middle) / steep;
    return (float2)(min(a, b), max(a, b));
}

// An item is one ray of one angle. `directions` has each angle's cosine and sine. The strip begins
// at the picture's row `top`; every strip but the first adds to the sinogram, on whose
// column `axis` the picture's centre falls.
kernel void project(int first, int end, STRIP strip, int side, int top, int rows, float axis,
                    global const float2 *restrict directions, global float *restrict sinogram)
{
    const int item = first + get_global_id(0);
    if (item >= end)
        return;
    const int angle = item / side, centre = side / 2;
    const float2 direction = directions[angle], last = (float2)(side + 1, rows + 1);
    const float offset = item - angle * side - axis;
    const float2 middle = (float2)(centre + 1 + offset * direction.x,
                                   centre + 1 - top - offset * direction.y);

    // The ray is sampled at each whole t from -centre to side - centre - 1.
    const float2 in_x = crossing(middle.x, direction.y, last.x);
    const float2 in_y = crossing(middle.y, direction.x, last.y);
    const int begin = clamp(max(in_x.x, in_y.x), (float)-centre, (float)side);
    const int stop = clamp(min(in_x.y, in_y.y) + 1, (float)-side, (float)(side - centre));

    float sum = 0;
    for (int t = begin; t < stop; t += 4) {
        const int4 steps = t + (int4)(0, 1, 2, 3);
        const float4 along = convert_float4(steps);
        const float4 x = steps < stop ? middle.x + along * direction.y : 0.0f;
        sum += sample4(strip, side + 3, last, x, middle.y + along * direction.x);
    }
    sinogram[item] = top ? sinogram[item] + sum : sum;
}
