"""Stands for an installed package, with faults of its own."""

import pyopencl as cl

SOURCE = """
kernel void fill(global int *out, global int *scratch)
{
    out[get_global_id(0)] = 1;
    scratch[get_global_id(0)] = 2;
}
"""


def fill(queue, out, count, scratch_count):
    scratch = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4 * scratch_count)
    cl.Program(queue.context, SOURCE).build().fill(queue, (count,), None, out, scratch)
