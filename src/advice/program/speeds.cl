/* Pairs of kernels that do the same work in a way that may be slow and in one that should not be.
 * The build's options choose the pair. `data` holds zeros, which the compiler cannot know. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifdef TEST_MATH
/* Four chains, so that it is throughput that counts. Each stays between 0.5 and 1. */
#define CHAINS(name, type, step) \
    __kernel void name(__global float *data) \
    { \
        const size_t i = get_global_id(0); \
        const type y = data[i] + 0.8f, scale = y / 8, offset = y - 0.3f; \
        type a = y, b = y - 0.1f, c = y - 0.2f, d = offset, x; \
        for (int round = 0; round < ROUNDS; round++) { \
            x = a, a = (step) * scale + offset; \
            x = b, b = (step) * scale + offset; \
            x = c, c = (step) * scale + offset; \
            x = d, d = (step) * scale + offset; \
        } \
        if (a + b + c + d < 0) \
            data[i] = 1; \
    }
CHAINS(slow, SLOW_TYPE, SLOW_STEP)
CHAINS(fast, FAST_TYPE, FAST_STEP)
#endif

#ifdef TEST_STRIDE
/* The range is the rows, the columns, and how often the whole is gone through. */
void touch(__global uint *at)
{
    if (WRITES || *at)
        *at = 0;
}

__kernel void slow(__global uint *data)
{
    touch(data + get_global_id(0) * get_global_size(1) + get_global_id(1));
}

__kernel void fast(__global uint *data)
{
    touch(data + get_global_id(1) * get_global_size(0) + get_global_id(0));
}
#endif

#ifdef TEST_GROUP
__kernel void slow(__global float *data)
{
    data[get_global_id(0)] *= 2;
}

__kernel void fast(__global float *data)
{
    data[get_global_id(0)] *= 2;
}
#endif

#ifdef TEST_STRUCT
struct large {
    float values[LENGTH];
};

float use(struct large given, size_t i, float zero)
{
#if CHANGES
    given.values[(i + (size_t)zero) % LENGTH] = zero;
#endif
    return given.values[(i + 1) % LENGTH];
}

#if IS_ARGUMENT
__kernel void slow(__global float *data, struct large given)
{
    data[get_global_id(0)] = use(given, get_global_id(0), data[get_global_id(0)]);
}
#else
__kernel void slow(__global float *data)
{
    __global const struct large *given = (__global const struct large *)(data + get_global_size(0));
    data[get_global_id(0)] = use(*given, get_global_id(0), data[get_global_id(0)]);
}
#endif

__kernel void fast(__global float *data)
{
    data[get_global_id(0)] += data[get_global_size(0) + (get_global_id(0) + 1) % LENGTH];
}
#endif
