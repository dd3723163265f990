"""--kernel, --launches, --log, CLSAN_OPTIONS and --break."""

import pytest
from support import CLSAN, WRAPPER
from tools import need

TWO_KERNELS = """
    program = built(source(SHIFT + SHIFT.replace(" k(", " other(")))
    kernels = [cl.CreateKernel(program, name, None) for name in ("k", "other")]
    whole = buffer(64)
    for extra in range(5):
        for each in kernels:
            launch(each, part(whole, 0, 4), size=(1 + extra,))
"""


@pytest.mark.parametrize(
    ("options", "counts", "checked"),
    [
        (["--kernel=^k$"], {"k": 15}, 5),
        (["--launches=-2,10-"], {"k": 1, "other": 6}, 3),
        (["--kernel=th|none", "--launches=2,4-5"], {"other": 11}, 3),
    ],
)
def test_part_of_a_run(run, options, counts, checked):
    outcome = run.script(TWO_KERNELS, options=["--check=bounds", "--fail-unchecked", *options])
    assert {f["kernel"]: f["count"] for f in outcome.findings} == counts
    assert outcome.coverage == (checked, 10)
    assert f"; {10 - checked} left out by --kernel or --launches" in outcome.errors


def test_choosing_nothing_is_not_passed_in_silence(run):
    outcome = run.script(TWO_KERNELS, options=["--check=bounds", "--kernel=typo"])
    assert "chose none of the 10 launches" in outcome.only("unchecked")["message"]


def test_kernels_that_share_a_variable_run_from_one_twin(run):
    script = """
        text = "global int x; kernel void put() { x = 5; } kernel void get(global int *a) { *a = x; }"
        program, out = built(source(text), "-cl-std=CL2.0"), buffer(1)
        launch(cl.CreateKernel(program, "put", None))
        launch(cl.CreateKernel(program, "get", None), out)
        show(read(out))
    """
    native = run.natively(script)
    if native.status:
        pytest.skip("this driver has no program-scope variables")
    outcome = run.script(script, options=["--check=bounds", "--kernel=get"])
    assert (outcome.shown, outcome.coverage) == (native.shown, (2, 2))


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--kernel=(", "is not a regular expression"),
        ("--kernel=", "1 to 4095 bytes"),
        *((f"--launches={bad}", "counts from 1") for bad in ("0", "5-2", "1,", "x", "", "9" * 30)),
        ("--launches=" + "1," * 32 + "1", "at most 32"),
        ("--suppressions=missing", "cannot read the suppressions in `missing`"),
        ("--log=no/such", "cannot write the log"),
    ],
)
def test_mistakes(run, option, words):
    outcome = run.clsan(option, "echo", "started")
    assert (outcome.status, outcome.output) == (2, "") and words in outcome.errors


def test_program_is_not_taken_for_an_output(run):
    program = run.folder / "solver"
    program.write_text("#!/bin/sh\n")
    program.chmod(0o755)
    assert "it is a program" in run.clsan("--log", program, "true").errors
    assert program.read_text() == "#!/bin/sh\n"


def test_options_from_the_environment_and_the_log(run):
    run.environment["CLSAN_OPTIONS"] = " --log='my log'\n--error-exitcode 3 --fail-unchecked "
    outcome = run.clsan("true")
    assert (outcome.status, outcome.errors) == (3, "")
    assert (run.folder / "my log").read_text().startswith("error[unchecked]")
    assert run.clsan("--error-exitcode=4", "true").status == 4


@pytest.mark.parametrize("given", ["check=all:log=x", "--jsno=x", "--log='x"])
def test_mistake_in_the_environment_is_named(run, given):
    run.environment["CLSAN_OPTIONS"] = given
    outcome = run.clsan("true")
    assert outcome.status == 2 and outcome.errors.startswith("clsan: CLSAN_OPTIONS: ")


def test_break_stops_at_each_new_error(run):
    need("gdb")
    program = run.example(
        "clSetKernelArg(kernel, 8, 4, values);\n"
        "clSetKernelArg(kernel, 9, 4, values);\n"
        'clCreateKernel(scaling, "missing", NULL);\n'
        "cl_mem small = case_buffer(setup, 0, 4, values);\n"
        "clSetKernelArg(kernel, 0, sizeof small, &small);\n"
        "for (int i = 0; i < 3; i++)\n"
        "    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){2}, NULL, 0, NULL, NULL);\n"
    )
    (run.folder / "known").write_text("kernel-argument at=example.inc:1\n")
    steps = ["run", *["backtrace", "continue"] * 3]
    outcome = run.execute(
        *(CLSAN, "--break", "--suppressions=known", "--check=api,bounds"),
        *("gdb", "-batch", "-nx", "-iex=set debuginfod enabled off"),
        *(f"-ex={step}" for step in steps),
        *("--args", *WRAPPER, program),
    )
    stops = [line.split(":")[-1] for line in outcome.output.splitlines() if " in main ()" in line]
    assert stops == ["2", "3", "7"], outcome.output
    assert "exited normally" in outcome.output


def test_break_does_not_wait_for_a_launch_that_is_held_back(run):
    outcome = run.script(
        """
        gate, k = cl.CreateUserEvent(context, None), kernel(SHIFT)
        set_arguments(k, buffer(1))
        ok(enqueue(k, waits=[gate]))
        show("queued")
        ok(cl.SetUserEventStatus(gate, 0))
        cl.Finish(queue)
        """,
        options=["--check=bounds", "--break"],
    )
    assert outcome.shown == ["queued"]
    assert outcome.status == 66 and "--break finds no debugger" in outcome.errors
