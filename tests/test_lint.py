"""`clsan lint`, `non-portable` at run time, and the logs of builds that fail."""

import pytest
from faulty_driver import use_faulty_driver
from support import DOCS


def lint(run, text, *more):
    (run.folder / "k.cl").write_bytes(text.encode() if isinstance(text, str) else text)
    run.environment["OCL_ICD_VENDORS"] = str(run.folder / "no-drivers")
    return run.subcommand("lint", "k.cl", *more)


def place(finding):
    return finding["source"][0]["file"], finding["source"][0]["line"]


def body(statement):
    return f"kernel void k(global float *p) {{\n{statement}\n}}\n"


# What the warning mentions; a source whose fault is in line 2; and the same put right.
DOUBTS = {
    "cl_khr_fp64": (body("double d = *p;"), body("#ifdef cl_khr_fp64\ndouble d = *p;\n#endif")),
    "cl_khr_fp16": (body("half h = *p;"), body("*p = vload_half(0, (global half *)p);")),
    "cl_khr_int64_base_atomics": (
        body("atom_inc((global long *)p);"),
        body("atomic_inc((global int *)p);"),
    ),
    "cl_khr_subgroups": (
        body("*p = sub_group_reduce_add(*p);"),
        "#ifndef cl_khr_subgroups\n#error no\n#endif\n" + body("*p = sub_group_reduce_add(*p);"),
    ),
    "address space": (body("*(int *)p = 1;"), body("*(global int *)p = 1;")),
    "plain `inline`": (
        "\ninline int one(void) { return 1; }" + body("*p = one();"),
        "\nstatic inline int one(void) { return 1; }" + body("*p = one();"),
    ),
    "cl_amd_media_ops": (
        body("*p = amd_bitalign(1u, 2u, 3u);"),
        "uint amd_mine(void) { return 1; }" + body("*p = amd_mine();"),
    ),
    "one vendor's": (
        body('asm("membar.gl;");'),
        body('#ifdef __NV_CL_C_VERSION\nasm("membar.gl;");\n#endif'),
    ),
    "Unicode space": (body("float\xa0x = 1\u2003+ 2;"), body("/*\xa0*/ float x = 1 + 2;")),
    "32772 bytes of local": ("\n" + body("local int a[8193];"), body("local int a[8192];")),
    "512 work-items": (
        "\n__attribute__((reqd_work_group_size(32, 16, 1))) " + body(""),
        "\n__attribute__((reqd_work_group_size(16, 16, 1))) " + body(""),
    ),
}


@pytest.mark.parametrize("words", DOUBTS)
def test_doubt_is_found_and_its_fix_is_not(run, words):
    faulty, fixed = DOUBTS[words]
    outcome = lint(run, faulty)
    finding = outcome.only("non-portable")
    assert (outcome.status, finding["severity"], place(finding)) == (0, "warning", ("k.cl", 2))
    assert words in finding["message"]
    assert lint(run, fixed).findings == []


def test_build_options_apply_and_are_judged(run):
    text = body("*(int *)p = WORDS;")
    assert lint(run, text, "--", "-cl-std=CL2.0", "-DWORDS=1 + 2").findings == []
    outcome = lint(run, body(""), "--", "-cl-mad-enable", "-cl-nv-verbose")
    assert "`-cl-nv-verbose`" in outcome.only("non-portable")["message"]


@pytest.mark.parametrize(
    "text",
    [body("double d = *p;"), "\n__attribute__((reqd_work_group_size(512, 1, 1))) " + body("")],
)
def test_what_the_profile_lacks_is_an_error(run, text):
    outcome = lint(run, text, "--as-device=amd-radeon-hd6310")
    assert (outcome.status, place(outcome.only("device-limit"))) == (66, ("k.cl", 2))
    assert lint(run, text, "--as-device=nvidia-h200").status == 0


def test_errors_are_at_their_files_and_lines(run):
    (run.folder / "a.h").write_text("\n\nint f(void) { return nothing; }\n")
    outcome = lint(run, '#include "a.h"\n' + body(""))
    assert (outcome.status, place(outcome.only("build-error"))) == (66, ("a.h", 3))
    missing = lint(run, '\n#include "b.h"\n').only("build-error")
    assert place(missing) == ("k.cl", 2) and "-I" in missing["hint"]


FAULTY = "// größe\n" + body("double d = *p;")


@pytest.mark.parametrize(
    "saved",
    [
        FAULTY.replace("\n", "\r\n"),
        FAULTY.replace("\n", "\r"),
        FAULTY.encode("utf-8-sig"),
        FAULTY.encode("cp1252"),
        FAULTY.rstrip(),
    ],
)
def test_file_as_editors_save_it(run, saved):
    assert place(lint(run, saved).only("non-portable")) == ("k.cl", 3)


def test_file_that_cannot_be_read_is_not_passed(run):
    outcome = lint(run, FAULTY.encode("utf-16"))
    assert outcome.status == 2 and "save it as UTF-8" in outcome.only("unchecked")["message"]
    assert run.clsan("lint", "missing.cl").status == 2


POLL = """
    event, state = sizes(0), ints(1)
    ok(cl.EnqueueMarkerWithWaitList(queue, 0, None, event))
    {}
    while state[0] > 0:
        ok(cl.GetEventInfo(event[0], CL_EVENT_COMMAND_EXECUTION_STATUS, 4, state, None))"""
