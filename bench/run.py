#!/usr/bin/python3
"""Prints checked time over native time on the first device: for the kernels of kernels.cl, for the
applications, and for a stream of short launches. On a CPU, Oclgrind stands beside the kernels."""

import argparse
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from apps import JOBS, make_inputs
from apps_jobs import Bench

HERE = Path(__file__).resolve().parent
# The side to start from. It grows by half until a native launch takes SHORTEST_MS.
KERNELS = {
    "streaming": 4096,
    "gather": 2048,
    "stencil": 1024,
    "matmul": 512,
    "reduction": 1024,
    "radon": 256,
    "transpose": 2048,
    "histogram": 1024,
    "scatter": 2048,
    "relaxation": 2048,
    "accumulation": 512,
    "forces": 256,
}
SHORTEST_MS = 1.0
STREAM_MS = 0.010
SIMULATED_SIDE = 96
CHECKS: dict[str, list[str]] = {"bounds": ["--check=bounds"], "default": []}
PARTS = ["kernels", "applications", "stream", "oclgrind"]


class Timing(NamedTuple):
    milliseconds: float
    checksum: str
    device: str


class Row(NamedTuple):
    name: str
    native_ms: float
    ratios: list[float]  # for each of CHECKS


def time_kernel(
    prefix: list[str], name: str, side: int, rounds: int = 11, launches: int = 1
) -> Timing:
    command = [*prefix, str(HERE / "kernels.cl"), name, str(side), str(rounds), str(launches)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{name} failed:\n{done.stderr}")
    milliseconds, checksum, device = done.stdout.strip().split(" ", 2)
    return Timing(float(milliseconds), checksum, device)


def checkers(build: Path) -> list[list[str]]:
    return [[str(build / "bin" / "clsan"), "--fail-unchecked", *more] for more in CHECKS.values()]


def kernel_row(build: Path, name: str, side: int, runs: int, launches: int = 1) -> Row:
    commands = [[*prefix, str(build / "bench" / "bench")] for prefix in [[], *checkers(build)]]
    tries = [[time_kernel(c, name, side, launches=launches) for c in commands] for _ in range(runs)]
    native, *checked = (min(timings) for timings in zip(*tries, strict=True))
    if any(timing.checksum != native.checksum for timing in checked):
        name += " (results differ)"
    ratios = [timing.milliseconds / native.milliseconds for timing in checked]
    return Row(f"{name} {side}", native.milliseconds, ratios)


def grown(build: Path, name: str, side: int, least_ms: float, launches: int = 1) -> int:
    native = [str(build / "bench" / "bench")]
    while (time := time_kernel(native, name, side, 3, launches).milliseconds) < least_ms:
        side = round(side * max(1.2, (least_ms / time) ** (1 / 3)) / 16 + 0.5) * 16
    return side


def application_rows(build: Path, scale: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(build, Path(folder))
        make_inputs(bench, scale)
        for name, words in JOBS.items():
            native, *checked = (bench.run(words, 3, tuple(p)) for p in [[], *checkers(build)])
            ratios = [timing.kernels / native.kernels for timing in checked]
            yield Row(name, native.kernels * 1e3, ratios)


def print_rows(title: str, rows: Iterator[Row]) -> None:
    print(f"\n{title:24} {'native ms':>10}", *(f"{name:>8}" for name in CHECKS))
    ratios = []
    for row in rows:
        ratios.append(row.ratios)
        cells = (f"{ratio:8.2f}" for ratio in row.ratios)
        print(f"{row.name:24} {row.native_ms:10.4f}", *cells, flush=True)
    if len(ratios) > 1:
        means = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
        print(f"{'geometric mean':35}", *(f"{mean:8.2f}" for mean in means), flush=True)


def print_oclgrind(build: Path, names: list[str]) -> None:
    """A simulator can only be given a small side, at which the driver's own costs flatter it."""
    native, ratios = [str(build / "bench" / "bench")], []
    print(f"\n{f'Oclgrind, side {SIMULATED_SIDE}':24} {'native ms':>10} {'bounds':>8} {'races':>8}")
    for name in names:
        plain = time_kernel(native, name, SIMULATED_SIDE).milliseconds
        commands = ["oclgrind", *native], ["oclgrind", "--data-races", *native]
        ratios.append(
            [time_kernel(c, name, SIMULATED_SIDE, 1).milliseconds / plain for c in commands]
        )
        print(f"{name:24} {plain:10.4f}", *(f"{ratio:8.0f}" for ratio in ratios[-1]), flush=True)
    means = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    print(f"{'geometric mean':35}", *(f"{mean:8.0f}" for mean in means))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=list(KERNELS))
    parser.add_argument("--rounds", type=int, default=3, help="runs of each kernel, in turn")
    parser.add_argument("--scale", type=int, default=1, help="of the sides; 4 suits a large GPU")
    options = parser.parse_args()
    build, runs = options.build.resolve(), options.rounds

    device = time_kernel([str(build / "bench" / "bench")], "streaming", 16).device
    print(f"Checked time over native time on {device}")
    if "kernels" in options.parts:
        sides = (
            (n, grown(build, n, KERNELS[n] * options.scale, SHORTEST_MS)) for n in options.kernels
        )
        print_rows("kernel and side", (kernel_row(build, n, side, runs) for n, side in sides))
    if "applications" in options.parts:
        print_rows("application", application_rows(build, options.scale))
    if "stream" in options.parts:
        side = grown(build, "streaming", 16, STREAM_MS, 1000)
        print_rows(
            "1000 launches, one wait", iter([kernel_row(build, "streaming", side, runs, 1000)])
        )
    if "oclgrind" in options.parts and shutil.which("oclgrind"):
        print_oclgrind(build, options.kernels)
    elif "oclgrind" in options.parts:
        print("\nOclgrind is not installed, and is left out.")


if __name__ == "__main__":
    main()
