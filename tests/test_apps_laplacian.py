"""cl-laplacian against the definitions of the pyramids and of the filter."""

import json

import numpy as np
import pytest
from apps_support import app, command, compute, noise, refused, rms, thorough
from PIL import Image

WEIGHTS = np.array([1, 4, 6, 4, 1]) / 16


def halving(size):
    """The matrix that blurs and halves a line, reflecting about its ends."""
    padded = np.pad(np.eye(size), [(2, 2), (0, 0)], "reflect")
    return np.array([WEIGHTS @ padded[at : at + 5] for at in range(0, size, 2)])


def doubling(size):
    """The matrix that puts zeros between a halved line's pixels, and blurs."""
    half = (size + 1) // 2
    padded = np.pad(np.kron(np.eye(half), [[2], [0]]), [(2, 2), (0, 0)], "reflect")
    return np.array([WEIGHTS @ padded[at : at + 5] for at in range(size)])


def gaussian(picture):
    layers = [picture]
    while max((last := layers[-1]).shape) > 2:
        layers.append(halving(last.shape[0]) @ last @ halving(last.shape[1]).T)
    return layers


def doubled(coarse, shape):
    return doubling(shape[0]) @ coarse @ doubling(shape[1]).T


def laplacian(picture):
    layers = gaussian(picture)
    pairs = zip(layers, layers[1:], strict=False)
    return [fine - doubled(coarse, fine.shape) for fine, coarse in pairs] + layers[-1:]


def by_definition(picture, alpha, beta, sigma):
    """Each coefficient is that of the whole picture, remapped about the Gaussian pyramid there."""
    layers = gaussian(picture)
    fine = [np.eye(side) for side in picture.shape]
    result = []
    for layer in layers[:-1]:
        coarse = [doubling(len(one)) @ halving(len(one)) @ one for one in fine]
        result.append(np.empty_like(layer))
        for (y, x), level in np.ndenumerate(layer):
            rows, columns = np.flatnonzero(coarse[0][y]), np.flatnonzero(coarse[1][x])
            near = picture[np.ix_(rows, columns)] - level
            size = np.abs(near)
            size = np.where(
                size <= sigma, sigma * (size / sigma) ** alpha, beta * (size - sigma) + sigma
            )
            near = np.sign(near) * size
            result[-1][y, x] = (
                fine[0][y, rows] @ near @ fine[1][x, columns]
                - coarse[0][y, rows] @ near @ coarse[1][x, columns]
            )
        fine = [halving(len(one)) @ one for one in fine]
    picture = layers[-1]
    for layer in reversed(result):
        picture = layer + doubled(picture, layer.shape)
    return picture


def scene(rows, columns):
    """A slope, a disc, ripples and grain, in 8 bits."""
    y, x = np.mgrid[:rows, :columns] / max(rows, columns)
    picture = 0.1 + 0.3 * x + 0.5 * (np.hypot(x - 0.5, y - 0.4) < 0.25) + 0.05 * np.sin(60 * x * y)
    return np.float32(np.round(255 * (picture + 0.02 * y * noise(rows, columns))) / 255)


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((67, 90), np.float64), ((1, 5), np.float32), ((2, 2), np.float32), ((500, 611), np.float32)],
)
def test_pyramids(run, shape, dtype):
    picture = noise(*shape, dtype=dtype)
    np.save(run.folder / "in.npy", picture)
    rounding = 20 * np.finfo(dtype).eps
    for build in gaussian, laplacian:
        app(run, "laplacian", f"--pyramid={build.__name__}", "--memory=1", "in.npy", "layer.npy")
        wanted = build(picture)
        assert len(list(run.folder.glob("layer-*.npy"))) == len(wanted)
        for index, layer in enumerate(wanted):
            assert np.abs(np.load(run.folder / f"layer-{index}.npy") - layer).max() < rounding
    again = compute(run, "laplacian", "--collapse", "--memory=1", "layer.npy")
    assert again.dtype == dtype and np.abs(again - picture).max() < rounding


@pytest.mark.parametrize("dtype", [np.float32, *thorough(np.float64)])
@pytest.mark.parametrize(
    ("alpha", "beta", "sigma"), [(0.25, 1, 0.4), (0.5, 0.5, 0.1), (4, 1, 0.2), (1, 0, 0.15)]
)
def test_filter_against_its_definition(run, alpha, beta, sigma, dtype):
    picture = scene(45, 64).astype(dtype)
    options = f"--alpha={alpha}", f"--beta={beta}", f"--sigma={sigma}"
    found, wanted = (
        compute(run, "laplacian", *options, picture),
        by_definition(picture, alpha, beta, sigma),
    )
    assert -20 * np.log10(rms(found - wanted)) > 35
    assert rms(found - wanted) < rms(picture - wanted) / 5


def test_batches_and_bands_change_nothing(run):
    picture, options = scene(400, 531), ("--alpha=0.5", "--references=11")
    whole = compute(run, "laplacian", *options, picture)
    for mebibytes in 1, 12:
        split = compute(run, "laplacian", *options, f"--memory={mebibytes}", picture)
        assert np.abs(split - whole).max() < 1e-5


@pytest.mark.parametrize("side", [100, *thorough(3072)])
def test_ones_change_nothing(run, side):
    picture = noise(side, side, 4, dtype=np.uint8)
    Image.fromarray(picture).save(run.folder / "in.png")
    app(run, "laplacian", "--alpha=1", "--beta=1", "in.png", "out.png")
    assert np.array_equal(Image.open(run.folder / "out.png"), picture)


def test_a_flat_picture_stays_flat(run):
    found = compute(run, "laplacian", "--alpha=0.25", np.full((30, 30), 0.3, np.float32))
    assert np.abs(found - 0.3).max() < 1e-6


def test_refusals(run):
    np.save(run.folder / "in.npy", 1e6 * noise(8, 8))
    refused(run, "--sigma is 0.2, too small", "laplacian", "--alpha=0.5", "in.npy", "out.npy")
    np.save(run.folder / "x-0.npy", noise(4, 4))
    refused(run, "x-1.npy: No such file", "laplacian", "--collapse", "x.npy", "out.npy")
    np.save(run.folder / "x-1.npy", noise(3, 2))
    refused(run, r"layer 1 must be \(2, 2", "laplacian", "--collapse", "x.npy", "out.npy")


def test_small_layers_take_all_references_in_one_launch(run):
    """So their launches widen with the references, and are no more in number."""
    np.save(run.folder / "in.npy", noise(64, 64))
    widths = []
    for references in (4, 256):
        words = command("laplacian", "--alpha=0.5", f"--references={references}", "in.npy", "o.npy")
        options = ["--check=api", "--as-device=nvidia-h200", "--trace=trace.json"]
        assert run.program(*words, options=options).status == 0
        events = json.loads((run.folder / "trace.json").read_text())["traceEvents"]
        widths.append([event["args"]["global"][0] for event in events if event["name"] == "reduce"])
    few, many = widths
    assert len(few) == len(many)
    # The last makes the 2x2 layer, with a work-item for each of its rows.
    assert many[-1] == 2 * 256
