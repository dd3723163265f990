"""cl-resample against sines, which it should give at the new rate exactly."""

import numpy as np
import pytest
import soundfile
from apps_support import THOROUGH, app, compute, noise, peak_memory, refused, rms, thorough


def tones(frames, rate, *frequencies):
    return 0.9 * np.sin(2 * np.pi * np.outer(np.arange(frames) / rate, frequencies) + 1)


def decibels(found, wanted, edge):
    """Signal to error, away from the ends, where the sines start and stop."""
    assert found.shape == wanted.shape
    return 20 * np.log10(rms(wanted) / rms((found - wanted)[edge:-edge]))


def convert(run, sound, rate, *options, subtype="FLOAT", names=("in.wav", "out.wav")):
    soundfile.write(run.folder / names[0], sound, rate, subtype)
    app(run, "resample", *options, *names)
    return soundfile.read(run.folder / names[1], always_2d=True)


@pytest.mark.parametrize(
    ("before", "after"),
    [(44100, 48000), (48000, 8000), (8000, 44101), (96000, 44099), (250000, 1001)]
    + thorough((48000, 44100), (100, 192000), (1_000_003, 999_983)),
)
def test_sines(run, before, after):
    frames, lower = 1000 * max(before // after, 20), min(before, after)
    frequencies = 0.01 * lower, 0.21 * lower, 0.45 * lower
    sound = tones(frames, before, *frequencies)
    found, rate = convert(run, sound, before, f"--rate={after}", "--memory=2")
    wanted = tones(-(-frames * after // before), after, *frequencies)
    assert rate == after
    assert decibels(found, wanted, 100 * after // lower) > 100


def test_nothing_aliases(run):
    found, _ = convert(run, tones(20000, 48000, 8010, 15000), 48000, "--rate=16000")
    assert rms(found[100:-100]) < 1e-5


def test_down_conversion(run):
    sound = tones(600_000, 192000, 50_700.25)
    found, _ = convert(run, sound, 192000, "--rate=8000", "--mix=50000.25")
    wanted = 0.45 * np.exp(1j * (2 * np.pi * 700 * np.arange(25000) / 8000 + 1 - np.pi / 2))
    assert decibels(found @ [1, 1j], wanted, 100) > 100


def test_complex_array_in_fortran_order(run):
    signal = np.exp(2j * np.pi * np.outer(np.arange(9000) / 3000, [-900, -1100]))
    options = "--input-rate=3000", "--rate=1000", "--mix=-1000"
    found = compute(run, "resample", *options, np.asfortranarray(signal))
    wanted = np.exp(2j * np.pi * np.outer(np.arange(3000) / 1000, [100, -100]))
    assert decibels(found, wanted, 100) > 100


@pytest.mark.parametrize(
    ("subtype", "names", "kept"),
    [
        ("PCM_16", ("in.wav", "out.wav"), "PCM_16"),
        ("PCM_24", ("in.flac", "out.flac"), "PCM_24"),
        ("PCM_U8", ("in.wav", "out.flac"), "PCM_S8"),
        ("DOUBLE", ("in.wav", "out.flac"), "PCM_24"),
    ],
)
def test_formats_and_the_same_rate(run, subtype, names, kept):
    sound = tones(1000, 8000, 100, 200, 3999)
    found, _ = convert(run, sound, 8000, "--rate=8000", subtype=subtype, names=names)
    assert soundfile.info(run.folder / names[1]).subtype == kept
    given = soundfile.read(run.folder / names[0])[0]
    assert np.abs(found - given).max() <= (2**-23 if subtype == "DOUBLE" else 0)


def test_loud_sound_is_clipped_and_not_wrapped(run):
    soundfile.write(run.folder / "in.wav", np.repeat([0, 1.0, 0], 500), 8000, "PCM_16")
    assert "clipped" in app(run, "resample", "--rate=16000", "in.wav", "out.wav").errors
    assert soundfile.read(run.folder / "out.wav")[0][1000:1998].min() > 0.9


@pytest.mark.parametrize("shape", [(0, 1), (1, 2), (200, 1000)])
def test_few_frames_and_many_channels(run, shape):
    sound = np.tile(0.1 * noise(shape[0], 1), shape[1])
    found, _ = convert(run, sound, 48000, "--rate=4000")
    assert found.shape == (-(-shape[0] // 12), shape[1]) and (found == found[:, :1]).all()


def test_memory_does_not_grow(run):
    peaks = []
    for minutes in 1, 1, 60 if THOROUGH else 12:
        soundfile.write(run.folder / "in.wav", np.ones(minutes * 60 * 48000, np.int16), 48000)
        peaks.append(peak_memory(run, "resample", "--rate=8000", "in.wav", "out.wav"))
        assert soundfile.info(run.folder / "out.wav").frames == minutes * 60 * 8000
    assert peaks[2] < peaks[1] + 8


@pytest.mark.parametrize(
    "name", ["in.wav", "in.flac", "in.aiff", "in.rf64", "in.w64", "in.caf", "in.au"]
)
def test_truncated_sound(run, name):
    path = run.folder / name
    soundfile.write(path, 0.1 * noise(20000, 2), 8000)
    path.write_bytes(path.read_bytes()[:-1000])
    refused(run, "truncated", "resample", "--rate=4000", name, "out.wav")


def test_sound_from_a_pipe_has_no_length(run):
    soundfile.write(run.folder / "in.wav", 0.1 * noise(1000), 8000)
    data = (run.folder / "in.wav").read_bytes()
    (run.folder / "in.wav").write_bytes(data[:40] + b"\xff" * 4 + data[44:])
    assert compute(run, "resample", "--rate=4000", "in.wav").shape == (500,)


def test_refusals(run):
    (run.folder / "text.wav").write_text("This is no sound.\n")
    refused(run, "cannot be read as sound", "resample", "--rate=8000", "text.wav", "out.wav")
    refused(run, "give the new rate", "resample", "text.wav", "out.wav", status=2)
    refused(run, "not `44.1k`", "resample", "--rate=44.1k", "text.wav", "out.wav", status=2)
    np.save(run.folder / "in.npy", [0, np.inf])
    refused(run, "--input-rate", "resample", "--rate=1", "in.npy", "out.wav", status=2)
    refused(run, "frame 1 .* finite", "resample", "--rate=1", "--input-rate=2", "in.npy", "o.wav")
