"""Sound and raw radio samples in cl-fft and cl-resample, against NumPy and SciPy."""

import re
from fractions import Fraction

import numpy as np
import pytest
import soundfile
from apps_support import app, compute, error, noise, peak_memory, refused, said_and_computed
from PIL import Image
from scipy import signal
from scipy.io import wavfile

# The type, the number that stands for 0, and the full scale.
RAW = {
    "cu8": ("u1", 127.5, 127.5),
    "cs8": ("i1", 0, 128),
    "CS16": ("<i2", 0, 32768),
    "cf32": ("<f4", 0, 1),
}
SOUND = (3000 * noise(5000, 2)).astype(np.int16)


def write_raw(path, samples):
    dtype, zero, scale = RAW[path.suffix[1:]]
    values = samples.astype(complex).view(float) * scale + zero
    (values if scale == 1 else values.round()).astype(dtype).tofile(path)
    return read_raw(path)


def read_raw(path):
    dtype, zero, scale = RAW[path.suffix[1:]]
    return ((np.fromfile(path, dtype).astype(float) - zero) / scale).view(complex)


def tone(count, cycles):
    return 0.8 * np.exp(2j * np.pi * cycles * np.arange(count))


@pytest.mark.parametrize("extension", RAW)
def test_raw_samples(run, extension):
    name, other = f"in.{extension}", f"out.{extension}"
    samples = write_raw(run.folder / name, tone(4100, 0.01) + 0.03 * noise(4100, dtype=complex))
    whole = (run.folder / name).read_bytes()
    (run.folder / name).write_bytes(whole + b"\1")
    said, found = said_and_computed(run, "fft", "--length=2048", name)
    assert error(found, np.fft.fft(samples[:4096].reshape(2, 2048))) < 1e-6
    assert "only 1 of its" in said and "the last 4 samples" in said

    app(run, "resample", "--input-rate=8000", "--rate=8000", name, other)
    assert (run.folder / other).read_bytes() == whole
    app(run, "resample", "--input-rate=8000", "--rate=2000", "--mix=100", name, other)
    wanted = compute(run, "resample", "--input-rate=8000", "--rate=2000", "--mix=100", samples)
    step = 0 if extension == "cf32" else 1 / RAW[extension][2]
    assert np.abs((read_raw(run.folder / other) - wanted).view(float)).max() < step / 2 + 1e-6


def test_raw_samples_and_sound_files(run):
    wavfile.write(run.folder / "in.wav", 8000, SOUND)
    app(run, "resample", "--rate=8000", "--iq", "in.wav", "iq.cs16")
    assert (run.folder / "iq.cs16").read_bytes() == SOUND.tobytes()
    app(run, "resample", "--rate=8000", "--input-rate=8000", "iq.cs16", "out.wav")
    assert np.array_equal(wavfile.read(run.folder / "out.wav")[1], SOUND)
    refused(run, "give --input-rate", "resample", "--rate=8000", "iq.cs16", "o.cs16", status=2)
    refused(run, "has 4 channels; --iq", "resample", "--rate=8000", "--mix=1", "in.wav", "o.cs16")
    (run.folder / "in.wav").rename(run.folder / "in.cu8")
    refused(run, "is a WAV file", "fft", "in.cu8", "o.npy")
    (run.folder / "iq.cs16").rename(run.folder / "iq.bin")
    refused(run, r"must be named \.cu8", "fft", "iq.bin", "o.npy")


def test_arrays_that_are_not_on_the_scale_of_sound(run):
    words = "resample", "--rate=8000", "--input-rate=8000", "in.npy", "out.wav"
    np.save(run.folder / "in.npy", SOUND)
    app(run, *words)
    assert np.array_equal(wavfile.read(run.folder / "out.wav")[1], SOUND)
    np.save(run.folder / "in.npy", SOUND[:100].T.astype(float))
    said = app(run, *words).errors
    assert "full scale is 1" in said and "2 frames of 100 channels" in said


def test_sound(run):
    wavfile.write(run.folder / "mono.wav", 8000, SOUND[:2048, 0].copy())
    assert error(compute(run, "fft", "mono.wav"), np.fft.fft(SOUND[:2048, 0] / 32768)) < 1e-6
    refused(run, "2048 samples, fewer than", "fft", "--length=4096", "mono.wav", "o.npy")
    refused(run, "pairs of channels", "fft", "--iq", "mono.wav", "o.npy")


def test_channels_over_several_blocks(run):
    sound = noise(200 * 2048, 2)
    wavfile.write(run.folder / "in.wav", 8000, sound)
    found = compute(run, "fft", "--length=2048", "--power", "in.wav")
    assert error(found, np.abs(np.fft.fft(sound.T.reshape(2, 200, 2048))) ** 2) < 1e-5

    # The chirp is in the file's seconds, and runs on from block to block.
    top, bottom = (Fraction(-370.3 / 8000**2) / 2).as_integer_ratio()
    turns = np.array([top * n * n % bottom / bottom for n in range(len(sound))])
    wanted = np.fft.fft((sound @ [1, 1j] * np.exp(-2j * np.pi * turns)).reshape(200, 2048))
    assert (
        error(compute(run, "fft", "--iq", "--chirp=-370.3", "--length=2048", "in.wav"), wanted)
        < 1e-5
    )


def unfinished(path, frames_announced, **options):
    """The header of a shorter file, before all the samples."""
    soundfile.write(path, SOUND[:frames_announced], 8000, **options)
    short = path.read_bytes()
    soundfile.write(path, SOUND, 8000, **options)
    header = len(path.read_bytes()) - len(SOUND) * {"PCM_24": 6, "FLOAT": 8}.get(
        options.get("subtype"), 4
    )
    path.write_bytes(short[:header] + path.read_bytes()[header:])


