#!/usr/bin/python3
"""Prints the CPU time of a whole run that launches one long kernel once, natively and with the
default checks. A cold run starts with empty caches, clsan's and the driver's; a warm run is the
next one. No proof can take away the statements' checks, since their indices come from memory."""

import argparse
import tempfile
from pathlib import Path

from programs import cpu_seconds
from run import HERE

# The buffers have `side` squared floats, from 0 to 1. No two work-items write to one element.
STATEMENTS = {
    "loads": "sum += b[(int)(a[i + {n} & last] * last)];",
    "chained": "at = (int)(a[(at + {n}) % (last + 1)] * last); sum += b[at];",
    "stores": "out[i + (a[{n}] > 1)] += b[(int)(a[i + {n} & last] * last)];",
}
SIDE = 64


def long_kernel(statement: str, count: int) -> str:
    body = "\n".join(statement.format(n=n) for n in range(count))
    return (
        "kernel void k(global float *out, global const float *a, global const float *b, int side)\n"
        "{\nconst int i = get_global_id(1) * side + get_global_id(0), last = side * side - 1;\n"
        f"float sum = 0;\nint at = i;\n{body}\nout[i] += sum;\n}}"
    )


def cold_and_warm(command: list[str]) -> tuple[float, float]:
    """The warm time is the least of three."""
    with tempfile.TemporaryDirectory() as home:
        cold, *warm = (cpu_seconds(command, Path(home)) for _ in range(4))
    return cold, min(warm)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--kernels", nargs="+", choices=STATEMENTS, default=list(STATEMENTS))
    parser.add_argument("--statements", type=int, default=300)
    options = parser.parse_args()
    build = options.build.resolve()
    clsan = [str(build / "bin" / "clsan"), "--fail-unchecked"]

    print(f"{'':10} {'native cold s':>14} {'checked over it':>16} {'warm s':>8} {'over it':>8}")
    for name in options.kernels:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "long.cl")
            source.write_text(long_kernel(STATEMENTS[name], options.statements))
            bench = [str(build / "bench" / "bench"), str(source), "k", str(SIDE), "1", "1"]
            (cold, warm), checked = cold_and_warm(bench), cold_and_warm([*clsan, *bench])
        print(
            f"{name:10} {cold:14.2f} {checked[0] / cold:16.2f} {warm:8.2f} {checked[1] / warm:8.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
