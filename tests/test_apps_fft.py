"""cl-fft against NumPy."""

import re
from fractions import Fraction

import numpy as np
import pytest
from apps_support import app, command, compute, error, noise, refused, thorough
from faulty_driver import use_faulty_driver

USUAL = [8, 2048, 131072]
OTHERS = [2**bits for bits in range(1, 23) if 2**bits not in USUAL]


@pytest.mark.parametrize("length", USUAL + thorough(*OTHERS))
def test_a_million_points(run, length):
    rows = noise(max(2**20 // length, 1), length, dtype=np.complex64)
    spectrum = compute(run, "fft", rows)
    assert spectrum.dtype == np.complex64
    assert error(spectrum, np.fft.fft(rows.astype(complex))) < 1e-5
    assert error(compute(run, "fft", "--inverse", rows), np.fft.ifft(rows.astype(complex))) < 1e-5


@pytest.mark.parametrize("length", [3, 1000, *thorough(7, 12, 4097, 44100, 1000003)])
def test_other_lengths(run, length):
    rows = noise(3, length, dtype=complex)
    assert error(compute(run, "fft", rows), np.fft.fft(rows)) < 1e-5
    assert error(compute(run, "fft", "--inverse", rows), np.fft.ifft(rows)) < 1e-5


def test_one_point_is_its_own_transform(run):
    rows = noise(3, 4, dtype=np.complex64)
    assert error(compute(run, "fft", "--length=1", rows), rows[..., np.newaxis]) < 1e-5


@pytest.mark.parametrize(
    ("device", "length", "passes"),
    [
        ("nvidia-h200", 32, 1),
        ("nvidia-h200", 16384, 1),
        ("nvidia-h200", 131072, 2),
        *thorough(
            ("nvidia-h200", 8192, 1),
            ("nvidia-h200", 2**20, 2),
            ("nvidia-h200", 2**21, 3),
            ("amd-radeon-gfx90c", 8192, 1),
            ("amd-radeon-gfx90c", 16384, 2),
            ("minimum-1.2", 64, 1),
            ("minimum-1.2", 2048, 3),
        ),
    ],
)
def test_the_passes_of_a_gpu(run, device, length, passes):
    """A GPU's passes have other shapes than a CPU's, with several butterflies in a work-item."""
    rows = noise(3, length, dtype=np.complex64)
    np.save(run.folder / "in.npy", rows)
    words = command("fft", "--verbose", "--inverse", "in.npy", "out.npy")
    outcome = run.program(*words, options=["--check=api,portability", f"--as-device={device}"])
    assert outcome.status == 0 and f"{length} points take {passes} pass" in outcome.errors
    assert error(np.load(run.folder / "out.npy"), np.fft.ifft(rows.astype(complex))) < 1e-5


def test_a_cpu_without_vectors_takes_small_butterflies(run):
    use_faulty_driver(run, "scalar")
    rows = noise(3, 2048, dtype=np.complex64)
    np.save(run.folder / "in.npy", rows)
    words = command("fft", "--verbose", "in.npy", "out.npy")
    outcome = run.program(*words)
    outcome.assert_clean()
    assert "2048 points take 2 passes" in outcome.errors
    assert error(np.load(run.folder / "out.npy"), np.fft.fft(rows.astype(complex))) < 1e-5


def test_real_rows_in_tiles(run):
    rows = noise(5, 13, 2048)
    assert error(compute(run, "fft", "--memory=1", rows), np.fft.fft(rows)) < 1e-5


def test_a_drifting_tone_is_found(run):
    seconds = np.arange(2**20) / 8192
    signal = np.exp(2j * np.pi * (1000 * seconds + 3.7 * seconds**2 / 2))
    options = "--chirp=3.7", "--sample-rate=8192", "--length=2048", "--power", "--memory=5"
    power = compute(run, "fft", *options, signal)
    wanted = np.zeros((512, 2048))
    wanted[:, 250] = 2048**2
    assert power.dtype == np.float32 and error(power, wanted) < 1e-5


def test_the_chirp_starts_again_in_each_row(run):
    rate, rows = -0.123456789, noise(2, 131072, dtype=np.complex64)
    top, bottom = (Fraction(rate) / 2).as_integer_ratio()
    turns = np.array([top * n * n % bottom / bottom for n in range(131072)])
    wanted = np.fft.fft(rows * np.exp(-2j * np.pi * turns))
    assert error(compute(run, "fft", f"--chirp={rate}", rows), wanted) < 1e-5


def test_trigonometry_is_measured(run):
    rows = noise(4, 2048, dtype=np.complex64)
    np.save(run.folder / "in.npy", rows)
    said = app(run, "fft", "--verbose", "in.npy", "out.npy").errors
    off, chosen = re.search(r"off by up to (\S+), so (\w+)", said).groups()
    assert chosen == ("native" if float(off) <= 1e-6 else "precise")
    for way in {chosen, "precise"}:
        assert error(compute(run, "fft", f"--trigonometry={way}", rows), np.fft.fft(rows)) < 1e-5


@pytest.mark.parametrize(
    ("shape", "option", "cause"),
    [
        ((3, 0), "--power", "no row to transform"),
        ((100,), "--length=8", "100 points, which --length=8 does not divide"),
        ((131072,), "--memory=1", "needs buffers of 1024 KiB"),
    ],
)
def test_refusals(run, shape, option, cause):
    np.save(run.folder / "in.npy", np.zeros(shape, np.complex64))
    refused(run, cause, "fft", option, "in.npy", "out.npy")
