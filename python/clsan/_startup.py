"""Brings a process that is already running under clsan."""

import ctypes
import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from ._native import command_path


class Error(RuntimeError):
    """clsan cannot check this process."""


# The command runs this in the process's stead. It tells the environment that it is given, and ends
# when the process says so, or dies.
STAND_IN = "import json, os; print(json.dumps(dict(os.environ)), flush=True); os.read(0, 1)"
STAND_IN_ARGUMENT = "clsan-stand-in"


def find_command() -> Path:
    try:
        return command_path()
    except FileNotFoundError as problem:
        raise Error(str(problem)) from None


def start_again(options: Sequence[str]) -> NoReturn:
    """Runs this process's own command line under clsan, in its place."""
    command = [str(find_command()), *options, "--", sys.executable, *sys.orig_argv[1:]]
    if os.name != "nt":
        os.execv(command[0], command)
    # On Windows, execv would give the shell a status at once.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(subprocess.call(command))


def _set_environment(wanted: dict[str, str]) -> None:
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted)


class Server:
    """A run of the command, whose environment this process takes on."""

    def __init__(self, options: Sequence[str]) -> None:
        self._owner = os.getpid()
        self._environment = dict(os.environ)
        # In a session of its own, it is spared by an interrupt of the notebook's kernel.
        self._command = subprocess.Popen(
            [
                find_command(),
                *options,
                "--",
                sys.executable,
                "-I",
                "-S",
                "-c",
                STAND_IN,
                STAND_IN_ARGUMENT,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._command.stdout
        with self._command.stdout as told:
            line = told.readline()
        if not line.startswith(b"{"):
            self.abandon()
            raise Error(
                f"`clsan {' '.join(options)}` did not start; it has said why on standard error"
            )
        _set_environment(json.loads(line))

    def close(self) -> None:
        """Has the command print its closing line, and write its reports."""
        if os.getpid() == self._owner and self._command.poll() is None:
            self._command.communicate(b"\n")

    def abandon(self) -> None:
        self.close()
        _set_environment(self._environment)


def _loaders() -> set[str]:
    """Wheels carry a loader under a name of their own, such as libOpenCL-a5a9c2e2.so."""
    lines = os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines()
    paths = {line.split(maxsplit=5)[-1] for line in lines}
    return {
        at for at in paths if os.path.basename(at).startswith("libOpenCL") and os.path.isfile(at)
    }


def refuse_deaf_loaders() -> None:
    """Only the command can get past a loader that ignores layers."""
    for path in _loaders():
        if b"clInitLayer" not in Path(path).read_bytes():
            raise Error(
                f"{path} ignores OpenCL layers, so a running process cannot be checked; "
                "start Python or Jupyter under the command, as in `clsan jupyter lab`"
            )


def check_loaders(is_attached: Callable[[], bool]) -> None:
    """A loader looks for layers at its first call. One that does not now has had that."""
    refuse_deaf_loaders()
    for path in _loaders():
        count = ctypes.c_uint()
        ctypes.CDLL(path).clGetPlatformIDs(0, None, ctypes.byref(count))
        if count.value and not is_attached():
            raise Error(
                "OpenCL is already in use in this process, so it cannot be checked; call "
                "clsan.enable() before the first OpenCL call (in a notebook, restart the kernel)"
            )
