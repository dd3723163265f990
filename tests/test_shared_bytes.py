"""Memory objects that share bytes, and SVM that a kernel reaches with no argument."""

from null_driver import on_null_driver

SETUP = """
copy = kernel("kernel void k(global int *to, global const int *from) { to[get_global_id(0)] = from[get_global_id(0)]; }")
add = kernel("kernel void k(global int *to, global const int *a, global const int *b) { *to = *a + *b; }")
whole, array = buffer(1024), ints(*range(64))
def on_host(first=0, count=64):
    return Handle(cl.CreateBuffer(context, CL_MEM_USE_HOST_PTR, 4 * count, ctypes.addressof(array) + 4 * first, None))
def fill(memory):
    ok(cl.EnqueueFillBuffer(queue, memory, ints(0), 4, 0, 16, 0, None, None)), ok(cl.Finish(queue))
"""

FAULTS = {
    "launch(copy, part(whole, 1024, 64), whole)": "writes `to` (a sub-buffer) and also uses `from` (a buffer), which shares bytes",
    "cl.EnqueueCopyBuffer(queue, on_host(), on_host(32, 32), 0, 0, 4, 0, None, None)": "made on the same memory of the host's",
    "a, b = on_host(), on_host(); fill(a); read(b)": "written through another buffer",
}

CORRECT = """
launch(copy, part(whole, 0, 1024), part(whole, 1024, 1024))
launch(copy, whole, whole)
launch(add, buffer(1), whole, part(whole, 0, 64))
ok(cl.EnqueueCopyBuffer(queue, whole, part(whole, 1024, 64), 0, 0, 64, 0, None, None))
launch(copy, on_host(0, 32), on_host(32, 32))
fill(on_host()); read(on_host())
a, b = on_host(0, 4), on_host(0, 4); fill(a); fill(b); read(b)
"""


def test_objects_that_share_bytes(run):
    outcome = on_null_driver(run, "\n".join([SETUP, *FAULTS]), "api,hazard")
    assert len(outcome.findings) == len(FAULTS), outcome.errors
    for words, finding in zip(FAULTS.values(), outcome.findings, strict=True):
        assert words in finding["message"] and finding["severity"] == "error"


def test_objects_that_are_used_apart(run):
    on_null_driver(run, SETUP + CORRECT, "api,hazard").assert_clean()


def test_svm_must_be_declared(run):
    script = """
        follow = kernel("kernel void k(global int *out, global const ulong *at) { *out = *(global int *)*at; }")
        target, holder, out = svm(1), svm(2), buffer(1)
        ok(cl.EnqueueSVMMemcpy(queue, 1, holder, sizes(target), 8, 0, None, None))
        launch(follow, out, holder)
        ok(cl.SetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_SVM_PTRS, 8, sizes(target)))
        launch(follow, out, holder)"""
    finding = run.script(script, ["--check=api,bounds"]).only("kernel-argument")
    assert "not declared with clSetKernelExecInfo" in finding["message"] and finding["count"] == 1
