"""These pass, with `pytest --clsan` and without."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.tools
import pytest

DOUBLE = """
kernel void twice(global float *values, int count)
{
    const int i = get_global_id(0);
    if (i < count)
        values[i] *= 2;
}
"""


def test_range_that_is_rounded_up(queue: cl.CommandQueue) -> None:
    values = cla.to_device(queue, np.ones(100, np.float32))
    cl.Program(queue.context, DOUBLE).build().twice(queue, (128,), None, values.data, np.int32(100))
    assert (values.get() == 2).all()


def test_array_from_a_pool(queue: cl.CommandQueue) -> None:
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    values = cla.to_device(queue, np.ones(101, np.float32), allocator=pool)
    cl.Program(queue.context, DOUBLE).build().twice(queue, (128,), None, values.data, np.int32(101))
    assert (values.get() == 2).all()


@pytest.mark.clsan_expect("api-error", match="clCreateBuffer")
def test_empty_buffer_is_refused(queue: cl.CommandQueue) -> None:
    with pytest.raises(cl.LogicError):
        cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 0)
