"""Calls each function with one argument at a time made hostile, then with seeded mixes of them. It
prints each call before it makes it. Its arguments are the seed, and any functions to keep to."""

import ctypes
import os
import random
import re
import sys
from pathlib import Path

import host
from host import cl, context, device, ints, platform, queue, sizes, strings

sys.path.append(str(Path(__file__).resolve().parents[1] / "scripts"))
from generate_calls import committed_functions  # noqa: E402

TEXT = b"kernel void k(global int *out, local int *tile) {}"
NOTHING = ctypes.CFUNCTYPE(None)(lambda: None)
ZERO, ONE, RGBA = sizes(0, 0, 0), sizes(1, 1, 1), ints(host.CL_RGBA, host.CL_FLOAT)
SHAPE = sizes(host.CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 0, 0, 0, 0)
COPY = host.CL_MEM_COPY_HOST_PTR

room, out = ints(*[0] * 4096), ints(*[0] * 4096)
program = host.built(host.source(TEXT))
binary = host.binary_of(program)
compiled = host.source(TEXT)
host.ok(cl.CompileProgram(compiled, 0, None, b"", 0, None, None, None, None))
kernel = cl.CreateKernel(program, "k", None)
buffer, spare = host.buffer(64), host.buffer(64)
image, canvas = (host.image(host.CL_MEM_OBJECT_IMAGE2D, host.CL_FLOAT, 2, 2) for _ in range(2))
sampler = host.sampler(0, host.CL_ADDRESS_NONE, host.CL_FILTER_NEAREST)
shared, doomed = (cl.SVMAlloc(context, 0, 256, 0) for _ in range(2))
event = sizes(0)
host.ok(cl.EnqueueMarkerWithWaitList(queue, 0, None, event))

