import re

import pytest

pytest.register_assert_rewrite("case_checks", "outcome", "support")

from faulty_driver import use_faulty_driver  # noqa: E402
from support import Runner  # noqa: E402

collect_ignore = ["windows"]

# What `make check` runs: all that needs no kernel compiled, and a launch for each check.
QUICK = re.compile(
    r"test_(units|layout|manual|stored|command|endings|merging|sarif|suppressions|hazards)\.py"
    r"|test_calls\.py::(?!.*(hostile|real_driver|crashes_on_it|launches_count|drivers_macros))"
    r"|test_examples\[(out-of-bounds|data-race|uninitialized-read|barrier-divergence|arithmetic)"
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if QUICK.search(item.nodeid):
            item.add_marker("quick")


@pytest.fixture(name="run")
def runner(tmp_path, tmp_path_factory):
    """The tests of one process share a cache of their own."""
    made = Runner(tmp_path)
    made.environment["XDG_CACHE_HOME"] = str(tmp_path_factory.getbasetemp() / "cache")
    return made


@pytest.fixture(params=["cpu", "gpu"])
def as_cpu_and_gpu(run, request):
    """Runs a test twice: the second time the driver builds a twin's forms for a GPU."""
    if request.param == "gpu":
        use_faulty_driver(run, "gpu")
