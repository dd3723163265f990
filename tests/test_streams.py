"""Long runs of launches, which share the memory of their reports and the reads of it."""

import pytest
from faulty_driver import use_faulty_driver

START = """
k, out = kernel("kernel void k(global int *p, int at) { p[at ^ 1] = 1; }"), buffer(8)
def stream(places, target=k, **more):
    for at in places:
        set_arguments(target, out, at)
        ok(enqueue(target, **more))
stream([0] * 100)
ok(cl.Finish(queue))
"""
FAULTY = "[0] * 150 + [20] + [0] * 29"

# Each makes 180 launches.
STREAMS = {
    "finish, then crash": f"stream({FAULTY}); ok(cl.Finish(queue)); os.abort()",
    "read, then crash": f"stream({FAULTY}); read(out); os.abort()",
    "exit": f"stream({FAULTY})",
    "queue released": f"""
other = cl.CreateCommandQueue(context, device, 0, None)
stream({FAULTY}, on=other); ok(cl.ReleaseCommandQueue(other))""",
    "refused launch": f"""
stream([0] * 5); assert enqueue(k, size=(3,), group=(2,)); stream(({FAULTY})[5:]); ok(cl.Finish(queue))""",
    "behind a user event": f"""
stream([0] * 5); gate = cl.CreateUserEvent(context, None); stream(({FAULTY})[5:], waits=[gate])
ok(cl.SetUserEventStatus(gate, 0)); ok(cl.Finish(queue))""",
    "threads": """
from concurrent.futures import ThreadPoolExecutor
def work(at):
    own = cl.CreateKernel(query(cl.GetKernelInfo, k, CL_KERNEL_PROGRAM), "k", None)
    for last in (0, 0, at):
        stream([0] * 19 + [last], own); ok(cl.Finish(queue))
list(ThreadPoolExecutor(3).map(work, (0, 20, 0)))""",
}


@pytest.mark.parametrize("driver", ["sound", "apart", "gpu"])
@pytest.mark.parametrize("name", STREAMS)
def test_one_fault_is_found_with_its_own_numbers(run, name, driver):
    use_faulty_driver(run, driver)
    outcome = run.script(START + STREAMS[name], ["--check=bounds,sync", "--no-proofs"])
    finding = outcome.only("out-of-bounds")
    assert "52 bytes past" in finding["message"] and finding["count"] == 1
    assert outcome.coverage == (280, 280)


def test_exit_while_the_driver_compiles(run):
    run.environment["POCL_CACHE_DIR"] = str(run.folder / "cold")
    outcome = run.script(f"{START}stream({FAULTY}); ok(cl.Flush(queue))", ["--check=bounds"])
    assert "signal" not in outcome.errors and outcome.report["coverage"]["launches"] == 280


def test_a_poll_brings_the_findings_out(run):
    use_faulty_driver(run, "apart")
    poll = """
stream([0] * 5 + [20]); done = sizes(0)
ok(cl.EnqueueMarkerWithWaitList(queue, 0, None, done))
import time; patience = time.monotonic() + 5
while query(cl.GetEventInfo, done[0], CL_EVENT_COMMAND_EXECUTION_STATUS):
    if time.monotonic() > patience: cl.Flush(queue)  # some drivers start nothing without it
os.abort()"""
    run.script(START + poll, ["--check=bounds", "--no-proofs"]).only("out-of-bounds")


# The launches are brief until the data say otherwise.
SUDDENLY_LONG = """
import time
k = kernel("kernel void k(volatile global uint *p) { for (uint i = p[0]; i; i--) p[1] = p[1] / 3 + i; }")
data = buffer(2); set_arguments(k, data)
def burst(count):
    for _ in range(count): ok(enqueue(k))
for _ in range(50): burst(4), ok(cl.Finish(queue))
burst(2)
ok(cl.EnqueueFillBuffer(queue, data, ints(ROUNDS), 4, 0, 4, 0, None, None))
burst(1); time.sleep(1); ok(cl.Finish(queue))
"""


@pytest.mark.parametrize("rounds", [0, 2**31 - 1])
def test_long_launch_among_untimed_ones(run, rounds):
    use_faulty_driver(run, "gpu")
    outcome = run.script(f"ROUNDS = {rounds}{SUDDENLY_LONG}", ["--check=sync", "--watchdog=0.5"])
    assert [finding["kind"] for finding in outcome.findings] == ["watchdog-risk"] * bool(rounds)
    assert outcome.coverage == (203, 203)


def test_other_kernels_do_not_count_towards_untimed_launches(run):
    """Together the slow launches pass the watchdog, and none does alone."""
    use_faulty_driver(run, "gpu")
    script = f"""{SUDDENLY_LONG.split("burst(2)")[0]}
slow = kernel("kernel void k(volatile global uint *p) {{ for (int i = 0; i < 30000000; i++) *p = *p / 3 + i; }}")
launch(slow, buffer(1))
for _ in range(60): burst(1), ok(enqueue(slow))
ok(cl.Finish(queue))"""
    run.script(script, ["--check=sync", "--watchdog=1"]).assert_clean()
