#!/usr/bin/python3
"""Times each application beside its peer. A peer that is not installed is named and left out."""

import argparse
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from apps_jobs import ROOT, Bench
from apps_opencl import Device


def shortest(work: Callable[[], Any], rounds: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=rounds))


def show(job: str, ours: float, peer: str, theirs: float) -> None:
    print(
        f"{job:36} {1e3 * ours:10.4f} ms  {peer:14} {1e3 * theirs:10.4f} ms  {theirs / ours:6.2f}x"
    )


def tomography(bench: Bench, options: argparse.Namespace) -> None:
    transform = import_module("skimage.transform")
    picture, degrees = bench.phantom(512), np.arange(512) * 180 / 512
    steps = ("project head.npy scan.npy", "radon"), ("reconstruct scan.npy out.npy", "iradon")
    for words, peer in steps:
        work = partial(getattr(transform, peer), picture, degrees)
        theirs = shortest(work, 2)
        for way in "", " --images":
            ours = bench.run(f"cl-tomography{way} {words}", min(options.rounds, 2 if way else 5))
            show(f"{words.split()[0]}{way} 512², with transfers", ours.work, peer, theirs)
        picture = np.load(bench.folder / "scan.npy").T


def pyramid(bench: Bench, options: argparse.Namespace) -> None:
    opencv = import_module("cv2")
    picture = bench.noise("in.npy", (3072, 3072), np.float32)

    def build() -> None:
        fine = picture
        while len(fine) > 2:
            coarse = opencv.pyrDown(fine)
            opencv.subtract(fine, opencv.pyrUp(coarse, dstsize=fine.shape))
            fine = coarse

    ours = bench.run("cl-laplacian --pyramid=laplacian in.npy out.npy", options.rounds)
    theirs = shortest(build, options.rounds)
    show("pyramid 3072², kernels", ours.kernels, "OpenCV", theirs)
    show("pyramid 3072², with transfers", ours.work, "OpenCV", theirs)
    filtering = bench.run("cl-laplacian --alpha=0.5 in.npy out.npy", 2)
    print(f"{'filter 3072², with transfers':36} {1e3 * filtering.work:10.4f} ms")


def resample(bench: Bench, options: argparse.Namespace) -> None:
    signal = import_module("scipy.signal")
    sound = bench.sound(60)
    ours = bench.run("cl-resample --rate=48000 sound.wav out.wav", min(options.rounds, 5)).work
    # SciPy's own filter is an eighth as long, and about 50 dB worse.
    equal = signal.firwin(160 * 160 + 1, 0.955 / 160, window=("kaiser", 11.16)).astype(np.float32)
    for job, window in ("its filter", ("kaiser", 5.0)), ("equal filter", equal):
        theirs = shortest(partial(signal.resample_poly, sound, 160, 147, window=window), 3)
        show(f"resample a minute, {job}", ours, "resample_poly", theirs)


def cufft(rows: Any, rounds: int) -> tuple[float, Any]:
    """The seconds between two of the GPU's timestamps, and the spectra.

    The GPU is idle before each round, as it is before each of cl-fft's launches.
    """
    cupy = import_module("cupy")
    library = import_module("cupy.cuda.cufft")
    plan = library.Plan1d(rows.shape[1], library.CUFFT_C2C, rows.shape[0])
    given, result = cupy.asarray(rows), cupy.empty(rows.shape, np.complex64)
    start, end, times = cupy.cuda.Event(), cupy.cuda.Event(), []
    for _ in range(rounds):
        cupy.cuda.Device().synchronize()
        start.record()
        plan.fft(given, result, library.CUFFT_FORWARD)
        end.record()
        end.synchronize()
        times.append(float(cupy.cuda.get_elapsed_time(start, end)) / 1e3)
    return min(times), result.get()


def fft(bench: Bench, options: argparse.Namespace) -> None:
    name = bench.device()
    # On a GPU the batch is 256 MiB, several times its cache.
    peer, transform, points = (
        ("cuFFT", cufft, 1 << 25) if "NVIDIA" in name else ("clFFT", Device(name).clfft, 1 << 20)
    )
    # Without a mean, no value of a spectrum is so large as to hide the others' errors.
    noise = bench.noise("in.npy", (options.points or points,), np.complex64) - (0.5 + 0.5j)
    differences = []

    def compare(rows: Any) -> float:
        """cl-fft's time over the peer's."""
        np.save(bench.folder / "in.npy", rows)
        theirs, wanted = transform(rows, options.rounds)
        ours = bench.run("cl-fft in.npy out.npy", options.rounds).kernels
        found = np.load(bench.folder / "out.npy")
        differences.append(np.abs(found - wanted).max() / np.abs(wanted).max())
        if not differences[-1] < 1e-5:
            raise SystemExit(f"cl-fft and {peer} differ by {differences[-1]:.1e} on {rows.shape}")
        show(f"fft {len(rows)} x {rows.shape[1]}, kernels", ours, peer, theirs)
        return float(ours / theirs)

    # One short row shows the latency of a launch, which both sides' times include.
    compare(noise[np.newaxis, :8])
    ratios = [compare(noise.reshape(-1, 1 << bits)) for bits in range(3, 18)]
    print(
        f"cl-fft takes {geometric_mean(ratios):.2f} of {peer}'s time in the geometric mean, "
        f"from {min(ratios):.2f} to {max(ratios):.2f}.\n"
        f"Their results differ by up to {max(differences):.1e} of the largest value."
    )


def bandwidth(bench: Bench, options: argparse.Namespace) -> None:
    matrix = bench.noise("matrix.npy", (8192, 8192), np.complex64)
    bench.noise("vector.npy", (8192,), np.complex64)
    colour = bench.noise("colour.npy", (8192, 16384, 3), np.uint8)
    copy = Device(bench.device()).copy_bandwidth(matrix, options.rounds)
    print(f"{'copy':36} {copy / 1e9:10.1f} GB/s")
    for job, words, size in (
        ("gray", "cl-gray colour.npy out.pgm", colour.nbytes * 4 / 3),
        ("gray --luma", "cl-gray --luma colour.npy out.pgm", colour.nbytes * 4 / 3),
        ("sum", "cl-vector sum matrix.npy", matrix.nbytes),
        ("cgemv", "cl-vector cgemv matrix.npy vector.npy out.npy", matrix.nbytes),
    ):
        rate = size / bench.run(words, min(options.rounds, 5)).kernels
        print(f"{job + ', kernels':36} {rate / 1e9:10.1f} GB/s  {rate / copy:.0%} of the copy")


def main() -> None:
    groups = {one.__name__: one for one in (tomography, pyramid, resample, fft, bandwidth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(groups)} (default: all)")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--rounds", type=int, default=20, help="the shortest counts")
    parser.add_argument("--points", type=int, help="in each batch of FFTs: a multiple of 131072")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(groups):
        parser.error(f"there is no group {unknown.pop()}")
    if options.points is not None and (options.points <= 0 or options.points % 131072):
        parser.error("--points must be a positive multiple of 131072, the longest FFT")

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.build, Path(folder))
        print(f"On {bench.device()}. Above 1x, the application is the faster.")
        for name in options.groups or groups:
            try:
                groups[name](bench, options)
            except (ImportError, OSError) as missing:
                print(f"{name} is left out: {missing}")


if __name__ == "__main__":
    main()
