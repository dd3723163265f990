"""The programs in cases/: each faulty build is diagnosed, and each correct one is left alone."""

import pytest
from case_checks import assert_left_alone, assert_named, assert_nothing_else, cases_in, spec_of
from support import CASES, WRAPPER

ALL = cases_in(CASES)
FAULTY = [case for case in ALL if spec_of(case)["expect"]]


def run_case(run, case, *flags):
    program = run.compile(case / "host.c", *flags)
    return run.program(program, options=spec_of(case).get("options", []), cwd=case)


@pytest.mark.parametrize("case", FAULTY, ids=lambda case: case.name)
def test_fault_is_named_at_its_line(run, case):
    if WRAPPER and case.name.startswith("write-source-"):
        pytest.skip("the sanitizer may end the program when the driver reads the dead source")
    outcome = run_case(run, case)
    assert_named(outcome, case)
    assert_nothing_else(outcome, case)


@pytest.mark.parametrize("case", ALL, ids=lambda case: case.name)
def test_correct_program_is_left_alone(run, case):
    assert_left_alone(run_case(run, case, "-DFIXED"), case)
