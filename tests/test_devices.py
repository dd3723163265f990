"""Profiles, the reader of clinfo's output, and --as-device."""

import re
import subprocess

import pytest
from support import DOCS, ROOT, TESTS

SMALL = TESTS / "listings" / "debian.txt"
TEXT = SMALL.read_text()
AS_SMALL = ("--check=api", f"--as-device={SMALL}")
SHIPPED = sorted((ROOT / "src" / "limits" / "shipped").glob("*.txt"))


def read(run, contents, choice=""):
    (run.folder / "saved").write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return run.clsan("devices", f"saved{choice}")


def test_listing_gives_its_own_values(run):
    lines = [line.strip() for line in read(run, TEXT).output.splitlines()]
    assert lines[:2] == ["Small GPU", "GPU, OpenCL 1.2, OpenCL C 1.2"]
    assert {
        "CL_DEVICE_MAX_WORK_ITEM_SIZES[1] = 32",
        "CL_DEVICE_MAX_MEM_ALLOC_SIZE = 1048576",
        "CL_DEVICE_LOCAL_MEM_SIZE = 4096",
        "CL_DEVICE_IMAGE2D_MAX_HEIGHT = 128",
    } <= set(lines)
    assert "cl_khr_byte_addressable_store" in lines[-1] and "fp64" not in lines[-1]


