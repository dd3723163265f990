"""Which bytes are set, through kernels and through the host's commands."""

import pytest
from marked import check_marks

KIND = "uninitialized-read"


def test_private_values(run):
    text = """typedef struct { char tag; int value; } pair;
    void give(int *to) { *to = 1; }
    int pass(int value) { return value; }
    kernel void k(global int *out, int n) {
        int never, sometimes, given, some[4];
        if (n) sometimes = 1;
        give(&given);
        some[1] = n;
        pair half_set, copy;
        half_set.tag = 1;
        copy = half_set;
        int3 three = n;
        int4 four;
        four.xy = n;
        int copied = pass(never);
        out[0] = given + some[n + 1] + copy.tag + three.z + (four.yx * 2).x;
        out[1] = sometimes + 1; // error
        out[2] = some[n] + 1; // error
        out[3] = copy.value + 1; // error
        out[4] = (four * 2).z; // error
        if (copied) out[5] = 1; // error
    }"""
    check_marks(run, KIND, text, "buffer(8), 0", build="-w")


def test_local_memory_starts_unset_in_each_group(run):
    text = """kernel void k(global int *out, local int *given) {
        local int own[4];
        int id = get_local_id(0), sum = 0;
        given[id] = id;
        if (get_group_id(0) == 0) own[id] = id;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = given[3 - id] + 1;
        sum += given[4 + id];
        if (sum) out[get_global_id(0)] = 0; // error
        out[get_global_id(0)] = own[id] + 1; // error
    }"""
    outcome = check_marks(run, KIND, text, "buffer(8), Local(32), size=(8,), group=(4,)")
    assert [finding["count"] for finding in outcome.findings] in ([8, 4], [4, 8])


def test_what_reaches_no_use_is_no_fault(run):
    text = """typedef struct { float a, b; } two;
    float4 curve(float4 v) { return v * v + sqrt(v); }
    void scale(float *to, float by) { *to = by * 2; }
    kernel void k(global float *out, int n) {
        local float tile[2];
        float never, dead = never * 2, kept = 0, list[2] = {dead, 1};
        float4 colour, cosine;
        colour.xyz = n + 1;
        colour *= 2;
        two pair = {1, never + 1};
        scale(&kept, never);
        tile[0] = never + 1, tile[1] = 2, tile[0] += 1;
        if (n) out[0] = dead;
        dead = 1;
        int4 lanes = (int4)(1, 2, 3, as_int(never));
        out[1] = dead + list[1] + pair.a + tile[1] + curve(colour).z + sincos(colour, &cosine).x;
        vstore4(select(colour, 0, (int4)(0, 0, 0, n - 1)), 1, out);
        vstore4((int4)(1, 1, 1, n) > 0 ? colour + 1 : 0, 1, out);
        vstore4(cross(colour, colour) + shuffle(colour, (uint4)(n, 1, 2, 1)), 1, out);
        vstore4(convert_float4(lanes & (int4)(-1, -1, -1, n)), 1, out);
        out[2] = as_long2(lanes).x + dot(colour.xyz, 1) + (n && never > 0);
    }"""
    check_marks(run, KIND, text, "buffer(8), 0", build="-w")


def test_what_is_computed_is_followed_to_its_use(run):
    text = """typedef struct { float a, b; } two;
    void scale(float *to, float by) { *to = by * 2; }
    kernel void k(global float *out, int n) {
        local float tile[2];
        float a, b, c, d, kept = 0, list[2] = {a + 1, 1};
        int e, own = own + 1;
        float4 colour;
        colour.xyz = n;
        two pair = {1, b + 1};
        scale(&kept, c);
        tile[0] += 1;
        float copy = d, sum = tile[0];
        e++;
        out[0] = list[n]; // error
        out[1] = pair.b; // error
        out[2] = kept; // error
        out[3] = sum; // error
        out[4] = length(colour); // error
        out[5] += copy; // error
        out[6] = out[e & 1]; // error
        while (own & n); // error
    }"""
    outcome = check_marks(run, KIND, text, "buffer(8), 0", build="-w")
    read_at = {f["source"][-1]["line"]: f["source"][0]["line"] for f in outcome.findings}
    assert read_at == {14: 5, 15: 9, 16: 10, 17: 11, 18: 18, 19: 12, 20: 13, 21: 6}


def test_texels(run):
    text = """constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void paint(write_only image2d_t picture) { write_imagef(picture, (int2)(1, 0), 1); }
    kernel void k(global float *out, read_only image2d_t picture) {
        out[0] = read_imagef(picture, (int2)(1, 0)).x + read_imagef(picture, edge, (float2)(3.5f, 2)).y;
        float4 dropped = read_imagef(picture, (int2)(0, 0));
        out[1] = read_imagef(picture, edge, (float2)(2.5f, 0)).x + 1;
    }"""
    script = f"""
    shape = sizes(CL_MEM_OBJECT_IMAGE2D, 4, 3, *[0] * 6)
    picture = Handle(cl.CreateImage(context, 0, ints(CL_RGBA, CL_FLOAT), shape, None, None))
    row = ints(*[0] * 16)
    ok(cl.EnqueueWriteImage(queue, picture, 1, sizes(0, 2, 0), sizes(4, 1, 1), 0, 0, row, 0, None, None))
    launch(kernel({text!r}, name="paint"), picture)
    launch(kernel({text!r}), buffer(2), picture)
    """
    finding = run.script(script, ["--check=uninit"]).only(KIND)
    assert "`picture`" in finding["message"] and finding["source"][0]["line"] == 6


