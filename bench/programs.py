#!/usr/bin/python3
"""Times other people's programs whole, natively and with the default checks: first with empty
caches, and then again. They come from Debian: `scripts/install-packages bench`."""

import argparse
import json
import os
import re
import resource
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path

from run import HERE

PIGLIT = Path("/usr/lib/x86_64-linux-gnu/piglit")
PYTEST = "/usr/bin/python3 -B -m pytest -q -p no:cacheprovider -W ignore"
OPENCV = """
import cv2, numpy
picture = cv2.UMat(numpy.random.default_rng(1).integers(0, 256, (480, 640, 4), 'u1'))
gray = cv2.cvtColor(picture, cv2.COLOR_BGRA2GRAY)
cv2.Canny(cv2.GaussianBlur(cv2.resize(gray, (960, 720)), (5, 5), 0), 50, 150).get()
"""
PROGRAMS = {
    "FFmpeg": "ffmpeg -v error -init_hw_device opencl=first:0.0 -filter_hw_device first -f lavfi"
    " -i testsrc2=s=320x240:r=10:d=1 -f null"
    " -vf format=yuv420p,hwupload,avgblur_opencl=3,sobel_opencl,hwdownload,format=yuv420p -",
    "OpenCV": f"env OPENCV_OPENCL_DEVICE=:ALL:0 /usr/bin/python3 -c {shlex.quote(OPENCV)}",
    "CLBlast": "clblast_test_xaxpy",
    "clFFT": "clFFT-client --all -x 4096 -p 10",
    "PyOpenCL": f"{PYTEST} /usr/share/doc/python-pyopencl-doc/examples/test_wrapper.py -k can_build_and_run",
    "pyFAI": f"{PYTEST} /usr/lib/python3/dist-packages/pyFAI/opencl/test/test_ocl_histo.py"
    " -k test_histogram1d",
    # The hash is the MD5 of "zzzz", which comes late in the search.
    "hashcat": "hashcat --quiet --force --potfile-disable --restore-disable --logfile-disable"
    " -D 1,2 -O -n 1 -u 32 -T 1 -m 0 -a 3 02c425157ecd32f259548b33402ff6d3 ?l?l?l?l",
    **{
        f"piglit {name}": f"{PIGLIT}/bin/cl-program-tester {PIGLIT}/tests/cl/program/execute/{name}.cl"
        for name in ("local-memory", "sha256-Ch", "calls-struct")
    },
}


def cpu_seconds(command: list[str], home: Path) -> float:
    """Of all of the command's processes. Runs with the same home share their caches."""
    home.mkdir(exist_ok=True)
    environment = {**os.environ, "XDG_CACHE_HOME": str(home), "XDG_DATA_HOME": str(home)}
    environment.pop("POCL_CACHE_DIR", None)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        command, cwd=home, env=environment, stdin=subprocess.DEVNULL, capture_output=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr.decode(errors='replace')}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(clsan: Path, name: str) -> list[float]:
    """Prints a row, and gives its cold and warm ratios."""
    command = shlex.split(PROGRAMS[name])
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        checking = [str(clsan), "--error-exitcode=0", f"--json={report}", "--"]
        native = [cpu_seconds(command, Path(folder, "native")) for _ in range(2)]
        checked = [cpu_seconds(checking + command, Path(folder, "checked")) for _ in range(2)]
        coverage = json.loads(report.read_text())["coverage"]
    ratios = [slow / plain for slow, plain in zip(checked, native, strict=True)]
    launches = f"{coverage['launches_checked']} of {coverage['launches']}"
    cells = (f"{plain:9.1f} {ratio:6.2f}" for plain, ratio in zip(native, ratios, strict=True))
    print(f"{name:22}", *cells, f"{launches:>17}", flush=True)
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("pattern", nargs="?", default="", help="of the programs' names")
    options = parser.parse_args()
    clsan = options.build.resolve() / "bin" / "clsan"

    print(f"{'native CPU seconds':22} {'cold':>9} {'ratio':>6} {'warm':>9} {'ratio':>6}", end=" ")
    print(f"{'launches checked':>17}")
    rows = [measure(clsan, name) for name in PROGRAMS if re.search(options.pattern, name)]
    means = (statistics.geometric_mean(column) for column in zip(*rows, strict=True))
    print(f"{'geometric mean':22}", *(f"{mean:16.2f}" for mean in means))


if __name__ == "__main__":
    main()
