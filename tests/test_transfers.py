"""What a transfer means to the rest of the layer: a wait if it blocks, and bytes that are set."""

import pytest

START = """
data, host = buffer(4), ints(0, 0, 0, 0)
origin, region = sizes(0, 0, 0), sizes(16, 1, 1)
"""
TRANSFERS = {
    "read": "ok(cl.EnqueueReadBuffer(queue, data, BLOCKS, 0, 16, host, 0, None, None))",
    "write": "ok(cl.EnqueueWriteBuffer(queue, data, BLOCKS, 0, 16, host, 0, None, None))",
    "read of a rectangle": "ok(cl.EnqueueReadBufferRect("
    "queue, data, BLOCKS, origin, origin, region, 0, 0, 0, 0, host, 0, None, None))",
    "map": "assert cl.EnqueueMapBuffer(queue, data, BLOCKS, CL_MAP_READ, 0, 16, 0, None, None, None)",
}


def crash_after(run, transfer, blocks):
    script = f"""{START}
k = kernel("kernel void k(global int *p) {{ p[0] = 1; }}")
launch(k, data); ok(enqueue(k))
{transfer.replace("BLOCKS", str(blocks))}
os.abort()"""
    return run.script(script, ["--check=api"]).errors


@pytest.mark.parametrize("name", TRANSFERS)
def test_no_launch_is_in_flight_after_a_blocking_transfer(run, name):
    assert "had no launch in flight" in crash_after(run, TRANSFERS[name], 1)


def test_a_launch_is_in_flight_after_a_transfer_that_does_not_block(run):
    assert "had not waited for 1 launch: `k`" in crash_after(run, TRANSFERS["read"], 0)


@pytest.mark.parametrize(("name", "blocks"), [*((name, 1) for name in TRANSFERS), ("read", 0)])
def test_a_blocking_transfer_flushes_what_is_polled(run, name, blocks):
    script = f"""{START}
event, state = sizes(0), ints(1)
ok(cl.EnqueueMarkerWithWaitList(queue, 0, None, event))
{TRANSFERS[name].replace("BLOCKS", str(blocks))}
for _ in range(3):
    ok(cl.GetEventInfo(event[0], CL_EVENT_COMMAND_EXECUTION_STATUS, 4, state, None))
    show(state[0])
ok(cl.Finish(queue))"""
    outcome = run.script(script, ["--check=portability"])
    if blocks:
        assert (outcome.findings, outcome.shown) == ([], [0, 0, 0])
    else:
        assert "never flushed" in outcome.only("non-portable")["message"]


@pytest.mark.parametrize(("from_pitch", "to_pitch"), [(8, 16), (16, 8), (8, 8), (16, 16)])
def test_a_copy_of_a_rectangle_carries_unset_rows(run, from_pitch, to_pitch):
    """Of three rows of 8 bytes, the last was never written."""
    script = f"""
fresh, data = cl.CreateBuffer(context, 0, 48, None, None), buffer(12)
ok(cl.EnqueueFillBuffer(queue, fresh, ints(0), 4, 0, {2 * from_pitch}, 0, None, None))
ok(cl.EnqueueCopyBufferRect(queue, fresh, data, sizes(0, 0, 0), sizes(0, 0, 0), sizes(8, 3, 1),
                            {from_pitch}, 0, {to_pitch}, 0, 0, None, None))
read(data)"""
    message = run.script(script, ["--check=uninit"]).only("uninitialized-read")["message"]
    assert f"nothing has written 8 of them, from byte {2 * to_pitch} on" in message
