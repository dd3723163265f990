"""What orders two accesses, and what does not. test_race_model.py covers indices and barriers."""

import pytest
from marked import check_marks

TWO_GROUPS = "size=(8,), group=(4,)"


def test_bytes_members_and_lanes_are_apart(run):
    text = """typedef struct { char a, b; short c; } mixed;
    kernel void k(global mixed *s, global int4 *v, global char *bytes, global int *words) {
        int id = get_global_id(0);
        if (id == 0) s->a = 1;
        if (id == 1) s->b = 2;
        if (id == 4) s->c = 3;
        if (id == 0) v->xz = 1;
        if (id == 1) v->yw = 2;
        vstore3((char3)id, id, bytes);
        if (id == 0) words[0] = 1;
        if (id == 1) ((global char *)words)[3] = 2; // error
        if (id == 2) vstore2((int2)4, 0, words + 1);
        if (id == 3) words[7] = words[2]; // error
    }"""
    check_marks(run, "data-race", text, f"*(buffer(8) for _ in range(4)), {TWO_GROUPS}")


def test_atomics_and_agreement(run):
    text = """kernel void k(global int *p, global int *out) {
        int id = get_global_id(0);
        atomic_add(p, id);
        p[1] = 7; // note
        p[2] = id; // error
        if (id) atomic_inc(p + 3);
        else out[0] = p[3]; // error
    }"""
    check_marks(run, "data-race", text, f"buffer(8), buffer(8), {TWO_GROUPS}")


@pytest.mark.parametrize(
    "body",
    [
        """int old = *p, seen;
        while ((seen = atomic_cmpxchg(p, old, old * 3)) != old) old = seen;""",
        """out[get_group_id(0)] = 5;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        if (atomic_inc(p) == 2) p[1] = out[0] + out[1];""",
    ],
    ids=["compare-and-swap loop", "last group sums"],
)
def test_hand_off_is_no_error(run, body):
    text = f"kernel void k(volatile global int *p, volatile global int *out) {{ {body} }}"
    script = f"launch(kernel({text!r}), buffer(8), buffer(8), size=(2,), group=(1,))"
    outcome = run.script(script, ["--check=race"])
    assert outcome.status == 0 and outcome.coverage == (1, 1), outcome.errors
    assert {finding["severity"] for finding in outcome.findings} <= {"note"}


ORDERED = "atomic_fetch_add_explicit(count, 1, memory_order_acq_rel, memory_scope_device)"


@pytest.mark.parametrize(
    ("body", "races"),
    [
        (f"p[1 + {ORDERED} % 4] = 0; *p += id; {ORDERED};", True),
        (f"if ({ORDERED} < 99) *p += id;", True),
        (f"if (id == 0) *p = 1; if ({ORDERED} == 2) p[1] = *p;", False),
        (
            """for (int seen = 1; !atomic_compare_exchange_strong_explicit(
                count, &seen, 0, memory_order_acquire, memory_order_relaxed, memory_scope_device);) seen = 1;
            *p += id;
            atomic_store_explicit(count, 1, memory_order_release, memory_scope_device);""",
            False,
        ),
        (f"{ORDERED.replace('device', 'work_group')};", True),
        (f"{ORDERED.replace('device', 'work_group').replace('count', 'count + id')};", False),
    ],
    ids=["not waited for", "nothing told", "ticket", "lock", "narrow scope", "in one group"],
)
def test_what_an_atomic_can_order(run, body, races):
    head = "kernel void k(global int *p, global atomic_int *count) { int id = get_global_id(0);"
    made = f"kernel({head + body + '}'!r}, '-cl-std=CL3.0')"
    if run.natively(made).status:
        pytest.skip("the driver lacks the atomics of OpenCL C 2.0")
    script = f"launch({made}, buffer(8), buffer(8), size=(2,), group=(1,))"
    outcome = run.script(script, ["--check=race"])
    errors = [finding for finding in outcome.findings if finding["severity"] != "note"]
    assert (len(errors), outcome.coverage) == (races, (1, 1)), outcome.errors
    assert all(("scope" in error["hint"]) == ("work_group" in body) for error in errors)


def test_texels_are_watched(run):
    text = """kernel void k(write_only image2d_t picture) {
        int x = get_global_id(0);
        write_imagef(picture, (int2)(x, 0), x);
        write_imagef(picture, (int2)(x / 2, 1), 1); // note
        write_imagef(picture, (int2)(3, 2), x); // error
    }"""
    picture = "image(CL_MEM_OBJECT_IMAGE2D, CL_FLOAT, 4, 3)"
    outcome = check_marks(run, "data-race", text, f"{picture}, size=(4,), group=(2,)")
    assert "texel (3, 2)" in outcome.findings[-1]["message"]


def test_asynchronous_copy_is_ordered_by_its_wait(run):
    text = """kernel void k(global int *in, global int *out) {
        local int waited[4], hasty[4];
        int own = get_local_id(0);
        event_t event = async_work_group_copy(waited, in, 4, 0);
        wait_group_events(1, &event);
        int sum = waited[3 - own];
        event = async_work_group_copy(hasty, in, 4, 0);
        out[get_global_id(0)] = sum + hasty[own]; // error
        wait_group_events(1, &event);
    }"""
    check_marks(run, "data-race", text, f"buffer(8), buffer(8), {TWO_GROUPS}", ["--check=race"])


