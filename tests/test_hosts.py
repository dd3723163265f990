"""The kinds of process that clsan gets into, and the ways in which they end."""

import ctypes.util
import os
import signal
import subprocess
from pathlib import Path

import pytest
from support import CASES, CLSAN, FAULT, WRAPPER

CASE = CASES / "founding" / "radon-edge-read"


@pytest.fixture(name="deaf_loader")
def loader_that_ignores_layers(run):
    """The system's loader, with the names that it knows layers by spoilt."""
    ctypes.CDLL("libOpenCL.so.1")
    mapped = Path("/proc/self/maps").read_text().split()
    code = Path(next(word for word in mapped if "/libOpenCL.so" in word)).read_bytes()
    path = run.folder / "libOpenCL.so.1"
    path.write_bytes(
        code.replace(b"OPENCL_LAYERS", b"OPENCL_LAYERX").replace(b"clInitLayer", b"clInitLayeX")
    )
    return path


def test_linked_host_under_a_loader_that_ignores_layers(run, deaf_loader):
    program = run.compile(CASE / "host.c", f"-Wl,-rpath,{deaf_loader.parent}")
    outcome = run.program(program, cwd=CASE)
    assert outcome.coverage == (1, 1)
    assert outcome.findings[0]["host"][0]["function"] == "main"


def test_bundled_loader_that_ignores_layers(run, deaf_loader):
    run.environment["HOST_LOADER"] = str(deaf_loader.rename(run.folder / "libOpenCL-1a2b.so.1"))
    assert run.script(FAULT).only("out-of-bounds")["count"] == 1


def test_two_loaders_in_one_process(run, deaf_loader):
    first = f"import ctypes; ctypes.CDLL({str(deaf_loader)!r}).clGetPlatformIDs(0, None, (ctypes.c_int * 1)())"
    run.environment["HOST_LOADER"] = "libOpenCL.so"
    assert run.script(FAULT, before=first).only("out-of-bounds")["count"] == 1


@pytest.mark.skipif(bool(WRAPPER), reason="the program would hold the runtime twice")
def test_host_built_with_address_sanitizer(run):
    program = run.compile(CASE / "host.c", "-fsanitize=address", "-DFIXED")
    run.environment["ASAN_OPTIONS"] = "detect_leaks=0:protect_shadow_gap=0"
    outcome = run.program(program, cwd=CASE)
    assert (outcome.status, outcome.coverage) == (0, (1, 1))


def test_optimised_host_has_its_inlined_callers(run):
    outcome = run.program(run.compile(CASE / "host.c", "-O2"), cwd=CASE)
    assert "case.h:" in outcome.errors and ", from host.c:" in outcome.errors


def test_threads(run):
    outcome = run.script("""
        import threading
        program = built(source(SHIFT))
        def work():
            own, k, out = cl.CreateCommandQueue(context, device, 0, None), cl.CreateKernel(program, "k", None), buffer(1)
            set_arguments(k, out)
            for _ in range(50):
                ok(enqueue(k, on=own))
            ok(cl.Finish(own))
        for thread in [threading.Thread(target=work) for _ in range(4)]:
            thread.start()""")
    assert (outcome.only("out-of-bounds")["count"], outcome.coverage) == (200, (200, 200))


def test_forks_and_children(run):
    before = "import os, subprocess, sys\nchild = os.fork()"
    outcome = run.script(
        f"""
        {FAULT}
        if child and len(sys.argv) == 1:
            subprocess.run([sys.executable, __file__, "again"], check=True)
        if child:
            os.waitpid(child, 0)""",
        before=before,
    )
    assert (outcome.only("out-of-bounds")["count"], outcome.coverage) == (4, (4, 4))


def test_program_that_closes_every_descriptor(run):
    assert (
        run.script(FAULT, before="import os; os.closerange(3, 4096)").only("out-of-bounds")["count"]
        == 1
    )


