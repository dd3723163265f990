#!/usr/bin/env python3
"""What clsan adds to the host's calls, and to the memory of a long run, on the first device.
Faults and waiting launches are measured with the default checks."""

import argparse
import subprocess
from pathlib import Path


def figures(*commands: list[str], rounds: int = 1) -> list[dict[str, float]]:
    """For each command, the least of each figure. They run in turn."""
    least: list[dict[str, float]] = [{} for _ in commands]
    for _ in range(rounds):
        for command, found in zip(commands, least, strict=True):
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
            for line in done.stdout.splitlines():
                figure, name = line.split(" ", 1)
                found[name] = min(float(figure), found.get(name, float("inf")))
    return least


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--check", default="api,hazard,leak", help="passed on to clsan")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each, in turn")
    parser.add_argument("--launches", type=int, default=1_000_000, help="of the long run, or 0")
    options = parser.parse_args()
    program = str(options.build / "bench" / "calls")
    clsan = [str(options.build / "bin" / "clsan"), "--error-exitcode=0"]
    chosen = [f"--check={options.check}"]
    jobs = [(chosen, [], options.rounds), ([], ["faults"], options.rounds), ([], ["waiting"], 1)]
    if options.launches:
        jobs.append((chosen, [str(options.launches)], 1))

    print(f"{'':48} {'native':>9} {'checked':>9} {'added':>9}")
    for checks, words, rounds in jobs:
        native = [program, *words]
        plain, checked = figures(native, [*clsan, *checks, *native], rounds=rounds)
        for name, figure in plain.items():
            cells = (figure, checked[name], checked[name] - figure)
            print(f"{name:48}", *(f"{cell:9.{2 if 'µs' in name else 0}f}" for cell in cells))


if __name__ == "__main__":
    main()
