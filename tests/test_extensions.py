"""Extensions that write or address memory. Each test runs where the driver has its extension."""

import re

import pytest
from null_driver import on_null_driver

START = """
END = (0, None, None)
def versions():
    room, size = ctypes.create_string_buffer(1 << 16), sizes(0)
    ok(cl.GetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, len(room), room, size))
    return {name.split(b"\\0")[0].decode(): number for number, name in struct.iter_unpack("I64s", room.raw[: size[0]])}
def need(name):
    if name not in versions():
        raise SystemExit(77)
def unset(count):
    return Handle(cl.CreateBuffer(context, 0, 4 * count, None, None))
ADD = "kernel void k(global int *out, int n) { out[get_global_id(0)] += n; }"
"""

COMMAND_BUFFERS = """
need("cl_khr_command_buffer")
PROPERTIES = [None] * (versions()["cl_khr_command_buffer"] >= 0x9005)
def begin(on=queue, properties=None):
    global commands
    commands = extension("CreateCommandBufferKHR")(1, sizes(on), properties, None)
def record(name, *arguments, after=(), handle=None):
    point, lead = ints(0), [] if "NDRange" in name else PROPERTIES
    waits = len(after), ints(*after) if after else None
    ok(extension(f"Command{name}KHR")(commands, None, *lead, *arguments, *waits, point, handle))
    return point[0]
def record_launch(target, *arguments, size=4, **rest):
    set_arguments(target, *arguments)
    return record("NDRangeKernel", None, target, 1, None, sizes(size), None, **rest)
def finalize():
    ok(extension("FinalizeCommandBufferKHR")(commands))
def play(waits=()):
    event = sizes(0)
    ok(extension("EnqueueCommandBufferKHR")(0, None, commands, len(waits), sizes(*waits) if waits else None, event))
    return event[0]
def play_and_wait():
    ok(cl.WaitForEvents(1, sizes(play())))
"""

UNIFIED = """
need("cl_intel_unified_shared_memory")
def on_device(count):
    return extension("DeviceMemAllocINTEL")(context, device, None, 4 * count, 0, None)
def give(target, pointer):
    ok(extension("SetKernelArgMemPointerINTEL")(target, 0, pointer))
def fetch(pointer, count):
    ok(extension("EnqueueMemcpyINTEL")(queue, 1, values := ints(*[0] * count), pointer, 4 * count, *END))
    return list(values)
add = kernel(ADD)
ok(cl.SetKernelArg(add, 1, 4, ints(1)))
"""


def run_where_possible(run, *parts, checks="all,-leak,-performance,-portability"):
    outcome = run.script("".join([START, *parts]), [f"--check={checks}"])
    if outcome.status == 77:
        pytest.skip("the driver lacks the extension")
    assert "Traceback" not in outcome.errors, outcome.errors
    return outcome


def test_command_buffer_keeps_what_was_recorded(run):
    """Its arguments, patterns and objects outlast the program's own."""
    script = """
add, middle, out = kernel(ADD), unset(4), unset(4)
begin()
record("FillBuffer", middle, pattern := ints(5), 4, 0, 16)
record_launch(add, middle, 10)
record("BarrierWithWaitList")
record_launch(add, middle, 100, size=2)
record("CopyBuffer", middle, out, 0, 0, 16)
finalize()
pattern[0] = 0
set_arguments(add, out, 1000)
ok(cl.ReleaseKernel(add)), ok(cl.ReleaseMemObject(middle))
gate = cl.CreateUserEvent(context, None)
done = play([gate])
show(query(cl.GetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS) > 0)
ok(cl.SetUserEventStatus(gate, 0)), ok(cl.WaitForEvents(1, sizes(done)))
show(query(cl.GetEventInfo, done, CL_EVENT_COMMAND_TYPE))
play_and_wait()
ok(extension("ReleaseCommandBufferKHR")(commands))
show(read(out))"""
    outcome = run_where_possible(run, COMMAND_BUFFERS, script)
    outcome.assert_clean()
    assert (outcome.shown, outcome.coverage) == ([True, 0x12A8, [115, 115, 15, 15]], (4, 4))


def test_faults_in_a_command_buffer_are_found(run):
    script = """
begin(); record_launch(kernel(SHIFT), buffer(4)); record_launch(kernel(ADD), unset(4), 1); finalize()
play_and_wait()
ok(extension("ReleaseCommandBufferKHR")(commands))
extension("FinalizeCommandBufferKHR")(commands)"""
    outcome = run_where_possible(run, COMMAND_BUFFERS, script)
    kinds = sorted(finding["kind"] for finding in outcome.findings)
    assert kinds == ["invalid-handle", "out-of-bounds", "uninitialized-read"], outcome.errors


@pytest.mark.parametrize("order", ["[filled]", "[]"])
def test_sync_points_order_an_out_of_order_command_buffer(run, order):
    script = f"""
begin(cl.CreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, None))
if not commands:
    raise SystemExit(77)
first, second = buffer(4), buffer(4)
filled = record("FillBuffer", first, ints(5), 4, 0, 16)
record("CopyBuffer", first, second, 0, 0, 16, after={order})
finalize(); play_and_wait()"""
    outcome = run_where_possible(run, COMMAND_BUFFERS, script, checks="hazard")
    assert [finding["kind"] for finding in outcome.findings] == ["host-race"] * (order == "[]")


