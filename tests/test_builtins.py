"""The compiler's own built-ins, tables of pointers, and names that only the driver defines."""

import pytest
from marked import check_marks

ALL = ["--check=bounds,race,uninit,sync"]


def assert_native(run, text, build="", shape=""):
    script = f"""
        out = buffer(16)
        launch(kernel({text!r}, {build!r}), out, buffer(16), 1, {shape})
        show(read(out))"""
    native, checked = run.natively(script), run.script(script, ALL)
    assert native.status == 0, native.errors
    checked.assert_clean()
    assert checked.shown == native.shown


def test_memory_calls_give_native_results(run):
    text = """typedef struct { char tag; int value; } pair;
    kernel void k(global int *out, global int *in, int n) {
        local int tile[4];
        int id = get_local_id(0), own[3], sum;
        pair one, other;
        one.tag = 1, one.value = in[id];
        __builtin_memcpy(&other, &one, sizeof one);
        __builtin_memset(own, 0, 8 * n + 4);
        __builtin_memcpy(own, in + id, 8);
        __builtin_memmove(own + 1, own, 4 * n);
        __builtin_memcpy(tile + id, own + 1, 4);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = tile[3 - id] + own[2] + other.value + __builtin_add_overflow(INT_MAX, id, &sum);
        __builtin_memset(out + 4 + id, sum, 3);
        __builtin_memcpy(out + 99, in, n - 1);
    }"""
    assert_native(run, text, shape="size=(4,), group=(4,)")


def test_memory_calls_are_cut_to_their_objects(run):
    text = """kernel void k(global int *out, global int *in, int n) {
        int own[2];
        __builtin_memcpy(out, in + 1, 12); // error
        __builtin_memset(out + 3, 0, -n); // error
        __builtin_memmove(own - 1, in, 12); // error
        __builtin_mul_overflow(n, n, out + 4); // error
        out[1] += own[0];
    }"""
    check_marks(run, "out-of-bounds", text, "buffer(4), buffer(3), 1")
    script = f"out = buffer(4); launch(kernel({text!r}), out, buffer(3), 1); show(read(out))"
    assert run.script(script, ALL).shown == [[2, 5, 0, 0]]


def test_memory_calls_race(run):
    text = """kernel void k(global int *out, global int *in) {
        __builtin_memcpy(out, in + get_global_id(0), 4); // error
        __builtin_memset(out + 1, 7, 4); // note
        __builtin_memset((global char *)(out + 2) + get_global_id(0), 1, 1);
    }"""
    check_marks(run, "data-race", text, "buffer(4), buffer(4), size=(4,)")


def test_memory_calls_carry_unset_bytes(run):
    text = """kernel void k(global int *out) {
        int from[2], to[2];
        from[0] = 1;
        __builtin_memcpy(to, from, sizeof to);
        out[0] = to[0] + 1;
        out[1] = to[1] + 1; // error
    }"""
    check_marks(run, "uninitialized-read", text, "buffer(2)")


def test_calls_that_are_not_evaluated(run):
    text = """static inline short2 get(global int *p);
    static inline short2 get(global int *p) { return (short2)(*p, 1); }
    typedef __typeof__(get(0)) both;
    kernel void k(global int *out, global int *in, int n) {
        __typeof__(get(in)) v = get(in + n);
        char room[sizeof(get(in))];
        *out = v.x + vec_step(get(in)) + sizeof room + sizeof(both);
    }"""
    assert_native(run, text)


TABLES = """int last(int n);
    constant int low[] = {1, 2}, high[] = {3, 4, 5};
    constant struct { constant int *row; char name[4]; } rows[] = {{low, "lo"}, {high + 1, "hi"}};
    constant char *constant names[] = {"one", "t" "wo"};
    kernel void k(global int *out, global int *in, int n) {
        constant int near[] = {6, 7};
        constant int *constant nears[] = {near, near + 1};
        int low = in[0];
        if (get_local_id(0) < n) barrier(CLK_LOCAL_MEM_FENCE);
        out[0] = rows[n].row[-1] + rows[0].row[low] + names[n][2] + *nears[n] + last(n);
        FAULT
    }
    constant int late[] = {8, 9};
    constant int *constant inner[] = {late};
    constant int *constant *constant outer[] = {inner};
    int last(int n) { return outer[0][0][n]; }"""


def test_tables_of_constant_pointers(run):
    assert_native(run, TABLES.replace("FAULT", ""))
    faulty = TABLES.replace("FAULT", "out[1] = names[n][n << 12]; // error")
    check_marks(run, "out-of-bounds", faulty, "buffer(2), buffer(2), 1")


def test_macros_of_the_driver(run):
    text = """#define JOIN(a, b) a##b
    #define HAS_RADIX defined(FLT_RADIX)
    #if JOIN(FLT_MANT, _DIG) != 24
    #error no single precision
    #endif
    #if BITS != 32767
    #include "absent.h"
    #endif
    kernel void k(global int *out, global int *in, int n) {
    #if HAS_RADIX && CLK_GLOBAL_MEM_FENCE > 0
        *out = 7;
    #endif
    }"""
    assert_native(run, text, "-DBITS=SHRT_MAX")


def test_names_that_only_the_driver_knows(run):
    """Each vendor's compiler has its own; PoCL's takes these from a variable."""
    run.environment["POCL_EXTRA_BUILD_FLAGS"] = "-Dvendor_abs=abs -DLANES=2 -DHALF=0.5f"
    text = """#ifndef POCL_DEVICE_ADDRESS_BITS
    #define vendor_abs abs
    #define LANES 2
    #define HALF 0.5f
    #endif
    kernel void k(global int *out, global int *in, int n) {
        int own[LANES] = {in[0], in[1]};
        out[0] = vendor_abs((char2)(-128, own[n])).x + vendor_abs(vendor_abs(-in[2])) * HALF;
        out[1] = sizeof(vendor_abs((long)n));
    }"""
    assert_native(run, text)


def test_block_reads_and_writes(run):
    extensions = run.natively("""
        text = ctypes.create_string_buffer(1 << 16)
        cl.GetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 1 << 16, text, None)
        show(text.value.decode().split())""").shown[0]
    if "cl_intel_subgroups" not in extensions:
        pytest.skip("the driver has no block reads")
    head = """__attribute__((intel_reqd_sub_group_size(8)))
    kernel void k(global uint *out, global uint *in, int n) {
        uint2 v = intel_sub_group_block_read2(in);
        %s
    }"""
    shape = "size=(8,), group=(8,)"
    writing = "intel_sub_group_block_write2(out, v.yx + 1);"
    assert_native(run, head % writing, shape=shape)
    marked = head % f"{writing} // error"
    check_marks(run, "out-of-bounds", marked, f"buffer(15), buffer(16), 1, {shape}")
    check_marks(
        run,
        "data-race",
        head % "intel_sub_group_block_write2(out, v + (uint)get_group_id(0)); // error",
        "buffer(16), buffer(16), 1, size=(16,), group=(8,)",
    )
    unset = """uint2 w; w.x = v.x;
        intel_sub_group_block_write2(out, w);
        v = intel_sub_group_block_read2(out);
        in[get_local_id(0)] = v.x + 1;
        in[get_local_id(0) + 8] = v.y + 1; // error
    """
    check_marks(run, "uninitialized-read", head % unset, f"buffer(16), buffer(16), 1, {shape}")
