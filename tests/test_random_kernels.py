"""Random correct kernels run unchanged and draw no finding, and a fault planted in one is found.
CLSAN_KERNEL_SEEDS=N, or FIRST-LAST, makes it run long. CLSAN_OTHER_VENDORS names another driver,
as OCL_ICD_VENDORS does, to settle who is right where the results differ."""

import os

import pytest
from random_kernels import Kernel, script

FIRST, _, LAST = os.environ.get("CLSAN_KERNEL_SEEDS", "1-4").rpartition("-")
CHECKS = ["--check=bounds,race,uninit,sync"]


def driver_gets_it_wrong(run, text, checked):
    """Whether the checked results are the driver's own when it does not optimise, or another's."""
    opinions = [{"KERNEL_OPTIONS": "-w -cl-opt-disable"}]
    if other := os.environ.get("CLSAN_OTHER_VENDORS"):
        opinions.append({"KERNEL_OPTIONS": "-w", "OCL_ICD_VENDORS": other})
    for settings in opinions:
        run.environment.update(settings)
        if run.natively(script(text)).output == checked.output != "":
            return True
    return False


@pytest.mark.parametrize("seed", range(int(FIRST or 1), int(LAST) + 1))
def test_kernel(run, seed):
    kernel = Kernel(seed)
    (run.folder / "kernel.cl").write_text(kernel.text)
    native = run.natively(script(kernel.text))
    if native.status < 0 or "ok(cl.Finish(queue))" in native.errors:
        pytest.skip("the driver crashes on this kernel without clsan")
    assert native.status == 0, native.errors
    kind, line, text = kernel.with_fault(native.shown[0])
    (run.folder / "faulty.cl").write_text(text)
    checked = run.script(script(text, then_faulty=True), CHECKS)
    if checked.output != native.output and driver_gets_it_wrong(run, kernel.text, checked):
        pytest.skip("the driver gets this kernel wrong without clsan")
    assert checked.shown == native.shown, checked.errors
    assert checked.coverage == (2, 2), checked.errors
    of_correct_launch = [f for f in checked.findings if "x1" not in f["detail"].get("item", "")]
    assert [finding["message"] for finding in of_correct_launch] == []
    places = [(f["kind"], place["line"]) for f in checked.findings for place in f["source"]]
    assert (kind, line) in places, f"{text.splitlines()[line - 1]}\n{checked.errors}"
