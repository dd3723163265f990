"""The order of commands: each race is made once, and ordered in every way that a program has."""

import textwrap

import pytest
from null_driver import on_null_driver

SETUP = """
import threading, time
libc = ctypes.CDLL(None)
libc.malloc.restype = ctypes.c_void_p
END, ZERO = (0, None, None), sizes(0, 0, 0)
side = cl.CreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, None)
third = cl.CreateCommandQueue(context, device, 0, None)
loose = cl.CreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, None)
data, back = ints(*range(1024)), ints(*range(1024))
def order(waits):
    return len(waits), sizes(*waits) if waits else None, (event := sizes(0)), event
def enqueued(function, *arguments, after=()):
    *ordering, event = order(after)
    ok(function(*arguments, *ordering))
    ok(cl.Flush(arguments[0]))
    return event[0]
def fill(on, memory, offset=0, size=32, after=()):
    return enqueued(cl.EnqueueFillBuffer, on, memory, ints(7), 4, offset, size, after=after)
def fetch(on, memory, offset=0, size=32, after=(), into=None, blocks=0):
    kept.append(into or ints(*[0] * size))
    return enqueued(cl.EnqueueReadBuffer, on, memory, blocks, offset, size, kept[-1], after=after)
def send(on, memory, origin, size=32, after=()):
    return enqueued(cl.EnqueueWriteBuffer, on, memory, 0, 0, size, origin, after=after)
def columns(on, memory, x, width):
    enqueued(cl.EnqueueWriteBufferRect, on, memory, 0, sizes(x, 0, 0), ZERO, sizes(width, 4, 1), 16, 0, 0, 0, data)
def paint(on, picture, x, width):
    enqueued(cl.EnqueueFillImage, on, picture, data, sizes(x, 0, 0), sizes(width, 4, 1))
def mapped(on, memory, flags, offset=0, size=32):
    return cl.EnqueueMapBuffer(on, memory, 1, flags, offset, size, *END, None)
def unmap(on, memory, start):
    return enqueued(cl.EnqueueUnmapMemObject, on, memory, start)
def gate():
    return cl.CreateUserEvent(context, None)
def allow(event, status=0):
    ok(cl.SetUserEventStatus(event, status))
def wait(event):
    ok(cl.WaitForEvents(1, sizes(event)))
def callback(action):
    kept.append(ctypes.CFUNCTYPE(None)(action))
    return kept[-1]
def run_on(on, target, *arguments, **shape):
    set_arguments(target, *arguments)
    ok(enqueue(target, on=on, **shape))
def settle():
    for each in (queue, side, third, loose):
        cl.Finish(each)
    return buffer(1024)
kept, b = [], settle()
"""

