#!/usr/bin/python3
"""Prints the CPU time of a whole run that launches one long kernel once, natively and with the
default checks. A cold run starts with empty caches, clsan's and the driver's; a warm run is the
next one. No proof can take away the statements' checks, since their indices come from memory."""

import argparse
import os
import resource
import subprocess
import tempfile
from pathlib import Path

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


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cold_and_warm(command: list[str]) -> tuple[float, float]:
    """The warm time is the least of three."""
    times = []
    with tempfile.TemporaryDirectory() as cache:
        variables = {**os.environ, "XDG_CACHE_HOME": cache, "POCL_CACHE_DIR": f"{cache}/pocl"}
        for _ in range(4):
            start = cpu_seconds()
            done = subprocess.run(command, env=variables, capture_output=True, check=False)
            if done.returncode:
                raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr.decode()}")
            times.append(cpu_seconds() - start)
    return times[0], min(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--kernels", nargs="+", choices=STATEMENTS, default=list(STATEMENTS))
    parser.add_argument("--statements", type=int, default=300)
    options = parser.parse_args()
    clsan = [str(options.build / "bin" / "clsan"), "--fail-unchecked"]

    print(f"{'':10} {'native cold s':>14} {'checked over it':>16} {'warm s':>8} {'over it':>8}")
    for name in options.kernels:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "long.cl")
            source.write_text(long_kernel(STATEMENTS[name], options.statements))
            bench = [str(options.build / "bench" / "bench"), str(source), "k", str(SIDE), "1", "1"]
            (cold, warm), checked = cold_and_warm(bench), cold_and_warm([*clsan, *bench])
        print(
            f"{name:10} {cold:14.2f} {checked[0] / cold:16.2f} {warm:8.2f} {checked[1] / warm:8.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
