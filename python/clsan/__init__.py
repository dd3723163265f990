"""clsan, a sanitizer for OpenCL programs, from Python.

import clsan
clsan.enable()      # before the first OpenCL call
...
clsan.findings()

Tests need no import: `pytest --clsan`.
"""

import sys
from typing import Any

from . import _notebook, _session
from ._findings import Finding, Place
from ._session import Error

__all__ = ["Error", "Finding", "Place", "enable", "findings"]


def enable(*options: str) -> None:
    """Checks this process from here on, with the command's options, such as "--check=all".

    In a notebook, each finding appears under the cell that caused it; elsewhere it goes to standard
    error. Raises Error if OpenCL is already in use. A second call changes nothing.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    session = _session.start(options)
    if shell:
        _notebook.follow_cells(shell, session)


def findings() -> list[Finding]:
    """The findings so far. It first waits for the launches that have been enqueued."""
    if not _session.current:
        raise Error("nothing is being checked: call clsan.enable() first")
    return _session.current.all_findings()


def load_ipython_extension(_shell: Any) -> None:
    """For `%load_ext clsan`."""
    enable()
