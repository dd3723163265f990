"""The applications: their results, under clsan too, and their files."""

import numpy as np
import pytest
import soundfile
from harness import INSTALLED
from PIL import Image

RANDOM = np.random.default_rng(1)
# It has every byte that text mode would change.
COLOURS = np.arange(16 * 16 * 3, dtype=np.uint8).reshape(16, 16, 3)
NOISE = RANDOM.standard_normal((21, 21)).astype(np.float32)


def application(name):
    return INSTALLED / "bin" / f"cl-{name}.exe"


def use(run, name, *arguments):
    outcome = run.execute(application(name), *arguments)
    assert outcome.status == 0, outcome.errors


def near(found, wanted, share=1e-5):
    return found.shape == wanted.shape and abs(found - wanted).max() <= share * abs(wanted).max()


@pytest.mark.parametrize(
    ("job", "given", "is_right"),
    [
        ("fft", NOISE[:, :16] + 0j, lambda out: near(out, np.fft.fft(NOISE[:, :16]))),
        ("vector square", NOISE, lambda out: near(out, NOISE**2)),
        ("gray", NOISE[..., None].repeat(3, 2) * 0 + 0.5, lambda out: near(out, NOISE * 0 + 0.5)),
        ("laplacian --alpha=1 --beta=1", abs(NOISE) / 9, lambda out: near(out, abs(NOISE) / 9, 1e-3)),
        ("resample --input-rate=100 --rate=200", np.ones(4000), lambda out: near(out[3000:5000], np.ones(2000), 1e-3)),
        ("tomography project", np.pad(np.ones((5, 5)), 8), lambda out: np.allclose(out.sum(1), 25, 0.05)),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)  # fmt: skip
def test_result_is_right_and_clsan_finds_nothing(run, job, given, is_right):
    name, *arguments = job.split()
    np.save(run.folder / "entrée.npy", given.astype("F" if np.iscomplexobj(given) else "f"))
    outcome = run.program(application(name), *arguments, "entrée.npy", run.folder / "結果.npy")
    alarms = [finding for finding in outcome.findings if finding["severity"] != "note"]
    assert (outcome.status, alarms) == (0, []), outcome.errors
    assert outcome.coverage[0] == outcome.coverage[1] > 0
    assert is_right(np.load(run.folder / "結果.npy"))


@pytest.mark.parametrize(
    "form", [pytest.param("tif", marks=pytest.mark.quick), "png", "pgm", "jpg"]
)
def test_picture_is_read_and_replaces_another(run, form):
    given, made = run.folder / f"é.{form.replace('pgm', 'ppm')}", run.folder / f"灰.{form}"
    Image.fromarray(COLOURS).save(given)
    made.write_bytes(b"earlier")
    use(run, "gray", "--luma", given, made)
    wanted = np.asarray(Image.open(given).convert("L"), float)
    difference = abs(np.asarray(Image.open(made).convert("L")) - wanted)
    assert difference.mean() < (8 if form == "jpg" else 0.6)
    assert set(run.folder.iterdir()) == {given, made}


@pytest.mark.parametrize("form", ["wav", "flac"])
def test_sound_is_read_and_written(run, form):
    tone = 0.5 * np.sin(np.arange(8000) / 10)
    soundfile.write(run.folder / "in.tmp", tone, 8000, format=form.upper())
    given = (run.folder / "in.tmp").rename(run.folder / f"é.{form}")
    use(run, "resample", "--rate=16000", given, f"音.{form}")
    with open(run.folder / f"音.{form}", "rb") as made:
        samples, rate = soundfile.read(made)
    assert rate == 16000 and near(samples[2000:14000:2], tone[1000:7000], 1e-3)


def test_folder_of_pictures_is_taken_in_the_order_of_its_numbers(run):
    (run.folder / "スキャン").mkdir()
    for number in (1, 2, 10):
        Image.fromarray(np.full((9, 9), number, np.uint8)).save(
            run.folder / f"スキャン/é{number}.png"
        )
    use(run, "tomography", "project", "スキャン\\", "out.npy")
    sums = np.load(run.folder / "out.npy").sum((1, 2))
    assert near(sums / sums[0], np.array([1, 2, 10]), 1e-3)


def test_failure_names_the_file_and_leaves_the_output(run):
    (run.folder / "out.png").write_bytes(b"earlier")
    (run.folder / "é.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    for name, cause in (("é.png", "truncated"), ("ü.png", "No such file")):
        outcome = run.execute(application("gray"), name, "out.png")
        assert outcome.status == 1 and outcome.errors.startswith(f"cl-gray: {name}: "), outcome
        assert cause in outcome.errors
    assert {path.name for path in run.folder.iterdir()} == {"out.png", "é.png"}
    assert (run.folder / "out.png").read_bytes() == b"earlier"
