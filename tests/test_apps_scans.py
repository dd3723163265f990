"""cl-tomography on stacks, raw counts and other geometries, against scikit-image and NumPy."""

import re

import numpy as np
import pytest
import tifffile
from apps_support import app, compute, error, noise, peak_memory, refused, said_and_computed
from PIL import Image
from skimage.transform import iradon, radon

SIDE = 64
# Discs away from the axis, as (x, y, radius, density).
DISCS = [(-4, 3, 15, 0.02), (6, -8, 5, 0.05), (-9, 9, 3, 0.08)]


def degrees(count, span=180):
    return np.arange(count) * span / count


def scan(angles, axis=SIDE // 2):
    """The discs' exact sinogram."""
    turn, offset = np.radians(angles)[:, None], np.arange(SIDE) - axis
    return sum(
        2
        * density
        * np.sqrt((radius**2 - (offset - x * np.cos(turn) - y * np.sin(turn)) ** 2).clip(0))
        for x, y, radius, density in DISCS
    )


def discs():
    y, x = np.mgrid[SIDE // 2 : -SIDE // 2 : -1, -SIDE // 2 : SIDE // 2]
    return sum(density * (np.hypot(x - a, y - b) < radius) for a, b, radius, density in DISCS)


def reference(stack):
    return np.array([iradon(one.T, degrees(len(one))) for one in stack])


def reconstruct(run, *arguments):
    return said_and_computed(run, "tomography", "reconstruct", *arguments)


STACK = np.float32([scan(degrees(48) + 20 * turn) for turn in range(6)])


@pytest.mark.parametrize("span", [360, 120, -180])
def test_range(run, span):
    angles = degrees(50, span)
    sinogram = radon(discs(), angles)
    found = compute(run, "tomography", "project", f"--range={span}", "--angles=50", discs())
    assert error(found, sinogram.T) < 1e-4
    assert (
        error(reconstruct(run, f"--range={span}", sinogram.T)[1], iradon(sinogram, angles)) < 1e-4
    )


@pytest.mark.parametrize(("count", "options"), [(80, ["--range=240"]), (61, ["--endpoint"])])
def test_directions_that_were_measured_twice_count_once(run, count, options):
    wanted = reference([scan(degrees(60))])[0]
    assert error(reconstruct(run, *options, scan(3 * np.arange(count)))[1], wanted) < 1e-4


@pytest.mark.parametrize("shift", [-7, 6])
def test_center(run, shift):
    centred, option = radon(discs(), degrees(50)).T, f"--center={SIDE // 2 + shift}"
    shifted = np.roll(centred, shift, 1)
    assert (
        error(compute(run, "tomography", "project", option, "--angles=50", discs()), shifted) < 1e-4
    )
    assert error(reconstruct(run, option, shifted)[1], reference([centred])[0]) < 1e-4


@pytest.mark.parametrize(
    ("count", "span", "axis", "background"),
    [
        (180, 180, 37.3, 0.3),
        (90, 180, 25.5, 0),
        (91, 360, 14.8, 0.3),
        (24, 180, 27.6, 0.3),
        (60, 120, 36.25, 0),
    ],
)
def test_the_axis_is_found(run, count, span, axis, background):
    """At column 14.8 the object reaches past the detector."""
    sinogram = scan(degrees(count, span), axis) + background + 0.01 * noise(count, SIDE)
    said, found = reconstruct(run, "--center=auto", f"--range={span}", sinogram)
    column = re.search(r"the axis is at column (\S+)", said)[1]
    assert abs(float(column) - axis) < 0.25
    assert (
        error(found, reconstruct(run, f"--center={column}", f"--range={span}", sinogram)[1]) < 0.01
    )


def test_the_axis_of_a_stack_with_empty_slices(run):
    stack = np.zeros((5, 90, SIDE))
    stack[3] = scan(degrees(90), 27.5)
    said = reconstruct(run, "--center=auto", stack)[0]
    assert abs(float(re.search(r"at column (\S+)", said)[1]) - 27.5) < 0.25
    refused(
        run, "axis cannot be found", "tomography", "reconstruct", "--center=auto", stack[0], "o.npy"
    )
    refused(
        run,
        "not mirror images",
        "tomography",
        "reconstruct",
        "--center=auto",
        noise(90, SIDE),
        "o.npy",
    )


def save_folder(path, stack):
    path.mkdir()
    (path / "scan.log").write_text("40 kV\n")
    for page, values in enumerate(stack):
        Image.fromarray(values).save(path / f"slice{page + 7}.tif")


SAVERS = {
    "in.npy": np.save,
    "fortran.npy": lambda path, stack: np.save(path, np.asfortranarray(stack.astype(">f8"))),
    "in.tif": lambda path, stack: tifffile.imwrite(path, stack, compression="zlib"),
    "folder": save_folder,
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("projections", [False, True])
def test_stacks(run, name, projections):
    SAVERS[name](run.folder / name, STACK.swapaxes(0, 1).copy() if projections else STACK)
    said, found = reconstruct(run, *["--projections"] * projections, name)
    assert said == "" and error(found, reference(STACK)) < 1e-4
    assert {path.name for path in run.folder.iterdir()} == {name, "out.npy"}


def test_a_stack_is_projected_into_pages(run):
    """tifffile stores three slices as the planes of one page."""
    stack = np.float32([discs(), discs().T, discs()[::-1]])
    tifffile.imwrite(run.folder / "in.tif", stack, photometric="rgb", planarconfig="separate")
    app(run, "tomography", "project", "--angles=30", "in.tif", "out.tif")
    wanted = np.array([radon(one, degrees(30)).T for one in stack])
    assert error(tifffile.imread(run.folder / "out.tif"), wanted) < 1e-4


def test_raw_counts(run):
    darks = np.uint16(100 + 3 * noise(5, 6, SIDE))
    flats = np.uint16(30000 + 3000 * noise(6, SIDE) + 30 * noise(7, 6, SIDE))
    dark, flat = darks.mean(0), flats.mean(0)
    counts = np.uint16(dark + (flat - dark) * np.exp(-STACK.swapaxes(0, 1)))
    wanted = -np.log((counts - dark) / (flat - dark)).swapaxes(0, 1)
    # A dead pixel, and a ray that nothing came through.
    flats[:, 2, 20], counts[:, 2, 20], counts[9, 4, 30] = 102, 101, 0
    wanted[2, :, 20] = wanted[2, :, 19:22:2].mean(1)
    wanted[4, 9, 30] = wanted[4, 9, 29:32:2].mean()
    tifffile.imwrite(run.folder / "counts.tif", counts)
    tifffile.imwrite(run.folder / "flats.tif", flats)
    np.save(run.folder / "darks.npy", darks.swapaxes(0, 1))
    said, found = reconstruct(
        run, "--projections", "--flat=flats.tif", "--dark=darks.npy", "counts.tif"
    )
    assert error(found, reference(wanted)) < 1e-4
    assert "1 of the detector's pixels" in said and "1 values are not above the dark" in said
    refused(
        run,
        "swapped",
        "tomography",
        "reconstruct",
        "--projections",
        "--flat=darks.npy",
        "--dark=flats.tif",
        "counts.tif",
        "o.npy",
    )


def test_other_ways_to_give_the_beam(run):
    wanted, share, beam = reference(STACK[:1])[0], np.exp(-STACK[0]), 900 + 50 * noise(SIDE)
    np.save(run.folder / "row.npy", beam)
    np.save(run.folder / "rows.npy", [beam - 9, beam + 9])
    for options, values in (
        (["--log"], share),
        (["--flat=row.npy"], beam * share),
        (["--flat=rows.npy", "--dark=20"], 20 + (beam - 20) * share),
    ):
        assert error(reconstruct(run, *options, values)[1], wanted) < 1e-4
    assert (
        error(reconstruct(run, "--flat=row.npy", beam * np.exp(-STACK))[1], reference(STACK)) < 1e-4
    )
    np.save(run.folder / "in.npy", 4000 * share)
    app(run, "tomography", "reconstruct", "--flat=4000", "in.npy", "out.png")
    assert (
        error(np.array(Image.open(run.folder / "out.png")) / 255, wanted.clip(0) / wanted.max())
        < 0.003
    )


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.exp(-STACK[0]), "need --flat"),
        (STACK[0].T, "transposed"),
        ((STACK * np.arange(6)[:, None, None]).swapaxes(0, 1), "give --projections"),
    ],
)
def test_what_is_no_sinogram_gets_a_note(run, values, cause):
    assert cause in reconstruct(run, values)[0]


