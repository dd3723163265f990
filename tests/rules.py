"""For each rule of the host's calls, a statement with <<what breaks it || what keeps it>>, and under
it the kind and a part of the message. A family runs in one process, after SETUP, on the null driver.

That driver takes every call, unless a statement has it `refuse` one or `answer` otherwise. What is
wrong only if a driver says so is thus shown with a driver that refuses and with one that accepts."""

SETUP = '''
import mmap, threading
TEXT = """typedef struct { float3 at; int id; } item;
typedef struct { int all[1024]; } page;
kernel void wide(page one, constant int *table) {}
kernel void k(global int *out, int n, local int *tile, item one) { *out = n; }
kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pair(image2d_t picture, sampler_t how) {}"""
program = built(source(TEXT))
k, pair, wide = (cl.CreateKernel(program, name, None) for name in ("k", "pair", "wide"))
b, data, END = buffer(8), ints(*[0] * 1024), (0, None, None)
picture = image(CL_MEM_OBJECT_IMAGE2D, CL_FLOAT, 2, 2)
cube = image(CL_MEM_OBJECT_IMAGE3D, CL_FLOAT, 2, 2, 2)
nearest = sampler(0, CL_ADDRESS_NONE, CL_FILTER_NEAREST)
other = cl.CreateContext(None, 1, sizes(device), None, None, None)
ZERO, ONE, RGBA = sizes(0, 0, 0), sizes(1, 1, 1), ints(CL_RGBA, CL_FLOAT)
NOTHING = ctypes.CFUNCTYPE(None)(lambda: None)
def reset():
    reset_driver()
    cl.Finish(queue)
    set_arguments(k, b, 1, Local(4))
    ok(cl.SetKernelArg(k, 3, 32, data))
    set_arguments(pair, picture, nearest)
def make(flags, size, host=None, home=context):
    return cl.CreateBuffer(home, flags, size, host, None)
def marker(on=queue):
    event = sizes(0)
    ok(cl.EnqueueMarkerWithWaitList(on, 0, None, event))
    ok(cl.Finish(on))
    return event[0]
def gate():
    return cl.CreateUserEvent(context, None)
def paint(kind=CL_MEM_OBJECT_IMAGE2D, width=2, height=2, pitch=0, host=None, form=RGBA, on=0, samples=0, flags=0):
    shape = sizes(kind, width, height, 0, 0, pitch, 0, samples << 32, on)
    return cl.CreateImage(context, flags | (CL_MEM_COPY_HOST_PTR if host else 0), form, shape, host, None)
def mapped(memory, flags=CL_MAP_READ, offset=0, size=8):
    return cl.EnqueueMapBuffer(queue, memory, 1, flags, offset, size, *END, None)
def rectangle(origin=ZERO, region=ONE, pitches=(0, 0, 0, 0), host=data):
    cl.EnqueueReadBufferRect(queue, b, 1, origin, ZERO, region, *pitches, host, *END)
def pixels(memory=picture, origin=ZERO, region=ONE, pitches=(0, 0), host=data):
    cl.EnqueueReadImage(queue, memory, 1, origin, region, *pitches, host, *END)
def shared(size=32, flags=0, alignment=0, home=context):
    return Pointer(cl.SVMAlloc(home, flags, size, alignment) or 0)
def release_some(release, handle, times):
    for _ in range(times):
        release(handle)
def new_queue():
    return cl.CreateCommandQueue(context, device, 0, None)
def new_context():
    return cl.CreateContext(None, 1, sizes(device), None, None, None)
def divide(how=CL_DEVICE_PARTITION_EQUALLY, room=0, devices=None, count=data):
    cl.CreateSubDevices(device, sizes(how, 1, 0), room, devices, count)
def build(options=""):
    cl.BuildProgram(source(SHIFT), 0, None, options, None, None)
def compile_with(program, count=0, names=None):
    cl.CompileProgram(program, 0, None, "", count, sizes(program) if count else None, names, None, None)
def on_thread(action):
    thread = threading.Thread(target=action)
    thread.start(), thread.join()
def in_callback(action):
    done = threading.Event()
    KEPT.append(ctypes.CFUNCTYPE(None)(lambda: (action(), done.set())))
    ok(cl.SetEventCallback(marker(), CL_COMPLETE, KEPT[-1], None))
    done.wait()
KEPT = []
libc = ctypes.CDLL(None)
libc.malloc.restype = libc.mmap.restype = ctypes.c_void_p
def block(size, freed=False):
    start = libc.malloc(size)
    ctypes.memset(start, 32, size)
    if freed:
        libc.free(ctypes.c_void_p(start))
    return start
def before_a_hole(size):
    end = libc.mmap(None, word(2 * mmap.PAGESIZE), 3, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, word(0)) + mmap.PAGESIZE
    libc.munmap(word(end), word(mmap.PAGESIZE))
    return end - size
reset()
'''

