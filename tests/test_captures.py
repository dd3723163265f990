"""--capture, the format of captures, `clsan replay` and `clsan export`."""

import json
import shutil
import struct

import pytest
from support import CLSAN, STORED, WRAPPER

SAMPLE = STORED / "capture-1"
EVERY = ("--check=api", "--capture=kept", "--capture-kernel=.")
SAME = "the same as in the capture"


def kept(run):
    return sorted(path.name for path in (run.folder / "kept").iterdir())


def manifest(folder):
    return json.loads((folder / "capture.json").read_text())


def replay(run, *arguments):
    return run.clsan("replay", "--check=none", *arguments)


def test_only_the_launch_with_an_error_is_kept(run):
    script = """
        k, out = kernel(SHIFT), buffer(4)
        for size in 1, 4, 2:
            launch(k, out, size=(size,))"""
    run.script(script, ["--check=bounds", "--capture=kept"]).only("out-of-bounds")
    assert kept(run) == ["0002-k"]
    folder = run.folder / "kept" / "0002-k"
    capture = manifest(folder)
    assert (capture["range"]["global"], capture["arguments"][0]["name"]) == ([4], "out")
    assert [finding["kind"] for finding in capture["findings"]] == ["out-of-bounds"]
    assert (folder / "before-0.bin").read_bytes() == struct.pack("4i", 1, 7, 3, 4)
    assert (folder / "after-0.bin").read_bytes() == struct.pack("4i", 1, 7, 7, 7)
    again = run.clsan("replay", "--check=bounds", "kept")
    assert again.status == 66 and "error[out-of-bounds]" in again.errors and SAME in again.output


def test_kernels_are_chosen_by_name_up_to_a_limit(run):
    script = """
        program = built(source("kernel void one(void) {} kernel void two(void) {}"))
        for name in ["one", "two"] * 3:
            launch(cl.CreateKernel(program, name, None))"""
    outcome = run.script(script, [*EVERY, "--capture-kernel=^t", "--capture-limit=2"])
    assert kept(run) == ["0002-two", "0004-two"] and "--capture-limit" in outcome.errors
    assert "holds 2 captures" in replay(run, "kept").errors


EVERYTHING = """
    #define NAME "step.h"
    #include NAME
    kernel void k(global int *whole, global int *part, global int *hidden, global int *null,
                  local int *scratch, read_only image2d_t picture, sampler_t sampler, float gain) {
        const int at = get_global_id(0);
        scratch[get_local_id(0)] = gain * STEP + read_imagei(picture, sampler, (int2)(9, 0)).x;
        part[at] = scratch[get_local_id(0)] + hidden[at] + (null ? 1000 : EXTRA);
        hidden[at] = whole[256 + at];
    }"""


def test_every_kind_of_argument_replays_and_exports(run):
    (run.folder / "headers").mkdir()
    (run.folder / "headers" / "step.h").write_text("#define STEP 10\n")
    script = f"""
        whole, picture = buffer(512), image(CL_MEM_OBJECT_IMAGE2D, CL_SIGNED_INT32, 2, 1)
        ok(cl.EnqueueWriteImage(queue, picture, 1, sizes(0, 0, 0), sizes(2, 1, 1), 0, 0,
                                ints(*range(8)), 0, None, None))
        launch(kernel({EVERYTHING!r}, "-I headers -DEXTRA=100"), whole, part(whole, 1024, 32),
               buffer(8, CL_MEM_HOST_NO_ACCESS), Handle(0), Local(8), picture,
               sampler(0, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST), 2.0,
               size=(4,), group=(2,), offset=(2,))
        show(read(whole)[256:264])"""
    assert run.script(script, EVERY).shown == [[257, 258, 127, 128, 129, 130, 263, 264]]
    shutil.rmtree(run.folder / "headers")
    replayed = replay(run, "kept")
    assert replayed.output.count(SAME) == 3, replayed.errors
    # With no driver, the report has no comparison.
    exported = run.execute("env", "OCL_ICD_VENDORS=/none", CLSAN, "export", "kept", "out")
    assert exported.status == 0 and "your data" in exported.errors
    assert "source code and data" in (run.folder / "out" / "report.md").read_text()
    shutil.rmtree(run.folder / "kept")
    assert run.execute("make", "-s", "-C", "out", "run").output == replayed.output


