#!/usr/bin/python3
"""Shows how the applications' CPU time and peak memory grow with ten times the stack or recording."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import numpy as np
from apps_jobs import ROOT, Bench

SIDE, SLICES, SAMPLES = 256, 32, 10_000_000
RANDOM = np.random.default_rng(1)


# A child's peak memory starts at this process's, so the inputs are written in small parts.
def write_pages(path: Path, pages: int, rows: int) -> None:
    with import_module("tifffile").TiffWriter(path) as file:
        for _ in range(pages):
            file.write(RANDOM.integers(1000, 4000, (rows, SIDE), np.uint16))


def sinograms(folder: Path, times: int) -> None:
    write_pages(folder / "in.tif", SLICES * times, SIDE)


def projections(folder: Path, times: int) -> None:
    write_pages(folder / "in.tif", SIDE, SLICES * times)


def recording(folder: Path, times: int) -> None:
    with open(folder / "in.cu8", "wb") as file:
        for _ in range(10 * times):
            file.write(RANDOM.bytes(2 * SAMPLES // 10))


JOBS: list[tuple[Callable[[Path, int], None], str]] = [
    (sinograms, "cl-tomography reconstruct in.tif out.tif"),
    (projections, "cl-tomography reconstruct --projections --flat=4000 in.tif out.tif"),
    (recording, "cl-fft in.cu8 out.png"),
    (recording, "cl-fft --length=1024 --power in.cu8 out.npy"),
    (recording, "cl-resample --input-rate=2400000 --rate=48000 in.cu8 out.cs16"),
]


def measure(bench: Bench, words: str) -> tuple[float, float]:
    """Seconds on all CPUs, and MiB."""
    name, *rest = words.split()
    process = subprocess.Popen([str(bench.programs / name), "--quiet", *rest], cwd=bench.folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{words} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument(
        "--rounds", type=int, default=2, help="the least counts; the first may compile"
    )
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.build, Path(folder))
        print(f"{SLICES} slices of {SIDE}² or {SAMPLES} samples, on {bench.device()}")
        for make_input, words in JOBS:
            results = []
            for times in 1, 10:
                make_input(bench.folder, times)
                results.append(min(measure(bench, words) for _ in range(options.rounds)))
            (short, small), (long, large) = results
            print(
                f"{words:68} {short:5.2f} s {long:6.2f} s {long / short:5.1f}x {small:5.0f} MiB {large:5.0f} MiB",
                flush=True,
            )


if __name__ == "__main__":
    main()
