"""The cmocka programs of unit/."""

import pytest
from support import BUILD

UNITS = BUILD / "tests" / "unit"


@pytest.mark.parametrize("name", (UNITS / "list.txt").read_text().split(";"))
def test_unit(run, name):
    outcome = run.execute(UNITS / "bin" / name)
    assert outcome.status == 0, outcome.output + outcome.errors
