"""A fault that comes again is only counted, and its count is exact."""

REPEATS = """
import time
k, short, shorter = kernel(SHIFT), buffer(3), buffer(2)
for turn in range(300):
    launch(k, shorter if turn % 3 else short, size=(3,))
    cl.EnqueueWriteBuffer(queue, short, 1, 4, 12, ints(0, 0, 0), 0, None, None)
    if turn == 1:
        time.sleep(0.3)
"""


def counts(outcome):
    return {finding["kind"]: finding["count"] for finding in outcome.findings}


def test_counts_survive_the_programs_death(run):
    outcome = run.script(REPEATS + "os.kill(os.getpid(), 9)", ["--check=api,bounds"])
    assert counts(outcome) == {"out-of-bounds": 100 * 1 + 200 * 2, "api-error": 300}


def test_launches_that_wait_keep_their_own_arguments(run):
    script = """
        k, wide, narrow = kernel(SHIFT), buffer(8), buffer(2)
        gate = cl.CreateUserEvent(context, None)
        for turn in range(1, 201):
            set_arguments(k, narrow if turn in (150, 152) else wide)
            ok(enqueue(k, size=(2,), waits=[gate]))
            ok(cl.Flush(queue))
        ok(cl.ReleaseMemObject(narrow))
        ok(cl.SetUserEventStatus(gate, 0))
        ok(cl.Finish(queue))
    """
    outcome = run.script(script)
    finding = outcome.only("out-of-bounds")
    assert (finding["count"], finding["launch"]["number"]) == (2, 150)
    assert finding["launch"]["arguments"][0]["value"] == "8 bytes"
    assert outcome.coverage == (200, 200)