HANDLES = """
cl.Finish(<<None || queue>>)
    invalid-handle: NULL for its queue
cl.Finish(<<0x5a5a5a5a5a5a || queue>>)
    invalid-handle: no OpenCL object
cl.Finish(<<context || queue>>)
    invalid-handle: handle of the context for its queue
cl.Finish(<<device || queue>>)
    invalid-handle: which is no queue
cl.GetDeviceInfo(<<data || device>>, CL_DEVICE_TYPE, 8, data, None)
    invalid-handle: its device, which is no OpenCL object
cl.GetDeviceInfo(<<platform || device>>, CL_DEVICE_TYPE, 8, data, None)
    invalid-handle: which is no device
cl.GetPlatformInfo(<<device || platform>>, CL_PLATFORM_NAME, 1024, data, None)
    invalid-handle: which is no platform
release_some(cl.ReleaseMemObject, buffer(1), <<2 || 1>>)
    invalid-handle: a memory object that has been released
release_some(cl.ReleaseEvent, marker(), <<2 || 1>>)
    invalid-handle: an event that has been released
m = buffer(64); part(m, 0, 4); release_some(cl.ReleaseMemObject, m, <<2 || 1>>)
    invalid-handle: released already
cl.EnqueueReadBuffer(queue, make(0, 4, home=<<other || context>>), 1, 0, 4, data, *END)
    invalid-handle: a queue and a memory object from different contexts
e = cl.CreateUserEvent(<<other || context>>, None); cl.SetUserEventStatus(e, 0); cl.WaitForEvents(2, sizes(marker(), e))
    invalid-handle: an event and an event from different contexts
cl.EnqueueMarkerWithWaitList(queue, 1, sizes(<<0 || marker()>>), None)
    invalid-handle: NULL as entry 0
cl.EnqueueMarkerWithWaitList(queue, <<2 || 0>>, None, None)
    api-error: count of 2
cl.EnqueueMarkerWithWaitList(queue, <<0 || 1>>, sizes(marker()), None)
    api-error: wait list with a count of 0
cl.WaitForEvents(<<0 || 1>>, sizes(marker()))
    api-error: list of events with a count of 0
cl.WaitForEvents(1, <<4096 || sizes(marker())>>)
    host-memory: list of 1 events that runs into unmapped
cl.EnqueueMarkerWithWaitList(queue, 0, None, <<8 || sizes(0)>>)
    host-memory: 0x8 as its 4th argument
cl.CreateKernel(program, <<None || 'k'>>, None)
    api-error: NULL as its 2nd argument
cl.CreateCommandQueue(context, <<other_device() || device>>, 0, None)
    invalid-handle: the device `null device`, which is not in the context
cl.CreateContext(None, <<2 || 1>>, sizes(device, <<other_device() || device>>), None, None, None)
    invalid-handle: devices of different platforms
<<refuse("Finish", CL_INVALID_COMMAND_QUEUE) || pass>>; q = new_queue(); cl.EnqueueMarker(q, sizes(0)); cl.ReleaseCommandQueue(q); cl.Finish(q)
    invalid-handle: a queue that has been released
answer(CL_PLATFORM_VERSION, <<"OpenCL 1.2 " || "OpenCL 2.0 ">>); cl.SVMAlloc(new_context(), 0, 8, 0)
    device-limit: needs OpenCL 2.0, and the platform has 1.2
<<remove("Flush") || pass>>; cl.Flush(queue)
    device-limit: is not provided by this driver
<<refuse("Flush", CL_OUT_OF_HOST_MEMORY) || pass>>; cl.Flush(queue)
    api-error: clFlush failed:
"""

