"""Ways to write a kernel in Python. Each has a name that is not declared, and that says which."""

import contextlib
import string
import textwrap
from pathlib import Path

import pyopencl as cl
from kernel_strings import IN_A_MODULE

context = cl.create_some_context(interactive=False)


def build(source):
    with contextlib.suppress(cl.RuntimeError):
        cl.Program(context, source).build()


build("kernel void k(global int *out) { out[0] = on_one_line; }")
build("kernel void k(global int *out)\n{\n    out[0] = after_escapes;\n}\n")
build(IN_A_MODULE)
build(
    textwrap.dedent("""\
        #define TWICE(x) \\
            (2 * (x))
        kernel void k(global int *out)
        {
            out[0] = TWICE(1) + dedented; // it's "quoted"
        }""")
)
build(
    "kernel void k(global int *out) {"
    "    const int first = 1;"
    "    out[first] = in_pieces;"
    "}"
)  # fmt: skip
kind, step = "int", 3
build(f"""
kernel void k(global {kind} *out)
{{
    if (get_global_id(0) % {step}) {{ out[{step} * 2] = in_an_f_string; }}
}}""")
build(
    """
kernel void k(global %(kind)s *out)
{
    out[%(step)d %% 2] = after_percent;
}"""  # noqa: UP031
    % {"kind": kind, "step": step}
)
build(
    string.Template("""
kernel void k(global $kind *out)
{
    out[${step}] = ($kind)in_a_template;
}""").substitute(kind=kind, step=step)
)
build(
    """
kernel void k(global int *out)
{
    const size_t i = get_global_id(0);
    out[i] = (TYPE)after_replace;
    out[i + 1] = 2;
}""".replace("TYPE", kind)
)
build("#define N 4\n\n" + Path("saved as it is.cl").read_text(encoding="utf-8-sig"))
build("kernel void k(global int *out) { *out = " + "_".join(["put", "together"]) + "; }")


def first_copy():
    build("""
        kernel void k(global int *out)
        { out[0] = written_twice; }""")


def second_copy():
    build("""
        kernel void k(global int *out)
        { out[0] = written_twice; }""")


second_copy()
first_copy()
