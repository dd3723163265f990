"""`pytest --clsan`: the options, and the start of the run. _testing.py judges the tests.

pytest loads this in every run, so without --clsan it only declares its options and markers.
"""

import os
import shlex
import sys
from collections.abc import Iterator

import pytest

from . import _session, _startup

MARKERS = [
    "clsan_expect(*kinds, kernel=None, match=None): under --clsan, the test must have a finding of "
    "each kind, and does not fail for those",
    "clsan_ignore(*kinds, kernel=None, match=None): under --clsan, the test does not fail for "
    "findings of these kinds, or of any if none is named",
]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("clsan", "checking OpenCL with clsan")
    group.addoption(
        "--clsan", action="store_true", help="fail each test whose OpenCL commands have an error"
    )
    group.addoption(
        "--clsan-options",
        action="append",
        default=[],
        metavar="OPTIONS",
        help='for the clsan command, as in --clsan-options="--check=all --html=report.html"',
    )
    group.addoption(
        "--clsan-packages",
        action="append",
        default=[],
        metavar="NAMES",
        help="installed packages, with commas or `all`, whose kernels' errors also fail tests",
    )


def _options_for_command(given: list[str]) -> list[str]:
    """Errors that no test can be failed for still give the status of failed tests."""
    try:
        words = [word for text in given for word in shlex.split(text)]
    except ValueError as problem:
        raise pytest.UsageError(f"--clsan-options: {problem}") from None
    return [f"--error-exitcode={pytest.ExitCode.TESTS_FAILED:d}", *words]


def _can_start_again(config: pytest.Config) -> bool:
    """Not if a script has called pytest.main(), or a debugger or coverage.py is following it."""
    module = getattr(sys.modules["__main__"].__spec__, "name", "__main__")
    program = os.path.basename(sys.argv[0]) if module == "__main__" else module
    return (
        program in ("pytest", "py.test", "pytest.__main__")
        and tuple(sys.argv[1:]) == config.invocation_params.args
        and not sys.gettrace()
    )


# It comes before pytest captures the output, and before any conftest.py can use OpenCL.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    given = early_config.known_args_namespace
    if given.clsan and not (given.help or given.version) and not _session.is_under_clsan():
        options = _options_for_command(given.clsan_options)
        try:
            if _can_start_again(early_config):
                _startup.start_again(options)
            _session.start(options)
        except _session.Error as problem:
            raise pytest.UsageError(f"--clsan: {problem}") from None
    yield


def pytest_configure(config: pytest.Config) -> None:
    for marker in MARKERS:
        config.addinivalue_line("markers", marker)
    if not config.option.clsan or config.option.help:
        return
    from ._testing import Checker

    # The hook above does not run for a plugin that a conftest.py names.
    options = [] if _session.is_under_clsan() else _options_for_command(config.option.clsan_options)
    try:
        config.pluginmanager.register(Checker(config, _session.start(options)), "clsan-checker")
    except _session.Error as problem:
        raise pytest.UsageError(f"--clsan: {problem}") from None
