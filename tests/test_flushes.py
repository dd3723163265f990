"""Waits that only some drivers end, since a queue was never flushed."""

from null_driver import on_null_driver

SETUP = """
import threading
def new_queue():
    return cl.CreateCommandQueue(context, device, 0, None)
def mark(on, *after):
    ok(cl.EnqueueMarkerWithWaitList(on, len(after), sizes(*after) if after else None, event := sizes(0)))
    return event[0]
def wait(*events):
    ok(cl.WaitForEvents(len(events), sizes(*events)))
def poll(event):
    while query(cl.GetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS):
        pass
def set_after(event):
    gate = cl.CreateUserEvent(context, None)
    kept.append(ctypes.CFUNCTYPE(None)(lambda: cl.SetUserEventStatus(gate, 0)))
    ok(cl.SetEventCallback(event, CL_COMPLETE, kept[-1], None))
    return gate
kept = []
"""

# A statement that is right once its gap flushes `a`, and a part of the warning.
WAITS = {
    "mark(b, mark(a)); {}; cl.Finish(b)": "clFinish waits for a clEnqueueMarkerWithWaitList whose",
    "mark(b, mark(a)); {}; read(buffer(1)); wait(mark(b))": "clWaitForEvents waits for a clEnqueueMarker",
    "e = mark(b, mark(a)); cl.Flush(b); {}; mark(queue, e); read(buffer(1))": "clEnqueueReadBuffer waits",
    "e = mark(a); cl.Flush(b); {}; poll(e)": "polls a command that was never flushed",
    "g = set_after(mark(a)); {}; cl.EnqueueWriteBuffer(b, buffer(1), 1, 0, 4, ints(0), 1, sizes(g), None)": "clEnqueueWriteBuffer waits for the callback of a",
}

CORRECT = [
    "e = mark(a); wait(mark(b, e), e)",
    "e = mark(a); cl.ReleaseCommandQueue(a); wait(mark(b, e))",
    "e = mark(a); cl.Flush(a); mark(a); wait(mark(b, e))",
    "e = mark(b); mark(b, mark(a)); wait(e)",
    "set_after(mark(a)); cl.Finish(a)",
    "made = []; t = threading.Thread(target=lambda: made.append(mark(a))); t.start(); t.join(); wait(mark(b, made[0]))",
]


def run_each(run, statements):
    lines = [f"a, b = new_queue(), new_queue(); {statement}" for statement in statements]
    return on_null_driver(run, "\n".join([SETUP, *lines]), "portability")


def test_wait_that_needs_a_flush(run):
    for statement, words in WAITS.items():
        assert words in run_each(run, [statement.format("pass")]).only("non-portable")["message"]


def test_flushed_waits_draw_nothing(run):
    run_each(run, [*(wait.format("cl.Flush(a)") for wait in WAITS), *CORRECT]).assert_clean()