def test_linked_program_replays(run):
    script = """
        parts = [source("int seven(void) { return 7; }"),
                 source("int seven(void); kernel void k(global int *out) { *out = seven(); }")]
        for one in parts:
            ok(cl.CompileProgram(one, 0, None, "", 0, None, None, None, None))
        program = cl.LinkProgram(context, 0, None, "", 2, sizes(*parts), None, None, None)
        launch(cl.CreateKernel(program, "k", None), buffer(1))"""
    run.script(script, EVERY)
    assert SAME in replay(run, "kept").output


def test_launch_that_cannot_be_captured_says_why_and_runs(run):
    script = """
        k, out, gate = kernel(SHIFT), buffer(2), cl.CreateUserEvent(context, None)
        set_arguments(k, out)
        ok(enqueue(k, waits=[gate]))
        ok(cl.SetUserEventStatus(gate, 0))
        show(read(out))"""
    outcome = run.script(script, EVERY)
    assert (outcome.shown, kept(run)) == ([[1, 7]], []) and "a user event" in outcome.errors


@pytest.mark.parametrize("action", ["SIG_DFL", "SIG_IGN"])
def test_kill_or_full_disk_leaves_no_half_capture(run, action):
    script = f"""
        import resource, signal
        k, out = kernel(SHIFT), buffer(1 << 19)
        signal.signal(signal.SIGXFSZ, signal.{action})
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        launch(k, out)"""
    outcome = run.script(script, EVERY)
    assert kept(run) == []
    assert outcome.status == 153 if action == "SIG_DFL" else "File too large" in outcome.errors


@pytest.mark.skipif(bool(WRAPPER), reason="the sanitizer holds on to freed memory")
def test_data_is_copied_in_pieces_and_only_for_a_capture(run):
    script = """
        def counts():
            text = open("/proc/self/status").read() + open("/proc/self/io").read()
            return [int(re.search(name + r":\\s+(\\d+)", text)[1]) for name in ("VmHWM", "wchar")]
        k, out = kernel(SHIFT), Handle(cl.CreateBuffer(context, 0, 128 << 20, None, None))
        launch(k, buffer(2))
        ok(cl.EnqueueFillBuffer(queue, out, ints(1), 4, 0, 128 << 20, 0, None, None))
        ok(cl.Finish(queue))
        before = counts()
        launch(k, out)
        after = counts()
        show([(after[0] - before[0]) >> 10, (after[1] - before[1]) >> 20])"""
    held, written = run.script(script, EVERY).shown[0]
    assert held <= 32 and written == 256
    held, written = run.script(script, ["--check=api"]).shown[0]
    assert held <= 1 and written == 0
    shutil.rmtree(run.folder / "kept")


@pytest.fixture(name="sample")
def copy_of_sample(run):
    return shutil.copytree(SAMPLE, run.folder / "sample")


def edit(folder, change):
    capture = manifest(folder)
    del capture["xxh3"]
    change(capture)
    (folder / "capture.json").write_text(json.dumps(capture))


def set_source(folder, text):
    (folder / "kernel.cl").write_text(text)
    edit(folder, lambda c: c["units"][0].update(source={"file": "kernel.cl", "size": len(text)}))


def test_stored_capture_still_replays(run, sample):
    assert SAME in replay(run, sample / "capture.json").output
    (run.folder / "fix.cl").write_text("kernel void k(global int *out, int add) { out[1] = 9; }")
    assert "value 0 is 1, and was 6" in replay(run, "--source=fix.cl", sample).output