HANDLES = {
    **dict(cl_platform_id=platform, cl_device_id=device, cl_context=context, cl_event=event[0]),
    **dict(cl_command_queue=queue, cl_mem=buffer, cl_sampler=sampler),
    **dict(cl_program=program, cl_kernel=kernel),
}
# What a parameter takes, by its role, where SOUND says nothing. A NARROW value has 32 bits.
USUAL = {
    **dict(NARROW=1, BLOCKING=1, TRIPLE=ONE, CALLBACK=NOTHING, OPTIONAL=out, REQUIRED=out),
    **dict(EVENT=sizes(0), ERRCODE=ints(0)),
}
_ = object()
SOUND = {
    "GetDeviceIDs": (_, host.CL_DEVICE_TYPE_DEFAULT),
    "CreateSubDevices": (_, sizes(host.CL_DEVICE_PARTITION_EQUALLY, 1, 0), 0, None),
    "CreateContext": (None,),
    "CreateContextFromType": (sizes(host.CL_CONTEXT_PLATFORM, platform, 0), 1),
    "CreateCommandQueueWithProperties": (_, _, None),
    "CreateBuffer": (_, COPY, 8, room),
    "CreateBufferWithProperties": (_, None, COPY, 8, room),
    "CreateSubBuffer": (_, 0, host.CL_BUFFER_CREATE_TYPE_REGION, sizes(0, 8)),
    "CreateImage": (_, COPY, RGBA, SHAPE, room),
    "CreateImageWithProperties": (_, None, COPY, RGBA, SHAPE, room),
    "CreateImage2D": (_, COPY, RGBA, 2, 2, 0, room),
    "CreateImage3D": (_, COPY, RGBA, 2, 2, 2, 0, 0, room),
    "CreatePipe": (_, 0, 4, 4, None),
    "GetSupportedImageFormats": (_, 1, host.CL_MEM_OBJECT_IMAGE2D),
    "SVMAlloc": (_, 0, 8, 0),
    "CreateSampler": (_, 0, host.CL_ADDRESS_NONE, host.CL_FILTER_NEAREST),
    "CreateSamplerWithProperties": (_, ZERO),
    "CreateProgramWithSource": (_, 1, strings(TEXT), sizes(len(TEXT))),
    "CreateProgramWithBinary": (_, 1, _, sizes(len(binary)), strings(binary)),
    "CreateProgramWithBuiltInKernels": (_, 1, _, b"none"),
    "CreateProgramWithIL": (_, room, 8),
    "BuildProgram": (_, 1, _, b""),
    "CompileProgram": (_, 1, _, b"", 1, _, strings(b"a.h")),
    "LinkProgram": (_, 1, _, b"", 1, sizes(compiled)),
    "CreateKernel": (_, b"k"),
    "SetKernelArg": (_, 0, 8, sizes(buffer)),
    "SetKernelArgSVMPointer": (_, 0, shared),
    "SetKernelExecInfo": (_, host.CL_KERNEL_EXEC_INFO_SVM_PTRS, 8, sizes(shared)),
    "GetKernelSubGroupInfo": (_, _, host.CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 8, ONE, 8),
    "SetEventCallback": (_, 0),
    "EnqueueReadBuffer": (_, _, _, 0, 8, room),
    "EnqueueWriteBuffer": (_, _, _, 0, 8, room),
    "EnqueueReadBufferRect": (_, _, _, _, _, sizes(2, 2, 2), 0, 0, 0, 0, room),
    "EnqueueWriteBufferRect": (_, _, _, _, _, sizes(2, 2, 2), 0, 0, 0, 0, room),
    "EnqueueFillBuffer": (_, _, room, 4, 0, 8),
    "EnqueueCopyBuffer": (_, _, spare, 0, 0, 8),
    "EnqueueCopyBufferRect": (_, _, spare),
    "EnqueueReadImage": (_, image, _, ZERO, sizes(2, 2, 1), 0, 0, room),
    "EnqueueWriteImage": (_, image, _, ZERO, sizes(2, 2, 1), 0, 0, room),
    "EnqueueFillImage": (_, image, room, ZERO),
    "EnqueueCopyImage": (_, image, canvas, ZERO, ZERO),
    "EnqueueCopyImageToBuffer": (_, image, buffer, ZERO),
    "EnqueueCopyBufferToImage": (_, buffer, image, 0, ZERO),
    "EnqueueMapBuffer": (_, spare, _, host.CL_MAP_READ, 0, 8),
    "EnqueueMapImage": (_, canvas, _, host.CL_MAP_READ, ZERO),
    "EnqueueNDRangeKernel": (_, _, 1, ZERO, ONE, ONE),
    "EnqueueNativeKernel": (_, _, room, 8, 1, _, sizes(ctypes.addressof(room))),
    "EnqueueSVMFree": (_, 1, sizes(doomed)),
    "EnqueueSVMMemcpy": (_, _, shared, room, 8),
    "EnqueueSVMMemFill": (_, shared, room, 4, 8),
    "EnqueueSVMMap": (_, _, host.CL_MAP_READ, shared, 8),
    "EnqueueSVMUnmap": (_, shared),
    "EnqueueSVMMigrateMem": (_, 1, sizes(shared), sizes(8)),
}
QUERIES = dict(
    Platform=host.CL_PLATFORM_NAME,
    Device=host.CL_DEVICE_NAME,
    Context=host.CL_CONTEXT_DEVICES,
    CommandQueue=host.CL_QUEUE_DEVICE,
    MemObject=host.CL_MEM_SIZE,
    Image=host.CL_IMAGE_WIDTH,
    Sampler=host.CL_SAMPLER_CONTEXT,
    Program=host.CL_PROGRAM_SOURCE,
    ProgramBuild=host.CL_PROGRAM_BUILD_LOG,
    Kernel=host.CL_KERNEL_FUNCTION_NAME,
    KernelArg=host.CL_KERNEL_ARG_NAME,
    KernelWorkGroup=host.CL_KERNEL_WORK_GROUP_SIZE,
    Event=host.CL_EVENT_COMMAND_EXECUTION_STATUS,
    EventProfiling=host.CL_PROFILING_COMMAND_END,
)

