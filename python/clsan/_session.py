"""This process's end of a run of clsan: see src/protocol/python.h and src/layer/client.c.

A scope is a test or a cell. Each OpenCL call belongs to the scope that it was made in, and so do its
findings, whenever they arrive.
"""

import atexit
import ctypes
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from . import _startup
from ._findings import Finding, finding_from
from ._startup import Error

__all__ = ["Error", "Session", "current", "is_under_clsan", "start"]

# A launch behind a user event may never run unless the program goes on.
USER_EVENT_WAIT_S = 1.0
RENAMING_WAIT_S = 10.0
POLL_S = 0.002


def _layer_path() -> str:
    """As the command has told it, or else empty."""
    if injected := os.environ.get("CLSAN_INJECTED"):
        return str(Path(injected).with_name("clsan-layer.dll"))
    return os.environ.get("OPENCL_LAYERS", "").split(":")[0]


def _read_renamed(path: Path) -> str:
    """Windows lets Python open a file only once the call that gave it its name has returned."""
    deadline = time.monotonic() + RENAMING_WAIT_S
    while True:
        try:
            return path.read_text(encoding="utf-8")
        except PermissionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(POLL_S)


class Session:
    """Joins the run that the environment names."""

    def __init__(self, options: Sequence[str]) -> None:
        self.options = tuple(options)
        self.folder = Path(os.environ["CLSAN_SESSION"])
        self.layer = ctypes.CDLL(_layer_path())
        for name in ("is_attached", "collect", "has_open_user_events", "take_findings"):
            getattr(self.layer, f"clsan_{name}").restype = ctypes.c_bool
        #: Gives better names for some of the files in findings.
        self.renamed_files: Callable[[], dict[str, str]] = dict
        self._causes: dict[int, str] = {}
        self._taken: list[Finding] = []
        self._unread: list[Finding] = []

    def is_attached(self) -> bool:
        """Whether a loader has the layer."""
        return bool(self.layer.clsan_is_attached())

    def enter(self, cause: str) -> None:
        """Begins a scope, for this process and the children that it starts from now on."""
        scope = os.getpid() << 32 | len(self._causes) + 1
        self._causes[scope] = cause
        self.layer.clsan_enter_scope(ctypes.c_uint64(scope))
        os.environ["CLSAN_SCOPE"] = str(scope)

    def leave(self) -> None:
        """The command prints the findings of later calls itself."""
        self.layer.clsan_enter_scope(ctypes.c_uint64(0))
        os.environ.pop("CLSAN_SCOPE", None)

    def add_source(self, path: str) -> None:
        """Names a file that may hold the text of kernels."""
        self.layer.clsan_add_source(os.fsencode(path.replace(os.sep, "/")))

    def note_opened(self, event: str, arguments: tuple[object, ...]) -> None:
        """An audit hook, for a process that lacks the preloaded library, which sees files opened."""
        if event == "open" and isinstance(path := arguments[0], str | bytes):
            self.layer.clsan_note_opened(os.fsencode(path))

    def wait_for_launches(self) -> None:
        deadline = time.monotonic() + USER_EVENT_WAIT_S
        while not self.layer.clsan_collect():
            if self.layer.clsan_has_open_user_events() and time.monotonic() > deadline:
                return
            time.sleep(POLL_S)

    def all_findings(self) -> list[Finding]:
        """Those of this process's scopes or, if it has none, of the whole run."""
        self.wait_for_launches()
        path = self.folder / f"findings-{os.getpid()}"
        if not self.layer.clsan_take_findings(ctypes.c_bool(not self._causes)):
            raise Error("clsan has ended, as it does after a kernel-hang; nothing is checked now")
        answer = _read_renamed(path)
        path.unlink()
        if not answer:
            raise Error(f"clsan cannot write its findings in {self.folder}; is that disk full?")
        for file, name in self.renamed_files().items():
            answer = answer.replace(file, name)
        found = [finding_from(at, self._causes.get(at["scope"], "")) for at in json.loads(answer)]
        if not self._causes:
            return found
        self._taken += found
        self._unread += found
        return list(self._taken)

    def new_findings(self) -> list[Finding]:
        """Those of all scopes that this has not given before."""
        self.all_findings()
        found, self._unread = self._unread, []
        return found

    def set_aside(self, finding: Finding) -> None:
        """The run's report then has it as suppressed."""
        self.layer.clsan_set_aside(ctypes.c_int64(finding.json["number"]))


current: Session | None = None


def is_under_clsan() -> bool:
    return os.path.isdir(os.environ.get("CLSAN_SESSION", "")) and bool(_layer_path())


def _start_own(options: Sequence[str]) -> Session:
    if os.name == "nt":
        raise Error(
            "on Windows a running process cannot be checked; start Python or Jupyter under the "
            "command, as in `clsan python script.py` or `clsan jupyter lab`"
        )
    server = _startup.Server(options)
    try:
        session = Session(options)
        _startup.check_loaders(session.is_attached)
    except BaseException:
        server.abandon()
        raise
    sys.addaudithook(session.note_opened)
    atexit.register(server.close)
    atexit.register(session.wait_for_launches)
    return session


def start(options: Sequence[str]) -> Session:
    """Gives the session, which is begun unless this process already runs under clsan."""
    global current
    if not current:
        current = Session(()) if is_under_clsan() else _start_own(options)
    if options and tuple(options) != current.options:
        raise Error("clsan is already running, and its options can no longer be changed")
    return current
