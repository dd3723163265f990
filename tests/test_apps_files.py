"""What the applications share: files, options and the choice of a device."""

import io
import re
import signal
import struct
import subprocess
import zlib

import numpy as np
import pytest
from apps_support import app, attempt, command, compute, noise, refused
from PIL import Image
from support import WRAPPER

COLOUR = noise(5, 7, 3, dtype=np.uint8)
DEEP = noise(5, 7, 3, dtype=np.uint16)


def saved(picture, kind="png", **options):
    stream = io.BytesIO()
    picture.save(stream, kind, **options)
    return stream.getvalue()


def png(width, height, bits, colour_type, rows, interlaced=False):
    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    header = struct.pack(">IIBBBBB", width, height, bits, colour_type, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    )


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def gray(values):
    return np.dstack([values] * 3)


PALETTE = Image.fromarray(COLOUR).quantize(9)
PLAIN = " ".join(map(str, COLOUR.flat)).encode()
PICTURES = {
    "alpha.png": (saved(Image.fromarray(np.dstack([COLOUR, COLOUR[..., 0]]))), COLOUR),
    "gray-alpha.PNG": (saved(Image.fromarray(COLOUR[..., :2].copy())), gray(COLOUR[..., 0])),
    "palette.png": (saved(PALETTE, transparency=2, bits=4), np.array(PALETTE.convert("RGB"))),
    "two-bits.png": (png(4, 1, 2, 0, [bytes([0b00011011])]), gray([[0, 85, 170, 255]])),
    "interlaced.png": (png(2, 2, 8, 0, [b"\1", b"\2", b"\3\4"], True), gray([[1, 2], [3, 4]])),
    "deep.png": (png(7, 5, 16, 2, [row.astype(">u2").tobytes() for row in DEEP]), DEEP),
    "deep.ppm": (b"P6 7 5 65535\n" + DEEP.astype(">u2").tobytes(), DEEP),
    "windows.ppm": (b"P6\r\n# made by\r\n7 5\r\n255\r\n" + COLOUR.tobytes(), COLOUR),
    "plain.ppm": (b"\xef\xbb\xbfP3\r\n7\t5 # size\r\n255\r\n" + PLAIN, COLOUR),
    "few-levels.pgm": (b"P5 2 1 15\n\x0a\x0f", gray([[170, 255]])),
}