CONTEXTS_AND_QUEUES = """
cl.GetPlatformIDs(<<0 || 1>>, data, None)
    api-error: room for 0 entries
cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 0, None, <<None || data>>)
    api-error: neither an array nor a place
cl.GetDeviceIDs(platform, <<0 || CL_DEVICE_TYPE_DEFAULT>>, 1, data, None)
    api-error: no type of device
cl.CreateContext(sizes(CL_CONTEXT_PLATFORM, <<77 || platform>>, 0), 1, sizes(device), None, None, None)
    invalid-handle: for its CL_CONTEXT_PLATFORM
cl.CreateContext(sizes(*[CL_CONTEXT_PLATFORM, platform] * <<2 || 1>>, 0), 1, sizes(device), None, None, None)
    api-error: property 0x1084 twice
cl.CreateContext(None, 1, sizes(device), None, <<data || None>>, None)
    api-error: and no callback
<<refuse("CreateSubDevices", CL_INVALID_VALUE) || pass>>; cl.CreateSubDevices(device, sizes(0x7777, 1, 0), 0, None, data)
    device-limit: partition 0x7777
<<refuse("CreateSubDevices", CL_DEVICE_PARTITION_FAILED) || pass>>; cl.CreateSubDevices(device, sizes(CL_DEVICE_PARTITION_EQUALLY, 99999, 0), 0, None, data)
    device-limit: 99999 compute units
cl.GetMemObjectInfo(b, CL_MEM_SIZE, <<4 || 8>>, data, None)
    api-error: room for 4 bytes, and the answer takes 8
cl.GetImageInfo(<<b || picture>>, CL_IMAGE_WIDTH, 8, data, None)
    invalid-handle: not an image
<<refuse("CreateCommandQueue", CL_INVALID_VALUE) || pass>>; cl.CreateCommandQueue(context, device, 1 << 20, None)
    api-error: properties 0x100000
<<refuse("CreateCommandQueueWithProperties", CL_INVALID_VALUE) || pass>>; cl.CreateCommandQueueWithProperties(context, device, sizes(CL_QUEUE_PROFILING_ENABLE, 2, 0), None)
    api-error: property 0x2
cl.CreateCommandQueueWithProperties(context, device, sizes(CL_QUEUE_PROPERTIES, <<CL_QUEUE_ON_DEVICE || 0>>, 0), None)
    api-error: only some of the properties
<<refuse("GetEventProfilingInfo", CL_PROFILING_INFO_NOT_AVAILABLE) || pass>>; cl.GetEventProfilingInfo(marker(cl.CreateCommandQueue(context, device, 0, None)), CL_PROFILING_COMMAND_END, 8, data, None)
    api-error: does not keep
<<refuse("GetEventProfilingInfo", CL_PROFILING_INFO_NOT_AVAILABLE) || pass>>; q = cl.CreateCommandQueue(context, device, 2, None); cl.GetEventProfilingInfo(gate(), CL_PROFILING_COMMAND_END, 8, data, None)
    api-error: times of a user event
<<refuse("GetEventProfilingInfo", CL_PROFILING_INFO_NOT_AVAILABLE) || pass>>; g, e = gate(), sizes(0); cl.EnqueueMarkerWithWaitList(q, 1, sizes(g), e); cl.GetEventProfilingInfo(e[0], CL_PROFILING_COMMAND_END, 8, data, None)
    api-error: has not finished
cl.SetUserEventStatus(gate(), <<5 || 0>>)
    api-error: the status 5
cl.SetUserEventStatus(<<marker() || gate()>>, 0)
    invalid-handle: not a user event
in_callback(lambda: cl.<<Finish || Flush>>(queue))
    api-error: clFinish blocks in a callback
in_callback(lambda: cl.EnqueueWriteBuffer(queue, b, <<1 || 0>>, 0, 4, data, *END))
    api-error: clEnqueueWriteBuffer blocks in a callback
in_callback(<<new_queue || gate>>)
    api-error: making a context or a queue is undefined
g = gate(); [cl.SetUserEventStatus(g, 0) for _ in range(<<2 || 1>>)]
    api-error: set already
cl.SetEventCallback(marker(), <<CL_QUEUED || CL_COMPLETE>>, NOTHING, None)
    api-error: status 3 to call back at
cl.SetEventCallback(marker(), CL_COMPLETE, <<None || NOTHING>>, None)
    api-error: NULL for the function
cl.EnqueueMarker(queue, <<None || sizes(0)>>)
    api-error: no place for its event
cl.EnqueueMigrateMemObjects(queue, 1, sizes(b), <<64 || 0>>, *END)
    api-error: the flags 0x40
cl.EnqueueNativeKernel(queue, NOTHING, <<None || data>>, 8, 0, None, None, *END)
    api-error: 8 bytes of arguments at (nil)
cl.EnqueueNativeKernel(queue, NOTHING, data, 8, 1, sizes(b), sizes(ctypes.addressof(data) + <<8 || 0>>), *END)
    api-error: outside the arguments
<<refuse("CreateContext", CL_INVALID_PLATFORM) || pass>>; cl.CreateContext(sizes(CL_CONTEXT_PLATFORM, <<0 || platform>>, 0), 1, sizes(device), None, None, None)
    api-error: NULL for CL_CONTEXT_PLATFORM
<<refuse("CreateContext", CL_INVALID_PROPERTY) || pass>>; cl.CreateContext(sizes(CL_CONTEXT_PLATFORM, platform, 0x7777, 1, 0), 1, sizes(device), None, None, None)
    api-error: the property 0x7777 with the value 0x1
<<refuse("CreateContextFromType", CL_INVALID_DEVICE_TYPE) || pass>>; cl.CreateContextFromType(sizes(CL_CONTEXT_PLATFORM, platform, 0), 0x700, None, None, None)
    api-error: 0x700, which is no type of device
<<refuse("CreateContextFromType", CL_INVALID_PLATFORM) || pass>>; cl.CreateContextFromType(sizes(CL_CONTEXT_PLATFORM, platform, 0), CL_DEVICE_TYPE_GPU, None, None, None)
    api-error: is given no platform
<<refuse("CreateSubDevices", CL_DEVICE_PARTITION_FAILED) || pass>>; divide()
    device-limit: cannot divide the device's 4 compute units
<<refuse("CreateSubDevices", CL_INVALID_VALUE) || pass>>; divide(room=1, devices=data)
    api-error: room for only 1 sub-devices
<<refuse("CreateSubDevices", CL_INVALID_VALUE) || pass>>; divide(count=None)
    api-error: clCreateSubDevices is given neither an array nor a place
<<refuse("GetHostTimer", CL_INVALID_OPERATION) || pass>>; cl.GetHostTimer(device, data)
    device-limit: has a host timer
c = cl.CreateContext(sizes(CL_CONTEXT_PLATFORM, platform, <<0 || 0x2008>>, 1, 0), 1, sizes(device), None, None, None); cl.CreateFromGLBuffer(c, 0, 1, None)
    api-error: needs a context that shares with OpenGL
answer(CL_DEVICE_MAX_ON_DEVICE_QUEUES, ints(<<0 || 1>>)); cl.CreateCommandQueueWithProperties(context, device, sizes(CL_QUEUE_PROPERTIES, 5, 0), None)
    device-limit: a device-side queue, which the device does not offer
answer(CL_DEVICE_MAX_ON_DEVICE_QUEUES, ints(1)); cl.EnqueueBarrier(cl.CreateCommandQueueWithProperties(context, device, sizes(CL_QUEUE_PROPERTIES, <<5 || 1>>, 0), None))
    invalid-handle: is given a device-side queue
<<refuse("CreateCommandQueue", CL_INVALID_QUEUE_PROPERTIES) || pass>>; answer(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, 2); cl.CreateCommandQueue(context, device, 1, None)
    device-limit: CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, which the device does not offer
<<refuse("SetCommandQueueProperty", CL_INVALID_OPERATION) || pass>>; cl.SetCommandQueueProperty(queue, 2, 0, None)
    device-limit: a change that the device does not offer
<<refuse("EnqueueNativeKernel", CL_INVALID_OPERATION) || pass>>; cl.EnqueueNativeKernel(queue, NOTHING, None, 0, 0, None, None, *END)
    device-limit: runs native kernels
"""

