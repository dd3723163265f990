"""Image accesses: those that the specification leaves undefined, and their defined neighbours."""

import pytest

PLAIN = "sampler(0, CL_ADDRESS_NONE, CL_FILTER_NEAREST)"
FLAT = "CL_MEM_OBJECT_IMAGE2D, CL_FLOAT, 4, 3"


def run_access(run, declaration, access, picture, sampler):
    text = (
        "constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n"
        "constant sampler_t bare = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;\n"
        f"kernel void k(global int *out, {declaration} picture, sampler_t given) {{ {access}; }}"
    )
    return run.script(f"launch(kernel({text!r}), buffer(1), image({picture}), {sampler})")


def reading(arguments, suffix="f"):
    return f"*out = read_image{suffix}(picture, {arguments}).x"


@pytest.mark.parametrize(
    ("declaration", "access", "picture", "sampler", "words"),
    [
        ("image2d_t", reading("(int2)(4, 0)"), FLAT, PLAIN, "x = 4, outside its width of 4"),
        ("image2d_t", reading("bare, (int2)(0, -1)"), FLAT, PLAIN, "y = -1"),
        ("image2d_t", reading("given, (float2)(0, 3.5f)"), FLAT, PLAIN, "y = 3.5"),
        ("write_only image2d_t", "write_imagef(picture, (int2)(0, 3), 0)", FLAT, PLAIN, "writes"),
        (
            "image3d_t",
            reading("(int4)(0, 0, 2, 0)"),
            "CL_MEM_OBJECT_IMAGE3D, CL_FLOAT, 4, 3, 2",
            PLAIN,
            "depth of 2",
        ),
        (
            "image1d_array_t",
            reading("(int2)(0, 2)"),
            "CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_FLOAT, 4, layers=2",
            PLAIN,
            "layer = 2",
        ),
        ("image2d_t", reading("(int2)(0)", "ui"), FLAT, PLAIN, "channel type is CL_FLOAT"),
        (
            "image2d_t",
            reading("given, (int2)(0)"),
            FLAT,
            "sampler(0, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR)",
            "integer coordinates",
        ),
        (
            "image2d_t",
            reading("given, (float2)(0)"),
            FLAT,
            "sampler(1, CL_ADDRESS_NONE, CL_FILTER_NEAREST)",
            None,
        ),
        (
            "image2d_t",
            reading("given, (float2)(7)"),
            FLAT,
            "sampler(1, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR)",
            None,
        ),
        ("image2d_t", reading("edge, (int2)(-9, 9)"), FLAT, PLAIN, None),
        ("image2d_t", reading("(bare), (int2)(3, 2)"), FLAT, PLAIN, None),
        (
            "image1d_array_t",
            reading("given, (int2)(0, 9)"),
            "CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_FLOAT, 4, layers=2",
            PLAIN,
            None,
        ),
    ],
)
def test_access(run, declaration, access, picture, sampler, words):
    outcome = run_access(run, declaration, access, picture, sampler)
    if words:
        assert words in outcome.only("image-access")["message"]
    else:
        outcome.assert_clean()


def test_reading_a_write_only_image(run):
    """Some drivers refuse the argument or the launch, and others run it."""
    text = "kernel void k(global int *out, image2d_t picture) { *out = read_imagef(picture, (int2)(0)).x; }"
    picture = f"image({FLAT}, flags=CL_MEM_WRITE_ONLY)"
    outcome = run.script(f"launch(kernel({text!r}), buffer(1), {picture})", ["--check=api,bounds"])
    assert "CL_MEM_WRITE_ONLY" in outcome.findings[0]["message"], outcome.errors
    assert ("access-flags" in [f["kind"] for f in outcome.findings]) == (outcome.coverage[1] == 1)
