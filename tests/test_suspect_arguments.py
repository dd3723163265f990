"""Arguments that a kernel never reads, and buffers that kernels take as different types."""

from marked import check_marks

UNUSED = """int inner(int ignored, int used) { return used; }
int outer(int passed, int used) { return inner(passed + 1, used); }
kernel void k(global int *out,
              global int *spare, // warning
              int never, // warning
              float scale, // warning
              int handed, // warning
              int overwritten, // warning
              int shadowed, // warning
              int zero,
              int used,
              int silenced,
              int measured,
              __attribute__((unused)) int marked) {
    (void)silenced;
    overwritten = 1;
    for (int shadowed = 0; shadowed < 2; shadowed++)
        out[shadowed] = outer(handed, used) + sizeof measured;
}"""

KERNELS = """#define I get_global_id(0)
kernel void count(global int *p) { p[I] = I + 1; }
kernel void ramp(global float *p) { p[I] = I * 0.5f; }
kernel void clear(global int *p) { int none = 0; p[I] = none; }
kernel void pack(global int *p) { p[I] = as_int(I * 0.5f); }
kernel void twice(global float *p) { p[I] *= 2; }
kernel void sum(global const float *p, global float *out) { float x = p[I]; out[I] = x + 1; }
kernel void pick(global const int *p, global int *out) { out[I] = p[I * I % 7] + 1; }
kernel void move(global const float *p, global float *out) { float x = p[I]; out[I] = x; }
kernel void reuse(global float *p, global float *out) { p[I] = I * 2.0f; out[I] = p[I] + 1; }
"""

# Each line starts with a new buffer, `p`; and then come the kernels that draw a warning.
SEQUENCES = [
    ("go('count', p); go('sum', p, out)", ["sum"]),
    ("go('count', p); go('twice', p)", ["twice"]),
    ("go('ramp', p); go('pick', p, out)", ["pick"]),
    ("go('count', p, size=(64,)); write(p, 0); go('sum', part(p, 128, 32), out)", ["sum"]),
    ("p = svm(64); go('count', p); go('sum', p, out)", ["sum"]),
    ("go('count', p); go('ramp', p); go('sum', p, out)", []),
    ("go('count', p); go('clear', p); go('sum', p, out)", []),
    ("go('pack', p); go('sum', p, out)", []),
    ("go('count', p); go('move', p, out); go('reuse', p, out)", []),
    ("go('count', p); write(p, 0); go('sum', p, out)", []),
    ("go('count', p); copy(out, p); go('sum', p, out)", []),
    ("go('ramp', p); go('count', p, offset=(8,)); go('sum', p, out)", []),
]

SET_UP = f"""program, out = built(source({KERNELS!r})), buffer(64)
def go(name, *arguments, size=(8,), **shape):
    launch(cl.CreateKernel(program, name, None), *arguments, size=size, **shape)
def write(to, at):
    ok(cl.EnqueueWriteBuffer(queue, to, 1, at, 32, ints(*[0] * 8), 0, None, None))
def copy(source, to):
    ok(cl.EnqueueCopyBuffer(queue, source, to, 0, 0, 32, 0, None, None))
"""


def test_unused_arguments(run):
    given = "buffer(2), buffer(2), -24, 0.5, 3, 4, 5, 0, 7, 8, 9, 10"
    outcome = check_marks(run, "unused-argument", UNUSED, given, ["--check=suspect"])
    messages = [finding["message"] for finding in outcome.findings]
    assert "kernel `k` never reads its argument `never`, which is set to -24" in messages
    assert "kernel `k` never reads its argument `scale`, which is set to 0.5" in messages


def test_buffer_types(run):
    script = SET_UP + "\n".join(f"p = buffer(64); {line}" for line, _ in SEQUENCES)
    outcome = run.script(script, ["--check=suspect"])
    found = [finding["kernel"] for finding in outcome.findings for _ in range(finding["count"])]
    assert sorted(found) == sorted(name for _, names in SEQUENCES for name in names), outcome.errors
    first = next(finding for finding in outcome.findings if finding["kernel"] == "sum")
    assert first["message"] == (
        "kernel `sum` reads `p` as `float`, but kernel `count` wrote those bytes as `int`"
    )
    assert [place["line"] for place in first["source"]] == [7, 2]