BUFFERS = """
make(<<CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY || CL_MEM_READ_WRITE>>, 4)
    api-error: more than one of CL_MEM_READ_WRITE
make(CL_MEM_HOST_READ_ONLY | <<CL_MEM_HOST_WRITE_ONLY || 0>>, 4)
    api-error: more than one of the CL_MEM_HOST_
make(CL_MEM_COPY_HOST_PTR | <<CL_MEM_USE_HOST_PTR || CL_MEM_ALLOC_HOST_PTR>>, 4, data)
    api-error: together with
make(CL_MEM_COPY_HOST_PTR, 4, <<None || data>>)
    api-error: NULL host pointer
make(<<0 || CL_MEM_COPY_HOST_PTR>>, 4, data)
    api-error: no flag that says
<<refuse("CreateBuffer", CL_INVALID_VALUE) || pass>>; make(1 << 40, 4)
    api-error: flags 0x10000000000
make(0, <<0 || 1>>)
    api-error: size of 0
make(0, <<1 << 50 || 1>>)
    device-limit: CL_DEVICE_MAX_MEM_ALLOC_SIZE
cl.CreateSubBuffer(b, 0, CL_BUFFER_CREATE_TYPE_REGION, sizes(0, <<33 || 32>>), None)
    api-error: 33 bytes from byte 0
cl.CreateSubBuffer(b, 0, CL_BUFFER_CREATE_TYPE_REGION, sizes(0, <<0 || 4>>), None)
    api-error: region of 0 bytes
cl.CreateSubBuffer(b, 0, CL_BUFFER_CREATE_TYPE_REGION, sizes(<<4 || 0>>, 4), None)
    api-error: origin 4, which is not a multiple
cl.CreateSubBuffer(b, 0, <<7 || CL_BUFFER_CREATE_TYPE_REGION>>, sizes(0, 4), None)
    api-error: the type 0x7
cl.CreateSubBuffer(<<part(b, 0, 8) || b>>, 0, CL_BUFFER_CREATE_TYPE_REGION, sizes(0, 4), None)
    invalid-handle: a sub-buffer to cut from
cl.CreateSubBuffer(buffer(1, CL_MEM_READ_ONLY), <<CL_MEM_READ_WRITE || CL_MEM_READ_ONLY>>, CL_BUFFER_CREATE_TYPE_REGION, sizes(0, 4), None)
    api-error: access that the flags
cl.CreateSubBuffer(b, <<CL_MEM_ALLOC_HOST_PTR || 0>>, CL_BUFFER_CREATE_TYPE_REGION, sizes(0, 4), None)
    api-error: a _HOST_PTR flag
cl.EnqueueWriteBuffer(queue, b, 1, <<2**64 - 4 || 24>>, 8, data, *END)
    api-error: which has 32
cl.EnqueueWriteBuffer(queue, b, 1, 0, 8, <<4096 || data>>, *END)
    host-memory: unmapped
cl.EnqueueReadBuffer(queue, b, 1, 0, 8, <<None || data>>, *END)
    host-memory: NULL for 8 bytes
cl.EnqueueReadBuffer(queue, <<picture || b>>, 1, 0, 8, data, *END)
    invalid-handle: an image in place of a buffer
cl.EnqueueReadBuffer(queue, make(<<CL_MEM_HOST_WRITE_ONLY || CL_MEM_HOST_READ_ONLY>>, 4), 1, 0, 4, data, *END)
    api-error: reads an object whose flags forbid
cl.EnqueueCopyBuffer(queue, b, b, 0, <<7 || 8>>, 8, *END)
    api-error: to byte 7 of one buffer, and the two overlap
cl.EnqueueCopyBuffer(queue, b, buffer(4), 0, 0, <<17 || 16>>, *END)
    api-error: its destination, which has 16
cl.EnqueueFillBuffer(queue, b, data, <<3 || 4>>, 0, 12, *END)
    api-error: is given a pattern of 3
cl.EnqueueFillBuffer(queue, b, data, 4, <<2 || 4>>, 12, *END)
    api-error: from byte 2
rectangle(region=sizes(4, <<0 || 1>>, 1))
    api-error: {4, 0, 1}, which is empty
rectangle(sizes(0, <<3 || 2>>, 0), sizes(8, 2, 1))
    api-error: reaches byte 39 of the buffer, which has 32
rectangle(region=sizes(8, 2, 1), pitches=(<<2 || 16>>, 0, 0, 0))
    api-error: row pitch of 2 for the buffer, and a row has 8
rectangle(region=sizes(4, 2, 2), pitches=(0, 0, 0, <<4 || 8>>))
    api-error: slice pitch of 4 for the host's memory, and a slice has 8
rectangle(region=sizes(4, 2, 2), pitches=(4, <<10 || 12>>, 0, 0))
    api-error: not a multiple of the row pitch of 4
rectangle(sizes(0, <<2**63 || 1>>, 0), sizes(4, 1, 1))
    api-error: do not fit a size_t
rectangle(region=sizes(4, 2, 1), pitches=(0, 0, <<1 << 46 || 64>>, 0))
    host-memory: clEnqueueReadBufferRect is given 70368744177668 bytes
cl.EnqueueCopyBufferRect(queue, b, b, ZERO, sizes(<<3 || 4>>, 0, 0), sizes(4, 4, 1), 8, 0, 8, 0, *END)
    api-error: clEnqueueCopyBufferRect copies 16 bytes
mapped(buffer(8), offset=<<25 || 24>>)
    api-error: from byte 25
mapped(buffer(8), size=<<0 || 1>>)
    api-error: clEnqueueMapBuffer is given a size of 0
mapped(buffer(8), <<CL_MEM_COPY_HOST_PTR || CL_MAP_READ>>)
    api-error: the flags 0x20
mapped(buffer(8), CL_MAP_WRITE_INVALIDATE_REGION | <<CL_MAP_READ || 0>>)
    api-error: CL_MAP_WRITE_INVALIDATE_REGION together
mapped(make(CL_MEM_HOST_READ_ONLY, 8), <<CL_MAP_WRITE || CL_MAP_READ>>)
    api-error: writes an object whose flags forbid
m = make(CL_MEM_ALLOC_HOST_PTR, 4096); cl.EnqueueReadBuffer(queue, b, 1, 0, 32, mapped(m, CL_MAP_WRITE, 0, <<8 || 32>>), *END)
    host-memory: 32 bytes of host memory, in a mapping of 8
m = buffer(8); mapped(m); mapped(m, CL_MAP_WRITE, <<7 || 8>>)
    api-error: for writing that are mapped for reading already
m = buffer(8); cl.EnqueueUnmapMemObject(queue, m, mapped(m) + <<4 || 0>>, *END)
    api-error: not the start of its mapping
m = buffer(8); cl.EnqueueUnmapMemObject(queue, <<b || m>>, mapped(m), *END)
    api-error: a mapping of another object
m = buffer(8); p = mapped(m); [(cl.EnqueueUnmapMemObject(queue, m, p, *END), cl.Finish(queue)) for _ in range(<<2 || 1>>)]
    api-error: which is not mapped
<<refuse("EnqueueReadBuffer", CL_INVALID_VALUE) || pass>>; cl.EnqueueReadBuffer(queue, b, 1, 0, 0, data, *END)
    api-error: clEnqueueReadBuffer is given a size of 0
<<refuse("EnqueueCopyBufferRect", CL_INVALID_VALUE) || pass>>; cl.EnqueueCopyBufferRect(queue, b, b, ZERO, sizes(16, 0, 0), sizes(2, 2, 1), 4, 0, 8, 0, *END)
    api-error: different pitches for the two ends
cl.EnqueueReadBuffer(queue, b, 1, 0, 32, block(<<24 || 32>>), *END)
    host-memory: 32 bytes of host memory, in a block that was allocated with 24
cl.EnqueueWriteBuffer(queue, b, 1, 0, 32, block(32, freed=<<True || False>>), *END)
    host-memory: in a block that has been freed
p = block(32); m = make(CL_MEM_USE_HOST_PTR, 32, p); <<libc.free(ctypes.c_void_p(p)) || pass>>; mapped(m)
    host-memory: whose CL_MEM_USE_HOST_PTR memory has been freed
<<refuse("Flush", CL_MEM_OBJECT_ALLOCATION_FAILURE) || pass>>; cl.Flush(queue)
    device-limit: finds no memory left
<<refuse("CreatePipe", CL_INVALID_OPERATION) || pass>>; answer(CL_DEVICE_PIPE_MAX_PACKET_SIZE, 0); cl.CreatePipe(context, 0, 4, 4, None, None)
    device-limit: a device that has pipes
<<refuse("CreatePipe", CL_INVALID_PIPE_SIZE) || pass>>; cl.CreatePipe(context, 0, 4, 0, None, None)
    api-error: 0 packets of 4 bytes
<<refuse("CreatePipe", CL_INVALID_PIPE_SIZE) || pass>>; cl.CreatePipe(context, 0, 1025, 4, None, None)
    device-limit: packets of 1025 bytes, and the device allows 1024
"""

