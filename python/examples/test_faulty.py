"""Each of these has a fault that its assertion misses. `pytest --clsan` fails them all."""

from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.tools

DOUBLE = """
kernel void twice(global float *values, int count)
{
    const int i = get_global_id(0);
    if (i <= count)
        values[i] *= 2;
}
"""


def test_guard_that_is_off_by_one(queue: cl.CommandQueue) -> None:
    values = cla.to_device(queue, np.ones(100, np.float32))
    cl.Program(queue.context, DOUBLE).build().twice(queue, (128,), None, values.data, np.int32(100))
    assert (values.get() == 2).all()


def test_overrun_inside_a_pools_block(queue: cl.CommandQueue) -> None:
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    values = cla.to_device(queue, np.ones(101, np.float32), allocator=pool)
    cl.Program(queue.context, DOUBLE).build().twice(queue, (128,), None, values.data, np.int32(101))
    assert (values.get() == 2).all()


def test_kernel_from_a_file(queue: cl.CommandQueue) -> None:
    source = Path(__file__).with_name("smooth.cl").read_text()
    values = cla.to_device(queue, np.ones(100, np.float32))
    out = cla.empty_like(values)
    cl.Program(queue.context, source).build().smooth(queue, (100,), None, values.data, out.data)
    assert out.get()[0] == 1
