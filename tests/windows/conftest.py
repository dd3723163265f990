import pytest

pytest.register_assert_rewrite("case_checks", "outcome")

import harness  # noqa: E402


def pytest_addoption(parser):
    parser.addoption(
        "--cases",
        metavar="FOLDER",
        help="run the cases in this folder, which has their case.h, and not those in tests/cases",
    )


def pytest_sessionstart(session):
    if not hasattr(session.config, "workerinput"):
        harness.prepare()


@pytest.fixture(name="run")
def runner(tmp_path):
    folder = tmp_path / harness.AWKWARD_NAME
    folder.mkdir()
    return harness.Runner(folder)
