"""Runs the applications, and holds what several of their tests compare with."""

import os
import re
import sys

import numpy as np
from support import BUILD, WRAPPER

# Each size of FFT and each precision costs a kernel build, so by default a few stand for all.
THOROUGH = bool(os.environ.get("CLSAN_TEST_THOROUGH"))


def thorough(*cases):
    return list(cases) if THOROUGH else []


def command(name, *arguments):
    return [BUILD / "bin" / f"cl-{name}", *map(str, arguments)]


def attempt(run, name, *arguments):
    return run.execute(*WRAPPER, *command(name, *arguments))


def app(run, name, *arguments):
    outcome = attempt(run, name, *arguments)
    assert outcome.status == 0, outcome.errors
    return outcome


def with_files(run, arguments):
    """Arrays among the arguments become files."""
    words = list(arguments)
    for place, word in enumerate(arguments):
        if isinstance(word, np.ndarray):
            words[place] = f"in{place}.npy"
            np.save(run.folder / words[place], word)
    return words


def compute(run, name, *arguments):
    """out.npy is added to the arguments, and returned as an array."""
    return said_and_computed(run, name, *arguments)[1]


def refused(run, cause, name, *arguments, status=1):
    """The last argument is the output, which must stay as it was."""
    output = run.folder / arguments[-1]
    output.write_bytes(b"earlier")
    arguments = with_files(run, arguments)
    before = set(run.folder.iterdir())
    outcome = attempt(run, name, *arguments)
    assert outcome.status == status and re.search(cause, outcome.errors), outcome.errors
    assert output.read_bytes() == b"earlier"
    assert set(run.folder.iterdir()) == before


def noise(*shape, dtype=np.float32):
    random = np.random.default_rng(sum(shape))
    if np.issubdtype(dtype, np.integer):
        return random.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    values = random.standard_normal(shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * random.standard_normal(shape)
    return np.array(values, dtype)


def error(found, wanted):
    """The largest difference, relative to the largest value."""
    assert found.shape == wanted.shape
    return np.abs(found - wanted).max() / np.abs(wanted).max()


def rms(values):
    return np.sqrt(np.mean(np.abs(values) ** 2))


def said_and_computed(run, name, *arguments):
    """What the application said, and its out.npy."""
    said = app(run, name, *with_files(run, arguments), "out.npy").errors
    return said, np.load(run.folder / "out.npy")


def peak_memory(run, name, *arguments):
    """In MiB. A first run of a job may compile its kernels, which takes more."""
    measure = (
        "import os, subprocess, sys; print(*os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[1:])"
    )
    # AddressSanitizer would keep what was freed.
    run.environment["ASAN_OPTIONS"] = "quarantine_size_mb=0"
    outcome = run.execute(sys.executable, "-c", measure, *WRAPPER, *command(name, *arguments))
    assert outcome.output.startswith("0 "), outcome.errors
    return int(re.search(r"ru_maxrss=(\d+)", outcome.output)[1]) / 1024
