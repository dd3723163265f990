"""The rules of asynchronous copies, of broadcasts and of sub-groups."""

import pytest
from marked import check_marks

KIND, SHAPE = "barrier-divergence", "size=(16,), group=(8,)"


def test_copies_and_their_events(run):
    text = """void await(event_t event) { wait_group_events(1, &event); }
    kernel void k(global int *out, global const int *in) {
        local int tile[5][8];
        int own = get_local_id(0), first = get_group_id(0) * 8;
        event_t shared = async_work_group_copy(tile[0], in, 4, 0), two[2];
        for (int i = 4; i < 8; i++)
            async_work_group_copy(tile[0] + i, in + (get_global_id(0) - own), 1, shared);
        await(shared);
        for (int i = 0; i < 40; i++) await(async_work_group_copy(tile[1], in + i % 8, 8, 0));
        event_t stale = async_work_group_copy(tile[2], in + own % 2, 4, 0); // error
        wait_group_events(1, &stale);
        wait_group_events(1, &stale); // warning
        for (int i = 0; i < 2; i++) two[i] = async_work_group_copy(tile[3 + i], in, 8, 0);
        wait_group_events(2 - own / 8, two);
        two[0] = async_work_group_copy(out + first, tile[0], 8, 0); // error
    }"""
    check_marks(run, KIND, text, f"buffer(16), buffer(16), {SHAPE}")


def test_a_wait_ends_only_its_own_copy(run):
    text = """kernel void k(global int *out, global const int *in) {
        local int near[8], far[8];
        event_t one = async_work_group_copy(near, in, 8, 0), other = async_work_group_copy(far, in, 8, 0);
        wait_group_events(1, &one);
        out[get_global_id(0)] = near[get_local_id(0)];
        out[get_global_id(0)] += far[get_local_id(0)]; // error
        wait_group_events(1, &other);
        out[get_global_id(0)] += far[0];
    }"""
    check_marks(run, "data-race", text, f"buffer(16), buffer(16), {SHAPE}")


def test_lists_and_flags_that_differ(run):
    text = """kernel void k(global int *out, global const int *in) {
        local int tile[8];
        int own = get_local_id(0);
        barrier(own / 8 ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
        barrier(own / 4 ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE); // error
        event_t both[] = {async_work_group_copy(tile, in, 4, 0), async_work_group_copy(tile + 4, in, 4, 0)};
        event_t swapped[] = {both[own / 4], both[1 - own / 4]};
        wait_group_events(2, swapped); // error
    }"""
    # Intel's vectoriser crashes on such flags.
    check_marks(run, KIND, text, f"buffer(16), buffer(16), {SHAPE}", build="-cl-opt-disable")


def needs(run, feature):
    text = f"#ifndef {feature}\n#error\n#endif\nkernel void k() {{}}"
    if run.natively(f"kernel({text!r}, '-cl-std=CL3.0')").status:
        pytest.skip(f"the driver lacks {feature}")


@pytest.mark.parametrize(
    ("feature", "call", "size"),
    [
        ("__opencl_c_work_group_collective_functions", "work_group", "get_local_size(0)"),
        ("__opencl_c_subgroups", "sub_group", "get_sub_group_size()"),
    ],
)
@pytest.mark.parametrize(
    ("kind", "fault"),
    [
        (KIND, "sum += CALL_broadcast(own, own % 2);"),
        (KIND, "if (own % 2) sum += CALL_reduce_add(own);"),
        ("out-of-bounds", "sum += CALL_broadcast(own, SIZE);"),
    ],
)
def test_collectives(run, feature, call, size, kind, fault):
    needs(run, feature)
    text = f"""kernel void k(global int *out) {{
        int own = get_local_id(0), sum = CALL_broadcast(own, SIZE - 1 + own / 8);
        if (own < 8) sum += CALL_reduce_max(own);
        {fault} // error
        out[get_global_id(0)] = sum;
    }}"""
    text = text.replace("CALL", call).replace("SIZE", size)
    check_marks(run, kind, text, f"buffer(16), {SHAPE}", build="-cl-std=CL3.0")
