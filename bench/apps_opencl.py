"""The peers that run on the same OpenCL device: the driver's buffer copy, and clFFT."""

import ctypes
import time
from ctypes import byref, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

DEVICE_TYPE_ALL, DEVICE_NAME, QUEUE_PROFILING = 0xFFFFFFFF, 0x102B, 2
COPY_HOST_PTR, COMMAND_START, COMMAND_END = 32, 0x1282, 0x1283
CLFFT_1D, CLFFT_OUT_OF_PLACE, CLFFT_FORWARD = 1, 2, -1


def check(status: int) -> None:
    if status:
        raise SystemExit(f"OpenCL or clFFT returned {status}")


class Device:
    def __init__(self, name: str) -> None:
        self.cl = ctypes.CDLL("libOpenCL.so.1")
        device = self.find(name)
        self.context = self.make("clCreateContext", None, 1, byref(device), None, None)
        self.queue = self.make(
            "clCreateCommandQueue", self.context, device, c_uint64(QUEUE_PROFILING)
        )

    def find(self, name: str) -> c_void_p:
        platforms, devices, count = (c_void_p * 16)(), (c_void_p * 16)(), c_uint()
        text = ctypes.create_string_buffer(256)
        check(self.cl.clGetPlatformIDs(16, platforms, byref(count)))
        for platform in platforms[: count.value]:
            if self.cl.clGetDeviceIDs(
                c_void_p(platform), c_uint64(DEVICE_TYPE_ALL), 16, devices, byref(count)
            ):
                continue
            for device in map(c_void_p, devices[: count.value]):
                check(self.cl.clGetDeviceInfo(device, DEVICE_NAME, c_size_t(256), text, None))
                if text.value.decode() == name:
                    return device
        raise SystemExit(f"there is no device {name}")

    def make(self, function: str, *arguments: Any) -> c_void_p:
        call, status = getattr(self.cl, function), c_int()
        call.restype = c_void_p
        made = c_void_p(call(*arguments, byref(status)))
        check(status.value)
        return made

    def two_buffers(self, array: Any) -> list[c_void_p]:
        given = (
            self.context,
            c_uint64(COPY_HOST_PTR),
            c_size_t(array.nbytes),
            c_void_p(array.ctypes.data),
        )
        return [self.make("clCreateBuffer", *given) for _ in range(2)]

    def copy_bandwidth(self, array: Any, rounds: int) -> float:
        """Bytes read and written in a second."""
        buffers, shortest = self.two_buffers(array), float("inf")
        for _ in range(rounds):
            event, times = c_void_p(), [c_uint64(), c_uint64()]
            span = c_size_t(0), c_size_t(0), c_size_t(array.nbytes)
            check(self.cl.clEnqueueCopyBuffer(self.queue, *buffers, *span, 0, None, byref(event)))
            check(self.cl.clFinish(self.queue))
            for moment, value in zip((COMMAND_START, COMMAND_END), times, strict=True):
                check(
                    self.cl.clGetEventProfilingInfo(event, moment, c_size_t(8), byref(value), None)
                )
            self.cl.clReleaseEvent(event)
            shortest = min(shortest, 1e-9 * (times[1].value - times[0].value))
        for buffer in buffers:
            self.cl.clReleaseMemObject(buffer)
        return float(2 * array.nbytes / shortest)

    def clfft(self, rows: Any, rounds: int) -> tuple[float, Any]:
        """The seconds from the call until the queue is empty, and the spectra."""
        clfft, plan = ctypes.CDLL("libclFFT.so.2"), c_size_t()
        count, length = map(c_size_t, rows.shape)
        check(clfft.clfftSetup((c_uint64 * 4)()))
        check(clfft.clfftCreateDefaultPlan(byref(plan), self.context, CLFFT_1D, byref(length)))
        check(clfft.clfftSetPlanBatchSize(plan, count))
        check(clfft.clfftSetPlanDistance(plan, length, length))
        check(clfft.clfftSetResultLocation(plan, CLFFT_OUT_OF_PLACE))
        queues = 1, byref(self.queue)
        check(clfft.clfftBakePlan(plan, *queues, None, None))
        buffers, shortest = self.two_buffers(rows), float("inf")
        for _ in range(rounds):
            started = time.perf_counter()
            check(
                clfft.clfftEnqueueTransform(
                    plan, CLFFT_FORWARD, *queues, 0, None, None, *map(byref, buffers), None
                )
            )
            check(self.cl.clFinish(self.queue))
            shortest = min(shortest, time.perf_counter() - started)
        spectra = rows.copy()
        span = c_size_t(0), c_size_t(rows.nbytes), c_void_p(spectra.ctypes.data)
        check(self.cl.clEnqueueReadBuffer(self.queue, buffers[1], True, *span, 0, None, None))
        check(clfft.clfftDestroyPlan(byref(plan)))
        check(clfft.clfftTeardown())
        for buffer in buffers:
            self.cl.clReleaseMemObject(buffer)
        return shortest, spectra