RACES = {
    "fill(side, b, 8, 16); fetch(queue, b)": "clEnqueueReadBuffer reads bytes 8 to 23 of a buffer, which clEnqueueFillBuffer writes",
    "fetch(loose, b); fill(loose, b)": "clEnqueueFillBuffer writes bytes 0 to 31 of a buffer, which clEnqueueReadBuffer reads",
    "send(loose, b, data); enqueued(cl.EnqueueMarkerWithWaitList, loose); fill(loose, b)": "which clEnqueueWriteBuffer writes",
    "fill(side, part(b, 1024, 64)); send(queue, b, data, 2048)": "bytes 1024 to 1055",
    "g = gate(); send(side, b, data, after=[g]); fetch(queue, b, blocks=0); allow(g)": "clEnqueueWriteBuffer writes bytes 0 to 31 of a buffer, which clEnqueueReadBuffer",
    "columns(side, b, 0, 8); columns(queue, b, 7, 8)": "some of bytes 7 to 55",
    "p = image(CL_MEM_OBJECT_IMAGE2D, CL_FLOAT, 4, 4); paint(side, p, 0, 2); paint(queue, p, 1, 2)": "pixels of an image",
    "fetch(side, b, into=back); fetch(queue, buffer(8), into=back)": "32 bytes of the host's memory",
    "mapped(queue, b, CL_MAP_READ); fill(queue, b)": "which are mapped for reading",
    "mapped(queue, b, CL_MAP_WRITE); fetch(queue, b)": "which are mapped for writing",
    "fill(side, b); mapped(queue, b, CL_MAP_READ)": "clEnqueueMapBuffer maps bytes 0 to 31",
    "unmap(side, b, mapped(side, b, CL_MAP_WRITE)); fetch(queue, b)": "which clEnqueueUnmapMemObject unmaps",
    "p = svm(8); enqueued(cl.EnqueueSVMMemFill, side, p + 4, data, 4, 8); enqueued(cl.EnqueueSVMMemcpy, queue, 0, back, p, 32)": "bytes 4 to 11 of an SVM allocation",
    "fill(extension('CreateCommandQueueWithPropertiesKHR')(context, device, None, None), b, 4, 4); enqueued(cl.EnqueueCopyBuffer, queue, b, buffer(8), 0, 0, 32)": "bytes 4 to 7 of a buffer",
    "p = extension('DeviceMemAllocINTEL')(context, device, None, 32, 0, None); enqueued(extension('EnqueueMemsetINTEL'), side, p, 0, 8); enqueued(extension('EnqueueMemcpyINTEL'), queue, 1, back, p, 32)": "clEnqueueMemcpyINTEL reads bytes 0 to 7 of unified shared memory",
    "send(queue, b, back); back[7] += 1": "source of a non-blocking clEnqueueWriteBuffer was changed",
    "columns(queue, b, 0, 8); data[7] += 1": "source of a non-blocking clEnqueueWriteBufferRect was changed",
    "big = (ctypes.c_char * 2**20)(); enqueued(cl.EnqueueSVMMemcpy, queue, 0, svm(2**18), big, 2**20); big[2**20 - 1] = 1": "source of a non-blocking clEnqueueSVMMemcpy",
}

CORRECT = """
fill(queue, b); fetch(queue, b); fill(queue, b)
fetch(side, b); fetch(queue, b); fetch(loose, b)
fill(side, b, 0, 32); fill(queue, b, 32, 32)
fill(side, part(b, 0, 1024)); fill(queue, part(b, 1024, 1024))
columns(side, b, 0, 8); columns(queue, b, 8, 8)
p = image(CL_MEM_OBJECT_IMAGE2D, CL_FLOAT, 4, 4); paint(side, p, 0, 2); paint(queue, p, 2, 2)
fetch(queue, b, after=[fill(side, b)])
fill(side, b); fetch(queue, b, after=[fill(third, buffer(8), after=[fill(side, buffer(8))])])
fill(side, b); cl.Finish(side); fetch(queue, b)
wait(fill(side, b)); fetch(queue, b)
fill(side, b); fetch(side, buffer(8), blocks=1); fetch(queue, b)
e = fill(side, b); [*iter(lambda: query(cl.GetEventInfo, e, CL_EVENT_COMMAND_EXECUTION_STATUS), 0)]; fetch(queue, b)
e = fill(side, b); [*iter(lambda: cl.GetEventProfilingInfo(e, CL_PROFILING_COMMAND_END, 8, back, None) if time.sleep(0.2) is None else 0, 0)]; fetch(queue, b)
done = threading.Event(); cl.SetEventCallback(fill(side, b), 0, callback(done.set), None); done.wait(); fetch(queue, b)
fill(loose, b); cl.EnqueueBarrier(loose); fetch(loose, b)
enqueued(cl.EnqueueBarrierWithWaitList, loose, after=[fill(side, b)]); fetch(loose, b)
fill(loose, b); fetch(queue, b, after=[enqueued(cl.EnqueueMarkerWithWaitList, loose)])
g = gate(); fill(loose, b, after=[g]); fetch(queue, b, after=[enqueued(cl.EnqueueMarkerWithWaitList, loose)]); allow(g)
g = gate(); fetch(side, b, after=[g]); wait(fill(queue, b)); allow(g)
g = gate(); fetch(side, b, after=[g]); cl.SetEventCallback(fill(queue, b), 0, callback(lambda: allow(g)), None)
g = gate(); p = mapped(queue, b, CL_MAP_WRITE); fill(side, b, after=[g]); wait(unmap(queue, b, p)); allow(g)
p = mapped(queue, b, CL_MAP_READ); fetch(side, b); fill(queue, b, 32, 32); unmap(queue, b, p)
fetch(side, b, after=[unmap(queue, b, mapped(queue, b, CL_MAP_WRITE))])
events = [fill(loose, b, 4 * i, 4) for i in range(200)]; fetch(loose, b, size=800, after=events)
wait(send(queue, b, back)); back[0] += 1
send(queue, b, back); back[8] += 1
send(queue, buffer(8), back); fill(queue, b); fetch(queue, b, into=back)
g = gate(); fetch(queue, b, into=back, after=[g]); send(queue, buffer(8), back); allow(g)
g = gate(); fetch(queue, b, 64, into=back, after=[g]); [fetch(queue, b) for _ in range(300)]; send(queue, buffer(8), back); allow(g)
"""

