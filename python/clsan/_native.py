"""Finds the native `clsan` command, and starts it."""

import os
import shutil
import signal
import sys
from pathlib import Path

PACKAGE = Path(__file__).parent
IN_WHEEL = PACKAGE / "bin" / "clsan"
IN_ZIP = PACKAGE.parent.parent / "bin" / "clsan.exe"


def _reveal_libclang() -> None:
    """A wheel's rewriter finds the package `libclang` by itself only if that is beside this one.

    It is not where pip found it installed already, as it may with --user or --system-site-packages.
    """
    if (PACKAGE.parent / "clang" / "native").is_dir():
        return
    folders = [folder for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":") if folder]
    for place in sys.path:
        native = os.path.abspath(os.path.join(place, "clang", "native"))
        if os.path.isdir(native) and native not in folders:
            os.environ["LD_LIBRARY_PATH"] = ":".join([*folders, native])
            return


def command_path() -> Path:
    """The wheel's or the zip's own command; else that of the build in $CLSAN_BUILD, or the one on $PATH.

    Its parts are in ../lib/clsan from its folder. Raises FileNotFoundError if there is none.
    """
    if IN_WHEEL.is_file():
        _reveal_libclang()
        return IN_WHEEL
    if IN_ZIP.is_file():
        return IN_ZIP
    build = os.environ.get("CLSAN_BUILD")
    found = shutil.which("clsan", path=os.path.join(build, "bin") if build else None)
    if not found:
        place = f"in {build}/bin, which CLSAN_BUILD names" if build else "on PATH"
        raise FileNotFoundError(f"there is no `clsan` command {place}")
    return Path(found).resolve()


def main() -> None:
    """Becomes the wheel's command, less what Python's start would pass on to the checked program."""
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    # In the C locale, Python sets this variable.
    os.environ.pop("LC_CTYPE", None)
    for entry in Path("/proc/self/environ").read_bytes().split(b"\0"):
        if entry.startswith(b"LC_CTYPE="):
            os.environb[b"LC_CTYPE"] = entry.partition(b"=")[2]
    _reveal_libclang()
    os.execv(IN_WHEEL, [str(IN_WHEEL), *sys.argv[1:]])