PASTED = {
    "amd": (TESTS / "listings" / "amd.txt").read_text(),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "single spaces": re.sub(r"(?m)^ +", "", re.sub(" +", " ", TEXT)),
    "prose": f"Hello, my Device Name is below. Any idea?\n\n```\n$ clinfo\n{TEXT}```\nThanks!",
    "quoted": re.sub(r"(?m)^", "> ", TEXT),
    "no-break spaces": TEXT.replace("  ", "\xa0 "),
    "double spaced": TEXT.replace("\n", "\n\n"),
    "wrapped": TEXT.replace("cl_khr_icd cl_khr_byte", "cl_khr_icd\ncl_khr_byte"),
    "padded": TEXT.replace("Small GPU", "Small GPU\0\0"),
    "mark": TEXT.encode("utf-8-sig"),
    "powershell": TEXT.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", PASTED)
def test_pasted_listing_reads_the_same(run, form):
    assert read(run, PASTED[form]).output == read(run, TEXT).output != ""


def test_three_forms_of_clinfo_agree(run):
    def facts(*option):
        outcome = read(run, subprocess.check_output(["clinfo", "-d", "0:0", *option]))
        assert outcome.status == 0, outcome.errors
        # PoCL's sizes of memory follow what is free.
        return sorted(re.sub(r".*(GLOBAL_MEM|ALLOC).*", "", outcome.output).split())

    assert facts() == facts("--raw") == facts("--json")


def test_several_devices_need_a_choice(run):
    both = TEXT + TEXT.replace("Small", "Other")
    for choice in ("", ":2"):
        outcome = read(run, both, choice)
        assert outcome.status == 2
        assert "saved:0 for Small GPU, saved:1 for Other GPU" in outcome.errors
    assert read(run, both, ":1").output.startswith("Other GPU\n")


REFUSED = {
    "": "lists no device",
    "Platform #0: Example\n `-- Device #0: Small GPU\n": "lists no device",
    TEXT.split("  Local memory size")[0]: "Small GPU has no local memory size",
    TEXT.replace("4096 (4KiB)", "4 KiB"): "line 19: `Local memory size` is `4 KiB`",
    TEXT.replace("1048576", "1,048,576"): "`Max memory allocation` is `1,048,576",
    TEXT.replace("1048576", "9" * 30): "`Max memory allocation` is",
    '{"devices": [{"online": [{"CL_DEVICE_NAME": "x",': "JSON is damaged or cut short",
    "x" * (5 << 20): "limit of 4 MiB",
}


@pytest.mark.parametrize("text", REFUSED, ids=REFUSED.values())
def test_anything_else_is_refused_with_the_cause(run, text):
    outcome = read(run, text)
    assert outcome.status == 2 and REFUSED[text] in outcome.errors


def test_shipped_profiles_are_listed_and_documented(run):
    listed = run.clsan("devices").output
    manual = (DOCS / "devices.md").read_text()
    assert re.search(r"^  0  (CPU|GPU): ", listed, re.MULTILINE)
    for path in SHIPPED:
        assert f"\n  {path.stem} " in listed and f"`{path.stem}`" in manual
        assert run.clsan("devices", path.stem).output == run.clsan("devices", path).output != ""
    outcome = run.clsan("--as-device=nonsense", "true")
    assert outcome.status == 2 and all(path.stem in outcome.errors for path in SHIPPED)


QUERIES = """
    def text(name):
        value = ctypes.create_string_buffer(1 << 14)
        ok(cl.GetDeviceInfo(device, name, len(value), value, None))
        return value.value.decode()
    sides = sizes(0, 0, 0)
    cl.GetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, 24, sides, None)
    show({"gpu": cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, sizes(0), None),
          "cpu": cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, sizes(0), None),
          "version": text(CL_DEVICE_VERSION)[:10], "sides": list(sides),
          "extensions": text(CL_DEVICE_EXTENSIONS).split(),
          "double": query(cl.GetDeviceInfo, device, CL_DEVICE_DOUBLE_FP_CONFIG),
          "units": query(cl.GetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS)})
    """


def test_queries_are_the_profiles(run):
    answers = run.script(QUERIES, AS_SMALL).shown[0]
    assert answers.pop("units") <= 2
    assert set(answers.pop("extensions")) - {"cl_khr_icd"} == {"cl_khr_byte_addressable_store"}
    assert answers == dict(gpu=0, cpu=-1, version="OpenCL 1.2", sides=[64, 32, 4], double=0)


def test_answers_are_never_above_the_real_device(run):
    real = run.natively(QUERIES).shown[0]
    answers = run.script(QUERIES, ["--check=api", "--as-device=nvidia-h200"]).shown[0]
    assert answers["units"] == min(132, real["units"])
    assert set(answers["extensions"]) <= set(real["extensions"])


def test_kernels_see_the_profile_and_the_host_sees_its_own_source(run):
    text = """kernel void k(global int *out) {
    #ifdef cl_khr_fp64
        double wide = 1; out[0] = wide;
    #else
        out[0] = __OPENCL_VERSION__;
    #endif
        out[1] = get_local_size(0) <= 64; out[2] = __LINE__; }"""
    script = f"""
        program, out = built(source({text!r}), "-DA=1"), buffer(3)
        launch(cl.CreateKernel(program, "k", None), out, size=(4096,))
        given, options = ctypes.create_string_buffer(4096), ctypes.create_string_buffer(4096)
        cl.GetProgramInfo(program, CL_PROGRAM_SOURCE, 4096, given, None)
        cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, 4096, options, None)
        show([read(out), given.value.decode(), options.value.decode()])"""
    outcome = run.script(script, ["--check=api,bounds", f"--as-device={SMALL}"])
    outcome.assert_clean()
    assert outcome.shown == [[[120, 1, 7], text, "-DA=1"]]


LIMITS = """
    status = ints(0)
    def made(function, *arguments):
        function(*arguments, status)
        return status[0]
    def picture(width):
        shape = sizes(CL_MEM_OBJECT_IMAGE2D, width, 1, 0, 0, 0, 0, 0, 0)
        return made(cl.CreateImage, context, 0, ints(CL_RGBA, CL_FLOAT), shape, None)
    k = kernel("kernel void k(constant int *table, local int *scratch) {}")
    def launched(group=(1,), table=512, scratch=4096):
        set_arguments(k, buffer(table), Local(scratch))
        return enqueue(k, group, group) or cl.Finish(queue)
    def build(text, options=""):
        return cl.BuildProgram(source(text), 0, None, options, None, None)
    """


def test_calls_up_to_the_limits_pass(run):
    script = """show([made(cl.CreateBuffer, context, 0, 1 << 20, None), picture(256),
        made(cl.CreateSubBuffer, buffer(256), 0, CL_BUFFER_CREATE_TYPE_REGION, sizes(512, 4)),
        launched((2, 8, 4))])"""
    outcome = run.script(LIMITS + script, AS_SMALL)
    assert (outcome.shown, outcome.findings) == ([[0, 0, 0, 0]], [])


PAST = {
    "made(cl.CreateBuffer, context, 0, (1 << 20) + 1, None)": (-61, "1048576"),
    "picture(257)": (-40, "256"),
    "made(cl.CreateSubBuffer, buffer(256), 0, 0x1220, sizes(256, 4))": (-13, "512"),
    "made(cl.CreateCommandQueue, context, device, 1)": (-35, "out-of-order|OUT_OF_ORDER"),
    "made(cl.CreateCommandQueueWithProperties, context, device, None)": (-59, "OpenCL 2.0"),
    "launched((65,))": (-54, "64"),
    "launched((1, 1, 5))": (-55, "4"),
    "launched(scratch=8192)": (-5, "4096"),
    "launched(table=513)": (-5, "2048"),
    "build('kernel void k(global double *p) {}')": (-11, "cl_khr_fp64"),
    "build('kernel void k(void) {}', '-cl-std=CL2.0')": (-11, "OpenCL C 2.0"),
}


@pytest.mark.parametrize("call", PAST)
def test_call_past_a_limit_fails_as_it_would_there(run, call):
    code, words = PAST[call]
    outcome = run.script(f"{LIMITS}show({call})", AS_SMALL)
    assert outcome.shown == [code]
    assert re.search(words, outcome.only("api-error" if code == -13 else "device-limit")["message"])


def test_device_option_shows_one_device(run):
    run.environment["POCL_DEVICES"] = "basic pthread"
    script = """
        name, count = ctypes.create_string_buffer(256), ints(0)
        cl.GetDeviceInfo(device, CL_DEVICE_NAME, 256, name, None)
        ok(cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, None, count))
        show([name.value.decode(), count[0]])"""
    name, count = run.script(script, ["--check=api", "--device=1"]).shown[0]
    assert count == 1 and re.search(rf"  1  \w+: {re.escape(name)}", run.clsan("devices").output)
    assert "no device matches `99`" in run.clsan("--device=99", "true").errors
