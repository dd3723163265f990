"""Random correct kernels run unchanged and draw no finding, and a fault planted in one is found.
CLSAN_KERNEL_SEEDS=N, or FIRST-LAST, makes it run long."""

import os

import pytest
from random_kernels import Kernel, script

FIRST, _, LAST = os.environ.get("CLSAN_KERNEL_SEEDS", "2-3").rpartition("-")
CHECKS = ["--check=bounds,race,uninit,sync"]


def driver_gets_it_wrong(run, text, native):
    """Whether the driver, with no clsan, crashes or gives other results when it does not optimise."""
    run.environment["KERNEL_OPTIONS"] = "-w -cl-opt-disable"
    return native.status < 0 or run.natively(script(text)).output != native.output


@pytest.mark.parametrize("seed", range(int(FIRST or 1), int(LAST) + 1))
def test_kernel(run, seed):
    kernel = Kernel(seed)
    (run.folder / "kernel.cl").write_text(kernel.text)
    native, checked = run.natively(script(kernel.text)), run.script(script(kernel.text), CHECKS)
    is_alike = (checked.status, checked.output) == (0, native.output)
    if not is_alike and driver_gets_it_wrong(run, kernel.text, native):
        pytest.skip("the driver gets this kernel wrong without clsan")
    assert native.status == 0, native.errors
    assert checked.status == 0, checked.errors
    assert [f["message"] for f in checked.findings] == []
    assert checked.shown == native.shown

    if fault := kernel.with_fault(native.shown[0]):
        kind, line, text = fault
        (run.folder / "faulty.cl").write_text(text)
        faulty = run.script(script(text), CHECKS)
        places = [(f["kind"], place["line"]) for f in faulty.findings for place in f["source"]]
        assert (kind, line) in places, f"{text.splitlines()[line - 1]}\n{faulty.errors}"
