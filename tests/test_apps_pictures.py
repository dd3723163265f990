"""JPEG and TIFF files against Pillow and tifffile, and the white of floating-point pictures."""

import io

import numpy as np
import pytest
import tifffile
from apps_support import app, compute, noise, refused, said_and_computed, with_files
from PIL import Image, ImageCms, ImageOps

COLOUR = noise(37, 50, 3, dtype=np.uint8)
DEEP = noise(37, 50, 3, dtype=np.uint16)
PHOTO = Image.fromarray(COLOUR[:4, :5]).resize((50, 37), Image.BICUBIC)
ORIENTATION = 274


def saved(picture, kind, **options):
    stream = io.BytesIO()
    picture.save(stream, kind, **options)
    return stream.getvalue()


def luma(picture):
    values = np.array(picture.convert("RGB") if isinstance(picture, Image.Image) else picture)
    return (
        values
        if values.ndim == 2
        else (values[..., :3].astype(int) @ [299, 587, 114] + 500) // 1000
    )


def gray_pages(run, name):
    app(run, "gray", "--luma", name, "out.TIF")
    with tifffile.TiffFile(run.folder / "out.TIF") as file:
        return [page.asarray() for page in file.pages]


@pytest.mark.parametrize(("mode", "progressive"), [("RGB", True), ("L", False), ("CMYK", False)])
def test_jpeg(run, mode, progressive):
    picture = Image.merge(mode, (PHOTO.split() * 2)[: len(mode)])
    picture.save(run.folder / "IN.JPEG", progressive=progressive)
    wanted = Image.open(run.folder / "IN.JPEG")
    if mode == "CMYK":
        paper = 255.0 - np.array(wanted)
        wanted = np.round(paper[..., :3] * paper[..., 3:] / 255)
    assert np.array_equal(compute(run, "gray", "--luma", "IN.JPEG"), luma(wanted))


@pytest.mark.parametrize("orientation", range(9))
def test_jpeg_is_turned_upright(run, orientation):
    exif = Image.Exif()
    exif[ORIENTATION], exif.endian = orientation, "<>"[orientation % 2]
    PHOTO.save(run.folder / "in.jpg", exif=exif.tobytes())
    wanted = ImageOps.exif_transpose(Image.open(run.folder / "in.jpg"))
    assert np.array_equal(compute(run, "gray", "--luma", "in.jpg"), luma(wanted))


def test_a_photo_keeps_its_colours_and_their_profile(run):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    PHOTO.save(run.folder / "0.tif", icc_profile=profile)
    for before, after in ("0.tif", "1.png"), ("1.png", "2.JPG"), ("2.JPG", "3.tiff"):
        assert app(run, "laplacian", before, after).errors == ""
        given, made = Image.open(run.folder / before), Image.open(run.folder / after)
        assert made.info["icc_profile"] == profile
        wanted = saved(given, "jpeg", quality=95, subsampling=0) if after == "2.JPG" else None
        assert np.array_equal(made, Image.open(io.BytesIO(wanted)) if wanted else given)
    app(run, "gray", "--quality=30", "0.tif", "gray.jpg")
    made = Image.open(run.folder / "gray.jpg")
    assert made.mode == "L" and "icc_profile" not in made.info
    assert made.quantization == Image.open(io.BytesIO(saved(made, "jpeg", quality=30))).quantization