# What is done to `fresh`, which has 512 ints, and how many of them are then set.
COMMANDS = {
    "write": ("cl.EnqueueWriteBuffer(queue, fresh, 1, 8, 40, data, *NO_WAITS)", 10),
    "fill": ("cl.EnqueueFillBuffer(queue, fresh, data, 4, 16, 80, *NO_WAITS)", 20),
    "copy": ("cl.EnqueueCopyBuffer(queue, buffer(8), fresh, 0, 100, 32, *NO_WAITS)", 8),
    "copy of unset bytes": (
        "cl.EnqueueFillBuffer(queue, fresh, data, 4, 0, 2048, *NO_WAITS);"
        "cl.EnqueueCopyBuffer(queue, make(), fresh, 0, 100, 32, *NO_WAITS)",
        504,
    ),
    "rectangle": (
        "cl.EnqueueWriteBufferRect(queue, fresh, 1, sizes(4, 1, 0), sizes(0, 0, 0), sizes(12, 5, 1),"
        " 64, 0, 0, 0, data, *NO_WAITS)",
        15,
    ),
    "writable map": (
        "cl.EnqueueUnmapMemObject(queue, fresh, cl.EnqueueMapBuffer(queue, fresh, 1, CL_MAP_WRITE,"
        " 64, 128, *NO_WAITS, None), *NO_WAITS)",
        32,
    ),
    "sub-buffer": ("launch(clear, part(fresh, 1024, 512), size=(100,))", 100),
    "kernel, then a copy": (
        "other = make(); launch(scatter, other, buffer(8), size=(8,));"
        "cl.EnqueueCopyBuffer(queue, other, fresh, 0, 0, 2048, *NO_WAITS)",
        8,
    ),
    "kernel that copies": (
        "other = make(); launch(clear, other, size=(7,)); launch(move, fresh, other, size=(512,))",
        7,
    ),
}

PROGRAM = """
kernel void clear(global int *p) { p[get_global_id(0)] = 0; }
kernel void scatter(global int *p, global int *at) { p[at[get_global_id(0)]] = 0; }
kernel void move(global int *to, global int *from) { to[get_global_id(0)] = from[get_global_id(0)]; }
kernel void use(global int *p, global int *out) { atomic_add(out, p[get_global_id(0)] + 1); }"""

START = f"""
NO_WAITS, data = (0, None, None), ints(*range(512))
program = built(source({PROGRAM!r}))
clear, scatter, move, use = (cl.CreateKernel(program, name, None) for name in "clear scatter move use".split())
make = lambda: Handle(cl.CreateBuffer(context, 0, 2048, None, None))
fresh = make()
"""


@pytest.mark.parametrize("name", COMMANDS)
def test_commands_set_their_bytes(run, name):
    commands, count = COMMANDS[name]
    script = f"{START}{commands}\nlaunch(use, fresh, buffer(1), size=(512,))"
    assert run.script(script, ["--check=uninit"]).only(KIND)["count"] == 512 - count


def test_unset_variable_spoils_a_buffer_that_was_set(run):
    text = "kernel void k(global int *p) { int x; if (get_global_id(0)) x = 1; p[get_global_id(0)] = x; }"
    script = f"out = buffer(8)\nlaunch(kernel({text!r}, '-w'), out, size=(8,))\nread(out)"
    assert run.script(script, ["--check=uninit"]).only(KIND)["severity"] == "warning"


def test_coarse_svm_starts_unset(run):
    script = f"""{START}
fresh = Pointer(cl.SVMAlloc(context, CL_MEM_READ_WRITE, 2048, 0))
cl.EnqueueSVMMemFill(queue, fresh, data, 4, 400, *NO_WAITS)
launch(use, fresh, buffer(1), size=(512,))"""
    assert run.script(script, ["--check=uninit"]).only(KIND)["count"] == 412


@pytest.mark.parametrize("items", [511, 512])
def test_read_back_of_what_nothing_wrote_is_a_warning(run, items):
    script = f"{START}launch(clear, fresh, size=({items},))\nread(fresh)"
    outcome = run.script(script, ["--check=uninit"])
    if items == 512:
        outcome.assert_clean()
    else:
        assert (outcome.status, outcome.only(KIND)["severity"]) == (0, "warning")


def test_branch_on_an_unset_variable_between_barriers(run):
    text = """kernel void k(global int *out, local int *tile) {
        int never; tile[get_local_id(0)] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (never) out[get_global_id(0)] = tile[0];
        barrier(CLK_LOCAL_MEM_FENCE); }"""
    script = f"launch(kernel({text!r}), buffer(8), Local(32), size=(8,), group=(8,))"
    finding = run.script(script, ["--check=uninit"]).only(KIND)
    assert "`never`" in finding["message"] and finding["source"][0]["line"] == 4
