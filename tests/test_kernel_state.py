"""A finding's launch, values and stack, in each form of a report."""

import json

from support import STORED

TYPED = """typedef struct { char tag; short2 at; struct { double weights[2]; } inner; } box;
kernel void k(global int *out, local int *tile, global int *none, read_only image2d_t picture,
              int side, uint most, float scale, float2 step, box bounds) { out[side] = 1; }"""


def test_launch_has_the_arguments_as_they_were(run):
    """The arguments are set again while the faulty launch waits."""
    outcome = run.script(f"""
        k = kernel({TYPED!r})
        picture = image(CL_MEM_OBJECT_IMAGE2D, CL_FLOAT, 5, 3)
        ok(cl.SetKernelArg(k, 7, 8, struct.pack("2f", 16777216, float("-inf"))))
        ok(cl.SetKernelArg(k, 8, 24, struct.pack("b3x2h2d", -3, 7, -8, 0.1, 1 / 3)))
        launch(k, buffer(2), Local(12), Handle(0), picture, 0, 0, 0.0)
        set_arguments(k, buffer(2), Local(12), Handle(0), picture, -1, -1, 0.1)
        gate = cl.CreateUserEvent(context, None)
        ok(enqueue(k, size=(4, 2), group=(2, 1), offset=(0, 9), waits=[gate]))
        set_arguments(k, buffer(5), Local(4), Handle(0), picture, 1, 1, 1.0)
        ok(cl.SetUserEventStatus(gate, 0))
        ok(cl.Finish(queue))
    """)
    box = "{tag = -3, at = (7, -8), inner.weights = (0.1, 0.3333333333333333)}"
    assert outcome.only("out-of-bounds")["launch"] == {
        "number": 2,
        "global": [4, 2],
        "local": [2, 1],
        "offset": [0, 9],
        "arguments": [
            {"name": "out", "value": "8 bytes", "kind": "buffer"},
            {"name": "tile", "value": "12 bytes", "kind": "local"},
            {"name": "none", "value": "NULL", "kind": "buffer"},
            {"name": "picture", "value": "5x3 pixels", "kind": "image"},
            {"name": "side", "value": "-1"},
            {"name": "most", "value": "4294967295"},
            {"name": "scale", "value": "0.1"},
            {"name": "step", "value": "(16777216.0, -inf)"},
            {"name": "bounds", "value": box},
        ],
    }
    assert "   = launch 2, at " in outcome.errors
    assert ", with side = -1, most = 4294967295, scale = 0.1, step = (" in outcome.errors


STATE = {
    "stack": [
        {"function": "AT", "file": "kernel.cl", "line": 2, "is_macro": True},
        {"function": "sample", "file": "kernel.cl", "line": 31},
        {"function": "project", "file": "kernel.cl", "line": 44},
    ],
    "values": [{"name": "at", "value": "4032"}, {"name": "row", "value": "63"}],
    "launch": {
        "number": 3,
        "global": [64, 16],
        "local": [8, 8],
        "arguments": [
            {"name": "picture", "value": "16384 bytes", "kind": "buffer"},
            {"name": "side", "value": "64"},
        ],
    },
}


def report_with_state(run):
    report = json.loads((STORED / "report-first.json").read_text())
    report["findings"][0] |= STATE
    (run.folder / "state.json").write_text(json.dumps(report))
    return "state.json"


def test_stored_state_is_printed_and_converted(run):
    outcome = run.subcommand("report", "--sarif=out.sarif", report_with_state(run))
    lines = [
        "here at = 4032, row = 63",
        "in macro `AT` at kernel.cl:2, used at kernel.cl:31",
        "in `sample`, called at kernel.cl:44",
        "launch 3, at host.c:58, with side = 64",
    ]
    assert "".join(f"   = {line}\n" for line in lines) in outcome.output
    assert {member: outcome.findings[0][member] for member in STATE} == STATE
    result = json.loads((run.folder / "out.sarif").read_text())["runs"][0]["results"][0]
    assert "\n".join([*lines[:3], "launch 3, with side = 64"]) in result["message"]["text"]
    assert result["properties"] == {"values": STATE["values"], "launch": STATE["launch"]}
    places = [frame["location"]["physicalLocation"] for frame in result["stacks"][1]["frames"]]
    assert [place["region"]["startLine"] for place in places] == [2, 31, 44]
