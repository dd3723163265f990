/* The mean of each value and the next. The last value has no next. */
kernel void smooth(global const float *in, global float *out)
{
    const size_t i = get_global_id(0);
    out[i] = (in[i] + in[i + 1]) / 2;
}
