#!/usr/bin/python3
"""Times each kernel of kernels.cl natively and under `clsan profile`, on the first device, and then
a stream of short launches."""

import argparse
import statistics
from pathlib import Path

from run import HERE, KERNELS, SHORTEST_MS, SIMPLE, STREAM_MS, grown, time_kernel


def print_row(build: Path, name: str, side: int, runs: int, launches: int = 1) -> float:
    native = [str(build / "bench" / "bench")]
    commands = native, [str(build / "bin" / "clsan"), "profile", *native]
    tries = [[time_kernel(c, name, side, launches=launches) for c in commands] for _ in range(runs)]
    plain, timed = (min(pair[i].milliseconds for pair in tries) for i in range(2))
    print(f"{name:14} {side:6} {plain:10.4f} {timed:12.4f} {timed / plain:6.3f}", flush=True)
    return timed / plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=list(SIMPLE))
    parser.add_argument("--rounds", type=int, default=5, help="runs of each, in turn")
    parser.add_argument("--scale", type=int, default=1, help="of the sides; 4 suits a large GPU")
    options = parser.parse_args()
    build, runs = options.build.resolve(), options.rounds

    print(f"{'kernel':14} {'side':>6} {'native ms':>10} {'profiled ms':>12} {'ratio':>6}")
    ratios = [
        print_row(build, name, grown(build, name, KERNELS[name] * options.scale, SHORTEST_MS), runs)
        for name in options.kernels
    ]
    device = time_kernel([str(build / "bench" / "bench")], "streaming", 16).device
    print(f"geometric mean {statistics.geometric_mean(ratios):.3f} on {device}")
    print("\n1000 launches, one wait")
    print_row(build, "streaming", grown(build, "streaming", 16, STREAM_MS, 1000), runs, 1000)


if __name__ == "__main__":
    main()
