"""Under all of clsan's checks, the applications draw no warning and give the same bytes."""

import json

import numpy as np
import pytest
from apps_support import THOROUGH, app, command, error, noise, thorough

INPUTS = {
    "picture.npy": noise(45, 45),
    "wide.npy": noise(19, 70, dtype=np.float64),
    "colour.npy": noise(9, 31, 3, dtype=np.uint8),
    "rows.npy": noise(3, 2048, dtype=np.complex64),
    "long.npy": noise(1, 131072, dtype=np.complex64),
    "odd.npy": noise(5, 1000, dtype=np.complex64),
    "line.npy": noise(1000, dtype=np.complex64),
    "sound.npy": noise(3000, 2),
    "stack.npy": noise(2, 21, 21),
}
# Each job costs a twin's build, so by default one stands for each application.
USUAL = [
    "tomography project picture.npy",
    "laplacian --alpha=0.5 picture.npy",
    "fft --length=8 odd.npy",
    "resample --input-rate=44100 --rate=48000 sound.npy",
    "gray colour.npy",
    "vector cgemv odd.npy line.npy",
]
OTHERS = [
    "tomography reconstruct picture.npy",
    "tomography project --range=360 --center=7.5 stack.npy",
    "tomography reconstruct --range=200 --center=3.25 --flat=9 --dark=-9 stack.npy",
    "tomography reconstruct --projections --center=20 stack.npy",
    "tomography project --images picture.npy",
    "tomography reconstruct --images picture.npy",
    "laplacian --alpha=2 --beta=0.5 wide.npy",
    "fft --chirp=0.01 --power rows.npy",
    "fft --inverse long.npy",
    "fft odd.npy",
    "resample --input-rate=96000 --rate=1001 --mix=7000 sound.npy",
    "gray --luma colour.npy",
    "vector sum picture.npy",
    "vector scale picture.npy",
    "vector square odd.npy",
    "vector sincos picture.npy",
    "vector sincos wide.npy",
]
JOBS = USUAL + thorough(*OTHERS)


def both_ways(run, job, *options):
    """The result under clsan, and the native one."""
    for name in INPUTS.keys() & job.split():
        np.save(run.folder / name, INPUTS[name])
    app(run, *job.split(), "native.npy")
    outcome = run.program(*command(*job.split(), "out.npy"), options=["--fail-unchecked", *options])
    alarms = [finding for finding in outcome.findings if finding["severity"] != "note"]
    assert (outcome.status, alarms) == (0, []), outcome.errors
    return np.load(run.folder / "out.npy"), np.load(run.folder / "native.npy")


@pytest.mark.parametrize("job", JOBS)
def test_on_this_device(run, job):
    found, native = both_ways(run, job, "--check=all", "--exhaustive")
    assert found.tobytes() == native.tobytes()


@pytest.mark.parametrize("job", [job for job in JOBS if "--images" not in job])
def test_as_the_smallest_device(run, job):
    """It has groups of one work-item, no doubles and no images."""
    checks = "--check=all" if THOROUGH else "--check=api,portability"
    found, native = both_ways(run, job, checks, "--as-device=minimum-1.2")
    assert error(found, native) < 1e-4


def test_the_resampler_has_only_small_buffers(run):
    np.save(run.folder / "in.npy", np.zeros((3_000_000, 2), np.float32))
    words = command("resample", "--input-rate=48000", "--rate=8000", "in.npy", "out.npy")
    assert run.program(*words, options=["--check=api", "--trace=trace.json"]).status == 0
    events = json.loads((run.folder / "trace.json").read_text())["traceEvents"]
    sizes = [event["args"]["bytes"] for event in events if event["name"] == "clCreateBuffer"]
    assert 0 < max(sizes) <= 8 << 20


def test_a_device_without_doubles(run):
    np.save(run.folder / "in.npy", [1.5, 2.25])
    words, options = command("vector", "sum", "in.npy"), ["--check=api", "--as-device=minimum-1.2"]
    outcome = run.program(*words, options=options)
    assert (outcome.status, outcome.output) == (0, "3.75\n") and "done in float" in outcome.errors
    outcome = run.program(*words, "--precision=double", options=options)
    assert outcome.status == 1 and "has no double precision; use" in outcome.errors
