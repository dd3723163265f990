"""What the layer must do inside a Python program, whether or not that has the package `clsan`.

The layer carries this text, and calls update() before a context or a program is made.
"""

from __future__ import annotations

import functools
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    # It takes a cl_mem, or 0 and an SVM pointer; and the size that was asked for.
    HandOut = Callable[[int, int, int], None]

STANDARD = os.path.dirname(os.__file__).replace(os.sep, "/")
INSTALLED = ("/site-packages/", "/dist-packages/", STANDARD + "/")

seen_modules: set[str] = set()
followed: set[tuple[type, str]] = set()


def follow_pool(pool: type | None, method: str, hand_out: HandOut) -> None:
    allocate = vars(pool).get(method) if pool else None
    if not pool or not allocate or (pool, method) in followed:
        return

    @functools.wraps(allocate, assigned=("__name__", "__doc__"), updated=())
    def allocate_and_tell(self: Any, size: int) -> Any:
        block = allocate(self, size)
        if block is not None:
            hand_out(getattr(block, "int_ptr", 0), getattr(block, "svm_ptr", 0), int(size))
        return block

    setattr(pool, method, allocate_and_tell)
    followed.add((pool, method))


def follow_pyopencl(hand_out: HandOut) -> None:
    native = sys.modules.get("pyopencl._cl")
    for name in ("MemoryPool", "SVMPool"):
        for method in ("__call__", "allocate"):
            follow_pool(getattr(native, name, None), method, hand_out)
    # It reads PYOPENCL_NO_CACHE when it is imported, which may be before clsan.enable().
    if "pyopencl" in sys.modules and os.environ.get("PYOPENCL_NO_CACHE") == "1":
        vars(sys.modules["pyopencl"])["_PYOPENCL_NO_CACHE"] = True


def new_own_modules() -> list[str]:
    """A lazy module would load if it were asked for an attribute in the usual way."""
    paths = []
    for name, module in sys.modules.copy().items():
        if name not in seen_modules and issubclass(type(module), type(sys)):
            seen_modules.add(name)
            path = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(path, str):
                paths.append(os.path.abspath(path).replace(os.sep, "/"))
    return [path for path in paths if not any(part in path for part in INSTALLED)]


def update(hand_out: HandOut) -> bytes:
    """Gives more files that may hold a kernel as a string, with a NUL between them."""
    follow_pyopencl(hand_out)
    return b"\0".join(map(os.fsencode, new_own_modules()))