WILD = [0, 1, 0x5A5A5A5A5A5A5A5A, 2**63, 2**64 - 1]
HOSTILE = {
    **dict.fromkeys(("VALUE", "DATA"), [*WILD, 2**64 - 8, 2**46]),
    "NARROW": [0, 2**31, 2**32 - 1],
    "QUERY": [0, 2**32 - 1],
    "BLOCKING": [0, 7],
    "TRIPLE": [*WILD, ZERO, sizes(*[2**63] * 3), sizes(*[2**64 - 1] * 3)],
    **dict.fromkeys(("OPTIONAL", "REQUIRED", "EVENT", "ERRCODE", "CALLBACK"), WILD),
    **dict.fromkeys(("LIST", "WAIT_LIST"), [*WILD, *map(sizes, (*WILD, sampler)), "listed"]),
    "HANDLE": [*WILD, sizes(0, 0), "released", "other"],
}
NARROW_TYPES = r"cl_(u?int|bool|GL(u?int|enum)|\w+_(mode|info|create_type|object_type))"
# Lists and structures whose members are hostile, for the arguments that have some.
MEMBERS = {
    "CreateSubBuffer": {3: 2},
    "CreateImage": {2: 1, 3: 9},
    "CreateProgramWithSource": {2: 1, 3: 1},
    "CreateContextFromType": {0: 2},
    "SetKernelArg": {3: 1},
    "EnqueueNDRangeKernel": {3: 1, 4: 1, 5: 1},
    "EnqueueNativeKernel": {6: 1},
    "EnqueueSVMMigrateMem": {2: 1, 3: 1},
}


def role_of(function, parameter):
    role = function.role(parameter)
    return "NARROW" if role == "VALUE" and re.fullmatch(NARROW_TYPES, parameter.type) else role


def usual_value(function, parameter):
    role = role_of(function, parameter)
    if parameter.handle:
        return HANDLES[parameter.handle] if role == "HANDLE" else sizes(HANDLES[parameter.handle])
    if role == "QUERY":
        return QUERIES.get(function.name[5:-4], 0)
    return USUAL.get(role, 1024 if function.name.endswith("Info") else 0)


def sound_arguments(function):
    given = [*SOUND.get(function.name[2:], ()), *[_] * len(function.parameters)]
    pairs = zip(function.parameters, given, strict=False)
    return [usual_value(function, parameter) if value is _ else value for parameter, value in pairs]


def hostile_values(function, index, sound, released):
    name, parameter = function.name[2:], function.parameters[index]
    other = kernel if parameter.handle == "cl_sampler" else sampler
    named = dict(other=other, released=released, listed=sizes(released))
    values = [named[v] if isinstance(v, str) else v for v in HOSTILE[role_of(function, parameter)]]
    for member in range(MEMBERS.get(name, {}).get(index, 0)):
        for wild in (0, 2**63, 2**64 - 1):
            copy = (ctypes.c_size_t * (ctypes.sizeof(sound) // 8)).from_buffer_copy(sound)
            copy[member] = wild
            values.append(copy)
    return values


def call(name, arguments):
    print(name, *(list(a)[:9] if isinstance(a, ctypes.Array) else a for a in arguments), flush=True)
    if name in ("EnqueueNDRangeKernel", "EnqueueTask"):
        host.set_arguments(kernel, buffer, host.Local(4))
    getattr(cl, name)(*arguments)
    cl.Finish(queue)


def drive(function, chance):
    name, sound = function.name[2:], sound_arguments(function)
    # An older one's address may be a live object's by now.
    released = host.buffer(1)
    cl.ReleaseMemObject(released)
    choices = [hostile_values(function, at, value, released) for at, value in enumerate(sound)]
    for index, values in enumerate(choices):
        for value in values:
            call(name, [*sound[:index], value, *sound[index + 1 :]])
    for _mix in range(len(sound) - 1):
        mixed = list(sound)
        for index in chance.sample(range(len(sound)), 2):
            mixed[index] = chance.choice(choices[index])
        call(name, mixed)


for row in committed_functions():
    has_rules = not row.is_extension and not row.name.startswith("clGetExtension")
    if has_rules and (row.name[2:] in sys.argv[2:] or len(sys.argv) == 2):
        drive(row, random.Random(f"{sys.argv[1]} {row.name[2:]}"))
print("survived", flush=True)
# Python could not take the callbacks that a driver makes as it is unloaded.
os._exit(0)