# These come first, as the last of the others leave clsan unable to tell when a source changes.
CORRECT_WITH_SOURCES = """
m = cl.CreateBuffer(context, CL_MEM_USE_HOST_PTR, 32, own := ints(*[1] * 8), None); send(queue, b, own); fill(queue, m)
m = buffer(8); p = mapped(queue, m, CL_MAP_WRITE); send(queue, b, p); unmap(queue, m, p); fill(queue, m); cl.ReleaseMemObject(m)
p = libc.malloc(32); wait(send(queue, b, p)); libc.free(ctypes.c_void_p(p))
p = libc.malloc(32); cl.SetEventCallback(send(queue, b, p), 0, callback(lambda p=p: libc.free(ctypes.c_void_p(p))), None)
p = libc.malloc(32); m = cl.CreateBuffer(context, CL_MEM_USE_HOST_PTR, 32, p, None); fill(queue, m); cl.SetMemObjectDestructorCallback(m, callback(lambda p=p: libc.free(ctypes.c_void_p(p))), None); cl.ReleaseMemObject(m)
p = svm(8); enqueued(cl.EnqueueSVMMemFill, queue, p, data, 4, 8); enqueued(cl.EnqueueSVMFree, queue, 1, sizes(p), None, None)
"""


def script_of(statements):
    """It ends at once, as Python could not take the callbacks of a driver that is being unloaded."""
    lines = [SETUP, *(f"{statement}\nb = settle()" for statement in statements), "os._exit(0)"]
    return "\n".join(lines)


def run_each(run, statements, checks="api,hazard"):
    return on_null_driver(run, script_of(statements), checks)


def test_races(run):
    outcome = run_each(run, RACES)
    for (statement, words), finding in zip(RACES.items(), outcome.findings, strict=False):
        assert words in finding["message"], statement
        assert (finding["kind"], finding["severity"]) == ("host-race", "error")
    assert (len(outcome.findings), outcome.status) == (len(RACES), 66), outcome.errors


def test_ordered_commands_draw_nothing(run):
    run_each(run, (CORRECT_WITH_SOURCES + CORRECT).split("\n")).assert_clean()


def test_ordered_commands_draw_nothing_on_a_real_driver(run):
    text = script_of((CORRECT_WITH_SOURCES + CORRECT).split("\n"))
    run.script(text, ["--check=api,hazard"]).assert_clean()


def test_hazards_need_no_other_group(run):
    assert run_each(run, list(RACES)[:1], "hazard").only("host-race")["severity"] == "error"


def test_race_is_a_note_where_an_extension_may_order_it(run):
    statement = """
        assert extension("EnqueueUnknownNULL")(*[0] * 7, 5) == 5
        fill(side, b); fetch(queue, b)"""
    outcome = run_each(run, [textwrap.dedent(statement)])
    assert outcome.only("host-race")["severity"] == "note"