IMAGES = """
paint(form=<<None || RGBA>>)
    api-error: NULL for the image's format
cl.CreateImage(context, 0, RGBA, <<None || sizes(CL_MEM_OBJECT_IMAGE1D, 1, *[0] * 7)>>, None, None)
    api-error: NULL for the image's descriptor
paint(form=ints(<<CL_RGB || CL_RGBA>>, CL_UNORM_INT8))
    api-error: CL_RGB, which goes only with
paint(form=ints(CL_RGBA, <<CL_UNORM_SHORT_565 || CL_UNORM_INT8>>))
    api-error: CL_UNORM_SHORT_565, which goes only with
paint(form=<<ints(0, 0) || RGBA>>)
    api-error: the format {0, 0}
<<refuse("CreateImage", CL_IMAGE_FORMAT_NOT_SUPPORTED) || pass>>; paint(form=ints(CL_RGx, CL_SNORM_INT16))
    device-limit: CL_RGx with CL_SNORM_INT16
paint(kind=<<0 || CL_MEM_OBJECT_IMAGE1D>>)
    api-error: image type 0
paint(height=<<0 || 1>>)
    api-error: a height of 0
paint(width=<<1 << 30 || 4>>)
    device-limit: CL_DEVICE_IMAGE2D_MAX_WIDTH
cl.CreateImage3D(context, 0, RGBA, 2, 2, <<1 << 30 || 2>>, 0, 0, None, None)
    device-limit: CL_DEVICE_IMAGE3D_MAX_DEPTH
paint(pitch=<<32 || 0>>)
    api-error: a pitch, and no host pointer
paint(pitch=<<16 || 48>>, host=data)
    api-error: row pitch of 16 for its data, and a row has 32
paint(pitch=<<40 || 48>>, host=data)
    api-error: not a multiple of a pixel's 16
paint(host=<<4096 || data>>)
    host-memory: 64 bytes at 0x1000
paint(samples=<<4 || 0>>)
    api-error: 4 samples
cl.CreateImage(context, 0, RGBA, sizes(CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 0, 0, <<3 || 0>>, 0), None, None)
    api-error: 3 mipmap levels
paint(on=<<77 || 0>>)
    invalid-handle: descriptor's buffer
paint(CL_MEM_OBJECT_IMAGE1D_BUFFER, <<3 || 2>>, on=b)
    api-error: image of 48 bytes from a buffer of 32
pixels(<<b || picture>>)
    invalid-handle: a buffer in place of an image
pixels(region=sizes(<<32 || 2>>, 2, 1))
    api-error: {32, 2, 1} at {0, 0, 0}, in an image of {2, 2, 1}
pixels(region=sizes(2, 2, <<0 || 1>>))
    api-error: which is empty
pixels(region=sizes(2, 2, 1), pitches=(<<2 || 32>>, 0))
    api-error: row pitch of 2 for the host's memory
pixels(<<picture || cube>>, pitches=(0, 64))
    api-error: an image that has no slices
cl.EnqueueFillImage(queue, picture, data, sizes(0, 0, <<1 || 0>>), ONE, *END)
    api-error: at {0, 0, 1}
cl.EnqueueCopyImage(queue, picture, image(CL_MEM_OBJECT_IMAGE2D, <<CL_SIGNED_INT32 || CL_FLOAT>>, 2, 2), ZERO, ZERO, ONE, *END)
    api-error: different formats
cl.EnqueueCopyImage(queue, picture, picture, ZERO, sizes(<<0 || 1>>, 0, 0), sizes(1, 2, 1), *END)
    api-error: the source and the destination overlap
cl.EnqueueCopyImageToBuffer(queue, picture, b, ZERO, sizes(2, <<2 || 1>>, 1), 0, *END)
    api-error: 64 bytes from byte 0 of its destination
cl.EnqueueCopyBufferToImage(queue, b, picture, <<17 || 16>>, ZERO, ONE, *END)
    api-error: from byte 17 of its source
cl.EnqueueMapImage(queue, cube, 1, CL_MAP_READ, ZERO, ONE, sizes(0), <<None || sizes(0)>>, *END, None)
    api-error: no place for the slice pitch
cl.CreateSampler(context, <<2 || 1>>, CL_ADDRESS_NONE, CL_FILTER_NEAREST, None)
    api-error: 0x2 for normalized
cl.CreateSampler(context, 0, <<2 || CL_ADDRESS_CLAMP>>, CL_FILTER_NEAREST, None)
    api-error: addressing mode 0x2
cl.CreateSamplerWithProperties(context, sizes(CL_SAMPLER_FILTER_MODE, <<0x20 || CL_FILTER_LINEAR>>, 0), None)
    api-error: filter mode 0x20
cl.GetSupportedImageFormats(context, CL_MEM_READ_ONLY, <<2 || CL_MEM_OBJECT_IMAGE2D>>, 0, None, data)
    api-error: the image type 0x2
cl.<<GetPipeInfo(b, CL_PIPE_PACKET_SIZE || GetMemObjectInfo(b, CL_MEM_TYPE>>, 4, data, None)
    invalid-handle: not a pipe
answer(CL_DEVICE_IMAGE_SUPPORT, <<0 || 1>>); paint()
    device-limit: a device that has images
<<refuse("GetSupportedImageFormats", CL_INVALID_VALUE) || pass>>; cl.GetSupportedImageFormats(context, 0x40, CL_MEM_OBJECT_IMAGE2D, 0, None, data)
    api-error: the flags 0x40, which the driver does not take
<<refuse("CreateSampler", CL_INVALID_VALUE) || pass>>; cl.CreateSampler(context, 0, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, None)
    api-error: a repeating mode
<<refuse("CreateSamplerWithProperties", CL_INVALID_VALUE) || pass>>; cl.CreateSamplerWithProperties(context, sizes(0x7777, 1, 0), None)
    api-error: the property 0x7777, which the driver may not know
<<refuse("CreateSamplerWithProperties", CL_INVALID_VALUE) || pass>>; cl.CreateSamplerWithProperties(context, None, None)
    device-limit: NULL for its properties
"""

