"""Compilers that crash or hang, `clsan compare` and `clsan reduce`, on a driver with faults."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from faulty_driver import use_faulty_driver
from support import CASES, DOCS, WRAPPER

# One source for most tests, so that the driver's cache has its builds.
TEXT = """kernel void k(global int *out)
{
    int at = get_global_id(0);
    int unused = 3;
    out[at] = at * 771;
}
"""
SCRIPT = f"out = buffer(4); launch(kernel({TEXT!r}), out, size=(4,)); show(read(out))"
UNLESS = {"word": "771", "unless": "-cl-opt-disable"}


@pytest.fixture(autouse=True)
def settings(run):
    run.environment.update(TMPDIR=str(run.folder), POCL_KERNEL_CACHE="1")


def capture(run, script=SCRIPT):
    run.script(script, ["--check=api", "--capture=kept", "--capture-kernel=."])
    return next((run.folder / "kept").iterdir())


def compare(run, *arguments):
    return run.subcommand("compare", *arguments)


@pytest.mark.parametrize(
    "fault, words",
    [("build-crash", "crashed while it built"), ("launch-crash", "crashed at the first launch")],
)
def test_crash_is_confirmed_kept_and_judged(run, fault, words):
    use_faulty_driver(run, fault, **UNLESS)
    outcome = run.script(SCRIPT, ["--check=api"])
    finding = outcome.only("compiler-crash")
    assert outcome.status == 66 and words in finding["message"]
    assert "confirmed in a separate process" in outcome.errors
    assert finding["hint"].startswith("it is avoided by -cl-opt-disable;")
    folder = Path(re.search(r"kept in (.*), for", finding["hint"])[1])
    assert TEXT in (folder / "kernel.cl").read_text()
    result = compare(run, folder).report
    assert result["verdict"] == "driver"
    assert [row["outcome"] for row in result["runs"]] == ["crashed", "ran", "crashed"]


def let_it_crash(run):
    run.environment["ASAN_OPTIONS"] = "handle_segv=0:handle_sigbus=0"


def test_real_crash_of_pocl(run):
    let_it_crash(run)
    page = (DOCS / "kinds" / "compiler-crash.md").read_text()
    text = re.search(r"```c\n(.*?)```", page, re.DOTALL)[1]
    script = f"launch(kernel({text!r}, name='locate'), buffer(8), size=(8,))"
    if run.natively(script).status == 0:
        pytest.skip("this driver compiles it")
    finding = run.script(script, ["--check=api"]).only("compiler-crash")
    assert finding["message"].endswith("crashed at the first launch of kernel `locate`")


def test_hang_is_ended_and_judged(run):
    use_faulty_driver(run, "build-hang", word="771")
    outcome = run.script(SCRIPT, ["--check=api", "--build-timeout=0.3"])
    assert "hung while it built" in outcome.only("compiler-crash")["message"]
    result = compare(run, "--time-limit=0.3", "clsan-compiler-crash").report
    assert result["verdict"] == "driver"
    assert {row["outcome"] for row in result["runs"]} == {"hung"}


def test_crash_on_the_twin_is_clsans_and_happens_once(run):
    run.use_empty_cache()
    use_faulty_driver(run, "build-crash", word="clsan_fault_buffer")
    first = run.script(SCRIPT, ["--check=bounds,api"])
    assert "clsan's fault" in first.findings[0]["message"]
    second = run.script(SCRIPT, ["--check=bounds,api"])
    assert "in an earlier run" in second.only("unchecked")["message"]
    assert (second.status, second.shown, second.coverage) == (0, [[0, 771, 1542, 2313]], (0, 1))


def test_other_crash_names_the_call_and_the_launches(run):
    use_faulty_driver(run, "finish-crash")
    outcome = run.script(SCRIPT, ["--check=api"])
    assert (outcome.status, outcome.findings) == (139, [])
    assert "was in clFinish, and had not waited for 1 launch: `k`" in outcome.errors


def test_kernel_that_crashes_is_not_the_compiler(run):
    let_it_crash(run)
    wild = "kernel void k(global int *out) { out[1L << 40] = 1; }"
    outcome = run.script(f"launch(kernel({wild!r}), buffer(1))", ["--check=api", "--capture=kept"])
    assert (outcome.status, outcome.findings) == (139, [])
    assert compare(run, "kept").report["verdict"] == "program"


def test_sound_kernel_agrees(run):
    assert compare(run, capture(run)).report["verdict"] == "agree"


def test_miscompile_is_the_drivers(run):
    folder = capture(run)
    use_faulty_driver(run, "miscompile", wrong="700", **UNLESS)
    outcome = compare(run, folder)
    assert outcome.report["verdict"] == "driver"
    assert "3 values differ: out[1] is 700, not 771 (int)" in outcome.output
    assert "found no undefined behaviour" in outcome.output
    assert "they first part at <source>:5, in work-item (1): `out[at] = at * 771`" in outcome.output


def test_divergence_is_followed_to_the_item_that_errs(run):
    text = """int scaled(int id) { return id == 2 ? id * 771 : id; }
    kernel void k(global int *out)
    {
        local int tile[4];
        int id = get_global_id(0), kept;
        int *at = &kept;
        *at = scaled(id);
        tile[id] = kept;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = tile[3 - id];
    }"""
    folder = capture(run, f"launch(kernel({text!r}), buffer(4), size=(4,), group=(4,))")
    use_faulty_driver(run, "miscompile", wrong="700", **UNLESS)
    found = compare(run, folder).report["divergence"]
    assert (found["item"], found["function"], found["line"]) == ([2], "scaled", 1)
    events = [(row["build"], row["event"]) for row in found["runs"]]
    assert events == [("optimised", "returns 1400"), ("-cl-opt-disable", "returns 1542")]


def test_log_of_a_failed_build_is_whole(run):
    folder, name = capture(run), "undeclared_" + "x" * 150
    use_faulty_driver(run, "miscompile", wrong=f"{name}+second_mistake", **UNLESS)
    outcome = compare(run, folder)
    for log in outcome.output.split("the log of the build on")[1], outcome.report["runs"][0]["log"]:
        assert f"'{name}'" in log and "'second_mistake'" in log
    assert name in outcome.report["runs"][0]["result"]


def test_race_is_the_programs(run):
    case = CASES / "founding" / "matvec-shared-sum"
    program = run.compile(case / "host.c")
    options = ["--check=api", f"--capture={run.folder / 'kept'}", "--capture-kernel=multiply"]
    run.program(program, options=options, cwd=case)
    result = compare(run, "kept").report
    assert result["verdict"] == "program" and "data-race at kernel.cl:16" in result["evidence"][0]


def test_fast_math_is_rounding(run):
    text = "kernel void k(global float *out) { int i = get_global_id(0); out[i] = i / 7.0f; }"
    outcome = compare(run, capture(run, f"launch(kernel({text!r}), buffer(64), size=(64,))"))
    assert outcome.report["verdict"] == "rounding"
    assert re.search(r"fast math +\d+ values differ, by up to 1 ULP: out\[", outcome.output)
    assert outcome.report["divergence"]["statement"] == "out[i] = i / 7.0f"


@pytest.mark.parametrize(("start", "verdict"), [(2**31 - 1, "program"), (1, "driver")])
def test_overflow_does_not_blame_the_driver(run, start, verdict):
    text = "kernel void k(global int *out, int start, int spare) { *out = start + 771; }"
    folder = capture(run, f"launch(kernel({text!r}), buffer(1), {start}, 5)")
    use_faulty_driver(run, "miscompile", wrong="700", **UNLESS)
    outcome = compare(run, folder)
    assert (outcome.report["verdict"], "overflow at" in outcome.output) == (verdict, start > 1)
    assert "unused-argument" not in json.dumps(outcome.report)


def test_order_of_atomics_does_not_blame_the_driver(run):
    text = "kernel void k(global int *out) { atomic_add(out, 771); }"
    folder = capture(run, f"launch(kernel({text!r}), buffer(1))")
    use_faulty_driver(run, "miscompile", wrong="700", **UNLESS)
    assert compare(run, folder).report["verdict"] == "undecided"


def test_copy_of_an_unset_value_does_not_blame_the_driver(run):
    text = (
        "kernel void k(global int *out) { local int t[2]; t[0] = 771; *out = *t; out[1] = t[1]; }"
    )
    folder = capture(run, f"launch(kernel({text!r}), buffer(2))")
    use_faulty_driver(run, "miscompile", wrong="700", **UNLESS)
    outcome = compare(run, folder)
    assert outcome.report["verdict"] == "undecided" and "nothing has written 4" in outcome.output


def test_program_is_compared_to_its_first_differing_launch(run):
    run.environment["POCL_DEVICES"] = "pthread pthread"
    program = [*WRAPPER, *run.script_command(f"launch(kernel(SHIFT), buffer(2))\n{SCRIPT}")]
    assert compare(run, "--", *program).report["verdict"] == "agree"
    use_faulty_driver(run, "miscompile", wrong="700", device=1, **UNLESS)
    result = compare(run, "--", *program).report
    assert (result["verdict"], result["launch"]) == ("driver", 2)
    assert (run.folder / result["capture"] / "after-0.bin").exists()


def use_cvise(run, script):
    tools = run.folder / "tools"
    tools.mkdir()
    (tools / "cvise").write_text(f'#!/bin/bash\n[ "$1" = --version ] && exit\n{script}\n')
    (tools / "cvise").chmod(0o755)
    run.environment["PATH"] = f"{tools}:{os.environ['PATH']}"


def test_crash_is_reduced_by_cvise(run):
    """With one of C-Vise's passes, since all of them take minutes."""
    folder, passes = capture(run), run.folder / "passes.json"
    passes.write_text(
        json.dumps({"first": [{"pass": "lines", "arg": "1"}], "main": [], "last": []})
    )
    real = shutil.which("cvise")
    del run.environment["TMPDIR"]  # too long for the name of C-Vise's socket
    use_cvise(run, f'exec {real} -n1 "${{@/--pass-group=*/--pass-group-file={passes}}}"')
    use_faulty_driver(run, "build-crash", word="771")
    outcome = run.clsan("reduce", "--output=small", folder)
    assert outcome.status == 0, outcome.errors
    left = (run.folder / "small" / "kernel.cl").read_text()
    assert "771" in left and "int at" in left and "unused" not in left
    run.environment["TMPDIR"] = str(run.folder)
    assert "error[compiler-crash]" in run.clsan("replay", "--check=api", "small").errors


def test_steps_with_undefined_behaviour_are_rejected(run):
    """A stand-in for C-Vise proposes these in turn, and keeps the last that is accepted."""
    steps = {
        "good": TEXT.replace("    int unused = 3;\n", ""),
        "unset": TEXT.replace(" = get_global_id(0)", ""),
        "race": TEXT.replace("out[at]", "out[0]"),
        "cured": TEXT.replace("771", "1"),
    }
    folder = capture(run)
    for name, text in steps.items():
        (run.folder / name).write_text(text)
    use_cvise(
        run,
        f"""for step in {" ".join(steps)}; do
            cp kernel.cl best; cp {run.folder}/$step kernel.cl; "${{@: -2:1}}" || cp best kernel.cl
        done""",
    )
    use_faulty_driver(run, "miscompile", wrong="700", **UNLESS)
    outcome = run.clsan("reduce", "--output=small", folder)
    assert (run.folder / "small" / "kernel.cl").read_text() == steps["good"], outcome.errors
