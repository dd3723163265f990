"""Stands for an installed package, with faults of its own."""

import pyopencl as cl

SOURCE = """
kernel void fill(global int *out, global int *scratch)
{
    out[get_global_id(0)] = 1;
    scratch[get_global_id(0)] = 2;
    scratch[get_global_id(0)] = 3;
}
"""


def new_array(queue, count):
    return cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4 * count)


def launch(queue, out, count, scratch):
    cl.Program(queue.context, SOURCE).build().fill(queue, (count,), None, out, scratch)


def fill(queue, out, count, scratch_count):
    launch(queue, out, count, new_array(queue, scratch_count))


class Filler:
    def __init__(self, queue):
        self.queue, self.scratch = queue, new_array(queue, 7)

    def fill(self, out):
        launch(self.queue, out, 8, self.scratch)
