"""Under `pytest --clsan`: charges each finding to its test, and lists those that fail none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest

from ._findings import Finding
from ._session import Error, Session
from ._startup import refuse_deaf_loaders

OUTSIDE_TESTS = "outside any test"

# The lists at the end of a run, in their order.
OF_PACKAGES = "clsan: in installed packages' kernels, which fail no test"
HARMLESS = "clsan: warnings and notes"
LATE = "clsan: errors that came after their test, or outside any"

MOST_TESTS_NAMED = 3


@dataclass(frozen=True)
class Pattern:
    """The findings that a marker is about. An empty kind stands for any."""

    kind: str = ""
    kernel: str | None = None
    match: str | None = None

    def covers(self, finding: Finding) -> bool:
        return (
            self.kind in ("", finding.kind)
            and self.kernel in (None, finding.kernel)
            and bool(re.search(self.match or "", finding.message))
        )

    def __str__(self) -> str:
        kernel = f" in kernel `{self.kernel}`" if self.kernel else ""
        match = f" whose message matches {self.match!r}" if self.match else ""
        return f"{self.kind or 'any'} finding{kernel}{match}"


def patterns_of(item: pytest.Item, marker: str) -> list[Pattern]:
    patterns = []
    for mark in item.iter_markers(marker):
        try:
            re.compile(mark.kwargs.get("match") or "")
            patterns += [Pattern(kind, **mark.kwargs) for kind in mark.args or [""]]
        except (TypeError, re.error) as problem:
            raise pytest.UsageError(
                f"{item.nodeid}: {marker} takes kinds, kernel=NAME and match=REGEX: {problem}"
            ) from None
    return patterns


@dataclass
class Test:
    expected: list[Pattern]
    ignored: list[Pattern]
    own_package: str  # the installed one that the test itself lies in, if any


class Checker:
    """A plugin. Under pytest-xdist each worker has one, and the controller's prints the lists."""

    def __init__(self, config: pytest.Config, session: Session) -> None:
        self.config = config
        self.session = session
        self.packages = {
            name.strip() for names in config.option.clsan_packages for name in names.split(",")
        }
        self.tests: dict[str, Test] = {}
        self.unmet: list[Pattern] = []
        self.rows: list[dict[str, str]] = []
        session.enter(OUTSIDE_TESTS)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """A mistake in a marker is refused before any test runs."""
        for item in session.items:
            self.test_of(item)

    def test_of(self, item: pytest.Item) -> Test:
        if item.nodeid not in self.tests:
            installed = re.search(r"/(?:site|dist)-packages/([^/.]+)", item.path.as_posix())
            self.tests[item.nodeid] = Test(
                patterns_of(item, "clsan_expect"),
                patterns_of(item, "clsan_ignore"),
                installed[1] if installed else "",
            )
        return self.tests[item.nodeid]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Iterator[None]:
        self.unmet = list(self.test_of(item).expected)
        self.session.enter(item.nodeid)
        yield

    def sort_out(self, running: str) -> tuple[list[Finding], list[dict[str, str]]]:
        """Gives the new errors of the test that is running, and rows for the lists."""
        errors, rows = [], []
        if not self.session.is_attached():
            refuse_deaf_loaders()
        for finding in self.session.new_findings():
            test = self.tests.get(finding.cause, Test([], [], ""))
            if finding.cause == running:
                self.unmet = [pattern for pattern in self.unmet if not pattern.covers(finding)]
            if any(pattern.covers(finding) for pattern in test.expected + test.ignored):
                self.session.set_aside(finding)
                continue
            if finding.package and not self.packages.union([test.own_package]) & {
                finding.package,
                "all",
            }:
                self.session.set_aside(finding)
                rows.append(row_of(OF_PACKAGES, finding))
            elif finding.severity != "error":
                rows.append(row_of(HARMLESS, finding))
            elif finding.cause != running:
                rows.append(row_of(LATE, finding))
            else:
                errors.append(finding)
        return errors, rows

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Iterator[None]:
        """What its fixtures' set-up did counts as the test's own doing, if that gets to run."""
        if call.when == "setup" and not call.excinfo:
            yield
            return
        try:
            errors, rows = self.sort_out(item.nodeid)
        except Error as problem:
            pytest.exit(f"clsan: {problem}", pytest.ExitCode.INTERNAL_ERROR)
        texts = [str(finding) for finding in errors]
        if call.when == "call" and not call.excinfo:
            texts += [f"clsan_expect: there was no {pattern}" for pattern in self.unmet]
        text = "\n\n".join(texts)
        fails_anyway = call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception)
        if text and not fails_anyway:
            call.excinfo = failure(text)
        outcome: Any = yield
        report = outcome.get_result()
        report.clsan_listed = rows
        if hasattr(report, "wasxfail"):
            for finding in errors:
                self.session.set_aside(finding)
        elif text and text not in report.longreprtext:
            add_to_failure(report, text)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.rows += getattr(report, "clsan_listed", [])

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self.rows += getattr(node, "workeroutput", {}).get("clsan_listed", [])

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """After an interrupt, a launch may never end; the command then prints what is left."""
        self.session.leave()
        if session.exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            return
        _, rows = self.sort_out("")
        self.rows += rows
        getattr(self.config, "workeroutput", {})["clsan_listed"] = rows
        if any(row["list"] == LATE for row in self.rows):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for title in (OF_PACKAGES, HARMLESS, LATE):
            places: dict[str, list[dict[str, str]]] = {}
            for row in self.rows:
                if row["list"] == title:
                    places.setdefault(row["place"], []).append(row)
            if places:
                terminalreporter.section(title, red=title == LATE, yellow=title != LATE)
            for rows in places.values():
                terminalreporter.line(f"{name_tests(rows)}\n{rows[0]['text']}\n")


def failure(text: str) -> pytest.ExceptionInfo[BaseException]:
    try:
        pytest.fail(text, pytrace=False)
    except pytest.fail.Exception:
        return pytest.ExceptionInfo.from_current()


def add_to_failure(report: pytest.TestReport, text: str) -> None:
    """A wrong result is often what the fault led to, so both are shown."""
    add_section = getattr(report.longrepr, "addsection", None)
    if add_section:
        add_section("clsan", text)
    else:
        report.longrepr = f"{report.longreprtext}\n\n{text}" if report.failed else text
    report.outcome = "failed"


def row_of(title: str, finding: Finding) -> dict[str, str]:
    """It goes from a worker to the controller, so it is plain data."""
    where = finding.source or finding.host[:1]
    place = (finding.kind, finding.kernel, finding.json["detail"].get("key"), where)
    return {"list": title, "place": repr(place), "test": finding.cause, "text": str(finding)}


def name_tests(rows: list[dict[str, str]]) -> str:
    tests = list(dict.fromkeys(row["test"] for row in rows))
    more = len(tests) - MOST_TESTS_NAMED
    return ", ".join(tests[:MOST_TESTS_NAMED]) + (f" and {more} more:" if more > 0 else ":")