def test_looking_a_function_up_costs_no_checking(run):
    statement = 'assert extension("EnqueueUnknownNULL"); fill(side, b); fetch(queue, b)'
    assert run_each(run, [statement]).only("host-race")["severity"] == "error"


def test_order_agrees_with_a_model(run):
    """In each seeded program two fills share their bytes, and race unless one can reach the other."""
    statement = """
        import random
        chance, expected = random.Random(5), 0
        for _ in range(150):
            commands, known, barrier, raced = [], set(), {}, chance.sample(range(12), 2)
            for index in range(12):
                on = chance.choice([queue, side, third, loose])
                waits = chance.sample(commands, min(len(commands), chance.randrange(3)))
                before = {index}.union(known, barrier.get(on, ()), *(c[2] for c in waits))
                if index in raced:
                    event = fill(on, b, after=[c[1] for c in waits])
                    expected += index == max(raced) and min(raced) not in before
                elif on == loose and chance.random() < 0.5:
                    event = enqueued(cl.EnqueueBarrierWithWaitList, on, after=[c[1] for c in waits])
                    before = barrier[on] = before.union(*(c[2] for c in commands if c[0] == on and not waits))
                else:
                    event = fill(on, b, 64 + 4 * index, 4, after=[c[1] for c in waits])
                barrier.update({on: before} if on != loose else {})
                commands.append((on, event, before))
                if chance.random() < 0.1:
                    awaited = chance.choice(commands)
                    wait(awaited[1])
                    known |= awaited[2]
            settle()
        show(expected)"""
    outcome = run_each(run, [textwrap.dedent(statement)])
    assert 20 < sum(finding["count"] for finding in outcome.findings) == outcome.shown[0] < 130


KERNELS = '''
program = built(source("""
kernel void put(global int *out) { out[get_global_id(0)] = 1; }
kernel void copy(global int *out, global int *in) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void scatter(global int *out, global const int *at) { out[at[get_global_id(0)]] = 1; }"""))
put, copy, scatter = (cl.CreateKernel(program, name, None) for name in ("put", "copy", "scatter"))
EIGHT = dict(size=(8,))
'''

LAUNCHES = {
    "run_on(side, put, b, **EIGHT); fetch(queue, b, 16)": (
        "error",
        "reads bytes 16 to 31 of a buffer, which kernel `put`, through `out`, writes",
    ),
    "run_on(loose, put, b, **EIGHT); run_on(loose, copy, buffer(8), b, **EIGHT)": (
        "error",
        "kernel `copy`, through `in`, reads bytes 0 to 31",
    ),
    "mapped(queue, b, CL_MAP_READ); run_on(queue, put, b, **EIGHT)": (
        "error",
        "mapped for reading",
    ),
    "run_on(side, scatter, b, buffer(8), **EIGHT); fetch(queue, b, 2048)": ("note", "may write"),
}

CORRECT_LAUNCHES = """
run_on(side, copy, buffer(8), b, **EIGHT); run_on(queue, copy, buffer(8), b, **EIGHT); fetch(third, b)
run_on(side, put, b, **EIGHT); run_on(queue, put, b, offset=(8,), **EIGHT); fetch(third, b, 64)
run_on(side, put, b, **EIGHT); cl.Finish(side); run_on(queue, put, b, **EIGHT)
p = mapped(queue, b, CL_MAP_READ); run_on(queue, copy, buffer(8), b, **EIGHT); unmap(queue, b, p)
"""


@pytest.mark.parametrize("checks", ["hazard", "api,hazard,bounds,race,uninit"])
def test_launches_count_with_the_bytes_that_they_reach(run, checks):
    text = script_of([KERNELS, CORRECT_LAUNCHES.replace("\n", "\nb = settle()\n"), *LAUNCHES])
    outcome = run.script(text, [f"--check={checks}"])
    assert len(outcome.findings) == len(LAUNCHES), outcome.errors
    for severity, words in LAUNCHES.values():
        found = [(f["kind"], f["severity"]) for f in outcome.findings if words in f["message"]]
        assert found == [("host-race", severity)], outcome.errors