def test_launch_that_nobody_waits_for_is_collected(run):
    outcome = run.script("""
        k, out = kernel(SHIFT), buffer(1)
        launch(k, out)
        ok(enqueue(k))
        ok(cl.Flush(queue))""")
    assert outcome.only("out-of-bounds")["count"] == 2


def test_launch_that_never_runs_is_not_counted_as_checked(run):
    outcome = run.script("""
        k = kernel(SHIFT)
        set_arguments(k, buffer(2))
        ok(enqueue(k, waits=[cl.CreateUserEvent(context, None)]))
        os._exit(0)""")
    assert "ended before the results of 1 launch" in outcome.only("unchecked")["message"]
    assert outcome.coverage == (0, 1)


@pytest.mark.parametrize("number", [signal.SIGABRT, signal.SIGKILL])
def test_findings_outlive_the_program(run, number):
    outcome = run.script(
        f"{FAULT}\nimport signal\nsignal.signal(6, signal.SIG_DFL)\nos.kill(os.getpid(), {int(number)})"
    )
    assert (outcome.status, outcome.only("out-of-bounds")["count"]) == (66, 1)
    assert f"ended by signal {int(number)}" in outcome.errors


def test_fault_in_an_endless_launch_is_printed_and_a_signal_is_passed_on(run):
    abilities = "show(query(cl.GetDeviceInfo, device, CL_DEVICE_{}) & 2)"
    if run.natively("\n".join(map(abilities.format, ["TYPE", "SVM_CAPABILITIES"]))).shown != [2, 2]:
        pytest.skip("only a CPU with fine-grained SVM shows its report while it runs")
    text = "kernel void k(volatile global int *p) { while (!p[1]); }"
    command = run.script_command(f"launch(kernel({text!r}), buffer(1))")
    with subprocess.Popen(
        [CLSAN, *WRAPPER, *command], env=run.environment, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr.readline().startswith("error[out-of-bounds]")
        process.terminate()
        assert "ended by signal 15" in process.stderr.read()


def test_context_is_destroyed_when_the_program_lets_go(run):
    outcome = run.script("""
        program, out = built(source(SHIFT)), buffer(2)
        k = cl.CreateKernel(program, "k", None)
        launch(k, out)
        callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: show("destroyed"))
        ok(cl.SetContextDestructorCallback(context, callback, None))
        cl.ReleaseProgram(program), cl.ReleaseKernel(k), cl.ReleaseMemObject(out)
        cl.ReleaseCommandQueue(queue), cl.ReleaseContext(context)
        import time
        time.sleep(0.5)""")
    assert outcome.shown == ["destroyed"]


@pytest.fixture(name="copy")
def copy_of_clsan(run):
    return run.copy_of_clsan("a b:c")


def test_installed_in_a_folder_with_awkward_characters(run, copy):
    assert run.execute(copy / "bin" / "clsan", *WRAPPER, *run.script_command(FAULT)).status == 66


def test_crash_of_the_rewriter_does_not_reach_the_program(run, copy):
    (copy / "lib" / "clsan" / "clsan-rewrite").write_text("#!/bin/sh\nkill -SEGV $$\n")
    script = run.script_command("out = buffer(2); launch(kernel(SHIFT), out); show(read(out))")
    outcome = run.execute(copy / "bin" / "clsan", *WRAPPER, *script)
    assert (outcome.status, outcome.shown) == (0, [[1, 7]])
    assert "ran unchecked: the rewriter crashed" in outcome.errors


def test_damaged_cache(run):
    cache = run.use_empty_cache()
    first = run.script(FAULT)
    entries = list(cache.iterdir())
    assert entries
    for index, entry in enumerate(entries):
        entry.write_bytes(entry.read_bytes()[:-9] + b"damage" if index else b"")
    assert run.script(FAULT).findings == first.findings


def test_cache_that_cannot_be_written(run):
    run.environment["POCL_CACHE_DIR"] = str(run.folder)
    run.environment["XDG_CACHE_HOME"] = os.devnull
    assert run.script(FAULT).only("out-of-bounds")["count"] == 1