@pytest.mark.parametrize("name", PICTURES)
def test_pictures(run, name):
    data, colour = PICTURES[name]
    (run.folder / name).write_bytes(data)
    assert np.array_equal(compute(run, "gray", name), colour.astype(int).sum(2) // 3)


@pytest.mark.parametrize("name", ["out.png", "out.pgm"])
def test_sixteen_bits_are_written(run, name):
    np.save(run.folder / "in.npy", DEEP)
    app(run, "gray", "in.npy", name)
    assert np.array_equal(Image.open(run.folder / name), DEEP.astype(int).sum(2) // 3)


@pytest.mark.parametrize("dtype", ["?", "i1", ">u2", ">i4", "u8", "f2", ">f8", "g", ">c8"])
def test_arrays(run, dtype):
    values = 20 * noise(2, 3, 5, dtype=complex if "c" in dtype else float)
    values = np.asfortranarray((np.abs(values) if "u" in dtype else values).astype(dtype))
    found = compute(run, "vector", "scale", "--alpha=1", "--precision=float", values)
    assert np.array_equal(found, values.astype(found.dtype))


GOOD = saved(Image.fromarray(COLOUR))
BAD = {
    "empty.png": (b"", "is empty"),
    "jpeg.png": (b"\xff\xd8\xff\xe0 and so on", "not a PNG file"),
    "short.png": (GOOD[:-30], "truncated"),
    "flipped.png": (GOOD[:60] + bytes([GOOD[60] ^ 1]) + GOOD[61:], "damaged"),
    "vast.png": (png(2**31 - 1, 100_000, 8, 2, []), "too large: 2147483647x100000"),
    "short.pgm": (b"P5 100 100 255\n" + bytes(50), "announces 10000 bytes of data, and 50"),
    "vast.pgm": (b"P5 99999999999999999999 1 255\n", "width is too large"),
    "negative.pgm": (b"P2 -1 1 255\n", "width is not a whole number"),
    "bright.pgm": (b"P2 1 1 9\n10\n", "a pixel is 10"),
    "short.bmp": (saved(Image.fromarray(COLOUR), "bmp")[:-9], "truncated"),
    "short.npy": (npy(COLOUR)[:-1], "truncated"),
    "vast.npy": (npy(COLOUR).replace(b"3), }" + b" " * 20, b"9" * 21 + b"), }"), "truncated"),
    "header.npy": (npy(COLOUR).replace(b"shape", b"shope"), "header is damaged"),
    "objects.npy": (npy(np.array([None])), "does not hold numbers"),
    "records.npy": (npy(np.zeros(2, "f4,i4")), "records"),
    "archive.npy": (b"PK\3\4 and so on", "archive"),
    "photo.heic": (b"\0\0\0\x18ftypheic", r"read from \.png"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_files(run, name):
    (run.folder / name).write_bytes(BAD[name][0])
    refused(run, f"{name}: .*{BAD[name][1]}", "gray", name, "out.png")


def test_outputs(run):
    (run.folder / "in.png").write_bytes(GOOD)
    refused(run, r"must end in \.png", "gray", "in.png", "out.gif", status=2)
    assert "cannot write no/out.png" in attempt(run, "gray", "in.png", "no/out.png").errors
    (run.folder / "in.png").chmod(0o640)
    (run.folder / "link.png").symlink_to("in.png")
    app(run, "gray", "in.png", "link.png")
    assert Image.open(run.folder / "in.png").mode == "L"
    assert (run.folder / "in.png").stat().st_mode & 0o777 == 0o640


def test_long_work_shows_progress_and_can_be_stopped(run):
    app(run, "tomography", "phantom", "--size=2048", "in.npy")
    (run.folder / "out.npy").write_bytes(b"earlier")
    words = command("tomography", "project", "--angles=32768", "--device=cpu", "in.npy", "out.npy")
    if attempt(run, "tomography", "--device=list").output.count(" cpu ") == 0:
        pytest.skip("only a CPU is sure to take long")
    # One thread leaves the rest of the machine to other tests.
    environment = {**run.environment, "POCL_MAX_PTHREAD_COUNT": "1"}
    with subprocess.Popen(
        [*WRAPPER, *words], cwd=run.folder, env=environment, stderr=subprocess.PIPE, text=True
    ) as process:
        line = process.stderr.readline()
        process.terminate()
    assert re.fullmatch(r"cl-tomography: \d+%, about \d+ s left\n", line)
    assert process.returncode == -signal.SIGTERM
    assert (run.folder / "out.npy").read_bytes() == b"earlier"
    assert not list(run.folder.glob(".partial*"))


def test_devices(run):
    (run.folder / "in.png").write_bytes(GOOD)
    number, _, name = app(run, "gray", "--device=list").output.splitlines()[0].split("  ", 2)
    for wish in number, name[:7].upper():
        said = app(run, "gray", f"--device={wish}", "--verbose", "in.png", "out.png").errors
        assert f"running on {name[:7]}" in said
    refused(run, "no device `abacus`", "gray", "--device=abacus", "in.png", "out.png")
    run.environment["OCL_ICD_VENDORS"] = str(run.folder)
    refused(run, "no OpenCL device.*PoCL", "gray", "in.png", "out.png")


@pytest.mark.parametrize("name", ["fft", "gray", "laplacian", "resample", "tomography", "vector"])
def test_help_and_misuse(run, name):
    assert app(run, name, "--help").output.startswith(f"Usage: cl-{name}")
    for words in [], ["--nonsense"]:
        outcome = attempt(run, name, *words)
        assert outcome.status == 2 and f"cl-{name} --help" in outcome.errors