@pytest.mark.parametrize("whole_file", [{}, {"bigtiff": True, "byteorder": ">"}])
def test_pages_of_every_layout(run, whole_file):
    """They differ in size and type too, and a thumbnail lies among them."""
    gray, planes = DEEP[..., 0], np.moveaxis(DEEP, 2, 0)
    colours = 257 * noise(3, 256, dtype=np.uint8).astype(np.uint16)
    half = np.dstack([COLOUR // 4, np.full((37, 50), 85, np.uint8)])
    pages = [
        (COLOUR, {"rowsperstrip": 5, "compression": "zlib", "predictor": True}, COLOUR),
        (DEEP, {"tile": (16, 32)}, DEEP),
        (planes, {"photometric": "rgb", "planarconfig": "separate", "rowsperstrip": 8}, DEEP),
        (planes, {"photometric": "rgb", "planarconfig": "separate", "tile": (32, 16)}, DEEP),
        (half, {"photometric": "rgb", "extrasamples": ["assocalpha"]}, COLOUR // 4 * 3),
        (gray[:9, :3], {"photometric": "miniswhite"}, 65535 - gray[:9, :3]),
        (gray > 9999, {"photometric": "minisblack"}, 255 * (gray > 9999)),
        (COLOUR[..., 0], {"colormap": colours}, colours.T[COLOUR[..., 0]] // 257),
        (gray, {"extratags": [(ORIENTATION, "H", 1, 6)]}, np.rot90(gray, -1)),
        (gray, {"extratags": [(ORIENTATION, "H", 1, 0)]}, gray),
        (
            COLOUR[..., 0],
            {"colormap": colours, "extratags": [(ORIENTATION, "H", 1, 3)]},
            colours.T[COLOUR[::-1, ::-1, 0]] // 257,
        ),
    ]
    with tifffile.TiffWriter(run.folder / "in.tif", **whole_file) as file:
        for values, options, _ in pages:
            file.write(values, **options)
        file.write(COLOUR[::4, ::4], subfiletype=1)
    for found, (_, options, wanted) in zip(gray_pages(run, "in.tif"), pages, strict=True):
        assert np.array_equal(found, luma(wanted)), options


@pytest.mark.parametrize(
    ("mode", "compression"),
    [("RGB", "tiff_lzw"), ("CMYK", "packbits"), ("YCbCr", "jpeg"), ("1", "group4")],
)
def test_compressed_pages(run, mode, compression):
    pages = [PHOTO.convert(mode), PHOTO.rotate(180).convert(mode)]
    pages[0].save(
        run.folder / "in.tif", compression=compression, save_all=True, append_images=pages[1:]
    )
    given = Image.open(run.folder / "in.tif")
    for page, found in enumerate(compute(run, "gray", "--luma", "in.tif")):
        given.seek(page)
        assert np.abs(found - luma(given)).max() <= 1
    assert page == 1


@pytest.mark.parametrize("dtype", ["i1", ">i2", "u4", "i4", "f2", ">f4", "f8"])
def test_wide_and_signed_samples_keep_their_values(run, dtype):
    values = noise(2, 9, 11) * (1e6 if "4" in dtype else 30)
    values = (np.abs(values) if "u" in dtype else values).astype(dtype)
    tifffile.imwrite(run.folder / "in.tif", values, photometric="minisblack")
    assert app(run, "gray", "in.tif", "out.tif").errors == ""
    found = tifffile.imread(run.folder / "out.tif")
    assert found.dtype == np.float32 and np.allclose(found, values, rtol=1e-6, atol=0)


def test_twelve_bits_are_unpacked(run):
    tifffile.imwrite(run.folder / "in.tif", np.uint8([[0xFF, 0xF1, 0x11], [0x00, 0x0A, 0xAA]]))
    with tifffile.TiffFile(run.folder / "in.tif", mode="r+b") as file:
        file.pages[0].tags["BitsPerSample"].overwrite(12)
        file.pages[0].tags["ImageWidth"].overwrite(2)
    assert compute(run, "gray", "in.tif").tolist() == [[0xFFFF, 0x1111], [0, 0xAAAA]]


@pytest.mark.parametrize("imagej", [True, False])
def test_a_stack_with_one_directory(run, imagej):
    """ImageJ writes stacks past 4 GiB so."""
    stack = noise(5, 9, 11, dtype=np.uint16)
    tifffile.imwrite(
        run.folder / "in.tif",
        stack,
        imagej=imagej,
        truncate=True,
        byteorder=">",
        metadata={"axes": "ZYX"},
    )
    assert len(tifffile.TiffFile(run.folder / "in.tif").pages) == 1
    assert np.array_equal(gray_pages(run, "in.tif"), stack)


@pytest.mark.parametrize(
    ("options", "compression", "scale"),
    [((), 8, 1), (("--depth=16", "--compression=lzw"), 5, 257), (("--depth=32",), 1, 1 / 255)],
)
def test_depth_and_compression(run, options, compression, scale):
    pages = np.moveaxis(COLOUR, 2, 0)[:2]
    tifffile.imwrite(run.folder / "in.tif", pages)
    app(run, "laplacian", *options, "in.tif", "out.tif")
    made = Image.open(run.folder / "out.tif")
    made.seek(1)
    assert made.n_frames == 2 and made.tag_v2[259] == compression
    assert np.allclose(made, pages[1] * float(scale), rtol=0, atol=1e-5)


def tiff(values, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, values, **options)
    return stream.getvalue()


JPEG, PACKED = saved(PHOTO, "jpeg"), tiff(COLOUR // 64, compression="zlib")
BAD = {
    "png.jpg": (saved(PHOTO, "png"), "not a JPEG file"),
    "short.jpg": (JPEG[:-100], "truncated"),
    "progressive.jpg": (saved(PHOTO, "jpeg", progressive=True)[:-100], "truncated"),
    "gap.jpg": (JPEG[:-200] + JPEG[-2:], "damaged"),
    "jpeg.tif": (JPEG, "not a TIFF file"),
    "short.tif": (tiff(COLOUR)[:-100], "truncated"),
    "short-stack.tif": (tiff(noise(5, 9, 11))[:-500], "truncated"),
    "scrambled.tif": (PACKED[:-200] + bytes(200), "damaged"),
    "complex.tif": (tiff(noise(5, 5, dtype=np.complex64)), "complex"),
    "preview.tif": (tiff(COLOUR, subfiletype=1), "only previews"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_files(run, name):
    (run.folder / name).write_bytes(BAD[name][0])
    refused(run, f"{name}: .*{BAD[name][1]}", "gray", name, "out.tif")


def test_what_an_output_cannot_hold(run):
    with tifffile.TiffWriter(run.folder / "in.tif") as file:
        file.write(COLOUR)
        file.write(COLOUR[:9])
    refused(run, "2 pages, and only .tif and .npy", "gray", "in.tif", "out.png")
    refused(run, "page 2 has the shape", "gray", "in.tif", "out.npy")
    refused(run, "--pyramid takes one", "laplacian", "--pyramid=gaussian", "in.tif", "out.npy")
    refused(run, "has 8 bits", "gray", "--depth=16", "in.tif", "out.jpg", status=2)
    refused(run, "only .tif and .npy", "gray", "--depth=32", "in.tif", "out.png", status=2)


@pytest.mark.parametrize(
    ("white", "dtype", "options"),
    [(1, "f4", ()), (255, "f8", ()), (65535, "f4", ()), (4095, "f4", ("--white=4095",))],
)
def test_the_white_of_floats(run, white, dtype, options):
    values = (DEEP / 65535 * white).astype(dtype)
    said = app(run, "gray", *options, *with_files(run, [values]), "out.png").errors
    assert (f"0 to {white} is taken" in said) == (white in (255, 65535))
    levels = 65535 if white > 255 else 255
    assert np.abs(Image.open(run.folder / "out.png") - values.mean(2) / white * levels).max() < 0.51


@pytest.mark.parametrize("dtype", [np.float32, np.int16])
def test_the_filter_follows_the_white(run, dtype):
    picture = np.array(PHOTO)
    wanted = compute(run, "laplacian", "--alpha=2", picture)
    assert np.abs(wanted - picture).max() > 3
    assert np.array_equal(compute(run, "laplacian", "--alpha=2", picture.astype(dtype)), wanted)


def test_a_dark_first_page_does_not_decide_the_white(run):
    tifffile.imwrite(run.folder / "in.tif", np.float32([np.ones((5, 6)), np.full((5, 6), 200)]))
    app(run, "gray", "--depth=8", "in.tif", "out.tif")
    assert tifffile.imread(run.folder / "out.tif")[:, 0, 0].tolist() == [1, 200]


@pytest.mark.parametrize(
    "job",
    [
        "fft",
        "gray",
        "laplacian --precision=float",
        "resample --rate=1 --input-rate=2",
        "tomography project",
        "tomography reconstruct",
        "vector square --precision=float",
    ],
)
def test_doubles_past_the_range_of_float(run, job):
    refused(run, "reach 1e.60, past the range", *job.split(), np.full((8, 8), 1e60), "out.npy")
    refused(run, "1e-60, below the range", *job.split(), np.full((8, 8), 1e-60), "out.npy")


def test_results_past_the_range_of_float(run):
    large = np.full((8, 8), 3e38, np.float32)
    for job in "fft", "gray", "tomography project":
        refused(run, "result overflows", *job.split(), large, "out.npy")
    said, squares = said_and_computed(run, "vector", "square", large)
    assert "overflows" in said and np.isinf(squares).all()
