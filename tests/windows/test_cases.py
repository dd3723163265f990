"""The cases, built by MinGW: each faulty build is diagnosed, and each correct one is left alone."""

from pathlib import Path

import pytest
from case_checks import assert_left_alone, assert_named, assert_nothing_else, cases_in, spec_of
from harness import CASES, compile_program

QUICK = ("doubling-missing-ampersand", "two-host-threads")


def folder_of_cases(config):
    return Path(config.getoption("cases") or CASES).resolve()


def pytest_generate_tests(metafunc):
    cases = [
        pytest.param(case, id=case.name, marks=[pytest.mark.quick] if case.name in QUICK else [])
        for case in cases_in(folder_of_cases(metafunc.config))
        if "intel" in spec_of(case).get("drivers", ["intel"])
        and (spec_of(case)["expect"] or metafunc.function is test_correct_program_is_left_alone)
    ]
    metafunc.parametrize("case", cases)


def run_case(run, config, case, *flags):
    program = compile_program(case / "host.c", folder_of_cases(config), *flags)
    # A fault in a function has its callers only with its values.
    run.environment["CLSAN_OPTIONS"] = ""
    return run.program(program, options=spec_of(case).get("options", []), cwd=case)


def test_fault_is_named_at_its_line(run, pytestconfig, case):
    outcome = run_case(run, pytestconfig, case)
    assert_named(outcome, case)
    # Only the project's own cases list what follows from their faults.
    if case.is_relative_to(CASES):
        assert_nothing_else(outcome, case)


def test_correct_program_is_left_alone(run, pytestconfig, case):
    assert_left_alone(run_case(run, pytestconfig, case, "-DFIXED"), case)
