"""The rewriter makes the same twins, and the same manifests, on both systems."""

import re
import subprocess

import pytest
from fields import fields, split_fields
from harness import CASES, INSTALLED, LIMIT_S, WINE, linux_part

pytestmark = pytest.mark.skipif(not WINE, reason="this is not Linux")

ALL_GROUPS, FOR_CPU, TRACES = 0xFFFF, 1 << 17, 1 << 18
# More regions than a `long` has bits on Windows, and more unset bytes.
WIDE = f"""typedef struct {{ char bytes[48]; }} block;
kernel void k({", ".join(f"global int *p{i}" for i in range(40))}, global block *blocks)
{{
    local int shared[8];
    block mine;
    mine.bytes[40] = as_int(as_float(p0 != NULL) + 1);
    shared[get_local_id(0)] = (get_local_id(0) ? p39 : p2)[1L << 33];
    barrier(CLK_LOCAL_MEM_FENCE);
    p38[shared[1]] = mine.bytes[41];
    blocks[0] = mine;
}}""".encode()
SOURCES = {"wide": WIDE} | {
    name: (CASES / "clean" / name / "kernel.cl").read_bytes()
    for name in ("pointers-in-aggregates", "prefix-scan", "swizzle-stores", "tiled-matmul")
}


def twins(source, *rewriter):
    def ask(*request):
        reply = subprocess.check_output(rewriter, input=fields(*request), timeout=LIMIT_S)
        verdict, *answer = split_fields(reply)
        assert verdict == b"ok", answer
        return answer

    macros = b"__OPENCL_C_VERSION__=120\n__clang__=1\n"
    units = fields(*ask(b"preprocess", macros, fields(b"", b"/", b"", b"64", source, b"")))
    kernel = re.search(rb"kernel void (\w+)", source)[1]
    return [
        ask(b"rewrite", b"%s %d" % (kernel, ALL_GROUPS | flags), units)
        for flags in (0, FOR_CPU, TRACES)
    ]


@pytest.mark.parametrize(
    "name", [pytest.param("wide", marks=pytest.mark.quick), *list(SOURCES)[1:]]
)
def test_same_bytes(name):
    here = twins(SOURCES[name], *WINE, INSTALLED / "lib/clsan/clsan-rewrite.exe")
    assert here == twins(SOURCES[name], linux_part("lib/clsan/clsan-rewrite"))


@pytest.mark.quick
def test_vendors_built_in_is_checked(run):
    kernel = """kernel void k(global int *out) {
        out[get_global_id(0) + 1] = intel_convert_bfloat16_as_ushort(1.0f);
    }"""
    outcome = run.program(run.launcher(kernel))
    assert (outcome.findings[0]["kind"], outcome.coverage) == ("out-of-bounds", (1, 1)), outcome
