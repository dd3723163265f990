#line 1 "kernel.cl"
typedef struct { int weight; float gain; } setting;

kernel void blend(global int *out, global const int *part, global int *null, local int *scratch,
                  read_only image2d_t picture, sampler_t sampler, setting s)
{
    const int at = get_global_id(0);
    scratch[get_local_id(0)] = read_imagei(picture, sampler, (int2)(at, 0)).x;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[at + 1] = scratch[3 - get_local_id(0)] * s.weight + part[at] + (null ? 0 : STEP);
}

kernel void total(global int *out, global const int *unset)
{
    out[0] += unset[get_global_id(0)];
}
