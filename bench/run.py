#!/usr/bin/python3
"""Prints checked time over native time on the first device: for the simple kernels of kernels.cl, the
hard ones of hard.cl, the applications, and a stream of short launches. On a CPU, Oclgrind stands
beside the simple kernels. `--kernels lattice --checks default --rounds 1` gives one figure."""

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
# The side to start from. It grows until a native launch takes SHORTEST_MS.
SIMPLE = {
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
HARD = {
    "lattice": 256,
    "sparse": 384,
    "permute": 1024,
    "redblack": 1536,
    "bitonic": 2048,
    "fft": 512,
    "hash": 192,
    "blocked": 256,
}
KERNELS = SIMPLE | HARD
LAUNCHES = 33
SHORTEST_MS = 1.0
STREAM_MS = 0.010
SIMULATED_SIDE = 96
CHECKS: dict[str, list[str]] = {
    "bounds": ["--check=bounds"],
    "default": [],
    "exhaustive": ["--exhaustive"],
}
PARTS = ["kernels", "applications", "stream", "oclgrind"]


class Timing(NamedTuple):
    milliseconds: float
    checksum: str
    device: str


class Row(NamedTuple):
    name: str
    native_ms: float
    ratios: list[float]  # for each checker


def time_kernel(
    prefix: list[str], name: str, side: int, rounds: int = LAUNCHES, launches: int = 1
) -> Timing:
    source = HERE / ("hard.cl" if name in HARD else "kernels.cl")
    command = [*prefix, str(source), name, str(side), str(rounds), str(launches)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{name} failed:\n{done.stderr}")
    milliseconds, checksum, device = done.stdout.strip().split(" ", 2)
    return Timing(float(milliseconds), checksum, device)


def kernel_row(
    build: Path, checkers: list[list[str]], name: str, side: int, runs: int, launches: int = 1
) -> Row:
    commands = [[*prefix, str(build / "bench" / "bench")] for prefix in [[], *checkers]]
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


def application_rows(build: Path, checkers: list[list[str]], scale: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(build, Path(folder))
        make_inputs(bench, scale)
        for name, words in JOBS.items():
            native, *checked = (bench.run(words, 3, tuple(p)) for p in [[], *checkers])
            ratios = [timing.kernels / native.kernels for timing in checked]
            yield Row(name, native.kernels * 1e3, ratios)


def print_rows(title: str, checks: list[str], rows: Iterator[Row]) -> None:
    print(f"\n{title:24} {'native ms':>10}", *(f"{name:>10}" for name in checks))
    ratios = []
    for row in rows:
        ratios.append(row.ratios)
        cells = (f"{ratio:10.2f}" for ratio in row.ratios)
        print(f"{row.name:24} {row.native_ms:10.4f}", *cells, flush=True)
    if len(ratios) > 1:
        for label, summary in ("geometric mean", statistics.geometric_mean), ("worst", max):
            cells = (f"{summary(column):10.2f}" for column in zip(*ratios, strict=True))
            print(f"{label:35}", *cells, flush=True)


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
    parser.add_argument("--clsan", type=Path, help="another command than the build's")
    parser.add_argument("--parts", nargs="+", choices=PARTS, help="all, unless kernels are named")
    parser.add_argument("--kernels", nargs="+", choices=["simple", "hard", *KERNELS])
    parser.add_argument("--checks", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument(
        "--rounds", type=int, default=3, help="runs of each kernel; the best counts"
    )
    parser.add_argument("--scale", type=int, default=1, help="of the sides; 4 suits a large GPU")
    options = parser.parse_args()
    build, runs, checks = options.build.resolve(), options.rounds, options.checks
    parts = options.parts or (["kernels"] if options.kernels else PARTS)
    clsan = options.clsan or build / "bin" / "clsan"
    checkers = [[str(clsan.resolve()), "--fail-unchecked", *CHECKS[name]] for name in checks]
    wanted = options.kernels or KERNELS
    sets = {
        title: [name for name in names if title in wanted or name in wanted]
        for title, names in (("simple", SIMPLE), ("hard", HARD))
    }

    device = time_kernel([str(build / "bench" / "bench")], "streaming", 16).device
    print(f"Checked time over native time on {device}, in the median of {LAUNCHES} launches")
    for title, names in sets.items():
        if "kernels" in parts and names:
            sides = ((n, grown(build, n, KERNELS[n] * options.scale, SHORTEST_MS)) for n in names)
            rows = (kernel_row(build, checkers, name, side, runs) for name, side in sides)
            print_rows(f"{title} kernel and side", checks, rows)
    if "applications" in parts:
        print_rows("application", checks, application_rows(build, checkers, options.scale))
    if "stream" in parts:
        side = grown(build, "streaming", 16, STREAM_MS, 1000)
        row = kernel_row(build, checkers, "streaming", side, runs, 1000)
        print_rows("1000 launches, one wait", checks, iter([row]))
    if "oclgrind" in parts and sets["simple"]:
        if shutil.which("oclgrind"):
            print_oclgrind(build, sets["simple"])
        else:
            print("\nOclgrind is not installed, and is left out.")


if __name__ == "__main__":
    main()
