"""For scripts that run on the driver of driver/null.c: chooses its limits and its answers."""

import ctypes
import os

import host

NULL_DRIVER = ctypes.CDLL(os.environ["NULL_DRIVER"])
INTERCEPTORS = []


def intercept(function, action):
    """`action` runs in each call of the function, which fails if that gives a status."""
    INTERCEPTORS.append(ctypes.CFUNCTYPE(ctypes.c_int)(lambda: action() or 0))
    NULL_DRIVER.null_intercept(f"cl{function}".encode(), INTERCEPTORS[-1])


def refuse(function, status, times=1):
    """The function's next calls fail."""
    statuses = iter([status] * times)
    intercept(function, lambda: next(statuses, 0))


def answer(name, value):
    """Every object answers the query with a text, an array, or a number of 8 bytes."""
    if isinstance(value, str):
        value = ctypes.create_string_buffer(value.encode())
    value = host.sizes(value) if isinstance(value, int) else value
    NULL_DRIVER.null_answer(name, value, ctypes.c_size_t(ctypes.sizeof(value)))


def remove(function):
    NULL_DRIVER.null_remove(f"cl{function}".encode())


def reset_driver():
    NULL_DRIVER.null_reset()


def other_device():
    """That of the other platform."""
    platforms, found = host.sizes(0, 0), host.sizes(0)
    host.ok(host.cl.GetPlatformIDs(2, platforms, None))
    [other] = set(platforms) - {host.platform}
    host.ok(host.cl.GetDeviceIDs(other, host.CL_DEVICE_TYPE_GPU, 1, found, None))
    return found[0]