SVM = """
shared(alignment=<<3 || 4>>)
    api-error: alignment of 3
shared(flags=CL_MEM_SVM_ATOMICS | <<0 || CL_MEM_SVM_FINE_GRAIN_BUFFER>>)
    api-error: CL_MEM_SVM_ATOMICS without
shared(flags=<<CL_MEM_COPY_HOST_PTR || CL_MEM_READ_ONLY>>)
    api-error: the flags 0x20
shared(<<1 << 50 || 8>>)
    device-limit: CL_DEVICE_MAX_MEM_ALLOC_SIZE
cl.SVMFree(context, shared() + <<4 || 0>>)
    host-memory: byte 4 of an SVM allocation
release_some(lambda p: cl.SVMFree(context, p), shared(), <<2 || 1>>)
    host-memory: an SVM allocation that has been freed
p = shared(); <<cl.SVMFree(context, p) || pass>>; cl.EnqueueSVMMemcpy(queue, 1, p, data, 8, *END)
    host-memory: a pointer into an SVM allocation that has been freed
cl.SVMFree(context, <<data || None>>)
    host-memory: which clSVMAlloc did not give
cl.SVMFree(context, shared(home=<<other || context>>))
    invalid-handle: another context
cl.EnqueueSVMFree(queue, 1, <<None || sizes(shared())>>, None, None, *END)
    api-error: NULL for 1 pointers
cl.EnqueueSVMMemcpy(queue, 1, shared() + 4, data, <<29 || 28>>, *END)
    host-memory: 29 bytes from byte 4 of an SVM allocation, which has 32
p = shared(); cl.EnqueueSVMMemcpy(queue, 1, p, p + <<7 || 8>>, 8, *END)
    api-error: overlap
cl.EnqueueSVMMemFill(queue, shared() + <<2 || 4>>, data, 4, 8, *END)
    api-error: with a pattern of 4
cl.EnqueueSVMMap(queue, 1, CL_MAP_READ, shared(), <<0 || 4>>, *END)
    api-error: size of 0
p = shared(); cl.EnqueueSVMMap(queue, 1, CL_MAP_READ, p, 8, *END); cl.EnqueueSVMUnmap(queue, p + <<4 || 0>>, *END)
    api-error: not the start of its mapping
cl.EnqueueSVMMigrateMem(queue, 1, sizes(shared()), sizes(<<33 || 32>>), 0, *END)
    host-memory: clEnqueueSVMMigrateMem reaches 33 bytes
cl.SetKernelArgSVMPointer(k, <<1 || 0>>, shared())
    kernel-argument: an SVM pointer for `n`
cl.SetKernelArgSVMPointer(k, 0, <<b || shared()>>)
    kernel-argument: in place of an SVM pointer
p = shared(); set_arguments(k, p); <<cl.SVMFree(context, p) || pass>>; enqueue(k)
    host-memory: `out` points into an SVM allocation that has been freed
set_arguments(k, <<Pointer(4096) || shared()>>); enqueue(k)
    host-memory: not memory that the device shares
cl.EnqueueSVMMigrateMem(queue, 1, sizes(shared()), None, <<64 || 0>>, *END)
    api-error: the flags 0x40
<<refuse("SVMAlloc", CL_OUT_OF_RESOURCES) || pass>>; shared(alignment=256)
    device-limit: asks for an alignment of 256
<<refuse("SVMAlloc", CL_OUT_OF_RESOURCES) || pass>>; shared(flags=CL_MEM_SVM_FINE_GRAIN_BUFFER)
    device-limit: fine-grained SVM or its atomics
<<refuse("SVMAlloc", CL_OUT_OF_RESOURCES) || pass>>; answer(CL_DEVICE_SVM_CAPABILITIES, 0); shared()
    device-limit: a device that has shared virtual memory
<<refuse("EnqueueSVMMemcpy", CL_INVALID_VALUE) || pass>>; cl.EnqueueSVMMemcpy(queue, 1, shared(), data, 0, *END)
    api-error: clEnqueueSVMMemcpy is given a size of 0
cl.EnqueueSVMFree(queue, <<0 || 1>>, sizes(shared()), None, None, *END)
    api-error: clEnqueueSVMFree is given a list of pointers with a count of 0
cl.EnqueueSVMMigrateMem(queue, <<0 || 1>>, sizes(shared()), None, 0, *END)
    api-error: clEnqueueSVMMigrateMem is given a list of pointers with a count of 0
cl.SetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, <<1 << 46 || 8>>, sizes(shared()))
    host-memory: bytes of its value that run into unmapped memory
<<refuse("SetKernelExecInfo", CL_INVALID_OPERATION) || pass>>; cl.SetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 4, ints(1))
    device-limit: asks for system SVM
<<refuse("SetKernelExecInfo", CL_INVALID_VALUE) || pass>>; cl.SetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, 4, ints(1))
    api-error: a value of 4 bytes
"""

