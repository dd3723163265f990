"""A hint says what the numbers of its finding suggest, and there is none otherwise."""

# An access; the elements of `a`; the range and the group; and the hint.
OUTSIDE = [
    ("a[x] = 1", 10, (16,), None, "the range has 16 work-items, and `a` has 10 elements: 6 too few"),
    (
        "a[3 * x + 1] = 1", 16, (8,), None,
        "the last 3 work-items of the range are outside; at 3 elements for each, all 8 need 23, "
        "and `a` has 16",
    ),
    (
        "a[x - 2] = 1", 8, (8,), None,
        "the first 2 work-items of the range are outside, as if the index were the id less 2",
    ),
    (
        "a[x] = 1", 4, (16,), None,
        "`a` has one byte for each of the 16 work-items, and one int takes 4; sizes are given in bytes",
    ),
    (
        "vstore4((int4)1, x, a)", 10, (3,), None,
        "`a` has 10 elements, which is no multiple of 4; take the rest one at a time, or pad it to 12",
    ),
    (
        "a[(uint)x - 1] = 1", 8, (8,), None,
        "index 4294967295 is -1 as a signed number, so an unsigned subtraction has wrapped round",
    ),
    (
        "a[y * 6 + x] = 1", 18, (3, 6), None,
        "the range is 3x6, and `a`, as it is indexed, is 6 wide and 3 high: width and height look "
        "swapped",
    ),
    (
        "flat[own] = 1", 1, (32,), (16,),
        "a work-group has 16 work-items, and `flat` has 12 elements: 4 too few",
    ),
    (
        "rows[0][y + 4] = 1", 1, (1,), None,
        "`rows[0]` is one row of 3 elements, and index 4 runs 2 over its end",
    ),
    ("a[x % 3 ? 0 : 50] = 1", 8, (8,), None, ""),
    ("a[x + 100] = 1", 8, (8,), None, ""),
    (
        "write_imagef(picture, (int2)(x, y), (float4)0)", 1, (3, 5), None,
        "the range is 3x5, and `picture` is 5 wide and 3 high: width and height look swapped",
    ),
    (
        "write_imagef(picture, (int2)(x, y), (float4)0)", 1, (8, 3), None,
        "the range has 8 work-items in dimension 0, which is 3 more than the width of `picture`",
    ),
]  # fmt: skip

RACES = [
    (
        "if (x + y < 5) a[y * 4 + x] = x", 16, (5, 2), None,
        "`a` is indexed in rows of 4 elements, and the range is 5 wide: x = 4 runs over its row into "
        "a later one",
    ),
    (
        "for (int i = 0; i < 3 + (x == 1); i++) *(rows[own] + i) = x", 1, (4,), (4,),
        "`rows` has rows of 3 elements; work-item 1 seems to run over its row, at index 3, into that "
        "of work-item 2",
    ),
    (
        "for (int i = 0; i < 5 + (x == 2); i++) a[5 * x + i] = x", 20, (4,), (4,),
        "`a` has 5 elements for each work-item; work-item 2 seems to run over its row, at index 5, "
        "into that of work-item 3",
    ),
    (
        "if (own == 3) a[own] = x", 8, (8,), (4,),
        "3 is the local id of both, and each group has one such; the index may be meant to be the "
        "global id",
    ),
    ("a[4] = x", 8, (2,), (2,), ""),
]  # fmt: skip


def check_hints(run, rows, group):
    """Each row is a line of one kernel, and has a launch of its own."""
    text = "kernel void k(global int *a, write_only image2d_t picture, int row) { "
    text += "local int flat[12], rows[4][3]; "
    text += "int x = get_global_id(0), y = get_global_id(1), own = get_local_id(0);"
    text += "".join(f"if (row == {i}) {{ {row[0]}; }}\n" for i, row in enumerate(rows)) + "}"
    script = f"""
        k, picture = kernel({text!r}), image(CL_MEM_OBJECT_IMAGE2D, CL_FLOAT, 5, 3)
        for i, (_, count, size, group, _) in enumerate({rows!r}):
            launch(k, buffer(count), picture, i, size=size, group=group)
    """
    outcome = run.script(script, [f"--check={group}"])
    hints = [(finding["source"][0]["line"], finding["hint"]) for finding in outcome.findings]
    assert hints == [(line, row[-1]) for line, row in enumerate(rows, 1)]


def test_accesses_outside(run):
    check_hints(run, OUTSIDE, "bounds")


def test_races(run):
    check_hints(run, RACES, "race")


def test_read_back_of_a_buffer_that_is_half_written(run):
    script = """
        half = cl.CreateBuffer(context, 0, 32, None, None)
        ok(cl.EnqueueWriteBuffer(queue, half, 1, 0, 12, ints(1, 2, 3), 0, None, None))
        read(half)
    """
    finding = run.script(script, ["--check=uninit"]).only("uninitialized-read")
    assert finding["hint"] == "what was written ends after 12 of its 32 bytes"
