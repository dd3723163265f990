"""What the proofs say of an index holds when the kernel runs. A seeded kernel logs its indices on the
driver alone, and each must be among the values that symbolic execution and the solver allow for it.
One that they call certain must be in the log. CLSAN_PROOF_SEEDS sets how many seeds are tried."""

import json
import os
import random
import subprocess

import pytest
from index_writer import IndexWriter
from support import BUILD

ROOM = 1 << 16
SIGNATURE = """
#define PARAMETERS global long *log, int n, uint m, int2 size
#define ARGUMENTS log, n, m, size
"""
CLAIMED = "#define PROBE(number, value) { int probe[1]; probe[(long)(value)] = number; }\n"
LOGGED = f"""
void note(global long *log, int number, long value) {{
    const int at = atomic_inc((global int *)log) + 1;
    if (at < {ROOM}) vstore2((long2)(number, value), at, log);
}}
#define PROBE(number, value) note(log, number, value)
"""
HOST = """
k, log = kernel(SOURCE, "-w -cl-opt-disable -cl-std=CL1.2"), buffer(4 * ROOM)
entries = (ctypes.c_int64 * (2 * ROOM))()
for launch_ in LAUNCHES:
    ok(cl.EnqueueWriteBuffer(queue, log, 1, 0, 8, sizes(0), 0, None, None))
    set_arguments(k, log, *launch_[6:8])
    ok(cl.SetKernelArg(k, 3, 8, ints(*launch_[8:])))
    ok(enqueue(k, offset=launch_[0:2], size=launch_[2:4], group=launch_[4:6]))
    ok(cl.EnqueueReadBuffer(queue, log, 1, 0, 16 * ROOM, entries, 0, None, None))
    end = 2 * min(entries[0] + 1, ROOM)
    show(list(set(zip(entries[2:end:2], entries[3:end:2]))))
"""


def launch_of(pick):
    """With one work-item most indices are constants, and so must be exactly right."""
    group = pick([(1, 1), (1, 1), (2, 1), (4, 1), (3, 2)])
    offset = pick([0, 0, 1, 3, 6, 17]), pick([0, 0, 2])
    size = group[0] * pick([1, 1, 2, 5]), group[1]
    values = pick([-3, 0, 1, 2, 5, 16]), pick([1, 2, 4, 7]), pick([1, 4, 9]), pick([-1, 3, 8])
    return *offset, *size, *group, *values


def allows(case, value):
    low, high, step, some, _ = case
    return low <= value <= high and (not step or (value - some) % step == 0)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CLSAN_PROOF_SEEDS", "2"))))
def test_each_index_is_among_those_that_the_proofs_allow(run, seed):
    source = SIGNATURE + IndexWriter(seed).kernel(functions=12)
    pick = random.Random(seed).choice
    launches = [launch_of(pick) for _ in range(40)]
    answers = subprocess.check_output(
        [BUILD / "tests" / "index-bounds", CLAIMED + source],
        input="".join(" ".join(map(str, launch)) + "\n" for launch in launches),
        text=True,
    )
    run.environment["POCL_WORK_GROUP_SPECIALIZATION"] = "0"
    native = run.natively(f"SOURCE, ROOM, LAUNCHES = {(LOGGED + source, ROOM, launches)!r}{HOST}")
    assert native.status == 0, native.errors
    narrow = 0
    for launch, answer, log in zip(launches, answers.splitlines(), native.shown, strict=True):
        cases = {}
        for number, *case in json.loads(answer)[1:]:
            cases.setdefault(number, []).append(case)
        for number, value in log:
            allowed = cases.get(number, [])
            assert any(
                allows(case, value) for case in allowed
            ), f"in {launch}, probe {number} is {value}, and not in {allowed}"
            narrow += all(high - low < 16 for low, high, *_ in allowed)
        for number, allowed in cases.items():
            for low, high, *_, is_exact in allowed:
                if is_exact and low == high and launch[2:4] == (1, 1):
                    assert [number, low] in log, f"in {launch}, probe {number} is never {low}"
    assert narrow > sum(map(len, native.shown)) / 20
