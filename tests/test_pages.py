"""Each page of docs/kinds is what `clsan explain` prints, and its examples do what it says."""

import re
from pathlib import Path

import pytest
from faulty_driver import use_faulty_driver
from support import DOCS

PAGES = {path.stem: path.read_text() for path in sorted((DOCS / "kinds").glob("*.md"))}


@pytest.mark.parametrize("kind", PAGES)
def test_explain_prints_the_page(run, kind):
    outcome = run.clsan("explain", kind)
    assert (outcome.status, outcome.output) == (0, PAGES[kind])


def test_explain_lists_the_kinds(run):
    outcome = run.clsan("explain", "nonsense")
    assert outcome.status == 2
    assert all(kind in outcome.errors for kind in PAGES)


def options_of(page):
    """A page says "Group: `race`", and may say "With `--kernel-timeout=1`" for more options."""
    group = re.search(r"Group:\s+`(\w+)`", page)
    more = re.search(r"[Ww]ith\s+`(--[^`]+=[^`]+)`", page.split("```")[0])
    return [f"--check={group[1] if group else 'bounds'}", *(more[1].split() if more else [])]


def run_example(run, text, options):
    """Each kernel runs with 8 work-items. Buffers have 8 ints, and are shared by their names."""
    arguments = {
        "table": "buffer(8, CL_MEM_READ_ONLY)",
        "offset": "4",
        "picture": "image(CL_MEM_OBJECT_IMAGE2D, CL_FLOAT, 8, 1)",
    }
    script = f"program, given = built(source({text!r})), {{}}"
    for name, parameters in re.findall(r"kernel void (\w+)(.*?)\n{", text, re.DOTALL):
        given = ", ".join(
            f"given.setdefault({word!r}, {arguments.get(word, 'buffer(8)')})"
            for word in re.findall(r"(\w+)[,)]", parameters)
        )
        script += f"\nlaunch(cl.CreateKernel(program, {name!r}, None), {given}, size=(8,))"
    return run.script(script, options)


def run_host_example(run, text, options):
    return run.program(run.example(text), options=options)


@pytest.mark.parametrize("kind", PAGES)
def test_examples(run, kind):
    if kind == "kernel-aborted":
        use_faulty_driver(run, "watchdog")
    if kind == "compiler-crash":
        use_faulty_driver(run, "launch-crash", word="(ulong2)")
        run.environment["TMPDIR"] = str(run.folder)
    faulty, fixed = re.findall(r"```c\n(.*?)```", PAGES[kind], re.DOTALL)
    example = run_example if "kernel void" in faulty.split('"')[0] else run_host_example
    example(run, faulty, options_of(PAGES[kind])).only(kind)
    example(run, fixed, options_of(PAGES[kind])).assert_clean()


@pytest.mark.parametrize("given", ["-49", "49", "CL_INVALID_ARG_INDEX", "invalid_arg_index"])
def test_explain_takes_a_code(run, given):
    assert run.clsan("explain", given).output.startswith(
        "CL_INVALID_ARG_INDEX (-49): the kernel has"
    )


def test_codes_have_the_numbers_of_the_headers():
    headers = "".join(Path("/usr/include/CL", name).read_text() for name in ("cl.h", "cl_ext.h"))
    rows = re.findall(
        r"^\| `(\w+)` \| (-\d+) \|", (DOCS / "error-codes.md").read_text(), re.MULTILINE
    )
    assert len(rows) > 60
    assert set(rows) <= set(re.findall(r"#define (\w+) +(-\d+)", headers))
