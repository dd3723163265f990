#!/usr/bin/python3
"""Draws the pictures of docs/applications.md from the applications' output. It needs Matplotlib."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colors, pyplot

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = Path(os.environ.get("CLSAN_BUILD", ROOT / "build")) / "bin"
RANDOM = np.random.default_rng(1)


def result(words: str, *arrays: Any) -> Any:
    name, *options = words.split()
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{place}.npy" for place in range(len(arrays) + 1)]
        for path, array in zip(paths, arrays, strict=False):
            np.save(path, array)
        subprocess.run([PROGRAMS / name, *options, *paths], check=True)
        return np.load(paths[-1])


def panels(*titles: str) -> Any:
    _, row = pyplot.subplots(1, len(titles), figsize=(8, 2.9), layout="constrained")
    for panel, title in zip(row, titles, strict=True):
        panel.set_title(title)
    return row


def side_by_side(pictures: dict[str, Any]) -> None:
    for panel, picture in zip(panels(*pictures), pictures.values(), strict=True):
        panel.imshow(picture.clip(0, 1), cmap="gray", vmin=0, vmax=1)
        panel.set_axis_off()


def tomography() -> None:
    head = result("cl-tomography phantom --size=512")
    scan = result("cl-tomography project", head)
    again = result("cl-tomography reconstruct", scan)
    side_by_side({"phantom": head, "project": scan / scan.max(), "reconstruct": again})


def clouds(side: int, roughness: float) -> Any:
    """Noise whose amplitude falls as a power of its frequency."""
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(side)] * 2)) + 1 / side
    field = np.fft.ifft2(np.fft.fft2(RANDOM.normal(size=(side, side))) / frequency**roughness).real
    return (field - field.mean()) / field.std()


def laplacian() -> None:
    side = 256
    y, x = np.mgrid[:side, :side] / side
    scene = np.dstack([0.55 + 0.3 * y, 0.68 + 0.15 * y, 0.85 + 0 * y])
    scene += 0.03 * clouds(side, 1.6)[..., None]
    for height, colour in (0.45, (0.38, 0.42, 0.5)), (0.72, (0.17, 0.25, 0.14)):
        ground = y > height + 0.07 * clouds(side, 2)[0]
        scene[ground] = (colour + 0.03 * clouds(side, 1.2)[..., None])[ground]
    scene[np.hypot(x - 0.78, y - 0.15) < 0.06] = 1
    scene = scene.astype(np.float32)
    ways = "--alpha=0.4 --sigma=0.1", "--alpha=4 --sigma=0.15"
    side_by_side({"input": scene} | {way: result(f"cl-laplacian {way}", scene) for way in ways})


def fft() -> None:
    seconds = np.arange(2**20) / 8192
    signal = 0.03 * np.exp(2j * np.pi * (1000 * seconds + 3.7 * seconds**2 / 2))
    signal += RANDOM.normal(size=(2**20, 2)) @ [1, 1j]
    ways = "--chirp=0", "--chirp=3.7"
    row = panels(*ways)
    for panel, way in zip(row, ways, strict=True):
        power = result(f"cl-fft {way} --sample-rate=8192 --length=8192 --power", signal).mean(0)
        panel.plot(power[:2000] / np.median(power), linewidth=0.7)
        panel.set(xlabel="Hz", ylabel="mean power over the noise's", ylim=(0, 5))


def spectrogram() -> None:
    rate = 240_000
    seconds = np.arange(10 * rate) / rate
    swing = 60 * np.sin(2 * np.pi * 300 * seconds) * np.sin(seconds)
    signal = 0.2 * np.exp(1j * (swing - 2 * np.pi * 60_000 * seconds))
    signal += 0.02 * np.exp(2j * np.pi * (10_000 * seconds + 2000 * seconds**2))
    signal += 0.1 * (seconds * 1.5 % 1 < 0.3) * np.exp(2j * np.pi * 90_000 * seconds)
    with tempfile.TemporaryDirectory() as folder:
        parts = signal.view(float) + 0.03 * RANDOM.normal(size=2 * len(signal))
        np.round(127.5 * parts + 127.5).astype(np.uint8).tofile(f"{folder}/band.cu8")
        words = ["--quiet", "--height=200", "band.cu8", "band.png"]
        subprocess.run([PROGRAMS.resolve() / "cl-fft", *words], cwd=folder, check=True)
        picture = pyplot.imread(f"{folder}/band.png")
    _, panel = pyplot.subplots(figsize=(8, 2.9), layout="constrained")
    panel.imshow(picture, extent=(-rate / 2000, rate / 2000, 10, 0), aspect="auto")
    panel.set(xlabel="kHz", ylabel="s")


def resample() -> None:
    seconds = np.arange(8 * 96000) / 96000
    sweep = np.sin(2 * np.pi * 3000 * seconds**2)
    sounds = {96000: sweep, 44100: result("cl-resample --input-rate=96000 --rate=44100", sweep)}
    row, window = panels("a sweep at 96000 Hz", "--rate=44100"), np.kaiser(512, 20)
    for panel, (rate, sound) in zip(row, sounds.items(), strict=True):
        frames = sound[: len(sound) // 512 * 512].reshape(-1, 512)
        level = 20 * np.log10(np.abs(np.fft.rfft(frames * window)) * 2 / window.sum() + 1e-12)
        shown = panel.imshow(
            level.T, "magma", vmin=-140, vmax=0, origin="lower", extent=(0, 8, 0, rate / 2000)
        )
        panel.set(xlabel="s", ylabel="kHz", aspect="auto")
    pyplot.colorbar(shown, ax=row, label="dB")


def gray() -> None:
    x, y = np.meshgrid(*[np.linspace(-1, 1, 256)] * 2)
    hue, radius = np.arctan2(y, x) / (2 * np.pi) % 1, np.hypot(x, y)
    wheel = colors.hsv_to_rgb(np.dstack([hue, radius * (radius < 1), np.ones_like(hue)]))
    wheel = np.round(255 * wheel).astype(np.uint8)
    average, luma = result("cl-gray", wheel), result("cl-gray --luma", wheel)
    side_by_side({"input": wheel / 255, "average": average / 255, "--luma": luma / 255})


def vector() -> None:
    left, right = panels("sincos", "cgemv: two sources, seen by 32 antennas")
    angles = np.linspace(0, 4 * np.pi, 400)
    left.plot(angles, result("cl-vector sincos", angles).T)
    left.set(xlabel="radians")
    degrees = np.linspace(-90, 90, 721)
    steering = np.exp(-1j * np.pi * np.outer(np.sin(np.radians(degrees)), np.arange(32)))
    received = steering[degrees == -30][0].conj() + 0.5 * steering[degrees == 20][0].conj()
    right.plot(degrees, np.abs(result("cl-vector cgemv --alpha=0.03125", steering, received)))
    right.set(xlabel="degrees", ylabel="amplitude")


def main() -> None:
    pyplot.rcParams["font.size"] = 9
    for draw in tomography, laplacian, fft, spectrogram, resample, gray, vector:
        draw()
        path = ROOT / "docs" / "applications" / f"{draw.__name__}.png"
        pyplot.savefig(path, dpi=90, pil_kwargs={"optimize": True})


if __name__ == "__main__":
    main()