@pytest.mark.parametrize(
    ("name", "announced", "options"),
    [
        ("in.wav", 0, {}),
        ("in.wav", 1000, {"subtype": "PCM_24"}),
        ("in.wav", 0, {"endian": "BIG"}),
        ("in.rf64", 0, {}),
        ("in.aiff", 0, {}),
        ("in.caf", 0, {}),
        ("in.au", 1000, {}),
    ],
)
def test_a_header_that_was_never_finished(run, name, announced, options):
    unfinished(run.folder / name, announced, **options)
    said, found = said_and_computed(run, "resample", "--rate=8000", name)
    assert "never finished" in said and np.array_equal(found, SOUND / 32768)


def test_other_unfinished_files(run):
    unfinished(run.folder / "in.wav", 0)
    assert compute(run, "fft", "--iq", "--length=8", "in.wav").shape == (625, 8)
    soundfile.write(run.folder / "in.wav", SOUND, 8000, "IMA_ADPCM")
    data = (run.folder / "in.wav").read_bytes()
    at = data.index(b"data") + 4
    (run.folder / "in.wav").write_bytes(data[:at] + bytes(4) + data[at + 4 :])
    refused(run, "never finished", "resample", "--rate=8000", "in.wav", "o.wav")
    with soundfile.SoundFile(run.folder / "open.flac", "w", 8000, 2) as file:
        file.write(SOUND)
        (run.folder / "in.flac").write_bytes((run.folder / "open.flac").read_bytes())
    assert compute(run, "fft", "--iq", "--length=8", "in.flac").shape == (4096 // 8, 8)
    with open(run.folder / "in.npy", "wb") as file:
        np.save(file, np.ones(8))
        file.write(bytes(64))
    assert "64 bytes after the array" in app(run, "fft", "in.npy", "o.npy").errors


@pytest.mark.parametrize("trailer", [b"LIST\4\0\0\0INFO", b"TAG" + b" " * 125, bytes(512)])
def test_what_follows_the_samples_is_no_sound(run, trailer):
    wavfile.write(run.folder / "in.wav", 8000, np.full(101, 7, np.uint8))
    with open(run.folder / "in.wav", "ab") as file:
        file.write(bytes(file.tell() % 2) + trailer)
    said, found = said_and_computed(run, "resample", "--rate=8000", "in.wav")
    assert said == "" and found.shape == (101,)


def test_a_column_is_transformed_along_its_length(run):
    column = noise(2048, 1)
    said, found = said_and_computed(run, "fft", column)
    assert "columns are transformed" in said and error(found, np.fft.fft(column, axis=0)) < 1e-6
    assert "make them complex" in said_and_computed(run, "fft", noise(100, 2))[0]


def drawn(run, *arguments):
    """What was said, each pixel's brightness, and the decibels of black and white."""
    said = app(run, "fft", *arguments, "out.png").errors
    scale = map(float, re.search(r"black at (\S+) dB.* white at (\S+) dB", said).groups())
    return said, np.array(Image.open(run.folder / "out.png").convert("L")), *scale


def test_a_spectrogram_against_scipy(run):
    count = 2048 + 1024 * 299
    sweep = 0.5 * np.exp(1j * np.pi * 0.8 * np.arange(count) ** 2 / count) * tone(count, -0.4)
    samples = write_raw(run.folder / "in.cf32", sweep + 0.01 * noise(count, dtype=complex))
    options = "--length=2048", "--height=100", "--width=1024", "--sample-rate=2048000"
    said, picture, black, white = drawn(run, *options, "in.cf32")
    power = signal.spectrogram(
        samples, 1, "hann", 2048, 1024, detrend=False, return_onesided=False, scaling="spectrum"
    )[2]
    levels = 10 * np.log10(np.fft.fftshift(power, 0).T.reshape(100, 3, 1024, 2).mean(1).max(2))
    assert "1024 columns from -1024000 Hz on, 2000 apart" in said and "100 rows, 0.0015 s" in said
    assert abs(white - levels.max()) < 0.06 and abs(black - np.percentile(levels, 10)) < 1.1
    # Brightness rises with the level, from black to white, but for rounding.
    ranked = picture.ravel()[np.argsort(levels, None)].astype(int)
    assert (np.maximum.accumulate(ranked) - ranked).max() <= 1 and (ranked[0], ranked[-1]) == (
        0,
        255,
    )


def test_spectrograms_of_real_sound_and_of_rows(run):
    wavfile.write(run.folder / "in.wav", 8000, np.float32(tone(8000, 1 / 8).real))
    said, picture, black, white = drawn(run, "--length=2048", "--decibels=50", "in.wav")
    assert picture.shape == (94, 1025) and (picture.argmax(1) == 256).all()
    assert "from 0 Hz on, 3.90625 apart" in said and (black, white) == (-51.9, -1.9)
    np.save(run.folder / "in.npy", [tone(8, bin / 8) for bin in (-3, 0, 2)])
    assert drawn(run, "in.npy")[1].argmax(1).tolist() == [1, 4, 6]
    refused(run, "forward transform", "fft", "--inverse", "in.wav", "o.png", status=2)


@pytest.mark.parametrize("output", ["out.npy", "out.png"])
def test_memory_does_not_grow(run, output):
    """As complex floats, the larger recording has 64 MiB."""
    peaks = []
    for samples in 1 << 19, 1 << 19, 1 << 23:
        (run.folder / "in.cu8").write_bytes(bytes(2 * samples))
        peaks.append(peak_memory(run, "fft", "--length=2048", "--height=100", "in.cu8", output))
    assert peaks[2] < peaks[1] + 6