ASK = "cl.GetDeviceInfo(device, {}, 0, None, sizes(0))"
# What the warning mentions; a script; and what in its gap makes it right.
HABITS = {
    "never flushed": (POLL, "cl.Flush(queue)"),
    "cl_khr_fp64": (
        "{}\nkernel('kernel void k(global double *p) {{}}')",
        ASK.format("CL_DEVICE_EXTENSIONS"),
    ),
    "134217728": (
        "{}\ncl.CreateBuffer(context, 0, (128 << 20) + 1, None, None)",
        ASK.format("CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    ),
}


@pytest.mark.parametrize("words", HABITS)
def test_host_is_doubted_until_it_asks(run, words):
    script, remedy = HABITS[words]
    options = ["--check=portability"]
    assert words in run.script(script.format(""), options).only("non-portable")["message"]
    assert run.script(script.format(remedy), options).findings == []


def failed_build(run, text, *options):
    script = f"cl.BuildProgram(source({text!r}), 0, None, '-I.', None, None)"
    outcome = run.script(script, ["--check=api", *options])
    return outcome.only("build-error"), outcome.errors


@pytest.mark.parametrize("options", [(), ("--as-device=minimum-1.2",)])
def test_log_is_shown_at_the_users_line(run, options):
    finding, printed = failed_build(run, body("/* é */ *p = nothing;"), *options)
    assert "nothing" in finding["message"] and "log: <source>:2:" in printed
    assert (place(finding), finding["source"][0]["column"]) == (("<source>", 2), 14)


def test_log_follows_an_include(run):
    (run.folder / "a.h").write_text("\n\nint f(void) { return nothing; }\n")
    finding, printed = failed_build(run, '#include "a.h"\n' + body(""))
    assert place(finding) == ("a.h", 3) and "3 | int f(void) { return nothing; }" in printed


def test_clang_speaks_where_the_log_says_something_else(run):
    use_faulty_driver(run, "miscompile", word="1.5f", wrong="@")
    finding, printed = failed_build(run, "constant float x = 1.5f;\n" + body("*p = nothing;"))
    assert "Clang: <source>:3:6: use of undeclared identifier 'nothing'" in printed
    assert failed_build(run, "constant float x = 1.5f;")[0]["hint"] == ""


def test_lone_dash_is_no_file(run):
    outcome = run.clsan("lint", "-", "k.cl")
    assert outcome.status == 2 and "has no option" in outcome.errors


NAN_TESTS = """int spare(float x) { return isnan(x); }
int is_bad(float x) { return !isfinite(x); }
kernel void k(global float *p, int n) {
    p[0] = isnan(p[1]) + is_bad(p[1]);
    p[0] = p[n] != p[n];
    p[0] = p[1] == -INFINITY;
    p[0] = isequal(p[1], p[1]);
    p[0] = (p[1] != p[2]) + (n != n) + (p[n++] == p[n++]) + (p[1] < INFINITY);
#if !__FINITE_MATH_ONLY__
    p[0] = isinf(p[1]);
#endif
}"""


@pytest.mark.parametrize("option", ["-cl-fast-relaxed-math", "-cl-finite-math-only", "-w"])
def test_tests_that_fast_math_drops(run, option):
    findings = lint(run, NAN_TESTS, "--", option).findings
    lines = sorted(place(finding)[1] for finding in findings)
    assert lines == ([] if option == "-w" else [2, 4, 5, 6, 7])
    assert all(option in finding["message"] for finding in findings)


PRIVATE = """float first(private float *p) { return *p; }
float pass_on(float *p) { return first(p); }
kernel void k(global float *out) { float x = 1; *out = pass_on(&x); }"""


def test_plain_pointer_taken_as_private(run):
    finding = lint(run, PRIVATE).only("non-portable")
    assert place(finding) == ("k.cl", 2) and "generic" in finding["message"]
    assert lint(run, PRIVATE, "--", "-cl-std=CL1.2").findings == []
    guarded = f"#if __OPENCL_C_VERSION__ >= 200\n#define private\n#endif\n{PRIVATE}"
    assert lint(run, guarded).findings == []


def test_opencl_3_1(run):
    text = "#if __OPENCL_C_VERSION__ != 310 || CL_VERSION_3_1 != 310\n#error old\n#endif\n"
    uses = body("*p = sub_group_rotate(sub_group_shuffle(*p, 1), 1) + bit_reverse((uint)*p);")
    assert lint(run, text + uses, "--", "-cl-std=CL3.1").findings == []
    older = lint(run, uses, "--", "-cl-std=CL3.0").findings
    assert [finding["kind"] for finding in older] == ["non-portable"] * 3
    lint(run, body(""), "--as-device=minimum-3.0", "--", "-cl-std=CL3.1").only("device-limit")
    listing = (DOCS.parent / "src/limits/shipped/minimum-3.0.txt").read_text()
    (run.folder / "new.txt").write_text(listing.replace("OpenCL 3.0", "OpenCL 3.1"))
    assert lint(run, text + uses, "--as-device=new.txt", "--", "-cl-std=CL3.1").findings == []


def test_plain_pointer_is_explained_whether_or_not_the_driver_takes_it(run):
    outcome = run.script(f"kernel({PRIVATE!r}, '-cl-std=CL3.0')", ["--check=api,portability"])
    (finding,) = (f for f in outcome.findings if f["severity"] != "note")
    assert finding["kind"] in ("build-error", "non-portable")
    assert place(finding)[1] == 2 and "generic in 2.0" in finding["hint"]


def test_standard_macros_are_defined(run):
    guard = "#if FLT_MANT_DIG != 24 || INT_MIN >= 0 || !defined(M_PI_F)\n#error odd\n#endif\n"
    assert lint(run, guard + body("*p = M_PI_F * FLT_MAX;")).findings == []