@pytest.mark.parametrize(
    ("source", "races"),
    [
        ("whole", True),
        ("part(whole, 0, 2048)", True),
        ("part(whole, 1024, 1024)", False),
        ("buffer(512)", False),
    ],
)
def test_arguments_that_share_bytes(run, source, races):
    outcome = run.script(
        f"""
        whole = buffer(512)
        k = kernel("kernel void k(global int *to, global int *from)"
                   "{{ to[get_global_id(0)] = from[get_global_id(0) + 1] * 2; }}")
        launch(k, whole, {source}, size=(256,))""",
        ["--check=race"],
    )
    if races:
        assert outcome.only("data-race")["severity"] == "error"
    else:
        outcome.assert_clean()


def test_svm_is_watched(run):
    text = "kernel void k(global int *p) { p[get_global_id(0) / 2] += 1; } // error"
    check_marks(run, "data-race", text, f"svm(8), {TWO_GROUPS}")


@pytest.mark.parametrize(
    ("fence", "other", "reason"),
    [
        ("CLK_LOCAL_MEM_FENCE", "id ^ 1", "line 4 does not order global memory"),
        ("CLK_GLOBAL_MEM_FENCE", "id ^ 4", "a barrier orders only the work-items of one"),
    ],
)
def test_says_why_a_barrier_did_not_help(run, fence, other, reason):
    text = f"""kernel void k(global int *p, global int *out) {{
        int id = get_global_id(0);
        p[id] = id;
        barrier({fence});
        out[id] = p[{other}]; // error
    }}"""
    outcome = check_marks(run, "data-race", text, f"buffer(8), buffer(8), {TWO_GROUPS}")
    finding = outcome.only("data-race")
    assert sorted(place["line"] for place in finding["source"]) == [3, 5]
    assert reason in outcome.errors


def test_launches_do_not_race_with_each_other(run):
    """There are more of them than a shadow has numbers for."""
    run.script(
        """
        k = kernel("kernel void k(global int *p, int n) { p[(get_global_id(0) + n) % 8] += 1; }")
        p = buffer(8)
        for n in range(200):
            launch(k, p, n, size=(8,))""",
        ["--check=race"],
    ).assert_clean()


@pytest.mark.parametrize("options", [[], ["--exhaustive"]])
def test_sample_of_groups_is_stated(run, options):
    text = """kernel void k(global int *out) {
        local int cell;
        if (get_group_id(0) == 1001) cell = get_local_id(0);
    }"""
    script = f"launch(kernel({text!r}), buffer(8), size=(8192,), group=(2,))"
    outcome = run.script(script, ["--check=race", *options])
    assert bool(outcome.report["coverage"].get("launches_sampled")) == (not options)
    assert ("--exhaustive" in outcome.errors.splitlines()[-1]) == (not options)
    assert not options or outcome.only("data-race")


@pytest.mark.parametrize("late", range(32, 40, 2))
def test_sample_covers_every_round_of_a_loop(run, late):
    text = """kernel void k(global int *out, int round) {
        local int tile[4];
        int own = get_local_id(0), sum = 0;
        for (int i = 0; i < 40; i++) {
            tile[own] = i + own;
            if (i == round) sum += tile[own ^ 1]; // error
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[get_global_id(0)] = sum;
    }"""
    check_marks(run, "data-race", text, f"buffer(4096), {late}, size=(4096,), group=(4,)")


def test_shadow_that_does_not_fit_is_said(run):
    run.environment["POCL_MEMORY_LIMIT"] = "1"
    outcome = run.script(
        """
        big = Handle(cl.CreateBuffer(context, 0, 200 << 20, None, None))
        k = kernel("kernel void k(global char *p, global int *at) { p[at[get_global_id(0)]] = 1; }")
        launch(k, big, buffer(8), size=(8,))
        show(query(cl.GetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE) <= 1 << 30)""",
        ["--check=race"],
    )
    if outcome.shown == [False]:
        pytest.skip("this driver's memory cannot be limited")
    assert "does not fit" in outcome.only("unchecked")["message"]
    assert (outcome.status, outcome.coverage) == (0, (0, 1))


def test_sub_group_barrier_orders_only_its_sub_group(run):
    probe = """
        text = ctypes.create_string_buffer(1 << 16)
        cl.GetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 1 << 16, text, None)
        show(b"cl_khr_subgroups" in text.value or b"cl_intel_subgroups" in text.value)"""
    if run.natively(probe).shown == [False]:
        pytest.skip("the device has no sub-groups")
    text = """kernel void k(global int *out) {
        local int near[128], far[128];
        int own = get_local_id(0);
        near[own] = far[own] = own;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        out[own] = near[own ^ 1];
        out[own] += far[own ^ 64]; // error
    }"""
    arguments = "buffer(128), size=(128,), group=(128,)"
    check_marks(run, "data-race", text, arguments, ["--check=race"], build="-cl-std=CL2.0")
