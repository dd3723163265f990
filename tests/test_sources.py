"""The ways in which a kernel's text reaches the driver, and those that cannot be checked."""

import pytest
from support import SHIFT

TEXT = "// caf\xe9\nkernel void k(global int *out)\n{\n\tout[1] = 7;\n}\n"
FORMS = {
    "plain": TEXT.encode(),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "Latin-1": TEXT.encode("latin-1"),
    "no last line end": TEXT.strip().encode(),
}


def place(outcome):
    found = outcome.only("out-of-bounds")["source"][0]
    return found["file"], found["line"], found["column"]


@pytest.mark.parametrize("form", FORMS)
def test_file_as_people_save_it(run, form):
    (run.folder / "my kernel.cl").write_bytes(FORMS[form])
    outcome = run.script('launch(kernel(open("my kernel.cl", "rb").read()), buffer(1))')
    assert place(outcome) == ("my kernel.cl", 4, 2)
    assert "4 |     out[1] = 7;\n   |     ^^^^^^ element 1 of 1 int\n" in outcome.errors


def test_several_strings(run):
    pieces = [TEXT[:12], TEXT[12:45], TEXT[45:]]
    outcome = run.script(
        f'launch(cl.CreateKernel(built(source(*{pieces!r})), "k", None), buffer(1))'
    )
    assert place(outcome) == ("<source>", 4, 2)


def test_line_directive(run):
    text = '#line 40 "made.cl"\n' + TEXT
    assert place(run.script(f"launch(kernel({text!r}), buffer(1))")) == ("made.cl", 43, 2)


def test_include_is_read_when_the_program_is_built(run):
    (run.folder / "parts").mkdir()
    (run.folder / "parts" / "body.h").write_text(TEXT)
    outcome = run.script("""
        k = kernel('#include "body.h"', "-I parts")
        os.remove("parts/body.h")
        os.chdir("/")
        launch(k, buffer(1))""")
    assert place(outcome) == ("parts/body.h", 4, 2)


def test_changed_include_is_not_taken_from_the_cache(run):
    for value in (1, 2):
        (run.folder / "value.h").write_text(f"#define VALUE {value}")
        outcome = run.script("""
            out = buffer(1)
            launch(kernel('#include "value.h"\\nkernel void k(global int *p) { *p = VALUE; }', "-I."), out)
            show(read(out))""")
        assert outcome.shown == [[value]]


def test_header_that_appears_earlier_on_the_path_is_seen(run):
    script = """
        out = buffer(1)
        text = '#include <found.h>\\nkernel void k(global int *p) { *p = VALUE; }'
        launch(kernel(text, "-Inear -Ifar"), out)
        show(read(out))"""
    for folder in ("near", "far"):
        (run.folder / folder).mkdir()
    for value, folder in enumerate(("far", "near"), 1):
        (run.folder / folder / "found.h").write_text(f"#define VALUE {value}")
        assert run.script(script).shown == [[value]]


def test_generated_line_is_clipped_and_cannot_steer_the_terminal(run):
    text = (
        "kernel void k(global int *p) { "
        + "p[0]++; " * 99
        + "/*\x1b[2J*/ p[1]++; "
        + "p[0]++; " * 99
        + "}"
    )
    outcome = run.script(f"launch(kernel({text!r}), buffer(1))")
    assert place(outcome)[2] == text.index("p[1]") + 1
    finding, _closing_lines = outcome.errors.split("\n\n")
    assert max(map(len, finding.splitlines())) < 200
    assert "\x1b" not in outcome.errors


@pytest.mark.parametrize(
    "callback", ["None", "ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: 0)"]
)
def test_compile_and_link(run, callback):
    outcome = run.script(f"""
        header = source("void put(global int *p);")
        parts = [source('#include "put.h"\\nkernel void k(global int *out) {{ put(out); }}'),
                 source("void put(global int *p)\\n{{ p[0] = 5; p[AT] = 6; }}")]
        ok(cl.CompileProgram(parts[0], 0, None, "", 1, sizes(header), strings(b"put.h"), None, None))
        ok(cl.CompileProgram(parts[1], 0, None, "-DAT=1", 0, None, None, None, None))
        callback = {callback}
        program, out = cl.LinkProgram(context, 0, None, "", 2, sizes(*parts), callback, None, None), buffer(1)
        launch(cl.CreateKernel(program, "k", None), out)
        show(read(out))""")
    assert (place(outcome), outcome.shown) == (("<source>", 2, 13), [[5]])


def test_rebuilding_with_other_options(run):
    outcome = run.script("""
        program, out = source("kernel void k(global int *p) { *p = V; }"), buffer(1)
        for value in (3, 4):
            k = cl.CreateKernel(built(program, f"-DV={value}"), "k", None)
            launch(k, out)
            cl.ReleaseKernel(k)
            show(read(out))""")
    assert outcome.shown == [[3], [4]]


SAVE = 'open("saved", "wb").write(binary_of(built(source(SHIFT + "// {}"))))'
LOAD = """
    out = buffer(2)
    launch(cl.CreateKernel(from_binary(open("saved", "rb").read()), "k", None), out, size=({},))
    show(read(out))"""


def test_binary_saved_in_an_earlier_run(run):
    run.script(SAVE.format("saved")).assert_clean()
    assert place(run.script(LOAD.format(2))) == ("<source>", 1, SHIFT.index("out[") + 1)


def test_foreign_binary_runs_unchecked(run):
    run.environment["XDG_CACHE_HOME"] = str(run.folder)
    assert run.natively(SAVE.format("foreign")).status == 0
    outcome = run.script(LOAD.format(1))
    assert "binary" in outcome.only("unchecked")["message"]
    assert (outcome.status, outcome.coverage, outcome.shown) == (0, (0, 1), [[1, 7]])
    assert run.script(LOAD.format(1), options=["--fail-unchecked"]).status == 66


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("SHIFT + ' ' * (16 << 20)", "limit of 16 MiB"),
        (
            "SHIFT.replace('7', '(' * 200 + '7' + ')' * 200).replace('{', '{' * 60).replace('}', '}' * 60)",
            "limit of 256",
        ),
    ],
)
def test_source_past_a_limit_runs_unchecked(run, text, words):
    outcome = run.script(f"""
        out = buffer(2)
        launch(kernel({text}), out)
        show(read(out))""")
    assert words in outcome.only("unchecked")["message"]
    assert outcome.shown == [[1, 7]]


def test_unknown_builtin_is_a_gap_in_a_checked_kernel(run):
    text = "kernel void k(global int *p) { __builtin_nontemporal_store(1, p);\n p[1] = 2; }"
    outcome = run.script(f"launch(kernel({text!r}), buffer(1))")
    assert [(f["kind"], f["source"][0]["line"]) for f in outcome.findings] == [
        ("unchecked", 1),
        ("out-of-bounds", 2),
    ]
    assert outcome.coverage == (0, 1)