KERNELS = """
cl.CreateProgramWithSource(context, <<0 || 1>>, strings(b" "), None, None)
    api-error: count of 0
cl.CreateProgramWithSource(context, 1, strings(<<None || b" ">>), None, None)
    api-error: NULL as entry 0 of its texts
cl.CreateProgramWithSource(context, 1, strings(b" "), sizes(<<2**64 - 1 || 1>>), None)
    host-memory: 18446744073709551615 bytes
code = binary_of(program); cl.CreateProgramWithBinary(context, 1, sizes(device), sizes(<<0 || len(code)>>), strings(code), None, None)
    api-error: length of 0 for binary 0
room = ctypes.create_string_buffer(len(code)); cl.GetProgramInfo(program, CL_PROGRAM_BINARIES, 8, sizes(<<4096 || ctypes.addressof(room)>>), None)
    host-memory: clGetProgramInfo is given
p = built(source(SHIFT)); m = cl.CreateKernel(p, "k", None); <<pass || cl.ReleaseKernel(m)>>; cl.BuildProgram(p, 0, None, "", None, None)
    api-error: still has 1 kernel object
<<refuse("CreateKernel", CL_INVALID_PROGRAM_EXECUTABLE) || pass>>; cl.CreateKernel(source(SHIFT), "k", None)
    api-error: has not been built
<<refuse("CreateKernel", CL_INVALID_KERNEL_NAME) || pass>>; cl.CreateKernel(program, 'kk', None)
    api-error: kernel `kk`
<<refuse("CreateKernelsInProgram", CL_INVALID_VALUE) || pass>>; cl.CreateKernelsInProgram(program, 1, data, None)
    api-error: room for 1 of the program's 2 kernels
cl.CreateKernelsInProgram(program, <<600 || 512>>, data, None)
    host-memory: 4800 bytes
answer(CL_DEVICE_BUILT_IN_KERNELS, "blur"); cl.CreateProgramWithBuiltInKernels(context, 1, sizes(device), <<"none" || "blur">>, None)
    device-limit: `none`
cl.SetKernelArg(k, <<4 || 1>>, 4, data)
    kernel-argument: argument 4 of kernel `k`, which has 4
cl.SetKernelArg(k, 3, <<16 || 32>>, data)
    kernel-argument: 16 bytes for `one`, which has 32
cl.SetKernelArg(k, 1, 4, <<None || data>>)
    kernel-argument: NULL for `n`
cl.SetKernelArg(k, 1, 4, <<1000 || data>>)
    kernel-argument: 0x3e8 for argument 1, which is not an address
cl.SetKernelArg(k, 1, 4, sizes(<<b || 7>>))
    kernel-argument: memory object for `n`
cl.SetKernelArg(k, 2, 4, <<data || None>>)
    kernel-argument: local memory
cl.SetKernelArg(k, 0, <<32 || 8>>, sizes(b))
    kernel-argument: takes a handle
cl.SetKernelArg(k, 0, 8, <<b || sizes(b)>>)
    invalid-handle: the handle itself
cl.SetKernelArg(k, 0, 8, sizes(<<picture || 0>>))
    kernel-argument: an image for `out`
cl.SetKernelArg(k, 0, 8, sizes(make(0, 4, home=<<other || context>>)))
    invalid-handle: a kernel and a memory object from different contexts
cl.SetKernelArg(pair, 1, 8, sizes(<<b || nearest>>))
    invalid-handle: sampler for `how`
cl.SetKernelArg(pair, 0, 8, sizes(<<0 || picture>>))
    invalid-handle: NULL for its memory object for `picture`
cl.SetKernelArg(pair, 0, 8, sizes(<<cube || picture>>))
    kernel-argument: an image3d_t for `picture`, which takes an image2d_t
cl.SetKernelArg(pair, 0, 8, sizes(paint(flags=<<CL_MEM_WRITE_ONLY || CL_MEM_READ_ONLY>>)))
    kernel-argument: CL_MEM_WRITE_ONLY for `picture`, which is read_only
enqueue(<<cl.CreateKernel(program, 'k', None) || k>>)
    kernel-argument: argument 0 (`out`) was never set
m = buffer(1); set_arguments(k, m); release_some(cl.ReleaseMemObject, m, <<1 || 0>>); enqueue(k)
    invalid-handle: `out` has been released
enqueue(k, size=(1,) * <<4 || 3>>)
    api-error: 4 dimensions
enqueue(k, size=(<<2**64 - 5 || 5>>,))
    api-error: which no device can count
enqueue(k, size=(5,), offset=(<<2**64 - 1 || 1>>,))
    api-error: whose sum does not fit
enqueue(k, size=(1000,), group=(<<48 || 50>>,))
    api-error: 48, which does not divide global size 1000
enqueue(k, size=(8,), group=(<<0 || 8>>,))
    api-error: local size of 0
enqueue(k, size=(2**20,), group=<<(2**20,) || None>>)
    device-limit: work-groups of 1048576 items
enqueue(pair, size=(4,), group=(<<4 || 2>>,))
    api-error: clEnqueueNDRangeKernel is not given the local size of 2x1x1
cl.EnqueueTask(queue, <<pair || k>>, *END)
    api-error: clEnqueueTask is not given
cl.GetKernelArgInfo(k, <<4 || 3>>, CL_KERNEL_ARG_NAME, 64, data, None)
    kernel-argument: about argument 4 of kernel `k`, which has 4
set_arguments(k, b, 1, Local(<<1 << 30 || 64>>)); enqueue(k)
    device-limit: local memory
answer(CL_DEVICE_IL_VERSION, "SPIR-V_1.0"); cl.CreateProgramWithIL(context, b"12345678", <<0 || 8>>, None)
    api-error: is given a length of 0
<<refuse("CreateProgramWithIL", CL_INVALID_OPERATION) || pass>>; cl.CreateProgramWithIL(context, b"12345678", 8, None)
    device-limit: takes an intermediate language
<<refuse("CreateProgramWithIL", CL_INVALID_VALUE) || pass>>; cl.CreateProgramWithIL(context, b"12345678", 8, None)
    api-error: 8 bytes that are no module
<<refuse("SetProgramSpecializationConstant", CL_INVALID_PROGRAM) || pass>>; cl.SetProgramSpecializationConstant(program, 1, 4, data)
    api-error: clCreateProgramWithIL did not make
<<refuse("SetProgramReleaseCallback", CL_INVALID_OPERATION) || pass>>; cl.SetProgramReleaseCallback(program, NOTHING, None)
    device-limit: destructors of program-scope variables
answer(CL_DEVICE_BUILT_IN_KERNELS, <<ints() || "blur">>); cl.CreateProgramWithBuiltInKernels(context, 1, sizes(device), "", None)
    device-limit: a device that has built-in kernels
compile_with(source(" "), <<0 || 1>>, strings(b"a.h"))
    api-error: names for 0 headers
<<refuse("CompileProgram", CL_INVALID_OPERATION) || pass>>; compile_with(from_binary(binary_of(program)))
    api-error: a program that has no source
<<refuse("LinkProgram", CL_INVALID_OPERATION) || pass>>; cl.LinkProgram(context, 0, None, "", 1, sizes(program), None, None, None)
    api-error: not compiled and ready
<<refuse("BuildProgram", CL_COMPILER_NOT_AVAILABLE) || pass>>; build()
    device-limit: needs a compiler
<<refuse("BuildProgram", CL_INVALID_BUILD_OPTIONS) || pass>>; build("-cl-nv-verbose")
    api-error: does not take: -cl-nv-verbose
<<refuse("BuildProgram", CL_BUILD_PROGRAM_FAILURE) || pass>>; build()
    build-error: failed, with an empty log
<<refuse("BuildProgram", CL_BUILD_PROGRAM_FAILURE) || pass>>; answer(CL_PROGRAM_BUILD_STATUS, ints(CL_BUILD_ERROR)); answer(CL_PROGRAM_BUILD_LOG, "error: too hard"); build()
    build-error: too hard
cl.SetKernelArg(wide, 0, 4096, <<before_a_hole(8) || data>>)
    kernel-argument: 4096 bytes for argument 0, which run into unmapped memory
intercept("SetKernelArg", lambda: (reset_driver(), on_thread(lambda: set_arguments(<<k, b || pair, picture>>))) and 0); set_arguments(k, b)
    kernel-argument: while another thread is changing it
enqueue(k, size=(1, 1, 128), group=(1, 1, <<128 || 16>>))
    device-limit: local size of 128 in dimension 2, and the device allows 64
<<refuse("EnqueueNDRangeKernel", CL_INVALID_WORK_GROUP_SIZE) || pass>>; answer(CL_KERNEL_WORK_GROUP_SIZE, 32); enqueue(k, size=(64,), group=(64,))
    device-limit: this kernel on this device allows 32
answer(CL_DEVICE_VERSION, <<"OpenCL 2.0 " || "OpenCL 2.1 ">>); enqueue(k, size=(0,), on=new_queue())
    api-error: 0 for the global size, which needs OpenCL 2.1
answer(CL_DEVICE_VERSION, <<"OpenCL 1.0 " || "OpenCL 1.1 ">>); enqueue(k, offset=(1,), on=new_queue())
    api-error: a global offset, which needs OpenCL 1.1
<<refuse("EnqueueNDRangeKernel", CL_INVALID_GLOBAL_WORK_SIZE) || pass>>; enqueue(k, size=(0,))
    api-error: is given 0 for the global size
<<refuse("EnqueueNDRangeKernel", CL_INVALID_PROGRAM_EXECUTABLE) || pass>>; enqueue(k)
    api-error: was not built for the queue's device
cl.SetKernelArg(wide, 0, 4096, data); cl.SetKernelArg(wide, 1, 8, sizes(make(0, 1 << <<17 || 16>>))); enqueue(wide)
    device-limit: 131072 bytes for the constant argument `table`
"""

FAMILIES = {
    "handles": HANDLES,
    "contexts": CONTEXTS_AND_QUEUES,
    "buffers": BUFFERS,
    "images": IMAGES,
    "svm": SVM,
    "kernels": KERNELS,
}
