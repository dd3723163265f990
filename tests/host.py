"""A small OpenCL host on ctypes, which the tests' scripts import."""

import ctypes
import json
import os
import re
import struct
from pathlib import Path

HEADER = Path("/usr/include/CL/cl.h").read_text()
# Every constant of the header, such as CL_MEM_READ_ONLY.
for _name, _value in re.findall(r"#define (CL_\w+) +(-?\w+|\(1 << \d+\))\s", HEADER):
    if _shift := re.fullmatch(r"\(1 << (\d+)\)", _value):
        globals()[_name] = 1 << int(_shift[1])
    elif re.fullmatch(r"-?(0x)?[0-9A-Fa-f]+", _value):
        globals()[_name] = int(_value, 0)

LOADER = ctypes.CDLL(os.environ.get("HOST_LOADER", "libOpenCL.so.1"))
MAKERS = ("Create", "Clone", "Link", "SVMAlloc", "EnqueueMap", "GetExtension")


def sizes(*values):
    """An array of size_t, or of handles."""
    return (ctypes.c_size_t * len(values))(*(value or 0 for value in values))


def ints(*values):
    return (ctypes.c_int * len(values))(*values)


def strings(*values):
    return (ctypes.c_char_p * len(values))(*values)


def word(value):
    if isinstance(value, int):
        return ctypes.c_size_t(value)
    return value.encode() if isinstance(value, str) else value


class Calls:
    """`cl.Finish(queue)` calls clFinish. It gives the status, or what the call makes."""

    def __getattr__(self, name):
        function = getattr(LOADER, "cl" + name)
        is_maker = name.startswith(MAKERS) and name not in (
            "CreateKernelsInProgram",
            "CreateSubDevices",
        )
        function.restype = ctypes.c_void_p if is_maker else ctypes.c_int
        return lambda *arguments: function(*map(word, arguments))


cl = Calls()


def extension(name):
    """As `cl`, for a function that is fetched by name; or None."""
    address = cl.GetExtensionFunctionAddressForPlatform(platform, "cl" + name)
    result = (
        ctypes.c_void_p
        if name.startswith(("Create", "Remap")) or name.endswith("AllocINTEL")
        else ctypes.c_int
    )
    function = address and ctypes.CFUNCTYPE(result)(address)
    return function and (lambda *arguments: function(*map(word, arguments)))


def ok(status):
    assert status == 0, status


def query(function, *arguments):
    value = sizes(0)
    ok(function(*arguments, 8, value, None))
    return value[0]


def first_device():
    platforms, found = sizes(*[0] * 16), sizes(0)
    ok(cl.GetPlatformIDs(16, platforms, None))
    for candidate in filter(None, platforms):
        if cl.GetDeviceIDs(candidate, 0xFFFFFFFF, 1, found, None) == 0:
            return candidate, found[0]
    raise SystemExit("no OpenCL device")


platform, device = first_device()
context = cl.CreateContext(None, 1, sizes(device), None, None, None)
queue = cl.CreateCommandQueue(context, device, 0, None)


class Local(int):
    """A size of local memory, as an argument."""


class Handle(int):
    """A memory object or a sampler, as an argument."""


class Pointer(int):
    """An SVM address, as an argument."""


def buffer(count, flags=0):
    """`count` ints, which hold 1, 2, 3 and so on."""
    data = ints(*range(1, count + 1))
    return Handle(cl.CreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, 4 * count, data, None))


def part(whole, offset, size, flags=0):
    region = sizes(offset, size)
    return Handle(cl.CreateSubBuffer(whole, flags, CL_BUFFER_CREATE_TYPE_REGION, region, None))


def svm(count):
    start = cl.SVMAlloc(context, CL_MEM_READ_WRITE, 4 * count, 0)
    ok(cl.EnqueueSVMMemcpy(queue, 1, start, ints(*range(1, count + 1)), 4 * count, 0, None, None))
    return Pointer(start)


def image(kind, channel, width, height=0, depth=0, layers=0, flags=0):
    shape = sizes(kind, width, height, depth, layers, 0, 0, 0, 0)
    pixels = (ctypes.c_char * (16 * width * (height or 1) * (depth or layers or 1)))()
    flags |= CL_MEM_COPY_HOST_PTR
    return Handle(cl.CreateImage(context, flags, ints(CL_RGBA, channel), shape, pixels, None))


def sampler(normalized, addressing, filtering):
    return Handle(cl.CreateSampler(context, normalized, addressing, filtering, None))


def read(memory):
    values = ints(*[0] * (query(cl.GetMemObjectInfo, memory, CL_MEM_SIZE) // 4))
    ok(cl.EnqueueReadBuffer(queue, memory, 1, 0, ctypes.sizeof(values), values, 0, None, None))
    return list(values)


def show(value):
    print(json.dumps(value), flush=True)


def source(*texts):
    texts = [text.encode() if isinstance(text, str) else text for text in texts]
    return cl.CreateProgramWithSource(context, len(texts), strings(*texts), None, None)


def built(program, options=""):
    if cl.BuildProgram(program, 1, sizes(device), options, None, None):
        log = ctypes.create_string_buffer(1 << 20)
        cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 1 << 20, log, None)
        raise SystemExit(log.value.decode(errors="replace"))
    return program


def kernel(text, options="", name="k"):
    return cl.CreateKernel(built(source(text), options), name, None)


def binary_of(program):
    data = ctypes.create_string_buffer(query(cl.GetProgramInfo, program, CL_PROGRAM_BINARY_SIZES))
    ok(cl.GetProgramInfo(program, CL_PROGRAM_BINARIES, 8, sizes(ctypes.addressof(data)), None))
    return data.raw


def from_binary(data):
    return built(
        cl.CreateProgramWithBinary(
            context, 1, sizes(device), sizes(len(data)), strings(data), None, None
        )
    )


def set_arguments(target, *arguments):
    for index, value in enumerate(arguments):
        if isinstance(value, Pointer):
            ok(cl.SetKernelArgSVMPointer(target, index, value))
        elif isinstance(value, Local):
            ok(cl.SetKernelArg(target, index, value, None))
        elif isinstance(value, Handle):
            ok(cl.SetKernelArg(target, index, 8, sizes(value)))
        else:
            data = struct.pack("f" if isinstance(value, float) else "i", value)
            ok(cl.SetKernelArg(target, index, 4, data))


def enqueue(target, size=(1,), group=None, offset=None, waits=(), on=None, event=None):
    shapes = [shape and sizes(*shape) for shape in (offset, size, group)]
    waiting = sizes(*waits) if waits else None
    return cl.EnqueueNDRangeKernel(
        on or queue, target, len(size), *shapes, len(waits), waiting, event
    )


def launch(target, *arguments, **shape):
    set_arguments(target, *arguments)
    ok(enqueue(target, **shape))
    ok(cl.Finish(queue))