def test_changed_launch_runs_as_changed(run):
    """PoCL lets only the range change."""
    script = """
need("cl_khr_command_buffer_mutable_dispatch")
FLAGS, MUTABLE, CAPABILITIES = 0x1293, 2, 0x12B0
begin(properties=sizes(FLAGS, MUTABLE, 0))
out, handle = buffer(5), sizes(0)
record_launch(kernel(ADD), out, 10, size=2, handle=handle)
finalize(); play_and_wait()
value, size = ints(100), sizes(4)
argument = sizes(1, 4, ctypes.addressof(value))
count = query(cl.GetDeviceInfo, device, CAPABILITIES) >> 3 & 1
change = sizes(handle[0], count, 0, count * ctypes.addressof(argument), 0, 0, 0, ctypes.addressof(size), 0)
ok(extension("UpdateMutableCommandsKHR")(commands, 1, ints(0), sizes(ctypes.addressof(change))))
play_and_wait()
show(read(out)), show(100 if count else 10)"""
    outcome = run_where_possible(run, COMMAND_BUFFERS, script)
    outcome.assert_clean()
    values, added = outcome.shown
    assert values == [11 + added, 12 + added, 3 + added, 4 + added, 5]


def test_remapped_command_buffer_outlasts_its_original(run):
    script = """
need("cl_khr_command_buffer_multi_device")
out, other = unset(4), cl.CreateCommandQueue(context, device, 0, None)
begin(); record("FillBuffer", out, ints(5), 4, 0, 16); record_launch(kernel(ADD), out, 10); finalize()
first, commands = commands, extension("RemapCommandBufferKHR")(commands, 0, 1, sizes(other), 0, None, None, None)
ok(extension("ReleaseCommandBufferKHR")(first))
play(); ok(cl.Finish(other))
show(read(out))"""
    outcome = run_where_possible(run, COMMAND_BUFFERS, script)
    outcome.assert_clean()
    assert (outcome.shown, outcome.coverage) == ([[15] * 4], (1, 1))


def test_command_buffer_with_an_unknown_command_runs_unchecked(run):
    script = """
need("cl_pocl_command_buffer_host_buffer")
out, data = unset(4), ints(1, 2, 3, 4)
begin()
ok(extension("CommandWriteBufferPOCL")(commands, None, out, 0, 16, data, 0, None, None, None))
record_launch(kernel(ADD), out, 10); finalize(); play_and_wait()
show(read(out))"""
    outcome = run_where_possible(run, COMMAND_BUFFERS, script)
    assert "clCommandWriteBufferPOCL" in outcome.only("unchecked")["message"]
    assert (outcome.shown, outcome.coverage) == ([[11, 12, 13, 14]], (0, 1))


def test_unified_memory_is_written_by_its_commands(run):
    script = """
p = on_device(4)
ok(extension("EnqueueMemFillINTEL")(queue, p, ints(7), 4, 8, *END))
ok(extension("EnqueueMemcpyINTEL")(queue, 1, p + 8, ints(8), 4, *END))
ok(cl.EnqueueReadBuffer(queue, buffer(1), 1, 0, 4, p + 12, *END))
give(add, p); ok(enqueue(add, (4,)))
show([fetch(p, 4), query(extension("GetMemAllocInfoINTEL"), context, p, 0x419C)])
ok(enqueue(add, (4,))); ok(cl.Flush(queue))
ok(extension("MemBlockingFreeINTEL")(context, p))"""
    outcome = run_where_possible(run, UNIFIED, script)
    outcome.assert_clean()
    assert outcome.shown == [[[8, 8, 9, 2], 16]]


def test_faults_in_unified_memory_are_found(run):
    script = """
shift = kernel(SHIFT)
give(shift, on_device(4)); ok(enqueue(shift, (4,)))
give(add, on_device(4)); ok(enqueue(add, (4,)))
ok(cl.Finish(queue))"""
    outcome = run_where_possible(run, UNIFIED, script)
    assert sorted(f["kind"] for f in outcome.findings) == ["out-of-bounds", "uninitialized-read"]
    assert "points into unified shared memory of 16 bytes" in outcome.errors


def test_calls_on_unified_memory_are_checked(run):
    script = """
        def shared():
            return extension("SharedMemAllocINTEL")(context, None, None, 16, 0, None)
        def filled(size):
            extension("EnqueueMemsetINTEL")(queue, p := shared(), 0, size, 0, None, None)
            return p
        filled(17)
        extension("MemFreeINTEL")(context, filled(16))
        extension("MemBlockingFreeINTEL")(context, p := filled(16))
        extension("MemFreeINTEL")(context, p)"""
    messages = [finding["message"] for finding in on_null_driver(run, script).findings]
    wanted = ["reaches 17 bytes", "is freed while clEnqueueMemsetINTEL", "FreeINTEL .* been freed"]
    assert len(messages) == len(wanted) and all(map(re.search, wanted, messages)), messages


def test_buffer_is_bounded_behind_its_device_address(run):
    script = """
need("cl_ext_buffer_device_address")
out = Handle(cl.CreateBufferWithProperties(context, sizes(0x5000, 1, 0), 0, 16, None, None))
shift = kernel(SHIFT)
ok(extension("SetKernelArgDevicePointerEXT")(shift, 0, query(cl.GetMemObjectInfo, out, 0x5001)))
ok(enqueue(shift, (4,)))
show(read(out)[1:])"""
    outcome = run_where_possible(run, script)
    assert outcome.only("out-of-bounds") and outcome.shown == [[7, 7, 7]]


def test_unknown_command_counts_as_writing_once_it_is_called(run):
    script = """
        unknown, data = extension("EnqueueUnknownNULL"), ints(0, 0)
        for size in (4, 8):
            cl.EnqueueReadBuffer(queue, cl.CreateBuffer(context, 0, size, None, None), 1, 0, size, data, 0, None, None)
            unknown(*[0] * 8)"""
    first, second = on_null_driver(run, script, "uninit").findings
    assert (first["kind"], first["count"]) == ("uninitialized-read", 1)
    assert second["kind"] == "unchecked" and "clEnqueueUnknownNULL" in second["message"]
