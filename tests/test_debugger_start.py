"""Where `clsan debug` and `clsan trace` begin, and what they refuse."""

import json
import re
import shutil

import pytest
from debugging import Script, capture, feed
from support import STORED

FAULTY = """int fetch(global const int *in, int at)
{
    return in[at];
}

kernel void k(global int *out, global const int *in)
{
    int id = get_global_id(0), sum = 0;
    for (int i = 0; i < 4; i++)
        sum += fetch(in, id == 6 ? id + i : id);
    out[id] = sum;
}
"""


def forget(folder, change):
    stored = json.loads((folder / "capture.json").read_text())
    del stored["xxh3"]
    change(stored)
    (folder / "capture.json").write_text(json.dumps(stored))


def test_it_begins_at_the_fault(run):
    folder = capture(run, f"launch(kernel({FAULTY!r}), buffer(8), buffer(8), size=(8,))", "bounds")
    script = Script(FAULTY)
    script.has({"at": 8})
    script.stops("up", "sum += fetch")
    script.has({"id": 6, "i": 2, "sum": 7 + 8})
    script.stops("reverse-step", "sum += fetch", "k (out=")
    script.stops("step", "return in[at]", "at=8")
    script.says("catch fault", "Catchpoint 1 (fault)")
    script.stops("c 2", "return in[at]", "Catchpoint 1: out-of-bounds at <source>:3", "at=9")
    script.stops("rc", "return in[at]", "at=8")
    script.says("d")
    script.mentions("c", "Passed 2 faults, first out-of-bounds", "has ended")
    script.has({"out[6]": 15})
    opening = script.check(run, folder)
    assert opening.startswith("error[out-of-bounds]") and "Work-item (6) of 8" in opening
    assert re.search(r"return in\[at\]; +FAULT: out-of-bounds", run.clsan("trace", folder).output)
    assert "The launch has a fault" in feed(run, b"", "--item=1", folder)

    # The first release kept no occurrence.
    forget(folder, lambda stored: stored["findings"][0].pop("occurrence"))
    assert "fetch (in=&in[0], at=8)" in feed(run, b"", folder)


def test_fault_that_a_replay_lacks(run):
    text = "kernel void k(global int *out, global int *in)\n{\nint i = get_global_id(0);\nout[i] = in[i] + 1;\n}"
    half_set = "unset = Handle(cl.CreateBuffer(context, 0, 16, None, None))\n"
    half_set += "ok(cl.EnqueueWriteBuffer(queue, unset, 1, 0, 12, ints(1, 2, 3), 0, None, None))\n"
    folder = capture(
        run, f"{half_set}launch(kernel({text!r}), buffer(4), unset, size=(4,))", "uninit"
    )
    printed = feed(run, b"p i\n", folder)
    assert (
        printed.startswith("error[uninitialized-read]")
        and "when the launch was captured" in printed
    )
    assert printed.endswith("out[i] = in[i] + 1;\ni = 3\n")


@pytest.mark.parametrize("command", ["debug", "trace"])
def test_mistakes_are_refused(run, command):
    folder = shutil.copytree(STORED / "version-1" / "capture", run.folder / "a capture")
    for arguments, words in [
        ([], f"usage: clsan {command}"),
        (["nowhere"], "no such folder"),
        (["--item=8", folder], "no work-item 8 in a launch of 8"),
        (["--item=0,1", folder], "no work-item 0,1"),
        (["--item=-1", folder], "one to three global ids"),
        (["--time-limit=soon", folder], "a number of seconds"),
    ]:
        outcome = run.clsan(command, *arguments)
        assert outcome.status == 2 and words in outcome.errors, outcome.errors
    forget(folder, lambda stored: [memory.pop("before") for memory in stored["memory"]])
    assert "has no data" in run.clsan(command, folder).errors
