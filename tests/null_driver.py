"""Puts the driver of driver/null.c under a test's programs."""

import textwrap

from support import BUILD

LIBRARY = BUILD / "tests" / "driver" / "libnull-driver.so"


def use_null_driver(run):
    vendors = run.folder / "null-vendors"
    vendors.mkdir(exist_ok=True)
    (vendors / "null.icd").write_text(f"{LIBRARY}\n")
    run.environment.update(OCL_ICD_VENDORS=str(vendors), NULL_DRIVER=str(LIBRARY))


def on_null_driver(run, text, checks="api"):
    """Runs a script, which also has the functions of null_host.py."""
    use_null_driver(run)
    return run.script(f"from null_host import *\n{textwrap.dedent(text)}", [f"--check={checks}"])
