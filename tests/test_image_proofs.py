"""An image's shadows are left out only where they would have found nothing."""

import random
import re

import pytest

WRITER = """kernel void k(write_only {kind} picture, int n) {{
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if ({guard}) write_imagei(picture, {at}, (int4)(x + 8 * y + 64 * z));
}}"""
READER = """kernel void k(read_only {kind} picture, global int *out) {{
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (read_imagei(picture, {at}).x == -7) *out = 1;
}}"""
# The host's shape, the lengths of the axes, and the kernel's type and coordinates.
SHAPES = {
    "2d": ("CL_MEM_OBJECT_IMAGE2D, 6, 4, 0, 0", (6, 4, 1), "image2d_t", "(int2)({}, {})"),
    "layers": (
        "CL_MEM_OBJECT_IMAGE2D_ARRAY, 6, 4, 0, 2",
        (6, 4, 2),
        "image2d_array_t",
        "(int4)({}, {}, z, 0)",
    ),
}


def script_for(shape, writes):
    """Each write is to a new image, which is then read whole."""
    description, lengths, kind, at = SHAPES[shape]
    script = f"reader = kernel({READER.format(kind=kind, at=at.format('x', 'y'))!r})\n"
    for guard, x, y, size in writes:
        writer = WRITER.format(kind=kind, guard=guard, at=at.format(x, y))
        script += f"""
format, shape = ints(CL_RGBA, CL_SIGNED_INT16), sizes({description}, 0, 0, 0, 0)
picture = Handle(cl.CreateImage(context, 0, format, shape, None, None))
launch(kernel({writer!r}), picture, 5, size={(*size, lengths[2])})
launch(reader, picture, buffer(1), size={lengths})"""
    return script


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("guard", "size"),
    [("1", (6, 4)), ("x < get_image_width(picture) && y < get_image_dim(picture).y", (8, 8))],
)
def test_a_texel_for_each_work_item_needs_no_shadows(run, shape, guard, size):
    run.environment["CLSAN_KEEP_TWINS"] = str(run.folder)
    outcome = run.script(script_for(shape, [(guard, "x", "y", size)]), [])
    assert not [f for f in outcome.findings if f["kind"] != "leak"], outcome.errors
    twins = list(run.folder.glob("twin-*.cl"))
    assert len(twins) == 2
    for twin in twins:
        regions = re.findall(r"#define __CLSAN_(?:RACE|INIT)_SHADOWS (\w+)ul", twin.read_text())
        assert not int(regions[0], 16) & 1 and not int(regions[1], 16) & 1


@pytest.mark.parametrize("shape", SHAPES)
def test_proofs_hide_nothing(run, shape):
    pick = random.Random(shape).choice
    writes = [
        (
            pick(["1", "x < n", "x < get_image_width(picture)", "y < get_image_height(picture)"]),
            pick(["x", "x", "x / 2", "5 - x", "x + 1", "x % n"]),
            pick(["y", "y", "3 - y", "y & 2"]),
            pick([(6, 4), (6, 4), (7, 4), (6, 3), (12, 5)]),
        )
        for _ in range(5)
    ]
    proved, unproved = (
        sorted(
            (finding["launch"]["number"], finding["kind"], finding["count"])
            for finding in run.script(script_for(shape, writes), options).findings
            if finding["kind"] != "leak"
        )
        for options in ([], ["--no-proofs"])
    )
    assert proved == unproved
    assert {"data-race", "uninitialized-read"} <= {kind for _, kind, _ in proved}