def test_arguments_without_a_kernel_are_ignored(run, sample):
    def spoil(capture):
        del capture["kernel"], capture["range"]
        capture["arguments"][0]["element"] = {"size": 0, "fields": []}

    edit(sample, spoil)
    assert run.subcommand("compare", sample).report["verdict"] == "agree"


def test_changed_line_ends_matter_only_in_the_source(run, sample):
    for name in ("capture.json", "kernel.cl"):
        (sample / name).write_bytes((sample / name).read_bytes().replace(b"\n", b"\r\n"))
    assert "line ends" in replay(run, sample).errors
    shutil.copy(SAMPLE / "kernel.cl", sample)
    assert SAME in replay(run, sample).output


def link_data(folder):
    (folder / "before-0.bin").rename(folder.parent / "outside")
    (folder / "before-0.bin").symlink_to("../outside")


def changed(change):
    return lambda folder: edit(folder, change)


def rewritten(name, change):
    return lambda folder: (folder / name).write_bytes(change((folder / name).read_bytes()))


DAMAGE = {
    "it has no capture.json": lambda folder: (folder / "capture.json").unlink(),
    "damaged or truncated": rewritten("capture.json", lambda data: data[:200]),
    "maximum parsing depth": rewritten("capture.json", lambda data: b"[" * 100000),
    "longer than the limit": rewritten("capture.json", lambda data: data + b" " * (20 << 20)),
    "capture.json does not match": rewritten("capture.json", lambda d: d.replace(b"050", b"060")),
    "truncated: `before-0.bin`": rewritten("before-0.bin", lambda data: data[:-1]),
    "`after-0.bin` does not match": rewritten("after-0.bin", lambda data: data[::-1]),
    "use a newer clsan": changed(lambda c: c.update(version=2)),
    "larger than this machine's": changed(lambda c: c["memory"][0].update(size=1 << 60)),
    "`offset`": changed(lambda c: c["arguments"][0].update(offset=-4)),
    "`memory`": changed(lambda c: c["arguments"][0].update(memory=1)),
    "`global`": changed(lambda c: c["range"].update({"global": [1] * 4})),
    "`../x` is not a plain file": changed(lambda c: c["memory"][0]["before"].update(file="../x")),
    "`before-0.bin` is not a plain file": link_data,
    "`-I..` could reach outside": changed(lambda c: c["units"][0].update(options="-w -I..")),
    "includes a file from outside": lambda folder: set_source(folder, '/**/ # include "../x"\n'),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damaged_capture_is_refused_with_the_cause(run, sample, cause):
    DAMAGE[cause](sample)
    for command in (["replay"], ["compare"], ["reduce"], ["export", "out"]):
        outcome = run.clsan(command[0], "sample", *command[1:])
        assert outcome.status == 2 and cause in outcome.errors, outcome.errors
    assert not (run.folder / "out").exists()


def test_names_stay_text_in_an_export(run, sample):
    odd = '"); */ ??/ \\ $(shell touch made) %s `x` <b>\n# heading'

    def rename(capture):
        capture["device"]["name"] = capture["arguments"][0]["name"] = odd
        capture["units"][0]["options"] = "-DUNUSED=$(x)`y`"
        capture["memory"][0]["before"]["file"] = "Makefile"

    edit(sample, rename)
    (sample / "before-0.bin").rename(sample / "Makefile")
    assert run.execute("env", "OCL_ICD_VENDORS=/none", CLSAN, "export", sample, "out").status == 0
    outcome = run.execute("make", "-s", "-C", "out", "run", "CFLAGS=-std=c99 -Wall -Werror")
    assert odd.replace("\n", "?") in outcome.output and SAME in outcome.output, outcome.errors
    assert not (run.folder / "out" / "made").exists()
    lines = (run.folder / "out" / "report.md").read_text().splitlines()
    assert {line[:4] for line in lines if "<b>" in line or "heading" in line} == {"    "}
    assert "not empty" in run.clsan("export", sample, "out").errors
