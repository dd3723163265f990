"""A trace has the values of the native run, on kernels that were not written for the debugger.
CLSAN_TRACE_SEEDS=N, or FIRST-LAST, makes it run long, and on all the awkward kernels too."""

import os
import re

import pytest
import test_idioms
import test_language
from debugging import capture, feed
from random_kernels import ITEMS, RESULT, WORDS, Kernel, script

IS_LONG = "CLSAN_TRACE_SEEDS" in os.environ
FIRST, _, LAST = os.environ.get("CLSAN_TRACE_SEEDS", "1-2").rpartition("-")
INLINED = {
    "pick(list, a)": "list[a % 4]",
    "fold(r)": "(r.key + r.low + r.high + r.list[r.key & 3] + r.pair.y)",
}


@pytest.mark.parametrize("seed", range(int(FIRST or 1), int(LAST) + 1))
def test_variables_at_the_end_give_the_native_result(run, seed):
    """The debugger works the kernel's last statement out from the variables in the trace."""
    text = Kernel(seed).text
    native = run.natively(script(text))
    if native.status:
        pytest.skip("the driver fails on this kernel without clsan")
    item, result = seed * 7 % ITEMS, RESULT
    for call, body in INLINED.items():
        result = result.replace(call, body)
    typed = f"break {len(text.splitlines())-1}\ncontinue\nprint (int)(mine[7] + ({result}))\n"
    printed = feed(run, typed.encode(), f"--item={item}", capture(run, script(text)))
    assert re.findall(r"\)\) = (\S+)", printed) == [str(native.shown[0][item * WORDS + 7])], printed


def awkward_kernels():
    for name, (top, body) in test_language.KERNELS.items():
        yield name, f"{top}\n{test_language.HEAD}\n{{\n{body}\n}}", 8, "Local(32), 8"
    for name, (top, body) in test_idioms.KERNELS.items():
        shape = "Local(256), 61, size=(64,), group=(16,)"
        yield name, f"{top}\n{test_idioms.HEAD}\n{body}\n}}", 64, shape


AWKWARD = {name: rest for name, *rest in awkward_kernels()}


@pytest.mark.parametrize("name", AWKWARD if IS_LONG else list(AWKWARD)[::16])
def test_what_is_written_is_native(run, name):
    """The debugger adds a note to a value that is not the one that the capture's launch left."""
    text, count, rest = AWKWARD[name]
    launching = f"launch(kernel({text!r}), out := buffer({count}), buffer({count}), {rest})"
    native = run.natively(f"{launching}\nshow(read(out))")
    typed = "continue\n" + "".join(f"print out[{i}]\n" for i in range(count))
    printed = feed(run, typed.encode(), capture(run, launching))
    shown = re.findall(r"(?m)^out\[(\d+)\] = (\S+)\n(  note: .* before the launch)?", printed)
    assert len(shown) == count, printed
    own = {int(index): int(value) for index, value, is_old in shown if not is_old}
    assert own == {index: native.shown[0][index] for index in own}, printed
