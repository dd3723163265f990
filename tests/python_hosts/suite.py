"""For `pytest --clsan`. Each test's name says how it should end."""

import subprocess
import sys

import library
import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.elementwise
import pyopencl.tools
import pytest

SOURCE = """
kernel void add(global int *values)
{
    values[get_global_id(0)] += 1; // add
}
"""
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
kernel = cl.Program(queue.context, SOURCE).build().add
gates = []


def ones(count, allocator=None):
    return cla.to_device(queue, np.ones(count, np.int32), allocator=allocator)  # made


def add(values, **more):
    kernel(queue, (8,), None, values.data, **more)  # launched


def test_fails_with_work_left_in_the_queue():
    add(ones(7))  # the test's own line


def test_passes_after_it():
    add(ones(8))
    queue.finish()


def test_fails_with_the_same_fault():
    add(ones(7))


def test_fails_its_assertion_too():
    add(ones(7))
    assert 1 + 1 == 3


def test_fails_though_it_skips():
    add(ones(7))
    pytest.skip("too late")


@pytest.fixture(name="faulty")
def faulty_fixture():
    add(ones(7))


@pytest.mark.usefixtures("faulty")
def test_fails_in_a_fixture():
    pass


def test_fails_in_a_child():
    code = "import suite; suite.add(suite.ones(7)); suite.queue.finish()"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.xfail(strict=True)
def test_xfails():
    add(ones(7))


@pytest.mark.clsan_expect("out-of-bounds", kernel="add", match="past the end")
def test_passes_as_expected():
    add(ones(7))


@pytest.mark.clsan_expect("out-of-bounds")
def test_fails_without_what_it_expects():
    add(ones(8))


@pytest.mark.clsan_ignore
def test_passes_ignoring_all():
    add(ones(7))


@pytest.mark.clsan_ignore("out-of-bounds", kernel="other")
def test_fails_ignoring_another_kernel():
    add(ones(7))


def test_fails_in_a_program_from_a_binary():
    binaries = cl.Program(queue.context, SOURCE).build().binaries
    program = cl.Program(queue.context, [queue.device], binaries).build()
    program.add(queue, (8,), None, ones(7).data)


def test_fails_in_a_build():
    with pytest.raises(cl.RuntimeError):
        cl.Program(queue.context, "kernel void k() { missing(); }").build()


def new_pool():
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue), 1)
    assert pool.alloc_size(pool.bin_number(28)) > 28
    return pool


def test_fails_inside_a_pools_block():
    add(ones(7, new_pool()))


def test_fails_by_writing_past_a_pools_block():
    cl.enqueue_copy(queue, ones(7, new_pool()).data, np.ones(29, np.uint8))


def test_passes_with_a_copy_of_a_whole_block():
    pool = new_pool()
    cl.enqueue_copy(queue, ones(7, pool).data, ones(7, pool).data)


def test_fails_on_what_a_pool_hands_out_again():
    pool = new_pool()
    ones(8, pool)
    add(cla.empty(queue, 8, np.int32, allocator=pool))  # handed out again
    assert pool.held_blocks == 1


def test_passes_with_a_larger_array_in_the_same_block():
    pool = new_pool()
    ones(8, pool)
    values = ones(10, pool)
    kernel(queue, (10,), None, values.data)
    assert (values.get() == 2).all() and pool.held_blocks == 0


def test_passes_despite_a_packages_fault():
    library.fill(queue, ones(8).data, 8, scratch_count=7)


def test_fails_by_giving_a_package_too_little():
    library.fill(queue, ones(7).data, 8, scratch_count=8)


def test_fails_by_giving_a_package_too_little_of_its_own_making():
    library.fill(queue, library.new_array(queue, 7), 8, scratch_count=8)


def test_passes_despite_a_fault_in_a_packages_object():
    filler = library.Filler(queue)
    filler.fill(ones(8).data)


def test_fails_in_its_part_of_a_generated_kernel():
    first = pyopencl.elementwise.ElementwiseKernel(queue.context, "int *a", "a[0] = i")  # snippet
    first(ones(8))


def test_passes_before_its_launch_runs():
    gates.append(cl.UserEvent(queue.context))
    add(ones(7), wait_for=gates)


def test_passes_while_anothers_launch_runs():
    for gate in gates:
        gate.set_status(cl.command_execution_status.COMPLETE)
    queue.finish()