def test_white(run):
    np.save(run.folder / "in.npy", STACK[0] / 10)
    assert "almost black" in app(run, "tomography", "reconstruct", "in.npy", "out.png").errors
    assert app(run, "tomography", "reconstruct", "--white=0.02", "in.npy", "out.png").errors == ""
    assert (
        np.abs(Image.open(run.folder / "out.png") - reference(STACK[:1])[0].clip(0) * 1275).max()
        < 0.6
    )


def test_refusals(run):
    with tifffile.TiffWriter(run.folder / "uneven.tif") as file:
        file.write(STACK[0])
        file.write(STACK[1, :9])
    save_folder(run.folder / "mixed", STACK)
    (run.folder / "mixed/slice7.tif").rename(run.folder / "mixed/dark7.tif")
    np.save(run.folder / "frame.npy", STACK[0])
    np.save(run.folder / "flat.npy", np.ones((4, SIDE)))
    for cause, status, *words in (
        ("page 2 is 64x9, and the first is 64x48", 1, "uneven.tif", "o.tif"),
        ("not of one numbered series", 1, "mixed", "o.tif"),
        ("6 pages, and only .tif", 1, STACK, "o.png"),
        ("a row for each of its 6 slices", 1, "--flat=flat.npy", STACK, "o.tif"),
        ("give --projections", 1, "--flat=frame.npy", STACK, "o.tif"),
        ("has one page", 1, "--projections", STACK[0], "o.tif"),
        ("from 0 to 63, not `64`", 2, "--center=64", STACK, "o.tif"),
        ("not `31,5`", 2, "--center=31,5", STACK, "o.tif"),
        ("--dark needs --flat", 2, "--dark=flat.npy", STACK, "o.tif"),
        ("must not be 0", 2, "--range=0", STACK, "o.tif"),
    ):
        refused(run, cause, "tomography", "reconstruct", *words, status=status)


@pytest.mark.parametrize("names", [("in.tif", "out.tif"), ("in.npy", "out.npy")])
def test_memory_does_not_grow(run, names):
    """The larger stack has 19 MiB, and so has its result."""
    peaks = []
    for slices in 2, 2, 300:
        SAVERS[names[0]](run.folder / names[0], np.zeros((slices, 128, 128), np.float32))
        peaks.append(peak_memory(run, "tomography", "reconstruct", "--whole", *names))
    assert peaks[2] < peaks[1] + 6
