"""The host's memory, under each allocator that a program may have."""

import ctypes.util

import pytest
from support import TESTS, WRAPPER

# In the order of blocks.c. AddressSanitizer knows the first group too.
SIZES = [
    ("end", "101 bytes of host memory, in a block that was allocated with 100"),
    ("inside", "41 bytes of host memory from byte 60, in a block that was allocated with 100"),
    ("inside", "600 bytes of host memory from byte 2900, in a block that was allocated with 3000"),
    ("aligned", "192 bytes of host memory, in a block that was allocated with 128"),
    ("rectangle", "clEnqueueReadBufferRect is given 3610 bytes"),
    ("query", "clGetDeviceInfo is given 3100 bytes"),
    ("frame", "1024 bytes"),
    ("freed", "in a block that has been freed"),
]
LIFETIMES = [
    (
        "pending",
        "a block of the host's memory is freed while clEnqueueReadBuffer may still be using it",
    ),
    ("svm", "an SVM allocation is freed while clEnqueueReadBuffer"),
    ("lent-pending", "is freed while clEnqueueFillBuffer"),
    ("lent", "CL_MEM_USE_HOST_PTR memory has been freed"),
    ("text", "no NUL in the 5 bytes"),
]

needs_the_preloaded_malloc = pytest.mark.skipif(bool(WRAPPER), reason="the sanitizer's comes first")


def check(run, faults, *flags):
    program = run.compile(TESTS / "blocks.c", *flags)
    run.program(program).assert_clean()
    outcome = run.program(program, *(way for way, _ in faults))
    assert (outcome.status, outcome.output) == (66, "done\n"), outcome.errors
    assert len(outcome.findings) == len(faults), outcome.errors
    for (_, words), finding in zip(faults, outcome.findings, strict=True):
        assert finding["kind"] == "host-memory" and words in finding["message"]
        assert any(frame["file"].endswith("blocks.c") for frame in finding["host"])
    return outcome


def test_the_c_librarys_allocator(run):
    outcome = check(run, SIZES + ([] if WRAPPER else LIFETIMES))
    assert WRAPPER or "it was freed at" in outcome.errors


@needs_the_preloaded_malloc
def test_address_sanitizer(run):
    run.environment["ASAN_OPTIONS"] = "detect_leaks=0:protect_shadow_gap=0"
    outcome = check(run, SIZES + LIFETIMES[:-1], "-fsanitize=address")
    assert "in a variable of 64" in outcome.errors


@needs_the_preloaded_malloc
def test_a_linked_allocator(run):
    name = ctypes.util.find_library("jemalloc")
    if not name:
        pytest.skip("jemalloc is not installed")
    check(run, SIZES[:3] + SIZES[4:] + LIFETIMES[:-1], "-Wl,--no-as-needed", f"-l:{name}")


@needs_the_preloaded_malloc
def test_a_free_that_goes_round_the_preloaded_one(run):
    own = run.folder / "own.c"
    own.write_text("void __libc_free(void *); void free(void *block) { __libc_free(block); }")
    check(run, [("frame", "the function's frame ends")], own)


@needs_the_preloaded_malloc
def test_an_argument_that_is_longer_than_its_block(run):
    statements = """
        const char *text = "kernel void k(long n) {}";
        cl_program own = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
        clBuildProgram(own, 0, NULL, "", NULL, NULL);
        extern void *calloc(size_t, size_t);
        clSetKernelArg(clCreateKernel(own, "k", NULL), 0, 8, calloc(1, 8));
        clSetKernelArg(clCreateKernel(own, "k", NULL), 0, 8, calloc(1, 4));"""
    finding = run.program(run.example(statements), options=["--check=api"]).only("kernel-argument")
    assert "reads 8 bytes for argument 0, where only 4 are left" in finding["message"]
