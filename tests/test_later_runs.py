"""What a first run compiles, a later one finds in the cache. These count, and do not time."""

import os
import pty
import select
import subprocess
from pathlib import Path

from faulty_driver import use_faulty_driver
from support import CLSAN, FAULT, LIMIT_S, WRAPPER

# The driver defines a name that clsan first assumes it does not, so it refuses the first twin.
TWO_KERNELS = '''
program = built(source("""
    #ifdef __clang_minor__
    #include "step.h"
    #else
    #define STEP 20
    #endif
    kernel void add(global int *at) { at[0] += STEP; }
    kernel void k(global const int *at, global int *out) { int i = at[0]; out[i] = 5; }
"""), "-I.")
at, out = buffer(1), buffer(2)
launch(cl.CreateKernel(program, "add", None), at)
launch(cl.CreateKernel(program, "k", None), at, out)
show(read(at) + read(out))
'''


def sources_built(run):
    """How many programs are made from source, in all processes of a run that must come out right."""
    log = run.folder / "sources"
    log.write_text("")
    run.environment.update(FAULTY_LOG=str(log), CLSAN_OPTIONS="")
    outcome = run.script(TWO_KERNELS)
    assert (outcome.shown, outcome.coverage) == ([[11, 1, 2]], (2, 2))
    assert {"name": "i", "value": "11"} in outcome.only("out-of-bounds")["values"]
    return len(log.read_text().splitlines())


def test_only_the_programs_own_source_is_built_again(run):
    cache = run.use_empty_cache()
    (run.folder / "step.h").write_text("#define STEP 10")
    use_faulty_driver(run, "uncached")
    assert sources_built(run) > 5
    entries = {entry: entry.stat().st_ino for entry in cache.iterdir()}
    assert sources_built(run) == 1
    assert {entry: entry.stat().st_ino for entry in cache.iterdir()} == entries

    # Each entry is whole, and is another's.
    binaries = sorted(cache.glob("twin-binary-*"))
    contents = [entry.read_bytes() for entry in binaries]
    for entry, content in zip(binaries, contents[1:] + contents[:1], strict=True):
        entry.write_bytes(content)
    assert sources_built(run) == 3

    use_faulty_driver(run, "no-binaries")
    assert sources_built(run) == 3


def test_variants_do_not_depend_on_how_soon_a_launch_ends(run):
    """A first run waits for the compiler between its launches, and a later one does not."""
    script = """
        import time
        k = kernel('''kernel void k(global int *out, global const int *in, global const int *at)
                      { out[at[0] - 1] = in[0]; }''')
        unset, out, one = Handle(cl.CreateBuffer(context, 0, 4, None, None)), buffer(1), buffer(1)
        fill = kernel("kernel void k(global int *out, global int *at) { out[at[0] - 1] = 3; }")
        set_arguments(fill, unset, one)
        set_arguments(k, out, unset, one)
        gate = cl.CreateUserEvent(context, None)
        ok(enqueue(fill, waits=[gate]))
        if os.environ["FIRST_ENDS"]:
            ok(cl.SetUserEventStatus(gate, 0))
            ok(cl.Flush(queue))
            time.sleep(0.5)
        ok(enqueue(k))
        if not os.environ["FIRST_ENDS"]:
            ok(cl.SetUserEventStatus(gate, 0))
        show(read(out))
    """
    twins = []
    for ends in ("", "yes"):
        folder = run.folder / f"twins{ends}"
        folder.mkdir()
        run.environment.update(CLSAN_KEEP_TWINS=str(folder), FIRST_ENDS=ends)
        outcome = run.script(script, ["--check=uninit"])
        outcome.assert_clean()
        assert outcome.shown == [[3]]
        twins.append(sorted(twin.read_text() for twin in folder.iterdir()))
    assert len(twins[0]) == 2
    assert twins[0] == twins[1]


def test_long_build_shows_progress_on_a_terminal_only(run):
    use_faulty_driver(run, "build-hang", word="__CLSAN_RACE_SHADOWS")
    command = [CLSAN, "--", *WRAPPER, *run.script_command(FAULT)]
    near, far = pty.openpty()
    # The one with a pipe starts first, and has hung for as long when the other has spoken.
    piped = subprocess.Popen(command, stderr=subprocess.PIPE, env=run.environment)
    shown = subprocess.Popen(command, stderr=far, env=run.environment)
    try:
        assert select.select([near], [], [], LIMIT_S)[0]
        assert b"compiling the checked copy of kernel `k`" in os.read(near, 4096)
    finally:
        piped.terminate()
        shown.terminate()
        shown.wait()
        errors = piped.communicate()[1]
    assert b"so far" not in errors


def test_kept_values_serve_other_data_only_if_they_do_not_come_from_it(run):
    script = """
        k = kernel('''kernel void k(global int *out, global const int *in, int gap) {
            int at = get_global_id(0) + gap;
            out[at] = in[0];
            int first = in[0], second = in[1];
            out[first + second] = 0;
        }''')
        first = int(os.environ["FIRST"])
        data = cl.CreateBuffer(context, CL_MEM_COPY_HOST_PTR, 8, ints(first, 9 - first), None)
        launch(k, buffer(1), Handle(data), 4)
    """
    cache = Path(run.environment["XDG_CACHE_HOME"], "clsan")
    for first, new_entries in ((2, 2), (3, 1)):
        before = set(cache.glob("explanation-*"))
        run.environment.update(FIRST=str(first), CLSAN_OPTIONS="")
        by_gap, by_data = run.script(script).findings
        assert {"name": "at", "value": "4"} in by_gap["values"]
        assert {"name": "first", "value": str(first)} in by_data["values"]
        assert len(set(cache.glob("explanation-*")) - before) == new_entries


def test_a_small_launch_takes_an_earlier_runs_variant_with_more_shadows(run):
    """Among threads, timing can decide whether a buffer is yet known to be set."""
    run.use_empty_cache()
    unset = "Handle(cl.CreateBuffer(context, 0, 4, None, None))"
    twins = []
    for number, (given, items) in enumerate([(unset, 1), ("buffer(1)", 1), ("buffer(1)", 1 << 16)]):
        kept = run.folder / f"twins-{number}"
        kept.mkdir()
        run.environment["CLSAN_KEEP_TWINS"] = str(kept)
        script = f"""
            k = kernel("kernel void k(global int *out, global int *in) {{ atomic_add(out, *in); }}")
            launch(k, buffer(1), {given}, size=({items},))"""
        assert len(run.script(script, ["--check=uninit"]).findings) == (given == unset)
        twins += [path.read_text() for path in kept.iterdir()]
    assert len(twins) == 3 and twins[0] == twins[1] != twins[2]
